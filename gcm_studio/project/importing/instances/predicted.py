"""Turns detections that have keypoints into predicted landmarks."""

from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.boxes.coco.entries import CocoCategory
from gcm_studio.formats.boxes.coco.keypoints import skeleton_of
from gcm_studio.formats.boxes.coco.numbering import id_text
from gcm_studio.formats.boxes.extras.notation import members, value_of
from gcm_studio.formats.contents import BoxTable, Contents
from gcm_studio.formats.pose.box_poses import instances_in
from gcm_studio.model.records import SourceFile
from gcm_studio.project.importing.boxes.classes import as_the_project_numbers
from gcm_studio.project.importing.boxes.sizes import in_pixels, sized_in
from gcm_studio.project.importing.draft import Draft


def with_predicted_poses(draft: Draft, files: Sequence[Contents]) -> list[Contents]:
    """Where the truth is boxes alone, the detections stay a run of boxes."""
    result = []
    for file in files:
        table = file.detections
        if table is None or table.poses is None:
            result.append(file)
        elif not np.isnan(table.corners).any() and _has_only_boxes(draft, files):
            draft.warnings.append(
                f"{file.path.absolute().name}: the project has no landmarks, so the run holds the "
                "boxes alone. Not read: keypoints. To score those, import the true ones first."
            )
            result.append(file)
        else:
            table = as_the_project_numbers(draft, table, file.path)
            table = in_pixels(draft, table, file.path, sized_in(files))
            if table.joins_by_id:
                table = _named_as_in_the_truth(draft, table, file, files)
            result.append(instances_in(table, replace(file, detections=None), is_run=True))
    return result


def _has_only_boxes(draft: Draft, files: Sequence[Contents]) -> bool:
    if draft.before.landmarks or any(file.has_keypoints for file in files):
        return False
    return bool(draft.before.classes) or any(file.boxes is not None for file in files)


def _named_as_in_the_truth(
    draft: Draft, table: BoxTable, file: Contents, files: Sequence[Contents]
) -> BoxTable:
    """COCO results name neither classes nor keypoints. The truth's categories do."""
    poses = table.poses
    assert poses is not None
    categories = _categories(draft, files)
    labels = {id: id_text(each.name) for id, each in categories.items()}
    labels |= {one.source_id: one.name for one in draft.study.classes.values()}
    classes = [
        replace(e, name=e.name or labels.get(e.source_id, e.source_id)) for e in table.classes
    ]
    table = replace(table, classes=classes)
    known = [categories.get(entry.source_id) for entry in classes]
    orders = [skeleton_of(each).names if each else () for each in known]
    if not all(orders):
        return table
    names = list(dict.fromkeys(name for order in orders for name in order))
    points = np.full((len(table), len(names), 3), np.nan)
    for place, order in enumerate(orders):
        rows = np.intersect1d(np.flatnonzero(table.class_index == place), poses.rows)
        counts = (~np.isnan(poses.points[rows, :, 0])).sum(axis=1)
        if len(odd := counts[counts != len(order)]):
            raise InputError(
                f"a result has {odd[0]} keypoints, but its category in the truth has {len(order)}",
                file=file.path,
            )
        if len(rows):
            columns = np.array([names.index(name) for name in order])
            points[np.ix_(rows, columns)] = poses.points[rows, : len(order)]
    return replace(table, poses=replace(poses, names=names, points=points, numbered=False))


def _categories(draft: Draft, files: Sequence[Contents]) -> dict[str, CocoCategory]:
    """Those with keypoints, of the COCO files in the project and in this import, by id."""
    texts = [record.text for record in draft.before.catalogue.all(SourceFile)]
    firsts = (image for file in files if file.boxes for image in file.boxes.images[:1])
    texts += [each.file.text for image in firsts for each in image.extras if each.file]
    given = [each for text in texts for each in value_of(members(text), "categories") or ()]
    found = msgspec.convert(given, list[CocoCategory], strict=False)
    return {id_text(each.id): each for each in found if each.keypoints}
