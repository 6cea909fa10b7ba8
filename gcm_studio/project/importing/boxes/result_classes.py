"""Tells how a list of results numbers its classes and images: as its split does, or as YOLO."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from gcm_studio.formats.boxes.coco.numbering import categories_of, coco_ids, id_text
from gcm_studio.formats.boxes.extras.notation import value_of
from gcm_studio.formats.contents import BoxTable, ClassEntry
from gcm_studio.formats.extras import FileExtras
from gcm_studio.geometry.boxes import iou
from gcm_studio.metrics.boxes.consensus import corners_of
from gcm_studio.model.name_matching import path_parts
from gcm_studio.model.records import ImageExtras, Item, SourceFile
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_numbers import class_entries, yolo_numbers
from gcm_studio.project.detections.mismatch import FIT_IOU, SAMPLE
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.matching import by_source_id
from gcm_studio.text import listed, quoted

_CLEARLY = 2  # how many times as well another numbering must fit as one that names every class


def with_yolo_images(study: Study, table: BoxTable, items: Sequence[Item]) -> BoxTable:
    """The table, with names for its images if their ids are stems without their leading zeros."""
    if any(entry.name for entry in table.images) or any(item.source_id for item in items):
        return table
    stems = [path_parts(item.name)[-1].lstrip("0") or "0" for item in items]
    uses = Counter(stems)
    by_stem = {stem: item for stem, item in zip(stems, items, strict=True) if uses[stem] == 1}
    used = [entry.source_id for entry in table.images]
    if not by_stem.keys() >= set(used):
        return table

    def fit(reading: Mapping[str, Item]) -> int:
        ids = [reading[used[place]].id for place in table.image_index.tolist()]
        return _true_classes(study, table, ids).total()

    # They may also be the ids of the project's own COCO export.
    exported = coco_ids([ClassEntry(item.name) for item in items])
    by_id = {str(exported[item.name]): item for item in items}
    if by_id.keys() >= set(used) and fit(by_id) >= fit(by_stem):
        return table
    return replace(table, images=[replace(e, name=by_stem[e.source_id].name) for e in table.images])


def with_yolo_classes(draft: Draft, table: BoxTable, items: Sequence[str], run: str) -> BoxTable:
    """The table, with names for its classes if it numbers them as YOLO does and not by their ids.

    `items` has the item's id for each detection.
    """
    study = draft.study
    is_numbered = table.joins_by_id and not any(entry.name for entry in table.classes)
    if not (is_numbered and len(table) and _may_be_yolos(study, table)):
        return table
    used = {entry.source_id for entry in table.classes}
    entries, numbers = class_entries(study), yolo_numbers(study)
    exported = coco_ids(list(entries.values()))
    every, merges = study.catalogue.every_class, study.catalogue.class_merges
    by_id = by_source_id(list(every.values())) or {
        str(exported[entry.name]): id for id, entry in entries.items()
    }
    readings = {
        first: reading
        for first in (1, 0)
        if used <= (reading := {str(n + first): id for id, n in numbers.items()}).keys()
    }
    under = _true_classes(study, table, items)

    def fit(reading: Mapping[str, str]) -> int:
        counted = {number: merges.get(id, id) for number, id in reading.items()}
        return sum(n for (number, true), n in under.items() if counted.get(number) in true)

    if not readings:
        return table
    first = max(readings, key=lambda each: fit(readings[each]))
    best, own = readings[first], fit(by_id)
    is_clear = fit(best) > _CLEARLY * own and 2 * fit(best) > under.total()
    lacks_an_id = not used <= by_id.keys() and fit(best) >= own
    if not (is_clear or lacks_an_id):
        return table
    names = {number: every[best[number]].name for number in sorted(used, key=int)}
    cause = "its numbers are not all the classes' ids" if lacks_an_id else "its boxes fit only so"
    examples = listed((f"{number} is {name}" for number, name in names.items()), most=3)
    draft.warnings.append(
        f"The run {quoted(run)} is taken to count YOLO's classes from {first}, as "
        f"{cause}: {examples}."
    )
    return replace(table, classes=[ClassEntry(names[each.source_id]) for each in table.classes])


def with_split_classes(study: Study, table: BoxTable, items: Sequence[str]) -> BoxTable:
    """The table, with its classes named by the COCO files of `items`: splits may differ in ids."""
    sources = {extras.source for item in items for extras in study.data(item).all(ImageExtras)}
    meanings: defaultdict[str, set[str]] = defaultdict(set)
    for file in study.catalogue.all(SourceFile):
        if file.id in sources:
            for label, category in categories_of(FileExtras(file.text, file.classes)):
                if own := study.catalogue.every_class.get(label):
                    meanings[id_text(value_of(category, "id"))].add(own.name)

    def named(entry: ClassEntry) -> ClassEntry:
        names = meanings[entry.source_id]
        return replace(entry, name=min(names)) if len(names) == 1 and not entry.name else entry

    return replace(table, classes=list(map(named, table.classes)))


def _may_be_yolos(study: Study, table: BoxTable) -> bool:
    """Results on a COCO truth go by its ids, unless they give a file's stem for an image's id."""
    ids = {item.source_id for item in study.items.values()} - {""}
    return not ids or all(
        entry.source_id not in ids or path_parts(entry.name)[-1] == entry.source_id
        for entry in table.images
    )


def _true_classes(
    study: Study, table: BoxTable, items: Sequence[str]
) -> Counter[tuple[str, frozenset[str]]]:
    """For the most confident detections on a true box: their number, and the classes there."""
    found: Counter[tuple[str, frozenset[str]]] = Counter()
    for row in np.argsort(-table.ranking_scores(), kind="stable")[:SAMPLE].tolist():
        if boxes := study.data(items[row]).boxes:
            overlaps = iou(np.array([corners_of(box) for box in boxes]), table.corners[row])
            if true := frozenset(boxes[n].label for n in np.flatnonzero(overlaps >= FIT_IOU)):
                found[table.classes[table.class_index[row]].source_id, true] += 1
    return found
