"""The protocol's curves, to and from a saved protocol."""

from collections.abc import Sequence

from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.formats.protocol_file import SavedProtocolCurve
from gcm_studio.model.records import ProtocolCurve, new_id
from gcm_studio.model.study import Study
from gcm_studio.project.traces.guide import with_guide_curves


def saved_curves(study: Study, guide_item: str) -> list[SavedProtocolCurve]:
    """Raises StudioError if two have one name."""
    entries = study.protocol_curves.values()
    if len({one.name for one in entries}) < len(entries):
        raise StudioError("Two curves have the same name. Rename one first.")
    names = {"": "", **{id: one.name for id, one in study.landmarks.items()}}
    shown = {one.id: one.guide for one in with_guide_curves(study) if one.guide_item == guide_item}
    saved = []
    for one in entries:
        guide = shown.get(one.id, ())
        knots = list(zip(guide[::2], guide[1::2], strict=False))
        ends = names[one.start], names[one.end]
        saved.append(
            SavedProtocolCurve(one.name, one.points, one.closed, *ends, one.instruction, knots)
        )
    return saved


def reused_curves(
    study: Study, saved: Sequence[SavedProtocolCurve], guide_item: str
) -> list[ProtocolCurve]:
    """`study` has the saved landmarks already. `guide_item` is the saved guide, if it is taken.

    A curve of the same name keeps its traces. Raises StudioError if that would bend them.
    """
    ids = {"": "", **{one.name: id for id, one in study.landmarks.items()}}
    present = sorted(study.catalogue.all(ProtocolCurve), key=lambda one: (one.order, one.id))
    by_name = {one.name: one for one in (*present, *study.protocol_curves.values())}
    traced = {trace.curve for item in study.items for trace in study.data(item).traces}
    taken = {}
    for one in saved:
        old = by_name.get(one.name) or ProtocolCurve(new_id(), one.name)
        new = replace(old, closed=one.closed, start=ids[one.start], end=ids[one.end], retired=False)
        if old.id in traced and (old.closed, old.start, old.end) != (
            new.closed,
            new.start,
            new.end,
        ):
            raise StudioError(
                f"The curve “{one.name}” has been traced here with other ends. Rename it first."
            )
        if guide_item:
            knots = tuple(value for knot in one.guide for value in knot)
            new = replace(new, guide_item=guide_item, guide=knots)
        taken[new.id] = replace(new, points=one.points, instruction=one.instruction)
    rest = [one for one in present if one.id not in taken]
    return [replace(one, order=n) for n, one in enumerate((*taken.values(), *rest))]
