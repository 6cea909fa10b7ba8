"""The ground truth of landmarks: the consensus of the marks that count, after corrections."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.curve import Curve
from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.metrics.landmarks import consensus
from gcm_studio.model.records import Landmark, LandmarkMark
from gcm_studio.model.study import Catalogue, ItemData, Study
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

    Use it from one thread at a time.
    """

    def __init__(self) -> None:
        self._rules: object = None
        self._rows: dict[str, tuple[ItemData, _Table]] = {}
        self._study = Study()  # that the table is of
        self._table: _Table = np.empty((0, 0), _ROW)
        self._truth: LandmarkTruth | None = None

    def of(self, study: Study, items: Sequence[str] | None = None) -> LandmarkTruth:
        """The truth of `study`: the very same object as last time if nothing bears on it."""
        rules = ([(m.id, m.curve) for m in study.landmarks.values()], study.catalogue.left_out)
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
        for item, row in yielding_to_gui(changed.items()):
            table[row] = self._row_of(study, item)
        table.flags.writeable = False
        columns = {name: table[name] for name in _ROW.names or ()}
        self._table, self._study = table, study
        self._truth = LandmarkTruth(items, tuple(study.landmarks), **columns)
        return self._truth

    def _row_of(self, study: Study, item: str) -> _Table:
        data = study.data(item)
        if item not in self._rows or self._rows[item][0] is not data:
            row = _item_truth(counted_marks(data, study.catalogue), study.landmarks, data.curves)
            _override(row, data, study.landmarks)
            self._rows[item] = (data, row)
        return self._rows[item][1]


def _item_truth(
    marks: Sequence[LandmarkMark], landmarks: Mapping[str, Landmark], curves: Mapping[str, Curve]
) -> _Table:
    row = np.full(len(landmarks), _NO_MARKS)
    if not marks:
        return row
    columns = {landmark: column for column, landmark in enumerate(landmarks)}
    placed = [mark for mark in marks if mark.point is not None]
    if len(placed) < len(marks):
        voters = {(mark.landmark, mark.annotator) for mark in marks}
        for landmark, _ in voters - {(mark.landmark, mark.annotator) for mark in placed}:
            row["absent"][columns[landmark]] += 1
    if not placed:
        return row

    own_curves = [curves.get(landmark.curve) for landmark in landmarks.values()]
    closed = np.array([curve is not None and curve.closed for curve in own_curves])
    repeats, unmoved, snapped = _by_annotator_and_repeat(placed, columns, own_curves)
    on_curve = np.zeros(len(landmarks), dtype=np.bool_)
    for curve in curves.values():
        on_it = np.array([own is curve for own in own_curves])
        positions, points = repeats[0, on_it], repeats[1:, on_it].transpose(1, 2, 3, 0)
        if (own := snapped[on_it]).any():
            points[own] = curve.at(positions[own])
            repeats[1:, on_it] = points.transpose(3, 0, 1, 2)
        if not (lying := own | np.isnan(positions)).all():
            lying |= curve.passes_through(points, positions)
        on_curve[on_it] = lying.all(axis=(1, 2))
    annotators = _average_repeats(repeats, closed)
    by_hand = _average_repeats(repeats + unmoved, closed) if np.isnan(unmoved).any() else annotators

    row["n"], row["sd_count"] = (
        consensus.count_marks(annotators[1]),
        consensus.count_marks(by_hand[1]),
    )
    row["position"] = consensus.mean_position(annotators[0], closed)
    row["sd_fraction"] = consensus.position_sd(by_hand[0], closed)
    if (free := ~on_curve).any():
        row["x"], row["y"] = consensus.plain_mean(annotators[1:])
        row["covariance"][free] = consensus.covariance(by_hand[1, free], by_hand[2, free])
        row["sd"] = row["rms"] = np.sqrt(np.trace(row["covariance"], axis1=1, axis2=2))
    for curve in curves.values():
        on_it = np.array([own is curve for own in own_curves])
        row["sd"][on_it] = row["sd_fraction"][on_it] * curve.length
        on_it &= on_curve
        row["x"][on_it], row["y"][on_it] = curve.at(row["position"][on_it]).T
    # One mark, or several that agree, must come back to the last digit.
    low, high = (extreme.reduce(repeats[1:], axis=(2, 3)) for extreme in (np.fmin, np.fmax))
    agreed = (low == high).all(axis=0)
    row["x"][agreed], row["y"][agreed] = low[:, agreed]
    return row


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
    placed: Sequence[LandmarkMark], columns: Mapping[str, int], curves: Sequence[Curve | None]
) -> tuple[Floats, Floats, Bools]:
    """Position, x and y as (3, landmarks, annotators, repeats), and two more such layers.

    One is NaN at proposals and 0 elsewhere, and the other is true where a mark snapped.
    """
    annotators: dict[str, int] = {}
    repeats: dict[int, int] = {}
    places, values = [], []
    for mark in placed:
        column = columns[mark.landmark]
        curve = curves[column]
        annotator = annotators.setdefault(mark.annotator, len(annotators))
        places.append((column, annotator, repeats.setdefault(mark.repeat, len(repeats))))
        position = None if curve is None else mark.position_on(curve)
        unmoved = None if mark.origin == "proposal" else 0.0
        values.append((position, mark.x, mark.y, unmoved, mark.snapped))
    layers = np.full((5, len(columns), len(annotators), len(repeats)), np.nan)
    layers[3] = 0.0
    layers[:, *np.transpose(places)] = np.array(values, dtype=np.float64).T
    return layers[:3], layers[3], layers[4] == 1


def _average_repeats(repeats: Floats, closed: Bools) -> Floats:
    if repeats.shape[-1] == 1:
        return repeats[..., 0]
    annotators = consensus.plain_mean(repeats)
    annotators[0] = consensus.mean_position(repeats[0], closed[:, None])
    return annotators
