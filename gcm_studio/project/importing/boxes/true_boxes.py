"""Importing true boxes. They join those that their annotator already has on an image."""

import hashlib
import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import compress

import numpy as np
from msgspec.structs import replace

from gcm_studio.formats.contents import BoxTable, Contents
from gcm_studio.geometry.boxes import iou
from gcm_studio.metrics.boxes.consensus import corners_of
from gcm_studio.metrics.boxes.faults import duplicates, has_no_area
from gcm_studio.model.records import Box, Finished, Item, Key
from gcm_studio.project.imported_marks.originals import histories
from gcm_studio.project.imported_marks.reimporting import as_the_file_has_them
from gcm_studio.project.importing.boxes.classes import as_the_project_numbers
from gcm_studio.project.importing.boxes.extras import ExtrasImport
from gcm_studio.project.importing.boxes.sizes import in_pixels
from gcm_studio.project.importing.boxes.upward_images import as_items_count_y
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.matching import NameIndex
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted

REPLACEMENT_IOU = 0.5  # a box this close to an earlier one of its class replaces it


@dataclass
class _Tally:
    new_boxes: list[Box] = field(default_factory=list)
    same: int = 0
    empty: int = 0  # images newly known to hold no objects
    replaced: Counter[str] = field(default_factory=Counter)  # by annotator
    kept: Counter[str] = field(default_factory=Counter)
    edited: set[Key] = field(default_factory=set)  # in Mark, and reported as corrections


@dataclass(frozen=True)
class StoredBoxes:
    """A file's table in pixels, and the box that each of its rows is in the project."""

    table: BoxTable
    boxes: dict[int, Box]


def add_boxes(
    draft: Draft, files: Sequence[Contents], sized: NameIndex[Item]
) -> dict[Contents, StoredBoxes]:
    tally, extras, by_file = _Tally(), ExtrasImport(draft), {}
    repeats: dict[
        Finished, dict[str, Box]
    ] = {}  # the boxes of each, by id, as the files leave them
    # Those in pixels go first, since they may give the sizes that the others need.
    for file in sorted(files, key=lambda f: f.boxes is not None and f.boxes.in_fractions):
        if file.boxes is None:
            continue
        table = as_the_project_numbers(draft, file.boxes, file.path)
        table = in_pixels(draft, table, file.path, sized)
        item_ids, class_ids = draft.items_for(table.images), draft.classes_for(table.classes)
        items = [item_ids[image.name] for image in table.images]
        labels = [class_ids[entry.name] for entry in table.classes]
        stored: dict[int, Box] = {}
        for done, boxes in cancellable(_by_repeat(draft, table, items, labels).items()):
            data, own = draft.before.data(done.item), (done.annotator, done.repeat)
            is_first = done not in repeats
            if is_first:
                repeats[done] = {b.id: b for b in data.boxes if (b.annotator, b.repeat) == own}
            present = list(repeats[done].values())
            present = as_the_file_has_them(data, present, list(boxes.values()), _content)
            tally.edited.update(histories(data))
            new_boxes = _merge(boxes, present, tally, stored)
            repeats[done] |= {box.id: box for box in new_boxes}
            tally.new_boxes += new_boxes
            draft.put(new_boxes)
            if done.key not in data.records and (new_boxes or (is_first and not present)):
                draft.put([done])
                tally.empty += not boxes
        extras.add(table, items, labels, stored)
        by_file[file] = StoredBoxes(table, stored)
    extras.finish()
    _report(draft, tally)
    return by_file


def _by_repeat(
    draft: Draft, table: BoxTable, items: list[str], labels: list[str]
) -> dict[Finished, dict[int, Box]]:
    """The boxes, as yet with no id, of each annotator's repeat on each image, by row."""
    annotator_for = draft.options.annotator_for
    groups: defaultdict[Finished, dict[int, Box]] = defaultdict(dict)
    for image, by in table.finished:
        groups[Finished(items[image], annotator_for(by.annotator), by.repeat)] = {}
    corners = as_items_count_y(draft, items, table.image_index, table.corners)
    for row, (xmin, ymin, xmax, ymax) in enumerate(cancellable(corners.tolist())):
        by = table.repeat_of(row)
        done = Finished(items[table.image_index[row]], annotator_for(by.annotator), by.repeat)
        area = math.nan if table.area is None else float(table.area[row])
        box = Box(
            item=done.item,
            annotator=done.annotator,
            id="",
            label=labels[table.class_index[row]],
            xmin=xmin,
            ymin=ymin,
            xmax=xmax,
            ymax=ymax,
            difficult=table.difficult is not None and bool(table.difficult[row]),
            crowd=table.crowd is not None and bool(table.crowd[row]),
            area=area if math.isfinite(area) else None,
            repeat=done.repeat,
            origin="imported",
        )
        groups[done][row] = box
    return groups


