"""Gradient features: how much edge of each direction lies round a place."""

from functools import lru_cache

import numpy as np

from gcm_studio.vision.pyramid import Singles

DIRECTIONS = 8

_ANGLES = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
_UNITS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1).astype(np.float32)


@lru_cache(maxsize=256)
def pooling(size: int, centres: tuple[float, ...], sigma: float) -> Singles:
    """Gaussian weights (centres, size) that each sum to 1: a blur and a sampling in one product."""
    weights = np.exp(-0.5 * ((np.arange(size) - np.array(centres)[:, None]) / sigma) ** 2)
    weights[weights < 1e-6] = 0  # products of tiny numbers are slow
    return np.asarray(weights / weights.sum(axis=1, keepdims=True), np.float32)


def blurred(planes: Singles, sigma: float) -> Singles:
    """Small planes (..., rows, columns) under a Gaussian."""
    down, across = (pooling(size, tuple(range(size)), sigma) for size in planes.shape[-2:])
    return down @ planes @ across.T


def edge_directions(brightness: Singles, radius: float, floor: float) -> Singles:
    """The gradient of planes (n, rows, columns) in each direction, as (DIRECTIONS, n, ...).

    It is divided by the contrast within `radius` pixels plus `floor`, so that a faint vein counts
    nearly as much as an outline. The result lacks the outermost pixels.
    """
    gradient = np.stack(
        [
            brightness[:, 1:-1, 2:] - brightness[:, 1:-1, :-2],
            brightness[:, 2:, 1:-1] - brightness[:, :-2, 1:-1],
        ]
    )
    size = np.sqrt(np.square(gradient).sum(axis=0)) + np.float32(1e-6)
    contrast = blurred(size, radius) + np.float32(floor)
    # The square of the cosine is a narrower tuning than the cosine, and needs one factor of size.
    gradient /= np.sqrt(size * contrast)
    along = _UNITS @ gradient.reshape(2, -1)
    np.maximum(along, 0, out=along)
    along *= along
    return along.reshape(DIRECTIONS, *size.shape)
