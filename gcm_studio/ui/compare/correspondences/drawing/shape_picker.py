"""One specimen, large, on which the user points at a place."""

from PySide6.QtCore import QEvent, Qt, Signal
from PySide6.QtGui import QKeyEvent, QMouseEvent, QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.canvas.drawing import draw_dot, draw_polyline, draw_ring
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.compare.correspondences.comparison import ShownRun
from gcm_studio.ui.compare.correspondences.drawing import strokes
from gcm_studio.ui.compare.correspondences.drawing.cached_widget import CachedWidget, pixel_of
from gcm_studio.ui.compare.correspondences.drawing.cell import Stretch
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.widgets.keyboard import ENTER, arrow_step

_KEY_STEP = 0.002  # of the length, and ten times that with Shift


class ShapePicker(CachedWidget):
    """Its signals give positions on the specimen."""

    pressed = Signal(float)
    dragged = Signal(float)

    def __init__(self) -> None:
        super().__init__()
        self.run: ShownRun | None = None
        self.shape = 0
        self._stretch: Stretch | None = None
        self._hover: float | None = None
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("A place on the specimen")

    def show_shape(self, run: ShownRun, item: str, stretch: Stretch | None = None) -> None:
        """If the run lacks the specimen, its first one is shown."""
        self.run, self.shape, self._stretch = run, run.aligned.row.get(item, 0), stretch
        self.redraw()

    def pixel_at(self, position: float) -> Floats:
        assert self.run is not None
        return self._viewport(self.run).to_screen(self.run.aligned.place(self.shape, position))

    def paint_still(self, painter: QPainter) -> None:
        if self.run is None:
            return
        run, viewport = self.run.aligned, self._viewport(self.run)
        strokes.draw_outline(painter, viewport, run, self.shape, strong=self._stretch is not None)
        trace = run.trace(self.shape, *(self._stretch or (0.0, 1.0)))
        pixels = viewport.to_screen(trace.points)
        if self._stretch is None:
            strokes.draw_by_parameter(painter, pixels, trace.t, run.closed, 2.6)
        else:
            draw_polyline(painter, pixels, colours().accent, 4)
        strokes.draw_numbered(painter, viewport, run, self.shape, strokes.spread_indices(run, 8))
        if self._stretch is None:
            draw_ring(painter, pixels[0], 9, colours().accent, 2)

    def paint_moving(self, painter: QPainter) -> None:
        if self._hover is not None:
            draw_dot(painter, self.pixel_at(self._hover), 5, colours().text)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover = self._position(event)
        self.update()
        if self._hover is not None and event.buttons() & Qt.MouseButton.LeftButton:
            self.dragged.emit(self._hover)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        position = self._position(event)
        if position is not None and event.button() == Qt.MouseButton.LeftButton:
            self.pressed.emit(position)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """The arrows walk the dot along the curve, and Enter picks its place."""
        if self.run is not None and (step := arrow_step(event)):
            far = event.modifiers() & Qt.KeyboardModifier.ShiftModifier
            there = (self._hover or 0.0) + sum(step) * _KEY_STEP * (10 if far else 1)
            self._hover = there % 1 if self.run.aligned.closed else min(max(there, 0.0), 1.0)
            self.update()
        elif self._hover is not None and event.key() in ENTER:
            self.pressed.emit(self._hover)
        else:
            super().keyPressEvent(event)

    def leaveEvent(self, event: QEvent) -> None:
        self._hover = None
        self.update()

    def _viewport(self, run: ShownRun) -> Viewport:
        outline = run.aligned.turned(self.shape, run.aligned.curves[self.shape].vertices)
        return Viewport.fitting(outline, self.width(), self.height(), margin=26, y_up=run.y_up)

    def _position(self, event: QMouseEvent) -> float | None:
        if self.run is None:
            return None
        point = self._viewport(self.run).to_item(pixel_of(event))
        return self.run.aligned.project(self.shape, point)
