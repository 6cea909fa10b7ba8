"""Importing a detector's boxes: joining their images and classes to the project's."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np

from gcm_studio.formats.boxes.coco.numbering import coco_ids
from gcm_studio.formats.boxes.extras.left_out import not_in_a_run
from gcm_studio.formats.contents import ClassEntry, ItemEntry, coded
from gcm_studio.geometry.arrays import Ints
from gcm_studio.model.records import BoxClass, Item
from gcm_studio.model.runs import Detections
from gcm_studio.project.detections.coverage import coverage_of
from gcm_studio.project.detections.joining import join_run
from gcm_studio.project.detections.mismatch import misfit
from gcm_studio.project.importing.boxes.result_classes import (
    with_split_classes,
    with_yolo_classes,
    with_yolo_images,
)
from gcm_studio.project.importing.boxes.run_images import RunImages
from gcm_studio.project.importing.boxes.upward_images import as_items_count_y
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.matching import by_source_id, match_names
from gcm_studio.text import as_text, counted, listed, quoted

_Numbered = TypeVar("_Numbered", Item, BoxClass)


def add_detections(
    draft: Draft, images: RunImages, name: str, listed_items: tuple[str, ...]
) -> None:
    table = images.table
    study, by_id = draft.study, table.joins_by_id
    if by_id:
        table = with_yolo_images(study, table, images.items)
    items, item_index = _join(
        draft, name, table.images, table.image_index, images.items, by_id, "image"
    )
    if unread := not_in_a_run(table):
        draft.warnings.append(
            f"The run {quoted(name)} holds boxes alone. Not read: {listed(unread)}."
        )
    if by_id:
        table = with_split_classes(
            study,
            with_yolo_classes(
                draft, table, np.array(items, dtype=object)[item_index].tolist(), name
            ),
            items,
        )
    known = list(study.catalogue.every_class.values())  # a run keeps the id of a merged class
    labels, label_index = _join(
        draft, name, table.classes, table.class_index, known, by_id, "class"
    )
    run = Detections(
        name=name,
        items=items,
        labels=labels,
        item_index=item_index,
        label_index=label_index,
        corners=np.ascontiguousarray(as_items_count_y(draft, items, item_index, table.corners)),
        scores=np.ascontiguousarray(table.ranking_scores()),
        scored=table.scores is not None,
        listed=listed_items,
        where_fields=tuple(field for field, _ in images.conditions),
        where_values=tuple(value for _, value in images.conditions),
    )
    ranked = "" if run.scored else ". They have no scores, so the order of the file ranks them"
    found = f"{counted(len(table), 'detection')} on {counted(len(items), 'image')}"
    draft.add_run(run, found + ranked)
    joined = join_run(study, run)
    if (coverage := coverage_of(study, joined)).left_out:
        covered = counted(len(study.items) - len(coverage.left_out), "image")
        draft.summary.append(f"It covers {coverage.title}, and is scored on those: {covered}.")
    if cause := misfit(study, joined):
        draft.warnings.append(f"The run {quoted(name)} will score low. {cause}")


def _join(
    draft: Draft,
    run: str,
    entries: Sequence[ItemEntry | ClassEntry],
    index: Ints,
    records: Sequence[_Numbered],
    by_id: bool,
    noun: str,
) -> tuple[tuple[str, ...], Ints]:
    """The ids that a run uses, or its own names where nothing matches, and `index` into them."""
    used, firsts = np.unique(index, return_index=True)
    used = used[firsts.argsort()]
    names = [entries[place].name or entries[place].source_id for place in used.tolist()]
    numbered = by_source_id(records)
    matched = match_names(names, records)
    if by_id and not numbered and not matched and (numbered := _as_exported(records, names)):
        draft.warnings.append(
            f"The run {quoted(run)} gives an id for each {noun}, and the project has none. They "
            "were taken as those of its COCO export, which change when names are added or changed."
        )
    ids, missing, by_number = [], [], []
    for place, name in zip(used.tolist(), names, strict=True):
        entry = entries[place]
        own_id = numbered.get(entry.source_id) if by_id else None
        by_name = matched[name].id if name in matched else None
        id = (by_name or own_id) if entry.name else (own_id or by_name)
        if id is None and (id := numbered.get(name)):
            by_number.append(name)
        ids.append(id or as_text(name))
        if not id:
            missing.append(name)
    if missing:
        lost = int(np.isin(index, used[np.isin(names, missing)]).sum())
        are_numbers = noun == "class" and not by_id and all(map(str.isdecimal, missing))
        draft.warnings.append(
            f"The run {quoted(run)} has {counted(lost, 'detection')} that cannot be scored. The "
            f"project lacks, or has several of, {counted(len(missing), noun)}: {listed(missing)}."
            + (" Import it with its file of class names." if are_numbers else "")
        )
    if by_number:
        draft.warnings.append(
            f"The run {quoted(run)} gives a number for each {noun}, taken as the truth's id. "
            f"Check that both count alike: {listed(by_number)}."
        )
    distinct_ids, places = coded(ids)
    lookup = np.zeros(len(entries), dtype=np.int64)
    lookup[used] = places
    return tuple(distinct_ids), lookup[index]


def _as_exported(records: Sequence[_Numbered], used: list[str]) -> dict[str, str]:
    """Record ids by the ids that a COCO export gives them, if those cover all that are used."""
    exported = coco_ids([ClassEntry(record.name) for record in records])
    numbered = {str(exported[record.name]): record.id for record in records}
    return numbered if used and numbered.keys() >= set(used) else {}
