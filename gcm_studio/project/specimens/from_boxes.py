"""Makes a specimen of each true box, and brings specimens up to date with their boxes."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from statistics import median

import numpy as np
from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.geometry.boxes import Corners, as_array, iou
from gcm_studio.metrics.boxes.consensus import TrueBox
from gcm_studio.model.change import Change
from gcm_studio.model.name_matching import match_classes
from gcm_studio.model.records import SPLIT, Item, ItemField, Record, Region, RemovedItem
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.truth import BoxTruth, box_truth
from gcm_studio.project.specimens.following import OF_THE_IMAGE
from gcm_studio.project.specimens.making import specimen_id, specimen_records
from gcm_studio.text import counted, listed, quoted

CLASS_FIELD = "class"
_SAME_OBJECT = 0.5  # the least IoU of a specimen's box and one that was drawn again
_NUMBER = re.compile(r".* #([0-9]{1,9})")

_DONE = {
    "made": "New",
    "restored": "Brought back",
    "updated": "Updated from their boxes or images",
    "removed": "Removed, as their boxes are gone and they have no marks",
}
_WARNINGS = {
    "kept": "Kept, though their boxes are gone, as they have marks or assignments",
    "outside": "With marks outside their new boxes, left where they were placed",
    "skipped": "Removed earlier, and made again only from a selected box",
    "marked": "Images with landmarks or curves of their own, which stay among the specimens",
    "disputed": "Images with disputed or unfinished boxes, which are left out",
}


@dataclass(frozen=True)
class BoxChoice:
    """The boxes that are to become specimens."""

    images: Collection[str]  # ids
    labels: Collection[str] = ()  # class ids; none means all
    boxes: Collection[str] = ()  # ids of selected boxes; the others are then left alone


@dataclass
class SpecimenPlan:
    put: list[Record] = field(default_factory=list)
    delete: list[Record] = field(default_factory=list)
    names: defaultdict[str, list[str]] = field(default_factory=lambda: defaultdict(list))

    @property
    def change(self) -> Change:
        return Change("make specimens from boxes", tuple(self.put), tuple(self.delete))

    @property
    def counts(self) -> dict[str, int]:
        return {what: len(self.names[what]) for what in (*_DONE, "unchanged", "kept")}

    @property
    def summary(self) -> list[str]:
        lines = [
            f"{title}: {counted(len(names), 'specimen')} ({listed(names, 3)})."
            for what, title in _DONE.items()
            if (names := self.names[what])
        ]
        if same := len(self.names["unchanged"]):
            lines.append(f"Up to date: {counted(same, 'specimen')}.")
        return lines or ["There is no box to make a specimen of. Draw or import boxes first."]

    @property
    def warnings(self) -> list[str]:
        titles = _WARNINGS.items()
        return [f"{title}: {listed(self.names[one])}." for one, title in titles if self.names[one]]


def classes_named(study: Study, names: Sequence[str]) -> list[str]:
    """Their ids. Raises StudioError."""
    classes = list(study.classes.values())
    numbers = match_classes(names, classes).tolist()
    if -1 in numbers:
        raise StudioError(
            f"There is no class {quoted(names[numbers.index(-1)])}. "
            f"The classes: {listed((one.name for one in classes), 30) or 'none'}."
        )
    return [classes[number].id for number in numbers]


def plan_specimens(study: Study, choice: BoxChoice) -> SpecimenPlan:
    """What would make the specimens agree with the chosen boxes. No mark is moved or removed."""
    planner = _Planner(study, choice)
    for image in choice.images:
        if image in study.items and image not in study.regions:
            planner.add(study.items[image])
    return planner.plan


def reading_order(boxes: Sequence[Corners], *, y_up: bool = False) -> list[int]:
    """Row by row from the top, and in a row from the left. A row need not be quite level.

    >>> reading_order([(20, 0, 30, 10), (0, 3, 10, 13), (0, 20, 10, 30)])
    [1, 0, 2]
    """
    if not boxes:
        return []
    middles = [(top + bottom) / (-2 if y_up else 2) for _, top, _, bottom in boxes]
    reach = median(bottom - top for _, top, _, bottom in boxes) / 2
    rows: list[list[int]] = []
    for box in sorted(range(len(boxes)), key=middles.__getitem__):
        if not rows or middles[box] - median(middles[one] for one in rows[-1]) > reach:
            rows.append([])
        rows[-1].append(box)
    return [box for row in rows for box in sorted(row, key=lambda n: boxes[n][0] + boxes[n][2])]


def _regions_by_box(boxes: Sequence[TrueBox], regions: Iterable[Region]) -> dict[str, Region]:
    """Each box's specimen: the one that was made from it, or else one in much the same place."""
    owners = {id: box.id for box in boxes for id in (*box.members, box.id)}
    found: dict[str, Region] = {}
    loose = []
    for region in regions:
        if region.box in owners and owners[region.box] not in found:
            found[owners[region.box]] = region
        else:
            loose.append(region)
    free = [box for box in boxes if box.id not in found]
    places = as_array(region.corners for region in loose)
    overlaps = iou(places[:, None], as_array(box.corners for box in free)[None])
    while overlaps.size and overlaps.max() >= _SAME_OBJECT:
        row, column = divmod(int(np.argmax(overlaps)), len(free))
        found[free[column].id] = loose[row]
        overlaps[row] = overlaps[:, column] = 0
    return found


