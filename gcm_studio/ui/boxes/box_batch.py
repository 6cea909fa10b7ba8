"""Boxes as they are to be drawn: one by one, or as columns where there may be thousands."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.boxes import Corners, as_array


class BoxStyle(NamedTuple):
    colour: str
    width: float = 2.0
    line: Qt.PenStyle = Qt.PenStyle.SolidLine
    filled: bool = False
    tag_below: bool = False
    quiet: bool = False  # its tag is dark, with coloured text
    annotator: int | None = None  # whose symbol is drawn on its corner
    proposed: bool = False  # its line has white gaps, and its tag is white


class DrawnBox(NamedTuple):
    corners: Corners
    style: BoxStyle
    tag: str = ""


@dataclass(frozen=True, eq=False)
class BoxBatch:
    """A tag is worded only when it is drawn. Boxes that look alike should share one `BoxStyle`."""

    corners: Floats  # (n, 4)
    styles: Sequence[BoxStyle]  # (n)
    tag: Callable[[int], str] = lambda _: ""

    @classmethod
    def of(cls, boxes: Iterable[DrawnBox]) -> "BoxBatch":
        boxes = list(boxes)
        corners = as_array([box.corners for box in boxes])
        return cls(corners, [box.style for box in boxes], lambda index: boxes[index].tag)

    def __getitem__(self, index: int) -> DrawnBox:
        return DrawnBox(tuple(self.corners[index].tolist()), self.styles[index], self.tag(index))

    def __iter__(self) -> Iterator[DrawnBox]:
        return map(self.__getitem__, range(len(self.styles)))

    @cached_property
    def by_style(self) -> list[tuple[BoxStyle, Ints]]:
        """In the order in which the styles first come."""
        identities = np.fromiter(map(id, self.styles), np.uint64)
        distinct = dict(zip(identities.tolist(), self.styles, strict=True))
        return [(style, np.flatnonzero(identities == key)) for key, style in distinct.items()]
