"""Distances between predicted and true landmarks, summed up. NaN is no distance."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from gcm_studio.geometry.arrays import Floats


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
