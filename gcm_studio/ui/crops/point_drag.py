"""A grid of crops in which a drag places a tile's point. The tile widens while it lasts."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QSize, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QWheelEvent

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.canvas.drawing import pen
from gcm_studio.ui.canvas.tool import Pointer
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.crops.crop_grid import CropGrid, Tile

_WIDER = 110  # pixels on each side
_NOTCH = 120  # of a mouse wheel


class PointGrid(CropGrid):
    """Letting go outside the widened tile places nothing."""

    placed = Signal(int, object)  # a row, and a point in its item's coordinates
    zoomed = Signal(float)  # by so many notches of the wheel

    def __init__(self, folder: Path, crop_size: QSize, tile_at: Callable[[int], Tile]) -> None:
        super().__init__(folder, crop_size, tile_at)
        self.held = -1  # the row under the press
        self.dragged_to: Floats | None = None
        self._pressed: Pointer | None = None
        self._dragging = False
        self.setAutoScroll(False)  # a press on a tile at the edge must not move it
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.viewport().setCursor(Qt.CursorShape.CrossCursor)
        self.selectionModel().currentChanged.connect(self._reveal)

    def abandon_drag(self) -> bool:
        """Whether there was one."""
        dragging = self._dragging
        if dragging:
            self.redraw_row(self.held)
        self.held, self.dragged_to, self._pressed, self._dragging = -1, None, None, False
        return dragging

    def mousePressEvent(self, event: QMouseEvent) -> None:
        self.abandon_drag()
        row = self.indexAt(event.position().toPoint()).row()
        if row >= 0 and event.button() == Qt.MouseButton.LeftButton:
            self.held = row
            if self.crop_rect(row).toRectF().contains(event.position()):
                self._pressed = self._pointer(event)
            self.go_to(row)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        index = self.indexAt(event.position().toPoint())
        if index.isValid() and event.button() == Qt.MouseButton.LeftButton:
            self.doubleClicked.emit(index)

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if self._pressed is not None:
            pointer, area = self._pointer(event), self._widened()
            self._dragging = self._dragging or pointer.dragged_from(self._pressed)
            inside = self._dragging and area.toRectF().contains(event.position())
            self.dragged_to = pointer.point if inside else None
            self.viewport().update(area.adjusted(-2, -2, 2, 2))

    def mouseReleaseEvent(self, event: QMouseEvent) -> None:
        self.mouseMoveEvent(event)
        row, point = self.held, self.dragged_to
        self.abandon_drag()
        if point is not None:
            self.placed.emit(row, point)

    def wheelEvent(self, event: QWheelEvent) -> None:
        if self._pressed is not None:
            return
        if event.modifiers() & Qt.KeyboardModifier.ControlModifier:
            self.zoomed.emit(event.angleDelta().y() / _NOTCH)
        else:
            super().wheelEvent(event)

    def paintEvent(self, event: QPaintEvent) -> None:
        super().paintEvent(event)
        if not self._dragging:
            return
        tile, area = self.tile_at(self.held), self._widened()
        wide = replace(tile.crop.viewport, width=area.width(), height=area.height())
        with QPainter(self.viewport()) as painter:
            painter.setPen(pen(colours().accent, 4))
            painter.drawRect(area)
            painter.translate(area.topLeft())
            widened = replace(tile, crop=replace(tile.crop, viewport=wide), faded=False)
            self.paint_crop(painter, widened, self.held, urgent=True)

    def redraw_row(self, row: int) -> None:
        super().redraw_row(row)
        if row == self.held and self._dragging:
            self.viewport().update(self._widened())

    def _widened(self) -> QRect:
        margin = QPoint(_WIDER, _WIDER)
        rect = self.crop_rect(self.held)
        return QRect(rect.topLeft() - margin, rect.bottomRight() + margin)

    def _pointer(self, event: QMouseEvent) -> Pointer:
        pixel = event.position() - QPointF(self.crop_rect(self.held).topLeft())
        return Pointer(np.array(pixel.toTuple()), self.tile_at(self.held).crop.viewport)

    def _reveal(self) -> None:
        if self.held < 0:
            self.scrollTo(self.currentIndex())
