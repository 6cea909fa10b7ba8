"""Where each mark is expected, and how far from there it may lie, learnt from the whole study."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.procrustes import Complexes
from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.metrics.landmarks.robust import (
    FEWEST_FOR_A_FIT,
    NO_POINT,
    diameter,
    fitted,
    median,
    typical_shape,
)
from gcm_studio.project.review.outliers.item_marks import ItemMarks

_LIMIT_IN_MEDIAN_ERRORS = 4.0  # the limit, from the median
_OF_TWO = 1.25  # times that, between two marks: both of them scatter
_LIMIT_IN_MEDIAN_MISFITS = 5.0  # the limit, from the fitted shape
_LEAST, _MOST = 0.01, 0.15  # bounds of the inter-observer limit, as shares of specimen size
_ENOUGH = 12  # distances, at which a landmark's own median weighs as much as that of all
_CROWD = 7  # marks, from which one item's own scatter can widen its limit
_FEWEST_SHAPES = 5
_MOST_SHAPES = 200  # that the typical shape is learnt from


@dataclass(frozen=True, eq=False)
class Deviations:
    """How far marks lie from where they are expected. NaN with nothing to compare with."""

    expected: Complexes
    distance: Floats
    limit: Floats  # (landmarks)
    misfit: Floats  # from the typical shape; known only where too few annotators vote


def measure(items: Sequence[ItemMarks], *, mirrors: bool) -> list[Deviations]:
    """Each item's deviations. `mirrors`: whether a specimen may be a mirror image."""
    if not items:
        return []
    sizes = [one.size for one in items if one.size]
    unit = float(np.median(sizes)) if sizes else 1.0
    median_distance = _pooled_median(np.vstack([one.gaps / (one.size or unit) for one in items]))
    shapes, misfit = _fit_shapes(items, mirrors)
    measured = []
    for one, shape in yielding_to_gui(zip(items, shapes, strict=True)):
        count, points = one.count, one.points
        typical = median_distance * (one.size or unit)
        if count.max() >= _CROWD:
            typical = np.where(count >= _CROWD, np.fmax(typical, median(one.gaps)), typical)
        limit = _LIMIT_IN_MEDIAN_ERRORS * np.where(count == 2, _OF_TWO, 1.0) * typical
        if one.size:
            limit = np.clip(limit, _LEAST * one.size, _MOST * one.size)
        from_shape = np.abs(points - shape)
        alone = count == 1
        expected = np.where(count == 2, np.nansum(points, axis=0) - points, one.centre)
        distance = np.where(count == 2, 2.0, 1.0) * one.from_centre
        if alone.any():
            expected = np.where(alone, shape, expected)
            distance = np.where(alone, from_shape, distance)
            size = diameter(shape[np.isnan(shape).sum(axis=1).argmin()])
            limit = np.where(
                alone, size * np.maximum(_LIMIT_IN_MEDIAN_MISFITS * misfit, _LEAST), limit
            )
        measured.append(
            Deviations(expected, distance, np.where(limit > 0, limit, np.nan), from_shape)
        )
    return measured


def _pooled_median(distances: Floats) -> Floats:
    """Each landmark's median, drawn towards that of all landmarks where it rests on few."""
    count = (~np.isnan(distances)).sum(axis=0)
    own, overall = np.nan_to_num(median(distances)), median(distances.ravel())
    weight = count / (count + _ENOUGH)
    if overall == 0:
        return own
    return np.asarray(np.maximum(own, overall / 4) ** weight * overall ** (1 - weight))


def _fit_shapes(items: Sequence[ItemMarks], mirrors: bool) -> tuple[list[Complexes], Floats]:
    """The typical shape on each row that needs it, and each landmark's median misfit."""
    shapes = [np.full(one.points.shape, NO_POINT) for one in items]
    few_marks = [k for k, one in enumerate(items) if ((one.count > 0) & (one.count < 3)).any()]
    centres = np.array([one.centre for one in items])
    centres = centres[(~np.isnan(centres)).sum(axis=1) >= FEWEST_FOR_A_FIT]
    if not few_marks or len(centres) < _FEWEST_SHAPES:
        return shapes, np.full(centres.shape[1], np.nan)
    centres = centres[:: len(centres) // _MOST_SHAPES + 1]
    typical = typical_shape(centres, mirrors=mirrors)
    on_centres = fitted(typical, centres, mirrors=mirrors)
    sizes = np.array([[diameter(shape) or np.nan] for shape in on_centres])
    on_repeats = fitted(typical, np.vstack([items[k].points for k in few_marks]), mirrors=mirrors)
    ends = np.cumsum([len(items[k].who) for k in few_marks])
    for k, shape in zip(few_marks, np.split(on_repeats, ends[:-1]), strict=True):
        shapes[k] = shape
    misfits = np.abs(centres - on_centres) / sizes
    # A landmark that really moves from shape to shape is not held to those that stand still.
    return shapes, np.fmax(_pooled_median(misfits), median(misfits) / 2)
