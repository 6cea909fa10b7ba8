"""Placing and dragging landmarks with the mouse."""

from typing import Protocol

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.canvas.drawing import draw_dot, draw_ring, pen
from gcm_studio.ui.canvas.tool import Pointer, Tool
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours

_GRAB_PIXELS = 9.0


class Placer(Protocol):
    """What the gestures of a `LandmarkTool` mean."""

    @property
    def must_place(self) -> bool:
        """Whether a click on an existing point places a new one there: landmarks may coincide."""

    def points(self) -> dict[str, Floats]:
        """The points that can be grabbed, by landmark."""

    def aim(self, pointer: Pointer, grabbed: str) -> Floats | None:
        """Where letting go would put the grabbed point, or a new one. None if nowhere."""

    def put(self, pointer: Pointer, grabbed: str) -> None: ...

    def select(self, landmark: str) -> None: ...


class LandmarkTool(Tool):
    """A click places, a drag from a point moves it, and the snap point shows beforehand."""

    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, placer: Placer) -> None:
        self._placer = placer
        self._pointer: Pointer | None = None
        self._pressed: Pointer | None = None
        self._under = ""  # the point under the mouse or, while pressed, under the press
        self._dragging = False
        self.target: Floats | None = None

    def press(self, pointer: Pointer) -> None:
        self._under, self._pressed = self._point_under(pointer), pointer
        self.move(pointer)

    def move(self, pointer: Pointer) -> None:
        self._pointer = pointer
        if self._pressed is None:
            self._under = self._point_under(pointer)
        elif self._under and pointer.dragged_from(self._pressed):
            self._dragging = True
        self.aim()

    def release(self, pointer: Pointer) -> None:
        if self._pressed is None:
            return
        self.move(pointer)
        under, dragged, selects = self._under, self._dragging, self._selects
        self._pressed, self._dragging = None, False
        if selects:
            self._placer.select(under)
        else:
            self._placer.put(pointer, under if dragged else "")
        self.move(pointer)

    def aim(self) -> None:
        """Work out the snap point again: the mouse has moved, or the landmark has changed."""
        if self._pointer is None:
            self.target = self.magnified = None
            return
        grabbed = self._under if self._dragging else ""
        self.target = None if self._selects else self._placer.aim(self._pointer, grabbed)
        self.magnified = self._pointer.point if self.target is None else self.target
        shape = Qt.CursorShape
        self.cursor = shape.OpenHandCursor if self._selects else shape.CrossCursor

    def reset(self) -> None:
        self._pressed, self._dragging, self._under = None, False, ""
        self.leave()

    def leave(self) -> None:
        self._pointer = self.target = self.magnified = None

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self.target is None or self._pointer is None:
            return
        mouse, target = viewport.to_screen([self._pointer.point, self.target])
        painter.setPen(pen(colours().accent, 1, Qt.PenStyle.DashLine))
        painter.drawLine(QPointF(*mouse), QPointF(*target))
        draw_ring(painter, target, 7, colours().surface, 3.5)
        draw_ring(painter, target, 7, colours().accent)
        draw_dot(painter, target, 1.5, colours().accent, colours().accent)

    @property
    def _selects(self) -> bool:
        return bool(self._under) and not self._dragging and not self._placer.must_place

    def _point_under(self, pointer: Pointer) -> str:
        points = self._placer.points()
        if not points:
            return ""
        pixels = pointer.viewport.to_screen(np.array(list(points.values())))
        distances = np.hypot(*(pixels - pointer.pixel).T)
        return list(points)[distances.argmin()] if distances.min() <= _GRAB_PIXELS else ""
