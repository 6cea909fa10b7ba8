"""Conflicting edits in a user's words."""

from collections.abc import Sequence

from msgspec.structs import asdict

from gcm_studio.model.edits import Edit
from gcm_studio.model.records import ItemRecord, LandmarkMark, Record, Trace
from gcm_studio.model.study import Study
from gcm_studio.text import counted

_BOOKKEEPING = ("curve_version", "position", "origin", "guide", "guide_item")


def describe_subject(study: Study, record: Record) -> str:
    what = f"{record.kind.replace('_', ' ')} {getattr(record, 'name', '')}".strip()
    if isinstance(record, LandmarkMark) and record.landmark in study.landmarks:
        what = study.landmarks[record.landmark].name
    if isinstance(record, Trace) and record.curve in study.protocol_curves:
        what = study.protocol_curves[record.curve].name
    if isinstance(record, ItemRecord) and record.item in study.items:
        return f"{what} on {study.items[record.item].name}"
    return what


def describe_version(edit: Edit, sides: Sequence[Edit]) -> str:
    """The fields in which `edit` differs from the other sides of its conflict."""
    if edit.deleted:
        return "deleted"
    if isinstance(edit.record, LandmarkMark) and edit.record.point is None:
        return "absent"
    if isinstance(edit.record, Trace):
        knots = counted(len(edit.record.clicks) // 2, "knot")
        return "absent" if edit.record.absent else f"traced with {knots}"
    others = [asdict(side.record) for side in sides]
    differences = [
        f"{name} {value:.6g}" if isinstance(value, float) else f"{name} {value}"
        for name, value in asdict(edit.record).items()
        if name not in _BOOKKEEPING and any(other[name] != value for other in others)
    ]
    return ", ".join(differences) or "kept"
