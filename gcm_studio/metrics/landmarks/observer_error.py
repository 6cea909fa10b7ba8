"""Inter-observer and intra-observer error, by landmark and by annotator.

A place is a complex number: x + iy if it is free, and a real distance if it is along a curve.
So every SD of a free landmark is radial: the root of the summed variances of x and y.
"""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.procrustes import Complexes
from gcm_studio.metrics.landmarks.consensus import ratio

_WORST_CONDITION = 1e6


@dataclass(frozen=True, eq=False)
class Places:
    """One row for each annotator, item and landmark: the mean of that annotator's repeats."""

    shape: tuple[int, int, int]  # how many items, landmarks and annotators there are
    item: Ints
    landmark: Ints
    annotator: Ints
    place: Complexes
    repeats: Ints
    squares: Floats  # the summed squared distances of the repeats from their mean

    @property
    def cell(self) -> Ints:
        """One number for each item and landmark."""
        return self.item * self.shape[1] + self.landmark


@dataclass(frozen=True, eq=False)
class LandmarkError:
    """By landmark, pooled over items. NaN is undefined."""

    between: Floats  # inter-observer: the SD of annotators' places
    within: Floats  # intra-observer: the SD of one annotator's repeats
    between_alone: Floats  # `between`, less what `within` adds to it
    by_item: Floats  # (items, landmarks): `between` or, if a landmark has none, `within`


@dataclass(frozen=True, eq=False)
class AnnotatorError:
    """By annotator, against the mean of the others on the same item and landmark."""

    compared: Ints
    median_distance: Floats
    bias: Floats  # the RMS over landmarks of `offsets`, less what chance adds to it
    scatter: Floats  # the SD about `offsets`
    own_sd: Floats  # `scatter`, less what the others' scatter adds to it
    within: Floats
    offsets: Complexes  # (annotators, landmarks): the mean offset; 0 where `counts` is
    counts: Ints  # (annotators, landmarks): the items behind it
    farthest: Ints  # the row of `Places` that is farthest from the others, or -1


def average_repeats(index: Ints, place: Complexes, shape: tuple[int, int, int]) -> Places:
    """From single marks, whose `index` (3, marks) gives their item, landmark and annotator."""
    keys = (index[0] * shape[1] + index[1]) * shape[2] + index[2]
    _, first, group, repeats = np.unique(
        keys, return_index=True, return_inverse=True, return_counts=True
    )
    mean = _means(group, place, len(first))
    squares = _sums(group, np.abs(place - mean[group]) ** 2, len(first))
    item, landmark, annotator = index[:, first]
    return Places(shape, item, landmark, annotator, mean, repeats, squares)


def landmark_error(places: Places) -> LandmarkError:
    items, landmarks, _ = places.shape
    cell, cells = places.cell, items * landmarks

    def by_cell(values: Floats | Ints) -> Floats:
        return _sums(cell, values, cells).reshape(items, landmarks)

    annotators = by_cell(np.ones(len(cell)))
    freedom = np.maximum(annotators - 1, 0)
    squares = by_cell(np.abs(places.place - _means(cell, places.place, cells)[cell]) ** 2)
    between = ratio(squares.sum(axis=0), freedom.sum(axis=0))
    own_squares, own_freedom = by_cell(places.squares), by_cell(places.repeats - 1)
    within = ratio(own_squares.sum(axis=0), own_freedom.sum(axis=0))
    # A mean of r repeats keeps 1 / r of the variance within an annotator.
    kept = freedom * by_cell(1 / places.repeats) / np.maximum(annotators, 1)
    alone = between - within * ratio(kept.sum(axis=0), freedom.sum(axis=0))
    by_item = np.where(np.isnan(between), ratio(own_squares, own_freedom), ratio(squares, freedom))
    return LandmarkError(_root(between), _root(within), _root(alone), _root(by_item))


def annotator_error(places: Places) -> AnnotatorError:
    items, landmarks, annotators = places.shape
    sizes = np.bincount(places.cell, minlength=items * landmarks)
    rows = np.flatnonzero(sizes[places.cell] > 1)
    cell, annotator, place = places.cell[rows], places.annotator[rows], places.place[rows]
    offset = (place - _means(cell, place, len(sizes))[cell]) * sizes[cell] / (sizes[cell] - 1)

    group, groups = annotator * landmarks + places.landmark[rows], annotators * landmarks
    mean = _means(group, offset, groups)
    counts = np.bincount(group, minlength=groups).reshape(annotators, landmarks)
    squares = _sums(group, np.abs(offset - mean[group]) ** 2, groups).reshape(counts.shape)
    offsets, freedom = mean.reshape(counts.shape), np.maximum(counts - 1, 0)
    scatter = ratio(squares.sum(axis=1), freedom.sum(axis=1))
    steady = np.abs(offsets) ** 2 - ratio(squares, counts * freedom)
    bias = ratio(np.nansum(steady, axis=1), (freedom > 0).sum(axis=1))

    median, farthest = np.full(annotators, np.nan), np.full(annotators, -1)
    for one in np.unique(annotator):
        own = annotator == one
        distance = np.abs(offset[own])
        median[one], farthest[one] = np.median(distance), rows[own][distance.argmax()]
    within = ratio(
        _sums(places.annotator, places.squares, annotators),
        _sums(places.annotator, places.repeats - 1, annotators),
    )
    return AnnotatorError(
        compared=counts.sum(axis=1),
        median_distance=median,
        bias=_root(bias),
        scatter=_root(scatter),
        own_sd=_root(_own_variance(scatter, cell, annotator, sizes)),
        within=_root(within),
        offsets=offsets,
        counts=counts,
        farthest=farthest,
    )


def _own_variance(scatter: Floats, cell: Ints, annotator: Ints, sizes: Ints) -> Floats:
    """Solves scatter = own variance + that of the others' mean, for everyone at once (Grubbs).

    Two annotators' errors cannot be told apart, and give NaN.
    """
    own, known = np.full(len(scatter), np.nan), ~np.isnan(scatter)
    if known.sum() < 3:
        return own
    weight = np.zeros((len(scatter), len(sizes)))
    weight[annotator, cell] = 1 / (sizes[cell] - 1)
    weight = weight[known]
    shares = weight @ weight.T / np.count_nonzero(weight, axis=1)[:, None]
    np.fill_diagonal(shares, 1.0)
    if np.linalg.cond(shares) < _WORST_CONDITION:
        own[known] = np.linalg.solve(shares, scatter[known])
    return own


def _sums(group: Ints, values: Floats | Ints, groups: int) -> Floats:
    return np.bincount(group, values, minlength=groups).astype(np.float64)


def _means(group: Ints, values: Complexes, groups: int) -> Complexes:
    total = _sums(group, values.real, groups) + 1j * _sums(group, values.imag, groups)
    return np.asarray(total / np.maximum(np.bincount(group, minlength=groups), 1))


def _root(variance: Floats) -> Floats:
    """An estimate below 0 counts as 0."""
    return np.asarray(np.sqrt(np.maximum(variance, 0.0)))