def _content(box: Box) -> tuple[object, ...]:
    # Rounded, because a box that went out as left and width may come back one bit wider.
    corners = [round(value, 9) for value in corners_of(box)]
    return (box.label, *corners, box.difficult, box.crowd)


def _same_area(new: Box, old: Box) -> bool:
    plain = (old.xmax - old.xmin) * (old.ymax - old.ymin)
    return new.area is None or math.isclose(new.area, plain if old.area is None else old.area)


def _merge(
    boxes: dict[int, Box], present: list[Box], tally: _Tally, stored: dict[int, Box]
) -> list[Box]:
    """The records that bring one repeat up to date: a replaced box keeps its id and order.

    `stored` gets the box that each row is in the project.
    """
    by_content: defaultdict[object, list[Box]] = defaultdict(list)
    for box in present:
        by_content[_content(box)].append(box)
    changed = []
    for row, box in boxes.items():
        alike = by_content.get(_content(box), []) if present else []
        if same := next((old for old in alike if _same_area(box, old)), None):
            alike.remove(same)
            tally.same += 1
            stored[row] = same
        else:
            changed.append(row)
    unclaimed = _EarlierBoxes([box for alike in by_content.values() for box in alike])
    order = max((box.order for box in present), default=-1)
    for row in cancellable(changed):
        box = boxes[row]
        if old := unclaimed.claim(box):
            stored[row] = replace(box, id=old.id, order=old.order)
            tally.replaced[box.annotator] += 1
        else:
            order += 1
            recipe = repr((box.item, box.annotator, box.repeat, order, corners_of(box)))
            id = hashlib.blake2b(recipe.encode(), digest_size=8).hexdigest()
            stored[row] = replace(box, id=id, order=order)
    tally.kept.update(box.annotator for box in unclaimed.left() if box.key not in tally.edited)
    return [stored[row] for row in changed]


class _EarlierBoxes:
    """The boxes of a repeat that a new box may replace. An image may have thousands."""

    def __init__(self, boxes: list[Box]) -> None:
        self._boxes = boxes
        self._corners = np.array([corners_of(box) for box in boxes])
        self._labels = np.array([box.label for box in boxes], dtype=object)
        self._free = np.ones(len(boxes), dtype=bool)

    def claim(self, box: Box) -> Box | None:
        """The box with the same corners, or else the nearest of the same class."""
        if not self._boxes:
            return None
        own = np.array(corners_of(box))
        overlaps = np.where(self._labels == box.label, iou(self._corners, own), 0.0)
        fits = np.where((self._corners == own).all(axis=1), 2.0, overlaps) * self._free
        if fits[best := int(fits.argmax())] < REPLACEMENT_IOU:
            return None
        self._free[best] = False
        return self._boxes[best]

    def left(self) -> Iterator[Box]:
        return compress(self._boxes, self._free)


def _report_faults(draft: Draft, boxes: list[Box]) -> None:
    faults = (("of no area", filter(has_no_area, boxes)), ("given twice", duplicates(boxes)))
    for fault, found in faults:
        if names := [draft.items.records[box.item].name for box in found]:
            draft.warnings.append(
                f"Imported, and listed in Review: {counted(len(names), 'box')} {fault} "
                f"(on {listed(dict.fromkeys(names))})."
            )


def _report(draft: Draft, tally: _Tally) -> None:
    if new_boxes := tally.new_boxes:
        annotators = sorted({box.annotator for box in new_boxes})
        draft.summary.append(
            f"{counted(len(new_boxes), 'box')} of "
            f"{counted(len({b.label for b in new_boxes}), 'class')} on "
            f"{counted(len({box.item for box in new_boxes}), 'image')}, "
            f"by {counted(len(annotators), 'annotator')}: {listed(annotators)}."
        )
        _report_faults(draft, new_boxes)
    if tally.empty:
        draft.summary.append(f"Finished with no objects: {counted(tally.empty, 'image')}.")
    if tally.same:
        draft.summary.append(f"Already in the project: {counted(tally.same, 'box')}.")
    for annotator, number in sorted(tally.replaced.items()):
        draft.summary.append(f"Replaces {counted(number, 'box')} by {quoted(annotator)}.")
    for annotator, number in sorted(tally.kept.items()):
        draft.warnings.append(
            f"{quoted(annotator)} also keeps {counted(number, 'earlier box')} on these images. "
            "To hold two sets apart, import them under different annotators."
        )
