"""What a change to curves would do to the marks and runs on them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.change import Change
from gcm_studio.model.records import ItemCurve, LandmarkMark
from gcm_studio.model.runs import Correspondence, Proposals
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.orienting import stored_orientation
from gcm_studio.project.review.landmark_corrections import overrides
from gcm_studio.text import counted, listed

_STILL = 1e-5  # of the curve's diagonal: a mark that moves less has not moved


@dataclass(frozen=True, eq=False)
class Move:
    mark: LandmarkMark
    start: Floats
    end: Floats | None  # None if its curve goes

    @property
    def way(self) -> float:
        return 0.0 if self.end is None else float(np.hypot(*(self.end - self.start)))


@dataclass(frozen=True)
class CurveImpact:
    moves: list[Move]
    lines: list[str]  # sentences for the user; none if nothing depends on the curves


def consequences(study: Study, change: Change) -> CurveImpact:
    after = study.with_records(
        {r.key: None for r in change.delete} | {r.key: r for r in change.put}
    )
    touched = touched_curves(change)
    items = sorted({item for item, _ in touched})
    moves = [move for item in items for move in _moves(study, after, item)]
    lines = []
    if moved := [move for move in moves if move.end is not None]:
        lines.append(_describe(study, moved))
    if stranded := len(moves) - len(moved):
        lines.append(f"{counted(stranded, 'mark')} will be kept with no curve, and not scored.")
    lines += _opened_or_closed(study, after, touched)
    runs = study.runs(Correspondence)
    if stale := [name for name, run in runs.items() if _uses(study, run, touched)]:
        lines.append(f"{counted(len(stale), 'run')} will be out of date: {listed(stale)}.")
    if any(stored_orientation(study, item, name) for item, name in touched):
        lines.append("The orientation that was fixed in Compare will lapse.")
    if lines and any(set(run.items) & set(items) for run in study.runs(Proposals).values()):
        lines.append("Proposals will be made again.")
    return CurveImpact(moves, lines)


def touched_curves(change: Change) -> set[tuple[str, str]]:
    """The item and name of each."""
    return {(r.item, r.name) for r in (*change.put, *change.delete) if isinstance(r, ItemCurve)}


def _moves(study: Study, after: Study, item: str) -> Iterator[Move]:
    """The marks that snapped and follow their curve, and all marks and overrides that lose it."""
    data = study.data(item)
    corrected = [
        LandmarkMark(item, correction.reviewer, correction.landmark, correction.x, correction.y)
        for correction in overrides(data).values()
    ]
    for mark in (*data.marks, *corrected):
        if mark.point is None or mark.landmark not in study.landmarks:
            continue
        old = data.curves.get(study.landmarks[mark.landmark].curve)
        new = after.data(item).curves.get(after.landmarks[mark.landmark].curve)
        if new != old:
            move = Move(mark, _place(mark, old), None if new is None else _place(mark, new))
            if new is None or move.way > _STILL * new.diagonal:
                yield move


def _place(mark: LandmarkMark, curve: Curve | None) -> Floats:
    return np.array(mark.place(curve))


def _describe(study: Study, moves: list[Move]) -> str:
    moves = sorted(moves, key=lambda move: -move.way)
    way, item = moves[0].way, study.items[moves[0].mark.item]
    unit = "mm" if item.scale else "px" if item.image else "units"
    length = np.format_float_positional(way * (item.scale or 1), 3, fractional=False, trim="-")
    annotators = listed(sorted({move.mark.annotator for move in moves}), most=3)
    names = listed(dict.fromkeys(study.landmarks[m.mark.landmark].name for m in moves), most=5)
    return (
        f"{counted(len(moves), 'mark')} by {annotators} will move to the nearest place on the new "
        f"curve, by up to {length} {unit}: {names}."
    )


def _opened_or_closed(study: Study, after: Study, touched: set[tuple[str, str]]) -> list[str]:
    """Open and closed curves are not scored together."""
    marked = {landmark.curve for landmark in study.landmarks.values()}
    for item, name in sorted(touched):
        old, new = (each.data(item).curves.get(name) for each in (study, after))
        if old and new and old.closed != new.closed and name in marked and study.data(item).marks:
            kinds = [c.closed for i in after.items if (c := after.data(i).curves.get(name))]
            if 2 * kinds.count(new.closed) < len(kinds):
                own, others = ("closed", "open") if new.closed else ("open", "closed")
                return [f"While it is {own} and most others are {others}, gcm will leave it out."]
    return []


def _uses(study: Study, run: Correspondence, touched: set[tuple[str, str]]) -> bool:
    """Whether it was made on one of these curves as it is now."""
    for item, version in zip(run.items, run.curve_versions, strict=True):
        curve = study.data(item).curves.get(run.curve)
        if (item, run.curve) in touched and curve is not None and curve.version == version:
            return True
    return False
