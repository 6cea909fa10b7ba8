"""Shared reading of the formats with one text file per image and one line per box."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.boxes.box_rules import check_corners, usable_detections
from gcm_studio.formats.contents import AnnotatorRepeat, BoxTable, ClassEntry, Contents, ItemEntry
from gcm_studio.formats.source import Source
from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.tasks import cancellable


@dataclass(frozen=True, slots=True)
class _Line:
    image: int
    number: int
    text: str


class BoxLines:
    """The lines of one folder's files, without blanks and `#` comments. A row is one of them."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self.folder = sources[0].path.parent
        self._lines = [
            _Line(image, number, text)
            for image, source in enumerate(sources)
            for number, text in enumerate(cancellable(source.text.splitlines()), start=1)
            if _is_content(text)
        ]
        self.texts = [line.text for line in self._lines]

    def error(self, row: int, cause: str) -> InputError:
        line = self._lines[row]
        return self._sources[line.image].error(cause, line.number)

    def require_alike(self, scored: Bools) -> None:
        """Raise InputError unless every row has a score, or none has."""
        if (odd := scored != scored[:1]).any():
            has = "has no score" if scored[0] else "has a score"
            first = self._sources[self._lines[0].image].path.name
            raise self.error(int(odd.argmax()), f"this box {has}, unlike the first in {first}")

    def table(self, classes: Sequence[ClassEntry], class_index: Ints, corners: Floats) -> BoxTable:
        """The boxes as a table. Each file is a finished image, even an empty one."""
        return BoxTable(
            images=[ItemEntry(source.path.stem) for source in self._sources],
            classes=classes,
            image_index=np.array([line.image for line in self._lines], dtype=np.int64),
            class_index=class_index,
            corners=corners,
            finished=[(image, AnnotatorRepeat()) for image in range(len(self._sources))],
        )

    def contents(self, table: BoxTable, warnings: Sequence[str] = ()) -> Contents:
        """The table as truth or, with scores, as a run. Raises InputError for an invalid box."""
        if table.scores is None:
            check_corners(table.corners, self.error)
            return Contents(path=self.folder, boxes=table, warnings=warnings)
        usable, skipped = usable_detections(table.corners, self.error)
        run = table.with_rows(np.flatnonzero(usable))
        return Contents(path=self.folder, detections=run, warnings=[*warnings, *skipped])


def mostly(fits: Callable[[str], bool], source: Source) -> bool:
    """Whether half of a file's first lines fit a format."""
    lines = filter(_is_content, source.text[:4000].splitlines())
    early = list(islice(lines, 6))
    needed = max(1, (len(early) + 1) // 2)
    return len(list(islice(filter(fits, early), needed))) == needed


def _is_content(line: str) -> bool:
    return line.lstrip()[:1] not in ("", "#")