class _Planner:
    def __init__(self, study: Study, choice: BoxChoice) -> None:
        self.plan = SpecimenPlan()
        self._study, self._choice = study, choice
        self._names = {item.name for item in study.items.values()}
        self._removed: defaultdict[str, list[Region]] = defaultdict(list)
        for item in sorted(study.regions.keys() & study.catalogue.removed_items.keys()):
            self._removed[study.regions[item].image].append(study.regions[item])
        names = study.field_names
        self._class_order = names.index(CLASS_FIELD) if CLASS_FIELD in names else len(names)

    def add(self, image: Item) -> None:
        study, plan, selected = self._study, self.plan, self._choice.boxes
        truth = box_truth(study, image.id)
        present = [study.regions[item] for item in study.specimens_on.get(image.id, ())]
        regions = _regions_by_box(truth.boxes, present)
        free = [box for box in truth.boxes if box.id not in regions]
        removed = _regions_by_box(free, self._removed[image.id])
        chosen = [box for box in truth.boxes if self._is_chosen(box)]
        for box in truth.boxes:
            if box.id in regions and (not selected or self._is_chosen(box)):
                self._update(image, regions[box.id], box)
        used = {self._number(region.item) for region in (*present, *self._removed[image.id])}
        for place, box in enumerate(self._in_order(image, truth, chosen), start=1):
            if box.id in regions or not self._is_chosen(box):
                continue
            if box.id in removed:
                self._restore(image, removed[box.id], box)
                continue
            number = place
            while number in used or f"{image.name} #{number}" in self._names:
                number = max([*used, number]) + 1
            used.add(number)
            self._make(image, box, number)
        if not selected:
            matched = {region.item for region in regions.values()}
            for region in (one for one in present if one.box and one.item not in matched):
                self._without_box(region, truth)
        if truth.disputed or truth.unfinished:
            plan.names["disputed"].append(image.name)
        data = study.data(image.id)
        if chosen and (data.marks or data.traces or data.curves):
            plan.names["marked"].append(image.name)

    def _is_chosen(self, box: TrueBox) -> bool:
        if selected := self._choice.boxes:
            return any(id in selected for id in (box.id, *box.members))
        return not box.crowd and (not self._choice.labels or box.label in self._choice.labels)

    @staticmethod
    def _in_order(image: Item, truth: BoxTruth, chosen: Sequence[TrueBox]) -> list[TrueBox]:
        """With the others of their classes, so that a box that comes alone gets the same number."""
        kinds = {(box.label, box.crowd) for box in chosen}
        boxes = [box for box in truth.boxes if (box.label, box.crowd) in kinds]
        return [boxes[n] for n in reading_order([box.corners for box in boxes], y_up=image.y_up)]

    def _number(self, item: str) -> int:
        if item in self._study.items:
            return self._study.items[item].number
        found = _NUMBER.fullmatch(self._study.catalogue.removed_items[item].name)
        return int(found[1]) if found else 0

    def _make(self, image: Item, box: TrueBox, number: int) -> None:
        name, id = f"{image.name} #{number}", specimen_id(image.id, box.id)
        while id in self._study.regions:  # its box has since joined another group
            id = specimen_id(image.id, id)
        self.plan.put += specimen_records(
            image, name, box.corners, number=number, id=id, box=box.id, label=box.label,
            area=box.area, crowd=box.crowd,
        )  # fmt: skip
        self.plan.put += self._class_field(image, id, box)
        self.plan.names["made"].append(name)

    def _class_field(self, image: Item, item: str, box: TrueBox) -> list[ItemField]:
        """So that the specimens of one class can be a subset."""
        study = self._study
        if len(study.classes) < 2 or CLASS_FIELD in study.data(image.id).fields:
            return []
        name = study.classes[box.label].name if box.label in study.classes else box.label
        return [ItemField(item, CLASS_FIELD, name, self._class_order)]

    def _restore(self, image: Item, region: Region, box: TrueBox) -> None:
        gone = self._study.catalogue.removed_items[region.item]
        # One that went with its box comes back with it. One that a user removed stays away.
        if region.box and not self._choice.boxes:
            self.plan.names["skipped"].append(gone.name)
            return
        item = replace(image, id=gone.id, name=gone.name, source_id=gone.source_id)
        self.plan.put += [replace(item, number=self._number(gone.id)), _moved(region, box)]
        self.plan.delete.append(gone)
        self.plan.names["restored"].append(gone.name)

    def _update(self, image: Item, region: Region, box: TrueBox) -> None:
        """It also gets what a colleague gave its image while it was being made."""
        item, data = self._study.items[region.item], self._study.data(region.item)
        put: list[Record] = []
        if region.box and (moved := _moved(region, box)) != region:
            put.append(moved)
            put += self._class_field(image, item.id, box) if moved.label != region.label else []
            points = [mark.point for mark in data.marks if mark.point]
            if any(_holds(region, point) and not _holds(moved, point) for point in points):
                self.plan.names["outside"].append(item.name)
        shared = {name: getattr(image, name) for name in OF_THE_IMAGE}
        if (linked := replace(item, **shared | {"scale": item.scale or image.scale})) != item:
            put.append(linked)
        split = self._study.data(image.id).records.get((ItemField.kind, image.id, SPLIT))
        if isinstance(split, ItemField) and data.fields.get(SPLIT) != split.value:
            put.append(replace(split, item=item.id))
        self.plan.put += put
        self.plan.names["updated" if put else "unchanged"].append(item.name)

    def _without_box(self, region: Region, truth: BoxTruth) -> None:
        item, data = self._study.items[region.item], self._study.data(region.item)
        if truth.unfinished or any(region.box in box.members for box in truth.disputed):
            return
        has_work = any(not isinstance(one, Region | ItemField) for one in data.records.values())
        if has_work or item.id == self._study.settings.guide_item:
            self.plan.names["kept"].append(item.name)
        else:
            gone = RemovedItem(item.id, item.name, item.source_id)
            self.plan.put += [gone, replace(region, box="")]
            self.plan.delete.append(item)
            self.plan.names["removed"].append(item.name)


def _moved(region: Region, box: TrueBox) -> Region:
    known = region.box in (box.id, *box.members)
    area = region.area if region.corners == box.corners else box.area
    id = region.box if known else box.id
    return Region(region.item, region.image, *box.corners, id, box.label, area, box.crowd)


def _holds(region: Region, point: tuple[float, float]) -> bool:
    return region.xmin <= point[0] <= region.xmax and region.ymin <= point[1] <= region.ymax
