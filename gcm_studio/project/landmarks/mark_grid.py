"""One item's corrected marks as arrays, read once for all the scores that need them."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from threading import Lock
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np
from msgspec.structs import astuple

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import LandmarkMark
from gcm_studio.model.study import Catalogue, ItemData
from gcm_studio.project.review.landmark_corrections import (
    as_corrected,
    corrections_in_force,
    slot_of,
)

Who = tuple[str, int]  # an annotator, and a repeat


@dataclass(frozen=True, eq=False)
class MarkGrid:
    """By annotator and repeat (rows) and landmark (columns). NaN is no mark. Do not write to it.

    Excluded marks are gone, and swapped ones stand under the landmark that they count for.
    Annotators who are left out have their rows. Overrides are nobody's marks, so have none.
    """

    landmark_curves: tuple[tuple[str, str], ...]  # as in the catalogue that it was read with
    who: tuple[Who, ...]  # in order
    clicks: Floats  # (rows, landmarks, 2): x and y as they are stored
    places: Floats  # (rows, landmarks, 3): x and y where their maker saw them, and the position
    absent: Bools
    proposed: Bools  # a proposal that was accepted unmoved
    off_curve: Bools  # it lies beside its landmark's curve
    curves: tuple[tuple[Curve, Bools], ...]  # each that has landmarks, with their columns

    def counted_rows(self, catalogue: Catalogue) -> list[int]:
        return [row for row, (name, _) in enumerate(self.who) if name not in catalogue.left_out]


_GRIDS: WeakKeyDictionary[ItemData, MarkGrid] = WeakKeyDictionary()
_READING = Lock()  # or two workers that start together would each read every item


def mark_grid(data: ItemData, catalogue: Catalogue) -> MarkGrid:
    """The same object while the item and the protocol's landmarks stay. Any thread may call it."""
    with _READING:
        grid = _GRIDS.get(data)
        if grid is None or grid.landmark_curves != catalogue.landmark_curves:
            grid = _GRIDS[data] = _read(data, catalogue.landmark_curves)
    return grid


def _read(data: ItemData, landmark_curves: tuple[tuple[str, str], ...]) -> MarkGrid:
    columns = {landmark: column for column, (landmark, _) in enumerate(landmark_curves)}
    marks = [mark for mark in data.all(LandmarkMark) if mark.landmark in columns]
    marked_by = {(mark.annotator, mark.repeat) for mark in marks}
    if in_force := corrections_in_force(data):
        corrected = ((mark, in_force.get(slot_of(mark))) for mark in data.marks)
        kept = (as_corrected(m, r) for m, r in corrected if r is None or r.action != "exclude")
        marks = [mark for mark in kept if mark.landmark in columns]
        marked_by |= {(mark.annotator, mark.repeat) for mark in marks}
    who = tuple(sorted(marked_by))
    shape = (len(who), len(columns))
    field = _fields(marks)
    starts = {one: row * len(columns) for row, one in enumerate(who)}
    cells = np.array([starts[m.annotator, m.repeat] + columns[m.landmark] for m in marks], np.intp)

    def numbers(name: str) -> Floats:
        grid = np.full(shape, np.nan)
        grid.reshape(-1)[cells] = field[name]
        return grid

    def equal(name: str, text: str) -> Bools:
        grid, count = np.zeros(shape, np.bool_), field[name].count(text)
        if count:
            grid.reshape(-1)[cells] = count == len(cells) or [one == text for one in field[name]]
        return grid

    places = np.stack([numbers("x"), numbers("y"), numbers("position")], axis=-1)
    points, positions = places[..., :2], places[..., 2]
    placed = ~(np.isnan(points[..., 0]) | np.isnan(points[..., 1]))
    absent, off_curve = np.zeros(shape, np.bool_), np.zeros(shape, np.bool_)
    absent.reshape(-1)[cells] = ~placed.reshape(-1)[cells]
    if absent.any():
        places[absent] = np.nan
    clicks = points.copy()
    snapped = ~equal("origin", "imported")
    if snapped.any():
        snapped &= ~equal("curve_version", "")
    curves, free = [], np.ones(len(columns), np.bool_)
    for name, curve in data.curves.items():
        on_it = np.array([own == name for _, own in landmark_curves], np.bool_)
        if not on_it.any():
            continue
        curves.append((curve, on_it))
        free &= ~on_it
        own = placed & on_it
        if (stale := own & (np.isnan(positions) | ~equal("curve_version", curve.version))).any():
            positions[stale] = curve.project(points[stale])
        if (moved := own & snapped).any():
            points[moved] = curve.at(positions[moved])
        if (given := own & ~snapped).any():
            off_curve |= given & ~curve.passes_through(points, positions)
    positions[:, free] = np.nan
    proposed = equal("origin", "proposal")
    return MarkGrid(
        landmark_curves, who, clicks, places, absent, proposed, off_curve, tuple(curves)
    )


def _fields(marks: Sequence[LandmarkMark]) -> dict[str, tuple[Any, ...]]:
    """Each field's values, by its name."""
    values = zip(*map(astuple, marks), strict=True) if marks else repeat(())
    return dict(zip(LandmarkMark.__struct_fields__, values, strict=False))
