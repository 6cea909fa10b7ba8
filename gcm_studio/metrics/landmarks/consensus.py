"""Means and spreads of marks. Each function works along one axis, in which NaN is no mark."""

import numpy as np
from numpy.typing import ArrayLike

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.curve import geodesic_offset


def ratio(total: ArrayLike, count: ArrayLike) -> Floats:
    """`total / count`, and NaN where the count is not positive."""
    positive: Floats = np.where(np.greater(count, 0), count, np.nan)
    return np.asarray(total, dtype=np.float64) / positive


def _sum(values: Floats) -> Floats:
    total: Floats = np.where(np.isnan(values), 0.0, values).sum(axis=-1)
    return total


def count_marks(values: Floats) -> Ints:
    count: Ints = (~np.isnan(values)).sum(axis=-1)
    return count


def plain_mean(values: Floats) -> Floats:
    return ratio(_sum(values), count_marks(values))


def mean_position(positions: Floats, closed: bool | Bools) -> Floats:
    """The position with the least sum of squared geodesic distances to positions (..., marks).

    >>> float(mean_position(np.array([0.9375, 0.1875, np.nan]), closed=True))
    0.0625
    """
    if positions.shape[-1] == 1:
        return np.asarray(positions[..., 0] - (closed & (positions[..., 0] >= 1.0)))
    # On a circle the mean is the plain mean after the lowest k marks are moved one lap on,
    # for the k that leaves the least variance.
    ordered = np.sort(positions, axis=-1)
    count = count_marks(ordered)[..., None]
    total = _sum(ordered)[..., None]
    moved = np.arange(ordered.shape[-1])
    lower = np.cumsum(ordered, axis=-1) - ordered
    squares = 2 * lower + moved - ratio((total + moved) ** 2, count)
    best = np.where(moved < count, squares, np.inf).argmin(axis=-1)
    mean = ratio(total[..., 0] + best * closed, count[..., 0])
    return np.where(closed & (mean >= 1.0), mean - 1.0, mean)


def position_sd(positions: Floats, closed: bool | Bools, mean: Floats | None = None) -> Floats:
    """The sample SD of positions (..., marks) about their mean; NaN with fewer than two.

    Give their `mean_position` if it is known.

    >>> float(position_sd(np.array([0.875, 0.0, 0.125]), closed=True))
    0.125
    """
    mean = (mean_position(positions, closed) if mean is None else mean)[..., None]
    round_way = geodesic_offset(positions, mean, closed=True)
    offsets = np.where(np.asarray(closed)[..., None], round_way, positions - mean)
    return np.sqrt(ratio(_sum(offsets**2), count_marks(positions) - 1))


def covariance(x: Floats, y: Floats) -> Floats:
    """The sample covariance (..., 2, 2) of points (..., marks); NaN with fewer than two.

    >>> covariance(np.array([0.0, 2.0]), np.array([1.0, 5.0])).tolist()
    [[2.0, 4.0], [4.0, 8.0]]
    """
    offsets = np.stack([axis - plain_mean(axis)[..., None] for axis in (x, y)], axis=-2)
    products = offsets[..., :, None, :] * offsets[..., None, :, :]
    return ratio(_sum(products), count_marks(x)[..., None, None] - 1)


def pooled_sd(sd: Floats, count: Ints) -> Floats:
    """One SD from several (..., shapes), each weighted by its degrees of freedom.

    >>> float(pooled_sd(np.array([1.0, 3.0, np.nan]), np.array([6, 4, 1])))
    2.0
    """
    freedom = np.where(np.isnan(sd), 0, count - 1)
    return np.sqrt(ratio(_sum(freedom * sd**2), freedom.sum(axis=-1)))
