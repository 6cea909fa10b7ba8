"""Procrustes fits in the plane, where a point is a complex number and a rotation a product."""

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Floats

Complexes = NDArray[np.complex128]

_MOST_ROUNDS = 100


def as_complex(points: Floats) -> Complexes:
    """Points (..., 2) as x + iy."""
    return np.asarray(points[..., 0] + 1j * points[..., 1], dtype=np.complex128)


def unit_size(shapes: Complexes) -> Complexes:
    """Shapes (..., m) scaled to a norm of 1. One of no size stays as it is."""
    size = np.linalg.norm(shapes, axis=-1, keepdims=True)
    scaled: Complexes = shapes / np.where(size > 0, size, 1.0)
    return scaled


def preshapes(shapes: Complexes) -> Complexes:
    """Shapes (..., m) with their place and size taken out."""
    return unit_size(shapes - shapes.mean(axis=-1, keepdims=True))


def fit(shapes: Complexes, target: Complexes) -> Complexes:
    """Preshapes (n, m), each turned to lie as close as it can to a preshape (m).

    >>> line = preshapes(np.array([0, 1 + 0j]))
    >>> bool(np.allclose(fit(line[None] * 1j, line), line))
    True
    """
    turned: Complexes = shapes * np.exp(-1j * np.angle(shapes @ target.conj()))[:, None]
    return turned


def mean_shape(shapes: Complexes) -> Complexes:
    """The full Procrustes mean (m) of preshapes (n, m), lying roughly as the first does.

    It is the leading eigenvector of their scatter, which is far ahead of the next if the shapes
    are at all alike, so a few rounds of power iteration find it.
    """
    mean: Complexes = shapes[0]
    conjugates = shapes.conj()
    for _ in range(_MOST_ROUNDS):
        before, mean = mean, unit_size((conjugates @ mean) @ shapes)
        if np.abs(mean - before).max() < 1e-13:
            break
    return mean
