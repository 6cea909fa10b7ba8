"""Changes to curves, and what they would do to the marks and runs on them."""

from collections.abc import Mapping

import numpy as np
from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.formats.naming import counted, listed
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.change import Change
from gcm_studio.model.records import ItemCurve, Record
from gcm_studio.model.runs import Correspondence
from gcm_studio.model.study import Study

_STILL = 1e-5  # of the curve's diagonal: a mark that moves less has not moved


def set_curves(study: Study, item: str, label: str, curves: Mapping[str, Curve | None]) -> Change:
    """Put curves on an item by name, and delete those given as None."""
    present = study.data(item).curves
    put = [ItemCurve(item, n, c) for n, c in curves.items() if c and c != present.get(n)]
    gone = [ItemCurve(item, n, present[n]) for n, c in curves.items() if not c and n in present]
    return Change(label, tuple(put), tuple(gone), item)


def rename_curve(study: Study, items: list[str], old: str, new: str) -> Change:
    """Landmarks follow the curve if no item keeps its old name."""
    if new == old:
        return Change("")
    items = [item for item in items if old in study.data(item).curves]
    if taken := [study.items[item].name for item in items if new in study.data(item).curves]:
        raise StudioError(f"There is already a curve named “{new}” on {listed(taken)}.")
    gone = [ItemCurve(item, old, study.data(item).curves[old]) for item in items]
    put: list[Record] = [replace(record, name=new) for record in gone]
    if not any(old in study.data(item).curves for item in study.items.keys() - items):
        put += [replace(one, curve=new) for one in study.landmarks.values() if one.curve == old]
    return Change("rename the curve", tuple(put), tuple(gone), items[0] if len(items) == 1 else "")


def consequences(study: Study, change: Change) -> list[str]:
    """Sentences on the marks that would move and the runs that would go out of date."""
    after = study.with_records(
        {r.key: None for r in change.delete} | {r.key: r for r in change.put}
    )
    touched = {(r.item, r.name) for r in (*change.put, *change.delete) if isinstance(r, ItemCurve)}
    moves: list[tuple[float, str, str]] = []
    stranded = 0
    for item in sorted({item for item, _ in touched}):
        for mark in study.data(item).marks:
            if mark.point is None or mark.landmark not in study.landmarks:
                continue
            old = study.data(item).curves.get(study.landmarks[mark.landmark].curve)
            new = after.data(item).curves.get(after.landmarks[mark.landmark].curve)
            if new is None:
                stranded += old is not None
            elif new != old:
                was = mark.point if old is None else old.at(mark.position_on(old) or 0.0)
                way = float(np.hypot(*(new.at(mark.position_on(new) or 0.0) - was)))
                if way > _STILL * new.diagonal:
                    moves.append((way, item, study.landmarks[mark.landmark].name))
    lines = [_moves(study, moves)] if moves else []
    if stranded:
        lines.append(f"{counted(stranded, 'mark')} will be kept with no curve, and not scored.")
    if stale := [
        name for name, run in study.runs(Correspondence).items() if _uses(study, run, touched)
    ]:
        lines.append(f"{counted(len(stale), 'run')} will be out of date: {listed(stale)}.")
    return lines


def _uses(study: Study, run: Correspondence, touched: set[tuple[str, str]]) -> bool:
    """Whether it was made on one of these curves as it is now."""
    for item, version in zip(run.items, run.curve_versions, strict=True):
        curve = study.data(item).curves.get(run.curve)
        if (item, run.curve) in touched and curve is not None and curve.version == version:
            return True
    return False


def _moves(study: Study, moves: list[tuple[float, str, str]]) -> str:
    moves = sorted(moves, reverse=True)
    way, item = moves[0][0], study.items[moves[0][1]]
    length = (
        f"{way * item.scale:.3g} mm"
        if item.scale
        else f"{way:.3g} {'px' if item.image else 'units'}"
    )
    names = listed(dict.fromkeys(name for _, _, name in moves), most=5)
    return (
        f"{counted(len(moves), 'mark')} will move to the nearest place on the new curve, "
        f"by up to {length}: {names}."
    )
