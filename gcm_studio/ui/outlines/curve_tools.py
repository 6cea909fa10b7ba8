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
from gcm_studio.ui.outlines.outline_state import OutlineState

GRAB_PIXELS = 10.0


@dataclass(frozen=True)
class CurveHandle:
    name: str
    curve: Curve
    position: float

    @property
    def point(self) -> Floats:
        return self.curve.at(self.position)


def handle_at(state: OutlineState, pointer: Pointer) -> CurveHandle | None:
    """The nearest curve within reach. Where two coincide, the chosen one."""
    curves, scale = state.workspace.data.curves, pointer.viewport.scale
    gaps = {name: distance_to(curve, pointer.point) * scale for name, curve in curves.items()}
    if state.name in gaps:
        gaps[state.name] -= 1  # pixel
    name = min(gaps, key=gaps.__getitem__, default=None)
    if name is None or gaps[name] > GRAB_PIXELS:
        return None
    return CurveHandle(name, curves[name], float(curves[name].project(pointer.point)))


def draw_stroke(painter: QPainter, pixels: Floats) -> None:
    """Draw an unfinished stroke, so that it shows on any image."""
    draw_polyline(painter, pixels, colours().surface, 4.0)
    draw_polyline(painter, pixels, colours().accent, 2.2)


class _CurveTool(Tool):
    cursor = Qt.CursorShape.CrossCursor

    def __init__(self, state: OutlineState) -> None:
        self._state = state
        self._handle: CurveHandle | None = None

    def move(self, pointer: Pointer) -> None:
        self._handle = handle_at(self._state, pointer)

    def reset(self) -> None:
        self._handle = None

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self._handle is not None:
            draw_dot(painter, viewport.to_screen(self._handle.point), 4.5, colours().accent)


class PullTool(_CurveTool):
    reach = 40.0  # on the screen, each way along the curve; zooming in makes it finer

    def __init__(self, state: OutlineState) -> None:
        super().__init__(state)
        self._from: Pointer | None = None
        self._pull: tuple[Floats, float] | None = None  # its shift and its reach
        self._draft: Floats | None = None  # the part that has moved

    def press(self, pointer: Pointer) -> None:
        self._handle = handle_at(self._state, pointer)
        if self._handle is not None:
            self._from = pointer
            self._state.choose(self._handle.name)

    def move(self, pointer: Pointer) -> None:
        if self._from is None or self._handle is None:
            super().move(pointer)
        elif self._draft is not None or pointer.dragged_from(self._from):
            shift, reach = pointer.point - self._from.point, self.reach / self._from.viewport.scale
            self._pull = (shift, reach)
            self._draft = pulled_part(self._handle.curve, self._handle.position, shift, reach)
            self.magnified = self._handle.point + shift

    def release(self, pointer: Pointer) -> None:
        handle, pull = self._handle, self._pull
        self.reset()
        if handle is not None and pull is not None:
            self._state.put(
                "pull the curve", {handle.name: pulled(handle.curve, handle.position, *pull)}
            )

    def reset(self) -> None:
        self._handle = self._from = self._pull = self._draft = self.magnified = None

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self._draft is not None:
            draw_stroke(painter, viewport.to_screen(self._draft))
        elif (handle := self._handle) is not None:
            share = min(self.reach / viewport.scale / handle.curve.length, 0.5)
            stretch = handle.curve.stretch(handle.position - share, handle.position + share)
            draw_stroke(painter, viewport.to_screen(stretch))
            super().paint(painter, viewport)


class CutTool(_CurveTool):
    def release(self, pointer: Pointer) -> None:
        handle, self._handle = handle_at(self._state, pointer), None
        if handle is None:
            self._state.workspace.warned.emit("Click on a curve to cut it.")
            return
        pieces = cut(handle.curve, handle.position)
        names = (handle.name, unused(handle.name, self._state.workspace.data.curves))
        self._state.choose(handle.name)
        self._state.put("cut the curve", dict(zip(names, pieces, strict=False)))
