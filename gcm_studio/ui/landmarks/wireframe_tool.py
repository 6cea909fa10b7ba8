"""Drawing the protocol's wireframe, and showing it."""

from collections.abc import Callable, Iterable, Mapping

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.landmarks.wireframe import toggle_link
from gcm_studio.ui.canvas.drawing import draw_ring, pen
from gcm_studio.ui.canvas.tool import Pointer, Tool
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours, translucent
from gcm_studio.ui.core.workspace import Workspace

_REACH = 16.0  # pixels


def paint_wireframe(
    painter: QPainter,
    viewport: Viewport,
    links: Iterable[tuple[str, str]],
    points: Mapping[str, Floats],
) -> None:
    """The links whose two ends are placed, with a rim so that they show on any image."""
    ends = [(points[one], points[other]) for one, other in links if {one, other} <= points.keys()]
    if ends:
        lines = [QLineF(*row) for row in viewport.to_screen(ends).reshape(-1, 4).tolist()]
        for stroke in (pen(translucent(colours().surface, 0.6), 3), pen(colours().accent, 1.3)):
            painter.setPen(stroke)
            painter.drawLines(lines)


class WireframeTool(Tool):
    """Each landmark that is clicked, or dragged to, is linked to the one before."""

    cursor = Qt.CursorShape.PointingHandCursor

    def __init__(self, workspace: Workspace, points: Callable[[], Mapping[str, Floats]]) -> None:
        self._workspace, self._points = workspace, points
        self._pointer: Pointer | None = None
        self._pressed = ""
        self.last = ""  # the landmark that the next link starts at

    def press(self, pointer: Pointer) -> None:
        self._pressed = self._under(pointer)

    def move(self, pointer: Pointer) -> None:
        self._pointer = pointer

    def release(self, pointer: Pointer) -> None:
        pressed, under, self._pressed = self._pressed, self._under(pointer), ""
        is_drag = bool(pressed) and pressed != under
        start = pressed if is_drag else self.last
        if under and start != under and start in self._points():
            self._workspace.apply(toggle_link(self._workspace.study, start, under))
        self.last = "" if is_drag or under == start else under

    def right_click(self, pointer: Pointer) -> None:
        self.reset()

    def reset(self) -> None:
        self.last = self._pressed = ""

    def leave(self) -> None:
        self._pointer = None

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self._pointer is None:
            return
        points, under = self._points(), self._under(self._pointer)
        end = viewport.to_screen(points.get(under, self._pointer.point))
        if under:
            draw_ring(painter, end, 10, colours().accent, 2)
        if (start := points.get(self._pressed or self.last)) is not None:
            painter.setPen(pen(colours().accent, 1.5, Qt.PenStyle.DashLine))
            painter.drawLine(QLineF(*viewport.to_screen(start), *end))

    def _under(self, pointer: Pointer) -> str:
        pixels = {one: pointer.viewport.to_screen(point) for one, point in self._points().items()}
        reach = {one: float(np.hypot(*(pixel - pointer.pixel))) for one, pixel in pixels.items()}
        reach[""] = _REACH
        return min(reach, key=reach.__getitem__)
