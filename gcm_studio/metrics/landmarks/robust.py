"""Medians of marks, and the fit of a typical shape that outliers cannot pull. NaN is no mark."""

from itertools import combinations

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import geodesic_offset
from gcm_studio.geometry.procrustes import Complexes

NO_POINT = complex(np.nan, np.nan)
FEWEST_FOR_A_FIT = 4  # landmarks: two fix the fit, and the others must outvote an outlier
_MOST_ANCHORS = 48
_MIRROR_GAIN = 2.0  # a mirror image must fit this many times better to be taken
_INLIER = 3.0  # times the misfit that most landmarks keep within


def median(values: Floats, axis: int = 0) -> Floats:
    """Ignores NaN, and is NaN where there is nothing else.

    >>> median(np.array([[1.0, np.nan], [2.0, np.nan], [np.nan, np.nan]])).tolist()
    [1.5, nan]
    """
    if not values.shape[axis]:
        return np.asarray(values.sum(axis=axis) + np.nan)
    ordered = np.sort(values, axis=axis)
    count = (~np.isnan(ordered)).sum(axis=axis, keepdims=True)
    low, high = (np.take_along_axis(ordered, i, axis) for i in ((count - 1) // 2, count // 2))
    return np.asarray((low + high).squeeze(axis) / 2)


def median_point(points: Complexes) -> Complexes:
    """Of points (n, landmarks), coordinate by coordinate."""
    return np.asarray(median(points.real) + 1j * median(points.imag))


def median_position(positions: Floats, closed: bool) -> Floats:
    """Of positions (n, landmarks). A closed curve is cut opposite the most central mark.

    >>> median_position(np.array([[0.875], [0.0], [0.125], [0.25], [0.9375]]), True).tolist()
    [0.0]
    """
    if not closed:
        return median(positions)
    apart = np.nansum(np.abs(geodesic_offset(positions[:, None], positions, closed=True)), axis=1)
    central = np.where(np.isnan(positions), np.inf, apart).argmin(axis=0)
    middle = positions[central, np.arange(positions.shape[1])]
    return np.asarray((middle + median(geodesic_offset(positions, middle, closed=True))) % 1.0)


def diameter(points: Complexes) -> float:
    """The longest distance between two of some points."""
    return float(np.nanmax(np.abs(points[:, None] - points), initial=0.0))


def typical_shape(shapes: Complexes, *, mirrors: bool) -> Complexes:
    """The median of shapes (n, landmarks), once they are laid over one another."""
    fullest = np.argsort(np.isnan(shapes).sum(axis=1), kind="stable")[:7]
    misfits = []
    for start in shapes[fullest]:
        laid = _laid_on(start, shapes[fullest], mirrors)
        misfits.append(np.nansum(median(np.abs(laid - start))) / (diameter(start) or 1.0))
    typical: Complexes = shapes[fullest[np.argmin(misfits)]]
    for _ in range(2):
        typical = median_point(_laid_on(typical, shapes, mirrors))
    return typical


def fitted(typical: Complexes, shapes: Complexes, *, mirrors: bool) -> Complexes:
    """The typical shape, moved, turned and scaled onto each of shapes (n, landmarks).

    It is NaN for a shape with too few landmarks.
    """
    shift, rotation, mirrored = _similarity(typical, shapes, mirrors)
    return np.asarray(shift + rotation * np.where(mirrored, typical.conj(), typical))


def _laid_on(typical: Complexes, shapes: Complexes, mirrors: bool) -> Complexes:
    shift, rotation, mirrored = _similarity(typical, shapes, mirrors)
    with np.errstate(invalid="ignore", divide="ignore"):
        laid = (shapes - shift) / rotation
    return np.where(np.isfinite(laid), np.where(mirrored, laid.conj(), laid), NO_POINT)


def _similarity(
    typical: Complexes, shapes: Complexes, mirrors: bool
) -> tuple[Complexes, Complexes, np.ndarray]:
    shift, rotation, misfit = _fit(typical, shapes)
    if not mirrors:
        return shift, rotation, np.zeros(misfit.shape, dtype=np.bool_)
    other_shift, other_rotation, other_misfit = _fit(typical.conj(), shapes)
    mirrored = _MIRROR_GAIN * other_misfit < misfit
    return (
        np.where(mirrored, other_shift, shift),
        np.where(mirrored, other_rotation, rotation),
        mirrored,
    )


def _fit(typical: Complexes, shapes: Complexes) -> tuple[Complexes, Complexes, Floats]:
    """Shift, rotation and misfit, each (n, 1).

    Pairs of landmarks each give a fit. The one that leaves most landmarks closest tells which
    are outliers, and the rest are then fitted by least squares.
    """
    count = (~np.isnan(shapes + typical)).sum(axis=1, keepdims=True)
    most = np.minimum(np.maximum(count // 2 + 1, 3), len(typical)) - 1
    best, errors = np.full(count.shape, np.inf), np.full(shapes.shape, np.nan)
    pairs = list(combinations(np.flatnonzero(~np.isnan(typical)).tolist(), 2))
    with np.errstate(invalid="ignore", divide="ignore"):
        for a, b in pairs[:: len(pairs) // _MOST_ANCHORS + 1]:
            rotation = (shapes[:, [b]] - shapes[:, [a]]) / (typical[b] - typical[a])
            trial = np.abs((shapes - shapes[:, [a]]) / rotation - (typical - typical[a]))
            misfit = np.take_along_axis(np.sort(trial, axis=1), most, axis=1)
            best, errors = np.fmin(best, misfit), np.where(misfit < best, trial, errors)
        inlier = (errors <= _INLIER * best + 1e-9 * diameter(typical)) & (count >= FEWEST_FOR_A_FIT)
        weight = inlier / inlier.sum(axis=1, keepdims=True)

        def mean(values: Complexes) -> Complexes:
            return np.asarray((weight * np.where(inlier, values, 0)).sum(axis=1, keepdims=True))

        centred = typical - mean(typical)
        rotation = mean(centred.conj() * shapes) / mean(centred.conj() * centred)
        return mean(shapes) - rotation * mean(typical), rotation, best
