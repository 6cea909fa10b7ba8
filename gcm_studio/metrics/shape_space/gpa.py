"""Generalised Procrustes analysis (Rohlf and Slice 1990), as geomorph's gpagen does it."""

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.procrustes import Complexes, fit, mean_shape, preshapes, unit_size

_MOST_ROUNDS = 100
_CONVERGED = 1e-12


def as_points(shapes: Complexes) -> Floats:
    """From x + iy (...) to points (..., 2)."""
    return np.stack([shapes.real, shapes.imag], axis=-1)


def centroid_sizes(shapes: Complexes) -> Floats:
    """The root of the summed squared distances from the centroid, of shapes (n, points).

    >>> centroid_sizes(np.array([[0, 1, 1 + 1j, 1j]])).round(6).tolist()
    [1.414214]
    """
    return np.asarray(np.linalg.norm(shapes - shapes.mean(axis=-1, keepdims=True), axis=-1))


def procrustes_mean(shapes: Complexes, like: Complexes | None = None) -> Complexes:
    """The mean, of unit size, of shapes (n, points) that are each of unit size and turned to it.

    It lies as `like` does or, by default, as the shapes do on average.
    """
    units = preshapes(shapes)
    mean = mean_shape(units)
    for _ in range(_MOST_ROUNDS):
        turns = np.exp(1j * np.angle(mean @ units.conj().T))
        before, mean = mean, unit_size(turns @ units)
        if np.abs(mean - before).max() < _CONVERGED:
            break
    turned: Complexes = fit(mean[None], units.sum(axis=0) if like is None else like)[0]
    return turned


def tangent_coordinates(shapes: Complexes, mean: Complexes) -> Complexes:
    """Shapes (n, points) laid on the mean, and projected orthogonally into its tangent space."""
    laid = fit(preshapes(shapes), mean)
    return np.asarray(laid + (1 - (laid @ mean.conj()).real)[:, None] * mean)


def laid_on(reference: Complexes, shapes: Complexes) -> Complexes:
    """The reference (points), moved, turned and scaled onto each of shapes (n, points)."""
    unit = preshapes(reference)
    return np.asarray(shapes.mean(axis=1, keepdims=True) + (shapes @ unit.conj())[:, None] * unit)
