"""Correcting imported boxes."""

from msgspec.structs import replace

from gcm_studio.metrics.boxes.consensus import TrueBox, group_boxes
from gcm_studio.model.change import Change
from gcm_studio.model.records import Box, Finished, Record, new_id
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.box_changes import BoxState, edit_box, own_boxes
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.imported_marks.mark_sets import MarkSet, ShownMarks
from gcm_studio.text import counted


def shown_boxes(study: Study, item: str, shown: ShownMarks) -> list[Box | TrueBox]:
    """The chosen set's boxes. The only imported set is shown as Review has left it."""
    if shown.chosen is None:
        return []
    boxes, corrections = own_boxes(study, item, *shown.chosen), study.data(item).box_corrections
    if not (corrections and shown.sole_import):
        return [*boxes]
    set_aside = {box for correction in corrections for box in correction.set_aside}
    given = [box for box in box_truth(study, item).boxes if box.correction]
    return [*(box for box in boxes if box.id not in set_aside), *given]


def review_notes(study: Study, item: str, shown: MarkSet, *, sole: bool) -> list[str]:
    """The corrections in Review that keep the boxes shown from counting."""
    corrections = () if sole else study.data(item).box_corrections
    set_aside = {box for correction in corrections for box in correction.set_aside}
    count = len(set_aside & {box.id for box in own_boxes(study, item, *shown)})
    return [f"Set aside or replaced in Review: {counted(count, 'box')}."] if count else []


def boxes_as_corrections(study: Study, item: str, own: MarkSet, imported: MarkSet) -> Change:
    """A user's own boxes replace the imported ones of the same objects, and join the rest."""
    mine, theirs = own_boxes(study, item, *own), own_boxes(study, item, *imported)
    partners = {
        box.id: other
        for group in group_boxes([*mine, *theirs], study.settings.box_group_iou)
        for box, other in zip(group, group[::-1], strict=True)
        if other.annotator != own.annotator
    }
    put: list[Record] = []
    last = max((box.order for box in theirs), default=-1)
    for order, box in enumerate(mine, start=last + 1):
        if box.id in partners:
            put += edit_box(partners[box.id], BoxState.of(box)).put
        else:
            moved = replace(box, annotator=imported.annotator, repeat=imported.repeat)
            put.append(replace(moved, id=new_id(), order=order))
    finished = [one for one in study.data(item).finished if one == Finished(item, *own)]
    return Change("use my boxes as corrections", tuple(put), (*mine, *finished), item)
