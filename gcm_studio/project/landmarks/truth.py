"""The ground truth of landmarks: the consensus of the marks that count, after corrections."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.metrics.landmarks import consensus
from gcm_studio.model.records import Landmark, LandmarkMark
from gcm_studio.model.study import Catalogue, ItemData, Study
from gcm_studio.project.landmarks.mark_grid import MarkGrid, Who, mark_grid
from gcm_studio.project.review.landmark_corrections import (
    as_corrected,
    corrections_in_force,
    overrides,
    slot_of,
)

_ROW = np.dtype(
    [
        ("n", np.int64),
        ("sd_count", np.int64),
        ("absent", np.int64),
        ("position", np.float64),
        ("sd_fraction", np.float64),
        ("sd", np.float64),
        ("x", np.float64),
        ("y", np.float64),
        ("covariance", np.float64, (2, 2)),
        ("rms", np.float64),
        ("overridden", np.bool_),
    ]
)
_NO_MARKS = np.array((0, 0, 0, *[np.nan] * 7, False), dtype=_ROW)

_MARKS_AT_ONCE = 20_000  # more would leave the processor's cache, and keep the window waiting

_Table = np.ndarray[tuple[int, ...], np.dtype[np.void]]


@dataclass(frozen=True, eq=False)
class LandmarkTruth:
    """The consensus, in read-only arrays by item (rows) and landmark (columns). NaN is "undefined".

    x and y are the mean of the marks or, if all lie on their curve, the point at their mean
    position. In that case alone there is no covariance or RMS. A landmark that is free, or whose
    curve the item lacks, has no position.
    """

    items: tuple[str, ...]  # ids, in the project's order
    landmarks: tuple[str, ...]
    n: Ints  # the annotators who placed it; 1 if only a reviewer did
    sd_count: Ints  # those of them behind the SD: a proposal accepted unmoved is not
    absent: Ints  # the annotators who found it absent, and placed it in no repeat
    position: Floats
    sd_fraction: Floats  # along the curve, as a fraction of its length
    sd: Floats  # in the curve's units: along the curve or, with no position, the RMS
    x: Floats
    y: Floats
    covariance: Floats  # (items, landmarks, 2, 2)
    rms: Floats  # the root of the covariance's trace: distance from the mean, over n - 1
    overridden: Bools  # a reviewer gave the place; the spread is still that of the marks

    @cached_property
    def row(self) -> dict[str, int]:
        return {item: row for row, item in enumerate(self.items)}

    @cached_property
    def column(self) -> dict[str, int]:
        return {landmark: column for column, landmark in enumerate(self.landmarks)}


def counted_marks(data: ItemData, catalogue: Catalogue) -> list[LandmarkMark]:
    """The marks of one item that enter the ground truth, in the order of `ItemData.marks`.

    Excluded marks are gone, and swapped ones bear the landmark that they count for. An override
    is nobody's mark, so it is not among them.
    """
    marks, landmarks, left_out = data.marks, catalogue.landmarks, catalogue.left_out
    if in_force := corrections_in_force(data):
        corrected = ((mark, in_force.get(slot_of(mark))) for mark in marks)
        remaining = (as_corrected(m, r) for m, r in corrected if r is None or r.action != "exclude")
        marks = sorted(remaining, key=slot_of)
    return [m for m in marks if m.landmark in landmarks and m.annotator not in left_out]


def landmark_truth(study: Study, items: Sequence[str] | None = None) -> LandmarkTruth:
    """The ground truth of all the items, or of some."""
    return LandmarkTruthCache().of(study, items)


class LandmarkTruthCache:
    """Follows a study through its edits, and recomputes only the items that they touched.

    Use it from one thread at a time. With `positions_only`, which is enough for gcm, it leaves out
    `absent` and all that is in the image's units.
    """

    def __init__(self, *, positions_only: bool = False) -> None:
        self._positions_only = positions_only
        self._rules: object = None
        self._rows: dict[str, tuple[ItemData, NDArray[np.uint8]]] = {}  # each as bytes
        self._study = Study()  # that the table is of
        self._table: _Table = np.empty((0, 0), _ROW)
        self._truth: LandmarkTruth | None = None

    def of(self, study: Study, items: Sequence[str] | None = None) -> LandmarkTruth:
        """The truth of `study`: the very same object as last time if nothing bears on it."""
        rules = (study.catalogue.landmark_curves, study.catalogue.left_out)
        if rules != self._rules:
            self._rules, self._rows, self._truth = rules, {}, None
        items = tuple(study.items if items is None else items)
        if self._truth is not None and self._truth.items == items:
            rows = self._truth.row
            changed = {item: rows[item] for item in study.touched_since(self._study) & rows.keys()}
            if not changed:
                return self._truth
            table = self._table.view(np.uint8).copy().view(_ROW)  # as bytes, it is ten times faster
        else:
            table = np.empty((len(items), len(study.landmarks)), _ROW)
            changed = {item: row for row, item in enumerate(items)}
        self._update_rows(study, changed)
        as_bytes = table.view(np.uint8)
        for item, row in changed.items():
            as_bytes[row] = self._rows[item][1]
        table.flags.writeable = False
        columns = {name: table[name] for name in _ROW.names or ()}
        self._table, self._study = table, study
        self._truth = LandmarkTruth(items, tuple(study.landmarks), **columns)
        return self._truth

    def _update_rows(self, study: Study, items: Iterable[str]) -> None:
        """Items that the same people marked are worked out together."""
        alike: defaultdict[tuple[Who, ...], list[tuple[str, MarkGrid]]] = defaultdict(list)
        for item in yielding_to_gui(items):
            data = study.data(item)
            if item not in self._rows or self._rows[item][0] is not data:
                grid = mark_grid(data, study.catalogue)
                alike[grid.who].append((item, grid))
        for who, group in alike.items():
            counted = group[0][1].counted_rows(study.catalogue)
            size = _MARKS_AT_ONCE // max(len(counted) * len(study.landmarks), 1) + 1
            for first in yielding_to_gui(range(0, len(group), size)):
                some = dict(group[first : first + size])
                rows = {row: who[row] for row in counted}
                table = _truth_of(list(some.values()), rows, self._positions_only)
                as_bytes = table.view(np.uint8)
                for row, item in enumerate(some):
                    if (data := study.data(item)).landmark_corrections:
                        _override(table[row], data, study.landmarks)
                    self._rows[item] = (data, as_bytes[row])


def _truth_of(
    grids: Sequence[MarkGrid], counted: Mapping[int, Who], positions_only: bool
) -> _Table:
    """The consensus (items, landmarks) of some rows of grids that have the same rows."""
    table = np.full((len(grids), len(grids[0].landmark_curves)), _NO_MARKS)
    if not counted:
        return table
    closed, lengths = np.zeros(table.shape, np.bool_), np.full(table.shape, np.nan)
    for row, grid in enumerate(grids):
        for curve, on_it in grid.curves:
            closed[row, on_it], lengths[row, on_it] = curve.closed, curve.length
    places = _by_annotator_and_repeat([grid.places for grid in grids], counted, np.nan)
    repeats = np.ascontiguousarray(np.moveaxis(places, 2, 0))
    proposed = _by_annotator_and_repeat([grid.proposed for grid in grids], counted, False)
    annotators = by_hand = _average_repeats(repeats, closed)
    if proposed.any():
        by_hand = _average_repeats(np.where(proposed, np.nan, repeats), closed)

    table["n"] = consensus.count_marks(annotators[0])
    table["sd_count"] = consensus.count_marks(by_hand[0])
    has_curve = ~np.isnan(lengths)
    if has_curve.any():
        table["position"] = mean = consensus.mean_position(annotators[2], closed)
        known = mean if by_hand is annotators else None
        table["sd_fraction"] = consensus.position_sd(by_hand[2], closed, known)
    if positions_only:
        return table

    absent = _by_annotator_and_repeat([grid.absent for grid in grids], counted, False)
    off_curve = _by_annotator_and_repeat([grid.off_curve for grid in grids], counted, False)
    table["absent"] = (absent.any(axis=-1) & np.isnan(annotators[0])).sum(axis=-1)
    on_curve = has_curve & ~off_curve.any(axis=(2, 3))
    if (free := ~on_curve).any():
        table["x"], table["y"] = consensus.plain_mean(annotators[:2])
        table["covariance"][free] = consensus.covariance(by_hand[0, free], by_hand[1, free])
        table["rms"] = np.sqrt(np.trace(table["covariance"], axis1=2, axis2=3))
    table["sd"] = np.where(has_curve, table["sd_fraction"] * lengths, table["rms"])
    # One mark, or several that agree, must come back to the last digit.
    low, high = (extreme.reduce(repeats[:2], axis=(3, 4)) for extreme in (np.fmin, np.fmax))
    agreed = (low == high).all(axis=0)
    on_curve &= ~agreed
    points, positions = np.empty((*table.shape, 2)), table["position"]
    for row in np.flatnonzero(on_curve.any(axis=1)).tolist():
        for curve, on_it in grids[row].curves:
            points[row, on_it] = curve.at(positions[row, on_it])
    table["x"][on_curve], table["y"][on_curve] = points[on_curve].T
    table["x"][agreed], table["y"][agreed] = low[:, agreed]
    return table


def _override(row: _Table, data: ItemData, landmarks: Mapping[str, Landmark]) -> None:
    given = overrides(data)
    for column, landmark in enumerate(landmarks.values() if given else ()):
        if landmark.id not in given:
            continue
        point, curve = given[landmark.id].point, data.curves.get(landmark.curve)
        if point is None:
            absent = max(row["absent"][column], 1)
            row[column] = _NO_MARKS
            row["absent"][column] = absent
        else:
            if curve is not None:
                row["position"][column] = curve.project(point)
            row["x"][column], row["y"][column] = point
            row["n"][column] = max(row["n"][column], 1)
        row["overridden"][column] = True


def _by_annotator_and_repeat(
    grids: Sequence[NDArray[Any]], counted: Mapping[int, Who], fill: float
) -> NDArray[Any]:
    """From each item's (rows, landmarks, ...) to (items, landmarks, ..., annotators, repeats)."""
    annotators: dict[str, int] = {}
    repeats: dict[int, int] = {}
    cells = [
        (annotators.setdefault(name, len(annotators)), repeats.setdefault(repeat, len(repeats)))
        for name, repeat in counted.values()
    ]
    rows = np.moveaxis(np.array(grids)[:, list(counted)], 1, -1)
    if len(repeats) == 1:
        return rows[..., None]
    spread = np.full((*rows.shape[:-1], len(annotators), len(repeats)), fill)
    spread[..., *np.transpose(cells)] = rows
    return spread


def _average_repeats(repeats: Floats, closed: Bools) -> Floats:
    """Of x, y and position (3, items, landmarks, annotators, repeats)."""
    if repeats.shape[-1] == 1:
        return repeats[..., 0]
    annotators = consensus.plain_mean(repeats)
    annotators[2] = consensus.mean_position(repeats[2], closed[..., None])
    return annotators
