"""Changes to curves."""

from collections.abc import Mapping

from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.change import Change
from gcm_studio.model.records import ItemCurve, Landmark, Record
from gcm_studio.model.study import Study
from gcm_studio.project.outlines.reviewing import proposal_of
from gcm_studio.text import listed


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
    proposals = [one for item in items if (one := proposal_of(study, item, old))]
    put += [replace(one, curve=new) for one in proposals]
    if not any(old in study.data(item).curves for item in study.items.keys() - items):
        landmarks = study.catalogue.all(Landmark)  # retired ones too, which may come back
        put += [replace(one, curve=new) for one in landmarks if one.curve == old]
    item = items[0] if len(items) == 1 else ""
    return Change("rename the curve", tuple(put), (*gone, *proposals), item)
