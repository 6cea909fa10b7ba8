"""Boxes that were imported with keypoints are exported with their specimens' marks as they are."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gcm_studio.formats.boxes.extras.left_out import drawn_parts
from gcm_studio.formats.boxes.yolo_shapes import FORMAT as YOLO
from gcm_studio.formats.boxes.yolo_shapes import have_no_flags
from gcm_studio.formats.contents import AnnotatorRepeat, BoxTable, Contents, MarkEntry, Poses
from gcm_studio.formats.pose.box_poses import OCCLUDED, by_annotator, poses_of
from gcm_studio.geometry.boxes import iou
from gcm_studio.metrics.boxes.consensus import TrueBox, corners_of
from gcm_studio.model.records import Box, ImageExtras, Region
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.truth import box_truths
from gcm_studio.project.exporting import contents as gather
from gcm_studio.project.exporting.instances.entries import as_instances
from gcm_studio.project.exporting.options import ExportOptions
from gcm_studio.project.exporting.shapes.one_annotator import marked_by
from gcm_studio.project.importing.instances.matching import SAME_SPECIMEN_IOU
from gcm_studio.project.specimens.making import specimen_id


def came_with_keypoints(study: Study) -> bool:
    """Whether any box of the images was imported with them."""
    records = (record for id in study.items for record in study.data(id).all(ImageExtras))
    return any('"keypoints"' in text for record in records for text in record.box_texts)


def with_keypoints(
    study: Study, contents: Contents, options: ExportOptions, format_name: str
) -> Contents:
    """`study` is that of the images. Only YOLO's own labels go back to YOLO as poses."""
    table = contents.boxes
    if table is None or not study.landmarks or format_name not in ("coco", YOLO):
        return contents
    given = (each for own in table.extras or () for each in own)
    if not any("keypoints" in drawn_parts(e) for e in given if format_name in ("coco", e.format)):
        return contents
    marked, by = (study.whole or study).for_task("landmarks"), options.annotator
    marked = marked_by(marked, by) if by in marked.annotators else marked
    found = gather.BY_KIND["landmarks", options.what or ""](marked, contents.path)
    found = as_instances(marked, found)
    marks = by_annotator(found.marks if by in (None, *marked.annotators) else ())
    names = {id: entry.name for id, entry in gather.item_entries(marked).items()}
    rows: list[Sequence[MarkEntry] | None] = []
    for row, id in enumerate(_specimens(study, table, options)):
        who = table.repeat_of(row) if options.what == "marks" else AnnotatorRepeat()
        rows.append(None if id is None else marks.get(names.get(id, ""), {}).get(who, ()))
    poses = with_stored_details(study, table, poses_of(found, rows))
    return replace(contents, boxes=replace(table, poses=poses)) if poses.rows else contents


def with_stored_details(study: Study, table: BoxTable, poses: Poses) -> Poses:
    """The poses, with what a writer needs to give an imported file back in its own form."""
    has_flags = not have_no_flags(table) or bool((poses.points[..., 2] == OCCLUDED).any())
    has_thirds = poses.has_thirds and has_flags
    return replace(poses, first_names=list(study.landmarks), has_thirds=has_thirds)


def _specimens(study: Study, table: BoxTable, options: ExportOptions) -> Iterator[str | None]:
    """The id of each row's specimen, even a removed one. None for a box that never had one."""
    whole = study.whole or study
    ids = {entry.name: id for id, entry in gather.item_entries(study).items()}
    truths = {} if options.what == "marks" else box_truths(study)
    for image in (ids[entry.name] for entry in table.images):
        boxes = truths[image].boxes if truths else study.data(image).boxes
        regions = [whole.regions[id] for id in whole.specimens_on.get(image, ())]
        for box in boxes:
            yield _specimen_of(whole, image, box, boxes, regions)


def _specimen_of(
    whole: Study,
    image: str,
    box: Box | TrueBox,
    boxes: Sequence[Box | TrueBox],
    regions: Sequence[Region],
) -> str | None:
    """A box that no specimen was made from, as a second annotator's, goes by its overlap."""
    own = _ids(box)
    if tied := next((region.item for region in regions if region.box in own), None):
        return tied
    removed = whole.catalogue.removed_items
    if gone := next(filter(removed.__contains__, (specimen_id(image, id) for id in own)), None):
        return gone
    taken = {id for other in boxes if _maker(other) == _maker(box) for id in _ids(other)}
    if not (free := [region for region in regions if region.box not in taken]):
        return None
    corners = box.corners if isinstance(box, TrueBox) else corners_of(box)
    overlaps = iou(np.array([region.corners for region in free]), np.array(corners))
    return free[int(overlaps.argmax())].item if overlaps.max() >= SAME_SPECIMEN_IOU else None


def _ids(box: Box | TrueBox) -> tuple[str, ...]:
    return (box.id, *box.members) if isinstance(box, TrueBox) else (box.id,)


def _maker(box: Box | TrueBox) -> tuple[str, int] | None:
    return (box.annotator, box.repeat) if isinstance(box, Box) else None
