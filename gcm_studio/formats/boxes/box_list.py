"""Gathers a reader's boxes one by one, with warnings about those it skips or changes."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.boxes.box_rules import check_corners, usable_detections
from gcm_studio.formats.contents import (
    AnnotatorRepeat,
    BoxTable,
    ClassEntry,
    Contents,
    ItemEntry,
    coded,
)
from gcm_studio.formats.extras import Extras
from gcm_studio.formats.source import Source
from gcm_studio.geometry.boxes import Corners
from gcm_studio.text import counted, listed, quoted

ROTATED = "rotated, so read as the upright box around each"


@dataclass(frozen=True, slots=True)
class FoundBox:
    source: Source
    image: str
    label: str
    corners: Corners
    difficult: bool = False
    crowd: bool = False
    score: float | None = None
    by: AnnotatorRepeat = field(default_factory=AnnotatorRepeat)
    extras: tuple[Extras, ...] = ()


class BoxList:
    def __init__(self) -> None:
        self.images: dict[str, ItemEntry] = {}
        self.boxes: list[FoundBox] = []
        self._finished: dict[tuple[str, AnnotatorRepeat], None] = {}
        self._skipped: Counter[str] = Counter()
        self._notes: defaultdict[str, list[str]] = defaultdict(list)
        self._unmarked: list[str] = []
        self._invalid: list[str] = []

    def add_image(self, image: ItemEntry, finished_by: AnnotatorRepeat | None = None) -> None:
        if image.width or image.name not in self.images:
            self.images[image.name] = image
        if finished_by is not None:
            self._finished[image.name, finished_by] = None

    def skip(self, kind: str) -> None:
        """Count a shape that is not a box."""
        self._skipped[kind] += 1

    def leave_unmarked(self, image: ItemEntry) -> None:
        """Add an image whose objects are all of kinds that give no box. It is not empty."""
        self.add_image(image)
        self._unmarked.append(image.name)

    def note(self, what: str, image: str) -> None:
        """Count a box for a warning. `what` is the text that follows "3 boxes "."""
        self._notes[what].append(image)

    def warnings(self, name: str) -> list[str]:
        lines = [
            f"{name}: {counted(len(images), 'box')} {what} (on {listed(dict.fromkeys(images))})."
            for what, images in self._notes.items()
        ]
        if self._skipped:
            kinds = listed(f"{kind} ({number:,})" for kind, number in self._skipped.items())
            total = counted(self._skipped.total(), "shape")
            lines.append(f"{name}: skipped {total} of other kinds: {kinds}.")
        if self._unmarked:
            lines.append(
                f"{name}: left {counted(len(self._unmarked), 'image')} unmarked and unscored, "
                f"with shapes but no box: {listed(self._unmarked)}."
            )
        return lines + self._invalid

    def contents(self, path: Path, declared_classes: Sequence[str] = ()) -> Contents:
        """The boxes as ground truth or, if they have scores, as a run."""
        table = self.table(declared_classes)
        contents = Contents(path=path, warnings=self.warnings(path.absolute().name))
        return contents.with_table(table, is_run=table.scores is not None)

    def table(self, declared_classes: Sequence[str] = ()) -> BoxTable:
        """The boxes as a table. Raises InputError for an invalid box."""
        boxes = self.boxes

        def error(row: int, cause: str) -> InputError:
            box = boxes[row]
            return box.source.error(f"{cause} ({quoted(box.label)} on {quoted(box.image)})")

        corners = np.array([box.corners for box in boxes], dtype=np.float64).reshape(-1, 4)
        has_scores = any(box.score is not None for box in boxes)
        if not has_scores:
            check_corners(corners, error)
        usable, self._invalid = usable_detections(corners, error)
        for row, box in enumerate(boxes):
            if not box.label:
                raise box.source.error(f"a box on {quoted(box.image)} has no class")
            if has_scores and (box.score is None or not math.isfinite(box.score)):
                raise error(row, "a box has no score, as others do")
        classes, class_index = coded([*declared_classes, *(box.label for box in boxes)])
        places = {name: place for place, name in enumerate(self.images)}
        table = BoxTable(
            images=list(self.images.values()),
            classes=[ClassEntry(name) for name in classes],
            image_index=np.array([places[box.image] for box in boxes], dtype=np.int64),
            class_index=class_index[len(declared_classes) :],
            corners=corners,
            scores=np.array([box.score for box in boxes], np.float64) if has_scores else None,
            difficult=np.array([box.difficult for box in boxes], dtype=bool),
            crowd=np.array([box.crowd for box in boxes], dtype=bool),
            repeats=[box.by for box in boxes],
            finished=[(places[name], by) for name, by in self._finished],
            extras=[box.extras for box in boxes],
        )
        return table.with_rows(np.flatnonzero(usable))


def sized_image(name: str, width: float | None, height: float | None) -> ItemEntry:
    """An image entry. A size of 0, from a tool that could not open the image, is unknown."""
    if width and height and 1 <= width <= 1e9 and 1 <= height <= 1e9:
        return ItemEntry(name, "", int(width), int(height))
    return ItemEntry(name)


def bounds(points: Sequence[tuple[float, float]]) -> Corners:
    """The upright box around points."""
    xs, ys = zip(*points, strict=True)
    return (min(xs), min(ys), max(xs), max(ys))


def rotated_bounds(corners: Corners, degrees: float, about: tuple[float, float]) -> Corners:
    """The upright box around a box that is rotated clockwise on the screen.

    >>> rotated_bounds((200, 100, 500, 200), 90, about=(200, 100))
    (100.0, 100.0, 200.0, 400.0)
    """
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    offsets = [(x - about[0], y - about[1]) for x in corners[::2] for y in corners[1::2]]
    points = [(about[0] + x * cos - y * sin, about[1] + x * sin + y * cos) for x, y in offsets]
    return bounds([(round(x, 9), round(y, 9)) for x, y in points])
