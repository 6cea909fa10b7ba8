"""A model's systematic error: its offsets on the mean shape, and what they do to size and shape.

Shapes are (specimens, landmarks), all of one side, with NaN for no point.
"""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.procrustes import Complexes, preshapes
from gcm_studio.metrics.landmarks.consensus import count_marks, covariance, plain_mean, ratio
from gcm_studio.metrics.shape_space.gpa import as_points, procrustes_mean, tangent_coordinates
from gcm_studio.metrics.shape_space.pca import principal_components

FEWEST = 5  # specimens, for a test or a shape space

_ROUNDS = 8
_NO_VARIANCE = 1e-20
_RIDGE = 1e-9  # of a covariance's trace, for offsets that lie in a line


@dataclass(frozen=True, eq=False)
class Offsets:
    """By landmark, prediction less truth."""

    mean: Floats  # (k, 2)
    covariance: Floats  # (k, 2, 2)
    counts: Ints
    p_values: Floats  # of a mean of zero, by Hotelling's T², with Holm's adjustment


@dataclass(frozen=True, eq=False)
class ShapeShifts:
    """Predicted less true shapes, in the shape space of the truth."""

    along: Floats  # (specimens, components), in SDs of each component
    explained: Floats  # each component's share of 1
    shift: (
        float  # the length of the mean difference, over the specimens' RMS distance from the mean
    )
    error: float  # the RMS length of the differences, likewise


def _centred(shapes: Complexes) -> Complexes:
    """With 0 for no point."""
    known = ~np.isnan(shapes)
    centre = np.nansum(shapes, axis=1, keepdims=True) / np.maximum(known.sum(axis=1), 1)[:, None]
    return np.where(known, shapes - centre, 0)


def mean_and_turns(shapes: Complexes, upright: Bools) -> tuple[Complexes, Complexes]:
    """The mean shape, at the specimens' own size, and the factors that turn each to it.

    The mean lies as the `upright` specimens do on average or, if there are none, as all do.
    """
    known = ~np.isnan(shapes)
    counts, centred = known.sum(axis=0), _centred(shapes)
    mean = shapes[known.sum(axis=1).argmax()]
    for _ in range(_ROUNDS):
        shared = known & ~np.isnan(mean)
        target = np.where(shared, mean, np.nan)
        turns = np.exp(1j * np.angle((centred.conj() * _centred(target)).sum(axis=1)))
        laid = centred * turns[:, None]
        moves = np.nansum(target - laid, axis=1) / np.maximum(shared.sum(axis=1), 1)
        total = np.where(known, laid + moves[:, None], 0).sum(axis=0)
        mean = np.where(counts > 0, total / np.maximum(counts, 1), complex(np.nan, np.nan))
    back = np.exp(-1j * np.angle(turns[upright if upright.any() else slice(None)].sum()))
    return mean * back, turns * back


def mean_offsets(offsets: Complexes) -> Offsets:
    """Of offsets (specimens, landmarks) in one frame."""
    from scipy.special import fdtrc

    x, y = (np.where(np.isnan(offsets), np.nan, part).T for part in (offsets.real, offsets.imag))
    mean, spread, n = np.stack([plain_mean(x), plain_mean(y)], -1), covariance(x, y), count_marks(x)
    tested = np.flatnonzero(n >= FEWEST)
    ridge = _RIDGE * np.trace(spread[tested], axis1=1, axis2=2) + _NO_VARIANCE
    solved = np.linalg.solve(
        spread[tested] + ridge[:, None, None] * np.eye(2), mean[tested, :, None]
    )
    count = n[tested]
    t_squared = count * (mean[tested] * solved[..., 0]).sum(axis=1)
    p_values = np.full(len(n), np.nan)
    p_values[tested] = holm(fdtrc(2, count - 2, t_squared * (count - 2) / (2 * (count - 1))))
    return Offsets(mean, spread, n, p_values)


def holm(p_values: Floats) -> Floats:
    """
    >>> holm(np.array([0.04, 0.01, 0.03])).round(6).tolist()
    [0.06, 0.03, 0.06]
    """
    order, adjusted = np.argsort(p_values), np.empty(len(p_values))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def ellipse_outlines(covariances: Floats) -> Floats:
    """(k, 65, 2) round the origin, each holding 95% of a normal scatter (k, 2, 2)."""
    variances, axes = np.linalg.eigh(np.nan_to_num(covariances))
    radii = np.sqrt(-2 * np.log(0.05) * np.maximum(variances, 0))
    circle = as_points(np.exp(2j * np.pi * np.linspace(0, 1, 65)))
    return np.asarray((circle * radii[:, None]) @ axes.transpose(0, 2, 1))


def size_changes(truth: Complexes, predicted: Complexes) -> Floats:
    """Predicted over true centroid size, less 1, on the landmarks that both have, if three do."""
    shared = ~np.isnan(truth + predicted)
    true, found = (
        np.linalg.norm(_centred(np.where(shared, one, np.nan)), axis=1)
        for one in (truth, predicted)
    )
    return np.asarray(ratio(found, true)[(shared.sum(axis=1) >= 3) & (true > 0)] - 1)


def shape_shifts(truth: Complexes, predicted: Complexes, like: Complexes) -> ShapeShifts | None:
    """Of the specimens with every point in both. The mean lies as the shape `like` does."""
    whole = ~np.isnan(truth + predicted).any(axis=1)
    if whole.sum() < FEWEST or truth.shape[1] < 3:
        return None
    mean = procrustes_mean(truth[whole], preshapes(like))
    true, found = (as_points(tangent_coordinates(one[whole], mean)) for one in (truth, predicted))
    components = principal_components(true)
    total = components.variances.sum()
    if total < _NO_VARIANCE:
        return None
    real = components.variances > _RIDGE * total
    along = (components.scores(found) - components.scores(true))[:, real]
    return ShapeShifts(
        along=along / np.sqrt(components.variances[real]),
        explained=components.variances[real] / total,
        shift=float(np.linalg.norm((found - true).mean(axis=0)) / np.sqrt(total)),
        error=float(np.sqrt(((found - true) ** 2).sum() / len(true) / total)),
    )
