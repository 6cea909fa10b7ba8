"""Reads the order of landmarks along curves from their marks, whatever the start and direction."""

from bisect import bisect_right
from dataclasses import dataclass, replace

import numpy as np

from gcm_studio.correspondence.alignment import Alignment
from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.curve import geodesic_offset
from gcm_studio.metrics.landmarks.robust import median


@dataclass(frozen=True, eq=False)
class LandmarkOrder:
    """The landmarks that are marked on any curve, as columns in their order along the curves."""

    alignment: Alignment  # with the starts and ways that the marks show
    landmarks: Ints  # (L): the column of each in the marks that were given
    t: Floats  # (L) rising: the typical fraction of length from the start
    along: Floats  # (n, L): each shape's own, or NaN. If closed, within half a lap of t
    in_order: Bools  # (n, L): the most marks of each shape that follow this order


def read_order(marks: Floats, alignment: Alignment, closed: bool) -> LandmarkOrder:
    """From positions (n, landmarks), with NaN where there is no mark. At least one is marked.

    A shape with too few marks to tell keeps the direction, or the start, that it was given.
    """
    landmarks = np.flatnonzero(~np.isnan(marks).all(axis=0))
    marks = marks[:, landmarks]
    marked = ~np.isnan(marks)
    given = alignment.way[:, None] * (marks - alignment.start[:, None])
    t = given[marked.sum(axis=1).argmax()]
    for _ in range(3):
        reverse = _runs_backward(given, t, closed)
        along = np.where(reverse[:, None], 1.0 - given, given)
        shift = _circular_mean(along - t, axis=1) if closed else np.zeros(len(along))
        along = along - shift[:, None]
        if closed:
            centre = _circular_mean(along, axis=0)
            along = centre + geodesic_offset(along, centre, closed=True)
        t = median(along)

    # The marks set the frame only up to a start and a direction, which the unmarked shapes share.
    any_marks = marked.any(axis=1)
    if reverse[any_marks].mean() > 0.5:
        reverse, along, t, shift = reverse ^ any_marks, 1.0 - along, 1.0 - t, -shift
    if closed:
        common = _circular_mean(shift[any_marks & ~reverse], axis=0)
        shift = np.where(any_marks, shift - common, 0.0)
        t = (t + common) % 1.0
        along = t + geodesic_offset(along + common, t, closed=True)
    way = np.where(reverse, -alignment.way, alignment.way)
    start = (alignment.start + way * shift) % 1.0 if closed else (way < 0).astype(np.float64)
    order = np.argsort(t, kind="stable")
    along = along[:, order]
    in_order = _ordered_rows(along, closed)
    read = replace(alignment, start=start, way=way)
    return LandmarkOrder(read, landmarks[order], t[order], along, in_order)


def _runs_backward(along: Floats, t: Floats, closed: bool) -> Bools:
    """Which shapes have more of their marks in the order of t when they are read backward."""
    order = np.argsort(t % 1.0 if closed else t, kind="stable")
    order = order[~np.isnan(t[order])]

    def read(rows: Floats) -> Floats:
        if closed:
            shift = _circular_mean(rows[:, order] - t[order], axis=1)
            rows = t % 1.0 + geodesic_offset(rows - shift[:, None], t, closed=True)
        return rows[:, order]

    def count(rows: Floats) -> Ints:
        return np.asarray(_ordered_rows(rows, closed).sum(axis=1))

    marked, forward = (~np.isnan(along[:, order])).sum(axis=1), read(along)
    ambiguous = (marked >= (3 if closed else 2)) & _out_of_order(forward, closed)
    backward = np.zeros(len(along), dtype=np.bool_)
    if ambiguous.any():
        forward, reverse = forward[ambiguous], read(1.0 - along[ambiguous])
        better = _fewest_in_order(reverse) > _most_in_order(forward)
        unsure = ~better & (_most_in_order(reverse) > _fewest_in_order(forward))
        better[unsure] = count(reverse[unsure]) > count(forward[unsure])
        backward[ambiguous] = better
    return backward


def _fewest_in_order(rows: Floats) -> Ints:
    """A lower bound on what `_ordered` keeps: the marks that none before, or after, contradicts."""
    highest = np.fmax.accumulate(rows, axis=1)
    lowest = np.fmin.accumulate(rows[:, ::-1], axis=1)[:, ::-1]
    within_a_lap = highest[:, -1] <= lowest[:, 0] + 1.0
    return np.asarray(within_a_lap * np.maximum((rows == highest).sum(1), (rows == lowest).sum(1)))


def _most_in_order(rows: Floats) -> Ints:
    """An upper bound: `_ordered` keeps at most one mark of each falling stretch."""
    return np.asarray(rows.shape[1] - (rows[:, 1:] < rows[:, :-1]).sum(axis=1))


def _circular_mean(values: Floats, axis: int) -> Floats:
    return np.asarray(np.angle(np.nansum(np.exp(2j * np.pi * values), axis=axis)) / (2 * np.pi))


def _out_of_order(rows: Floats, closed: bool) -> Bools:
    """The rows of which `_ordered` would leave out a mark."""
    faults = rows < np.fmax.accumulate(rows, axis=1)
    if closed:
        faults |= rows > np.fmin.accumulate(rows, axis=1) + 1.0
    return np.asarray(faults.any(axis=1))


def _ordered_rows(rows: Floats, closed: bool) -> Bools:
    """`_ordered` of each row. Most are in order as they stand, and need no search."""
    kept = ~np.isnan(rows)
    for row in np.flatnonzero(_out_of_order(rows, closed)):
        kept[row] = _ordered(rows[row], closed)
    return kept


def _ordered(row: Floats, closed: bool) -> Bools:
    """A longest subsequence that never falls and, if closed, spans at most a lap.

    >>> _ordered(np.array([0.1, 0.8, np.nan, 0.3, 0.5]), closed=False).tolist()
    [True, False, False, True, True]
    """
    values = row.tolist()
    tails: list[float] = []
    chains: list[list[int]] = []
    for column in np.flatnonzero(~np.isnan(row)).tolist():
        length = bisect_right(tails, values[column])
        tails[length : length + 1] = [values[column]]
        chains[length : length + 1] = [[*(chains[length - 1] if length else []), column]]
    kept = np.zeros(len(row), dtype=np.bool_)
    if chains:
        kept[chains[-1]] = True
        if closed:
            kept &= row <= row[chains[-1][0]] + 1.0
    return kept
