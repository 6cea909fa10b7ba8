"""Distances between predicted and true landmarks, summed up. NaN is no distance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.procrustes import Complexes
from gcm_studio.metrics.landmarks.consensus import ratio


@dataclass(frozen=True)
class ErrorSummary:
    """The distances of some landmarks, in one unit."""

    points: int  # that have a distance
    mean: float
    median: float
    rms: float


def summarise(distances: Floats) -> ErrorSummary | None:
    """The mean, median and root mean square, or None if there is no distance.

    >>> summarise(np.array([1.0, 7.0, np.nan]))
    ErrorSummary(points=2, mean=4.0, median=4.0, rms=5.0)
    """
    known = distances[~np.isnan(distances)]
    if not known.size:
        return None
    rms = np.sqrt(np.square(known).mean())
    return ErrorSummary(known.size, float(known.mean()), float(np.median(known)), float(rms))


def share_within(distances: Floats, limits: ArrayLike) -> Floats:
    """The share of the distances that are at most each limit. NaN, a missing one, never is.

    >>> share_within(np.array([1.0, 2.0, 3.0, np.nan]), [2, 100]).tolist()
    [0.5, 0.75]
    """
    reached = np.searchsorted(np.sort(distances, axis=None), np.asarray(limits), side="right")
    return np.asarray(reached / (distances.size or np.nan))


def spans(points: Floats) -> Floats:
    """The greatest distance between two of the landmarks (n, k, 2). NaN unless two differ.

    >>> spans(np.array([[[0, 0], [3, 4], [np.nan, np.nan], [1, 1]]])).tolist()
    [5.0]
    """
    x, y = points[..., 0], points[..., 1]
    widest = np.zeros(len(points))
    for first in range(1, points.shape[1]):
        squares = (x[:, :first] - x[:, first, None]) ** 2 + (y[:, :first] - y[:, first, None]) ** 2
        widest = np.fmax(widest, np.fmax.reduce(squares, axis=1))
    return np.where(widest > 0, np.sqrt(widest), np.nan)


def turns_onto(shapes: Complexes, target: Complexes) -> Floats:
    """(n, 2, 2): the rotation or reflection that best lays each shape (n, k) on a target (k).

    >>> flag = np.array([0, 4j, 2 + 3j])
    >>> turns_onto(np.array([flag.conj()]), flag).round().astype(int).tolist()
    [[[1, 0], [0, -1]]]
    """
    shared = ~np.isnan(shapes + target)
    own, other = np.where(shared, shapes, 0), np.where(shared, target, 0)
    own = shared * (own - own.sum(axis=1, keepdims=True) / shared.sum(axis=1)[:, None].clip(1))
    direct, reflected = (other * own.conj()).sum(axis=1), (other * own).sum(axis=1)
    mirrored = np.abs(reflected) > np.abs(direct) * (1 + 1e-9)
    turn = np.exp(1j * np.angle(np.where(mirrored, reflected, direct)))
    axes = np.stack([turn, np.where(mirrored, -1j, 1j) * turn], axis=-1)
    return np.stack([axes.real, axes.imag], axis=1)


def mahalanobis(offsets: Floats, covariances: Floats) -> Floats:
    """The length of offsets (n, k, 2) in the SDs of each landmark's covariance (k, 2, 2).

    It is NaN for a landmark whose covariance is unknown, or has no width in some direction.

    >>> mahalanobis(np.array([[[6.0, 4.0]]]), np.array([[[4.0, 0.0], [0.0, 1.0]]])).tolist()
    [[5.0]]
    """
    xx, xy, yy = covariances[:, 0, 0], covariances[:, 0, 1], covariances[:, 1, 1]
    determinant = xx * yy - xy**2
    determinant = np.where(determinant > 1e-9 * (xx + yy) ** 2, determinant, np.nan)
    x, y = offsets[..., 0], offsets[..., 1]
    return np.asarray(np.sqrt((yy * x**2 - 2 * xy * x * y + xx * y**2) / determinant))


def pooled(variances: Floats, freedom: Ints, least: int = 1) -> Floats:
    """The mean of variances (n, k, ...) over n, weighted by their degrees of freedom (n, k).

    It is NaN where those add up to less than `least`.

    >>> pooled(np.array([[1.0], [5.0], [np.nan]]), np.array([[3], [1], [9]])).tolist()
    [2.0]
    """
    weights = np.expand_dims(freedom, tuple(range(2, variances.ndim))) * ~np.isnan(variances)
    total = weights.sum(axis=0)
    return ratio(np.nansum(weights * variances, axis=0), np.where(total >= least, total, 0))
