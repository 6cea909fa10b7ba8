"""Two points with a line between them, from two clicks or one drag."""

import math
from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.canvas.drawing import Captions, draw_polyline, draw_ring
from gcm_studio.ui.canvas.tool import Pointer, Tool
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours

_REACH = 10.0


class RulerTool(Tool):
    """Either end can be dragged. Once there are two, a click elsewhere starts afresh."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, placed: Callable[[], None], describe: Callable[[float], str]) -> None:
        self._placed, self._describe = placed, describe
        self.ends: list[Floats] = []
        self._held: int | None = None
        self._pressed: Pointer | None = None

    def press(self, pointer: Pointer) -> None:
        self._pressed = pointer
        gaps = [math.dist(pointer.viewport.to_screen(end), pointer.pixel) for end in self.ends]
        if gaps and min(gaps) <= _REACH:
            self._held = gaps.index(min(gaps))
        else:
            self.ends = [*self.ends, pointer.point] if len(self.ends) == 1 else [pointer.point]
            self._held = 1

    def move(self, pointer: Pointer) -> None:
        self.magnified = pointer.point
        if self._held is None or (self._pressed and not pointer.dragged_from(self._pressed)):
            return
        self._pressed = None
        self.ends[self._held : self._held + 1] = [pointer.point]

    def release(self, pointer: Pointer) -> None:
        self.move(pointer)
        self._held = self._pressed = None
        self._placed()

    def reset(self) -> None:
        self.ends, self._held, self._pressed, self.magnified = [], None, None, None

    def leave(self) -> None:
        self.magnified = None

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if not self.ends:
            return
        points = np.array([*self.ends, *([] if self.magnified is None else [self.magnified])][:2])
        pixels = viewport.to_screen(points)
        for colour, width in ((colours().surface, 3.0), (colours().accent, 1.5)):
            draw_polyline(painter, pixels, colour, width)
            for pixel in pixels[: len(self.ends)]:
                draw_ring(painter, pixel, 7, colour, width)
        if span := math.dist(points[0], points[-1]):
            captions = Captions(painter, viewport.rect, pixels)
            captions.draw(pixels.mean(axis=0), self._describe(span), fill=colours().accent)
