"""The seeds' shapes, fitted to a mask whatever its size, direction, elongation and hand."""

from collections.abc import Sequence

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.vision.outlines.regions import coverage, mask_iou
from gcm_studio.vision.pyramid import Singles, bilinear

_COMPARED, _ODD = 8, 0.15  # outlines that each is compared with, and the least odd 1 - IoU
_TURNS = 72
_RADII = np.linspace(0.1, 3.2, 24)  # SDs; an ellipse ends at 2
_ANGLES = np.arange(_TURNS) * 2 * np.pi / _TURNS
_POLAR = _RADII[:, None, None] * np.stack([np.cos(_ANGLES), np.sin(_ANGLES)], axis=1)


class SeedShapes:
    def __init__(self, masks: Sequence[Bools]) -> None:
        both = [hand for mask in masks for hand in (mask, mask[::-1])]
        self._masks = [mask.astype(np.float32) for mask in both]
        self._frames = [_frame(mask) for mask in both]
        self._spectra = np.array([np.fft.rfft(_polar(mask)) for mask in both])

    def fitted(self, mask: Bools) -> Bools:
        """The nearest of the shapes, laid over the mask so that their second moments agree."""
        spectrum = np.fft.rfft(_polar(mask) * _RADII[:, None])
        overlaps = np.fft.irfft((self._spectra * spectrum.conj()).sum(axis=1), _TURNS)
        seed, step = np.unravel_index(overlaps.argmax(), overlaps.shape)
        cos, sin = np.cos(_ANGLES[step]), np.sin(_ANGLES[step])
        (centre, axes), (seed_centre, seed_axes) = _frame(mask), self._frames[seed]
        matrix = np.linalg.inv(axes) @ np.array([[cos, sin], [-sin, cos]]) @ seed_axes
        places = np.moveaxis(np.indices(mask.shape)[::-1], 0, 2) - centre
        return _at(self._masks[seed], places @ matrix + seed_centre) > 0.5

    def similarity(self, mask: Bools) -> float:
        return mask_iou(mask, self.fitted(mask))


def odd_shapes(outlines: Sequence[Floats]) -> set[int]:
    """The numbers of those that differ from the rest far more than the rest do from each other."""
    masks = [_drawn(vertices) for vertices in outlines]
    gaps = np.zeros((len(masks), min(len(masks), _COMPARED)))
    for column, number in enumerate(np.linspace(0, len(masks) - 1, gaps.shape[1]).astype(int)):
        shapes = SeedShapes([masks[number]])
        gaps[:, column] = [1 - shapes.similarity(mask) for mask in masks]
        gaps[number, column] = 1
    nearest = np.sort(gaps, axis=1)[:, 2]  # the third, as two may be wrong in the same way
    return set(np.flatnonzero(nearest > max(_ODD, 2 * float(np.median(nearest)))).tolist())


def _drawn(vertices: Floats) -> Bools:
    corner, size = vertices.min(axis=0), np.ptp(vertices, axis=0) + 1e-9
    return coverage(8 + 48 * (vertices - corner) / size, (64, 64)) > 0.5


def _frame(mask: Bools) -> tuple[Floats, Floats]:
    """The centroid, and the square root of the covariance."""
    places = np.argwhere(mask)[:, ::-1] if mask.any() else np.zeros((1, 2))
    variances, axes = np.linalg.eigh(np.cov(places.T, bias=True) + np.eye(2) / 12)
    return places.mean(axis=0), axes * np.sqrt(variances) @ axes.T


def _polar(mask: Bools) -> Singles:
    centre, axes = _frame(mask)
    return _at(mask.astype(np.float32), _POLAR @ axes + centre)


def _at(plane: Singles, places: Floats) -> Singles:
    padded = np.pad(plane, 1)
    x, y = np.moveaxis(places.astype(np.float32) + 1, 2, 0)
    return bilinear(padded.ravel(), x, y, padded.shape[1], padded.shape[0])
