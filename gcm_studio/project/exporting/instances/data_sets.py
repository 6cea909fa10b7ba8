"""Landmarks as COCO keypoints and YOLO pose: a box with its keypoints for each specimen."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gcm_studio.formats.contents import (
    CONSENSUS,
    AnnotatorRepeat,
    BoxTable,
    ClassEntry,
    Contents,
    Instance,
    ItemEntry,
    MarkEntry,
    coded,
)
from gcm_studio.formats.extras import Extras
from gcm_studio.formats.pose.box_poses import box_around_marks, by_annotator, poses_of
from gcm_studio.geometry.boxes import Corners
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_numbers import class_entries
from gcm_studio.project.exporting.contents import item_entries
from gcm_studio.project.exporting.extras import StoredExtras
from gcm_studio.project.exporting.instances.on_boxes import with_stored_details
from gcm_studio.text import counted, listed

_CLASS = "specimen"  # where nothing gives one
_NO_BOX = (np.nan,) * 4


@dataclass(frozen=True)
class _PoseRow:
    name: str
    instance: Instance
    corners: Corners
    by: AnnotatorRepeat
    marks: Sequence[MarkEntry]


def as_boxes(study: Study, contents: Contents, *, needs_boxes: bool) -> tuple[Study, Contents]:
    """The study of the images, and the boxes on them. `contents` are those of `as_instances`.

    Without `needs_boxes`, predictions that came with no box get none.
    """
    whole, classes = study.whole or study, class_entries(study)
    stored, entries = StoredExtras(whole, classes), item_entries(whole)
    ids = {entry.name: id for id, entry in entries.items()}
    images = stored.on_images({id: e for id, e in entries.items() if id not in whole.regions})
    every = {entry.name: entry for entry in images.values()}
    rows, warnings = _rows(contents, every, needs_boxes=needs_boxes or not contents.is_predicted)
    named, image_index = coded(row.instance.image for row in rows)
    usual = next(iter(classes.values())).name if len(classes) == 1 else _CLASS
    by_name = {entry.name: entry for entry in classes.values()}
    labels, class_index = coded([*by_name, *(row.instance.label or usual for row in rows)])
    table = BoxTable(
        images=[every.get(name) or ItemEntry(name, name) for name in named],
        classes=[by_name.get(name) or ClassEntry(name) for name in labels],
        image_index=image_index,
        class_index=class_index[len(by_name) :],
        corners=np.array([row.corners for row in rows], dtype=np.float64).reshape(-1, 4),
    )
    items = list((every | {entry.name: entry for entry in table.images}).values())
    result = Contents(path=contents.path, items=items, warnings=warnings)
    poses = poses_of(contents, [row.marks for row in rows])
    if contents.is_predicted:
        scores = np.array([row.instance.score for row in rows], dtype=np.float64)
        bare = [replace(image, extras=()) for image in table.images]
        table = replace(table, images=bare, scores=None if np.isnan(scores).any() else scores)
        result = replace(result, unmarked=_unmarked(whole, entries))
    else:
        table = _as_truth(
            table, rows, [_extras(whole, stored, ids[row.name]) for row in rows], contents
        )
    table = replace(table, poses=with_stored_details(study, table, poses))
    on = whole.subset(ids[name] for name in named if name in ids)
    return on, result.with_table(table, is_run=contents.is_predicted)


def on_images_of(part: Study, contents: Contents) -> Contents:
    """The true boxes of `as_boxes` that lie on some of the images."""
    assert contents.boxes is not None
    others = {e.name for e in contents.items} - {e.name for e in item_entries(part).values()}
    items = [entry for entry in contents.items if entry.name not in others]
    return replace(contents, items=items, boxes=contents.boxes.without_images(others))


def _rows(
    contents: Contents, images: dict[str, ItemEntry], *, needs_boxes: bool
) -> tuple[list[_PoseRow], list[str]]:
    """An unmarked specimen beside marked ones keeps its box, or it would pass for background."""
    marks = by_annotator(contents.marks)
    owners: dict[str, str] = {}  # of an image file that several plain specimens share
    for entry in images.values():
        owners.setdefault(entry.link or entry.name, entry.name)
    placed = [
        (e, e.instance or Instance(owners.get(e.link or e.name, e.name))) for e in contents.items
    ]
    makers: dict[str, AnnotatorRepeat] = {}
    for entry, instance in placed:
        if entry.name in marks:
            makers.setdefault(instance.image, next(iter(marks[entry.name])))
    rows, bare, lost = [], [], []
    parents = {entry.instance.image for entry in contents.items if entry.instance}
    for entry, instance in placed:
        own = marks.get(entry.name, {})
        if not own and instance.corners and instance.image in makers:
            own = {makers[instance.image]: []}
            bare.append(entry.name)
        for by, some in own.items():
            around = box_around_marks(some, entry.width, entry.height)
            if corners := instance.corners or (around if needs_boxes else around and _NO_BOX):
                rows.append(_PoseRow(entry.name, instance, corners, by, some))
        if entry.name not in parents and (not rows or rows[-1].name != entry.name):
            lost.append(entry.name)
    remarks = {"Written as boxes with no keypoints": bare, "Left out": lost}
    return rows, [
        f"{remark}: {counted(len(names), 'specimen')} with no landmarks ({listed(names)})."
        for remark, names in remarks.items()
        if names
    ]


def _as_truth(
    table: BoxTable, rows: Sequence[_PoseRow], extras: list[tuple[Extras, ...]], contents: Contents
) -> BoxTable:
    is_consensus = not any(mark.annotator for mark in contents.marks)
    repeats = [CONSENSUS if is_consensus else row.by for row in rows]
    return replace(
        table,
        crowd=np.array([row.instance.crowd for row in rows], dtype=bool),
        area=np.array([row.instance.area for row in rows], dtype=np.float64),
        repeats=repeats,
        finished=list(dict.fromkeys(zip(table.image_index.tolist(), repeats, strict=True))),
        extras=extras,
    )


def _extras(whole: Study, stored: StoredExtras, specimen: str) -> tuple[Extras, ...]:
    """Those of the box that a specimen was made from."""
    if (region := whole.regions.get(specimen)) is None:
        return ()
    boxes = [box for box in whole.data(region.image).boxes if box.id == region.box]
    return stored.of_boxes(region.image, boxes)[0] if boxes else ()


def _unmarked(whole: Study, entries: dict[str, ItemEntry]) -> frozenset[str]:
    """The images that an export of the true landmarks lacks, if there is one."""
    marked = {whole.image_of(id) for id in whole.items if whole.data(id).marks}
    return frozenset(entry.name for id, entry in entries.items() if marked and id not in marked)
