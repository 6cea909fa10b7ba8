"""Describes each cell of a small grid by the edges, brightness and colour round it."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.procrustes import Complexes
from gcm_studio.vision.gradients import edge_directions, pooling
from gcm_studio.vision.pyramid import Pyramid, Singles, grids

_RINGS = (1.5, 3.5, 7.0)  # in steps: the spacing of each 3 × 3 block of pools
_POOL = 0.5  # a pool's SD, over its block's spacing
_PIXELS = 2  # a step
_CONTRAST_RADIUS = 2.0  # in steps
_FAINT = 0.035  # a gradient below this, in the image's range, is not raised to full strength
_TONE, _COLOUR = 0.2, 0.5  # their weights beside the edges'
_FLAT = 0.05  # as `_FAINT`, for the SD of a patch's brightness


@dataclass(frozen=True, eq=False)
class SidedImage:
    """An image or its mirror image, in which the place z shows the image's conjugate of z."""

    image: Pyramid
    mirrored: bool = False

    def brightness(self, places: NDArray[np.complex64], spacing: float) -> Singles:
        return self.image.brightness(places.conj() if self.mirrored else places, spacing)

    def colour(self, places: NDArray[np.complex64], spacing: float) -> Singles:
        return self.image.colour(places.conj() if self.mirrored else places, spacing)


def describe(view: SidedImage, centres: Complexes, steps: Complexes, side: int) -> Singles:
    """Descriptors (n, features, side²) of the cells of `grids(centres, steps, side)`."""
    cells = side + 2 * round(_RINGS[-1] * (1 + _POOL))
    size, spacing = cells * _PIXELS, float(np.median(np.abs(steps)))
    brightness = view.brightness(grids(centres, steps / _PIXELS, size + 2), spacing / _PIXELS)
    edges = edge_directions(brightness, _CONTRAST_RADIUS * _PIXELS, _FAINT)
    halve = pooling(size, tuple((np.arange(cells) + 0.5) * _PIXELS - 0.5), _PIXELS / 2)
    tone = halve @ brightness[:, 1:-1, 1:-1] @ halve.T
    tone -= tone.mean(axis=(1, 2), keepdims=True)
    tone *= _TONE / (tone.std(axis=(1, 2), keepdims=True) + _FLAT)
    colour = view.colour(grids(centres, steps, cells), spacing)
    colour -= colour.mean(axis=(2, 3), keepdims=True)
    tones = np.concatenate([tone[None], _COLOUR * colour])
    channels = len(edges) + len(tones)
    found = np.empty((len(centres), len(_RINGS), channels, 3, 3, side, side), np.float32)
    for ring, radius in enumerate(_RINGS):
        places = (np.arange(side) - (side - 1) / 2 + np.array([[-radius], [0], [radius]])).ravel()
        pooled_edges = np.sqrt(_pooled(edges, places * _PIXELS, _POOL * radius * _PIXELS))
        pooled = np.concatenate([pooled_edges, _pooled(tones, places, _POOL * radius)])
        blocks = pooled.reshape(channels, len(centres), 3, side, 3, side)
        found[:, ring] = blocks.transpose(1, 0, 2, 4, 3, 5)
    return found.reshape(len(centres), -1, side * side)


def _pooled(planes: Singles, places: Floats, sigma: float) -> Singles:
    size = planes.shape[-1]
    pool = pooling(size, tuple(places + (size - 1) / 2), sigma)
    across = (planes.reshape(-1, size) @ pool.T).reshape(*planes.shape[:-1], -1)
    return pool @ across
