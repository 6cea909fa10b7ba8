"""A study's true boxes, counted and picked out by class, size and split."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.boxes import areas, as_array
from gcm_studio.metrics.boxes.consensus import TrueBox
from gcm_studio.metrics.detections.ap_metrics import COCO_SIZES
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.truth import BoxTruth, TruthCache
from gcm_studio.project.exporting.data_sets.splits import known_splits

SIZES = {"small": "under 32² px", "medium": "from 32² to under 96² px", "large": "from 96² px"}
NO_SPLIT = "no split"


class BoxGroup(NamedTuple):
    """Some of the true boxes. None means any."""

    label: str | None = None  # the id of a class
    size: str | None = None  # of `SIZES`
    split: str | None = None  # empty for the images with none


class ClassCount(NamedTuple):
    label: str | None  # None for all classes together
    name: str
    images: int
    boxes: int
    sizes: dict[str, int]  # boxes
    splits: dict[str, int]  # boxes


class SplitCount(NamedTuple):
    """The images are given by their ids."""

    split: str
    boxes: int
    images: list[str]
    empty: list[str]  # marked as having no objects
    unmarked: list[str]


@dataclass(frozen=True, eq=False)
class BoxCounts:
    """Arrays have a row for each true box, in the order of the images."""

    study: Study
    truths: Mapping[str, BoxTruth]
    split_of: Mapping[str, str]  # by item, for those that have one
    splits: list[str]  # "" comes last, if some image has none
    boxes: list[TrueBox]
    image: Ints
    label: Ints  # among the study's classes; one past them if it is none of them
    split: Ints
    corners: Floats
    area: Floats

    @cached_property
    def items(self) -> list[str]:
        return list(self.truths)

    @cached_property
    def size(self) -> Ints:
        # Rounded as for mAP: a width of 32 comes back from its corners as 32 ± 1e-14.
        return np.digitize(self.area.round(7), COCO_SIZES[2:, 0])

    def rows(self, group: BoxGroup) -> Ints:
        chosen = np.ones(len(self.boxes), dtype=bool)
        columns = (self.label, self.size, self.split)
        names = (list(self.study.classes), list(SIZES), self.splits)
        for wanted, column, known in zip(group, columns, names, strict=True):
            if wanted is not None:
                chosen &= column == (known.index(wanted) if wanted in known else -1)
        return np.flatnonzero(chosen)

    def images_of(self, group: BoxGroup) -> list[str]:
        return [self.items[n] for n in np.unique(self.image[self.rows(group)]).tolist()]

    def describe(self, group: BoxGroup) -> str:
        known = self.study.classes.get(group.label or "")
        split = NO_SPLIT if group.split == "" else group.split
        return ", ".join(filter(None, [known.name if known else "All classes", group.size, split]))

    @cached_property
    def by_class(self) -> list[ClassCount]:
        """All classes together, and then each one, even if it has no box."""
        return [self._class_count(label) for label in (None, *self.study.classes)]

    @cached_property
    def by_split(self) -> list[SplitCount]:
        counts = []
        for split in self.splits:
            own = {id: t for id, t in self.truths.items() if self.split_of.get(id, "") == split}
            empty = [id for id, truth in own.items() if truth.scored and not truth.boxes]
            unmarked = [id for id, truth in own.items() if not truth.scored]
            boxes = sum(len(truth.boxes) for truth in own.values())
            counts.append(SplitCount(split, boxes, list(own), empty, unmarked))
        return counts

    @property
    def disputed(self) -> int:
        """Boxes that are not counted, since too few annotators drew them."""
        return sum(len(truth.disputed) for truth in self.truths.values())

    def _class_count(self, label: str | None) -> ClassCount:
        rows = self.rows(BoxGroup(label))

        def tally(names: list[str], column: Ints) -> dict[str, int]:
            counts = np.bincount(column[rows], minlength=len(names)).tolist()
            return dict(zip(names, counts, strict=True))

        return ClassCount(
            label,
            self.describe(BoxGroup(label)),
            images=len(np.unique(self.image[rows])),
            boxes=len(rows),
            sizes=tally(list(SIZES), self.size),
            splits=tally(self.splits, self.split),
        )


def count_boxes(study: Study, cache: TruthCache | None = None) -> BoxCounts:
    """A box's size goes by its area as imported, if it has one, as it does for mAP."""
    truths = dict(zip(study.items, (cache or TruthCache()).all(study), strict=True))
    split_of = known_splits(study)
    splits = sorted({split_of.get(id, "") for id in truths}, key=_split_order)
    boxes = [box for truth in truths.values() for box in truth.boxes]
    image = np.repeat(np.arange(len(truths)), [len(truth.boxes) for truth in truths.values()])
    numbers = {label: number for number, label in enumerate(study.classes)}
    corners = as_array(box.corners for box in boxes)
    given = np.array([box.area for box in boxes], dtype=float)
    return BoxCounts(
        study,
        truths,
        split_of,
        splits,
        boxes,
        image,
        label=np.array([numbers.get(box.label, len(numbers)) for box in boxes], np.int64),
        split=np.array([splits.index(split_of.get(id, "")) for id in truths], np.int64)[image],
        corners=corners,
        area=np.where(np.isnan(given), areas(corners), given),
    )


def _split_order(split: str) -> tuple[bool, bool, bool, str]:
    name = split.casefold()
    return not name, not name.startswith("train"), not name.startswith("val"), name
