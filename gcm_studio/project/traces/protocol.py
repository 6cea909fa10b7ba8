"""The changes that make and edit the protocol's curves."""

from msgspec import structs

from gcm_studio.errors import StudioError
from gcm_studio.formats import limits
from gcm_studio.model.change import Change
from gcm_studio.model.records import ProtocolCurve, new_id
from gcm_studio.model.study import Study
from gcm_studio.text import counted, quoted


def add_curve(study: Study, adopting: str = "") -> tuple[str, Change]:
    """The id of a new last curve, and its change. It may adopt the items' curves of a name."""
    order = max((one.order for one in study.catalogue.all(ProtocolCurve)), default=-1) + 1
    names = {one.name for one in study.protocol_curves.values()}
    number = len(names) + 1
    while f"Curve {number}" in names:
        number += 1
    entry = ProtocolCurve(new_id(), adopting or f"Curve {number}", order)
    having = (study.data(item).curves for item in study.items)
    if example := next((curves[adopting] for curves in having if adopting in curves), None):
        entry = structs.replace(entry, closed=example.closed)
    return entry.id, Change("add a curve", (entry,))


def edit_curve(study: Study, curve: str, **fields: object) -> Change:
    """Raises StudioError if the curve would be unusable, or its traces would be bent."""
    old = next(one for one in study.catalogue.all(ProtocolCurve) if one.id == curve)
    new = structs.replace(old, **fields)
    if new.retired:
        return Change(f"retire {old.name}", (new,))
    if not new.name:
        raise StudioError("A curve needs a name.")
    if any(one.name == new.name and one.id != curve for one in study.protocol_curves.values()):
        raise StudioError(f"Another curve is named {quoted(new.name)}.")
    if not 1 <= new.points <= limits.SEMILANDMARKS.most:
        raise StudioError(f"A curve has from 1 to {limits.SEMILANDMARKS.most:,} semilandmarks.")
    if new.start and new.start == new.end and not new.closed:
        raise StudioError("A curve that ends where it starts is closed. Choose Closed instead.")
    return Change(f"{'bring back' if old.retired else 'edit'} {new.name}", (new,))


def retying_warning(study: Study, curve: str) -> str:
    """What to tell a user who has changed a curve's ends. Empty if it has no traces."""
    count = sum(
        trace.curve == curve and not trace.absent
        for item in study.items
        for trace in study.data(item).traces
    )
    return f"That reshapes {counted(count, 'trace')}. Check them, or undo it." if count else ""


def reorder_curve(study: Study, curve: str, step: int) -> Change:
    stored = {one.id: one for one in study.catalogue.all(ProtocolCurve)}
    ids = list(study.protocol_curves)
    here = ids.index(curve)
    ids.insert(max(here + step, 0), ids.pop(here))
    moved = [structs.replace(stored[id], order=n) for n, id in enumerate(ids)]
    return Change("reorder the curves", tuple(one for one in moved if one != stored[one.id]))


def describe_curve(study: Study, entry: ProtocolCurve) -> str:
    """Such as "from 3 to 5, 15 points", with the landmarks' numbers."""
    numbers = {id: number for number, id in enumerate(study.landmarks, start=1)}
    ends = (("from", entry.start), ("to", entry.end))
    way = " ".join(f"{word} {numbers[id]}" for word, id in ends if id)
    return ", ".join(filter(None, ("closed" * entry.closed, way, counted(entry.points, "point"))))
