"""The tools that take hold of a curve: one pulls it, and one cuts it."""

from dataclasses import dataclass

from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.reshaping import cut, distance_to, pulled, pulled_part
from gcm_studio.text import unused
from gcm_studio.ui.canvas.drawing import draw_dot, draw_polyline
from gcm_studio.ui.canvas.tool import Pointer, Tool
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.outlines.outline_state import Desk

GRAB_PIXELS = 10.0


@dataclass(frozen=True)
class Grip:
    name: str
    curve: Curve
    position: float

    @property
    def point(self) -> Floats:
        return self.curve.at(self.position)


def grip_at(desk: Desk, pointer: Pointer) -> Grip | None:
    """The nearest curve within reach. Where two coincide, the chosen one."""
    curves, scale = desk.workspace.data.curves, pointer.viewport.scale
    gaps = {name: distance_to(curve, pointer.point) * scale for name, curve in curves.items()}
    if desk.name in gaps:
        gaps[desk.name] -= 1  # pixel
    name = min(gaps, key=gaps.__getitem__, default=None)
    if name is None or gaps[name] > GRAB_PIXELS:
        return None
    return Grip(name, curves[name], float(curves[name].project(pointer.point)))


def draw_stroke(painter: QPainter, pixels: Floats) -> None:
    """Work in hand, which shows on any picture."""
    draw_polyline(painter, pixels, colours().surface, 4.0)
    draw_polyline(painter, pixels, colours().accent, 2.2)


class _CurveTool(Tool):
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._grip: Grip | None = None

    def move(self, pointer: Pointer) -> None:
        self._grip = grip_at(self._desk, pointer)

    def reset(self) -> None:
        self._grip = None

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self._grip is not None:
            draw_dot(painter, viewport.to_screen(self._grip.point), 4.5, colours().accent)


class PullTool(_CurveTool):
    reach = 40.0  # on the screen, each way along the curve; zooming in makes it finer

    def __init__(self, desk: Desk) -> None:
        super().__init__(desk)
        self._from: Pointer | None = None
        self._pull: tuple[Floats, float] | None = None  # its shift and its reach
        self._draft: Floats | None = None  # the part that has moved

    def press(self, pointer: Pointer) -> None:
        self._grip = grip_at(self._desk, pointer)
        if self._grip is not None:
            self._from = pointer
            self._desk.choose(self._grip.name)

    def move(self, pointer: Pointer) -> None:
        if self._from is None or self._grip is None:
            super().move(pointer)
        elif self._draft is not None or pointer.dragged_from(self._from):
            shift, reach = pointer.point - self._from.point, self.reach / self._from.viewport.scale
            self._pull = (shift, reach)
            self._draft = pulled_part(self._grip.curve, self._grip.position, shift, reach)
            self.magnified = self._grip.point + shift

    def release(self, pointer: Pointer) -> None:
        grip, pull = self._grip, self._pull
        self.reset()
        if grip is not None and pull is not None:
            self._desk.put("pull the curve", {grip.name: pulled(grip.curve, grip.position, *pull)})

    def reset(self) -> None:
        self._grip = self._from = self._pull = self._draft = self.magnified = None

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self._draft is not None:
            draw_stroke(painter, viewport.to_screen(self._draft))
        elif (grip := self._grip) is not None:
            share = min(self.reach / viewport.scale / grip.curve.length, 0.5)
            stretch = grip.curve.stretch(grip.position - share, grip.position + share)
            draw_stroke(painter, viewport.to_screen(stretch))
            super().paint(painter, viewport)


class CutTool(_CurveTool):
    def release(self, pointer: Pointer) -> None:
        grip, self._grip = grip_at(self._desk, pointer), None
        if grip is None:
            self._desk.workspace.told.emit("Click on a curve to cut it.")
            return
        pieces = cut(grip.curve, grip.position)
        names = (grip.name, unused(grip.name, self._desk.workspace.data.curves))
        self._desk.choose(grip.name)
        self._desk.put("cut the curve", dict(zip(names, pieces, strict=False)))
