"""How each specimen lies against the typical shape: its turn, size and side. NaN is no point."""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.procrustes import Complexes
from gcm_studio.metrics.landmarks.handedness import handedness
from gcm_studio.metrics.landmarks.robust import (
    FEWEST_FOR_A_FIT,
    NO_POINT,
    diameter,
    fitted,
    typical_shape,
)

_MOST_SHAPES = 200  # for the typical shape


@dataclass(frozen=True, eq=False)
class ShapeAlignment:
    """By specimen. Reflect its y if `mirrored`, and multiply by `turn`: it then lies as most do."""

    mirrored: Bools
    turn: Complexes  # of modulus 1
    span: Floats  # of the typical shape at this specimen's size; NaN with under two landmarks
    residuals: Floats  # (specimens, landmarks) from the typical shape; NaN with under four


def align(shapes: Complexes) -> ShapeAlignment:
    """Of shapes (specimens, landmarks). A stray landmark does not turn its specimen.

    >>> flag = np.array([0, 4j, 2 + 3j, 2j])
    >>> found = align(np.array([flag, flag, 2j * flag]))
    >>> found.span.round(6).tolist(), bool(np.isclose(found.turn[2] / found.turn[0], -1j))
    ([4.0, 4.0, 8.0], True)
    """
    mirrored = handedness(shapes) < 0
    shapes = np.where(mirrored[:, None], shapes.conj(), shapes)
    typical = _typical(shapes)
    expected = np.full(shapes.shape, NO_POINT)
    if np.count_nonzero(~np.isnan(typical)) >= FEWEST_FOR_A_FIT:
        expected = fitted(typical, shapes, mirrors=False)
    poses = _poses(typical, np.where(np.isnan(expected), shapes, expected))
    known = np.abs(poses) > 0
    ways = poses[known] / np.abs(poses[known])
    turn = np.ones(len(shapes), np.complex128)
    turn[known] = np.exp(1j * np.angle(ways.sum())) / ways
    span = np.where(known, np.abs(poses) * diameter(typical), np.nan)
    return ShapeAlignment(mirrored, turn, span, np.abs(shapes - expected))


def _typical(shapes: Complexes) -> Complexes:
    """With too few landmarks for a robust fit, it is the fullest shape."""
    counts = np.count_nonzero(~np.isnan(shapes), axis=1)
    full = shapes[counts >= FEWEST_FOR_A_FIT]
    if len(full):
        return typical_shape(full[:: len(full) // _MOST_SHAPES + 1], mirrors=False)
    return shapes[counts.argmax()] if len(shapes) else np.full(shapes.shape[1], NO_POINT)


def _poses(typical: Complexes, shapes: Complexes) -> Complexes:
    """The factor that turns and scales the typical shape onto each, or NaN."""
    used = ~np.isnan(shapes + typical)
    own, target = np.where(used, shapes, 0), np.where(used, typical, 0)
    with np.errstate(invalid="ignore", divide="ignore"):
        centre = target.sum(axis=1, keepdims=True) / used.sum(axis=1, keepdims=True)
        target = np.where(used, target - centre, 0)
        return np.asarray((target.conj() * own).sum(axis=1) / (np.abs(target) ** 2).sum(axis=1))
