"""Every specimen in a scrolling grid, the runs side by side. Only cells in sight are drawn."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import QEvent, QRect, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent, QMouseEvent, QPainter, QPaintEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractScrollArea, QFrame

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.canvas.drawing import draw_dot, draw_ring, pen
from gcm_studio.ui.compare.correspondences.comparison import ShownRun
from gcm_studio.ui.compare.correspondences.drawing.cached_widget import nearest, pixel_of
from gcm_studio.ui.compare.correspondences.drawing.cell import (
    CAPTION,
    ShapeCell,
    Stretch,
    make_cell,
)
from gcm_studio.ui.compare.correspondences.drawing.strokes import write
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.widgets.keyboard import ENTER, arrow_step

_GAP, _HEADING = 8, 26
_NARROWEST = 140  # pixels, of a cell, until the user zooms
_SMALLEST = 80  # likewise: zooming out stops below this
_CELLS_KEPT = 240


@dataclass(frozen=True)
class Hover:
    item: str
    t: tuple[float, ...]  # of the hovered place, under each lane's run; NaN if that lacks the item


class _Tile(NamedTuple):
    """Where a cell is in the viewport."""

    lane: int
    item: str
    area: QRect


class ShapeGrid(QAbstractScrollArea):
    clicked = Signal(str)
    opened = Signal(str)  # by a double click, or Enter
    hovered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)
        self.setAccessibleName("Specimens")
        self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOn)
        self.setStyleSheet(f"QScrollBar {{ background: {colours().canvas}; }}")
        self.viewport().setMouseTracking(True)
        self.runs: Sequence[ShownRun] = ()
        self.items: Sequence[str] = ()
        self.hover: Hover | None = None
        self.cells: dict[tuple[int, str], ShapeCell] = {}  # by lane and item
        self._stretches: Sequence[Stretch] = ()
        self._fixed: Collection[str] = ()
        self._chosen = ""
        self._more_columns = 0
        self._columns, self._size = 1, QSize(_NARROWEST, _NARROWEST)

    def show_runs(
        self,
        runs: Sequence[ShownRun],
        items: Sequence[str],
        stretches: Sequence[Stretch] = (),
        fixed: Collection[str] = (),
    ) -> None:
        """With a stretch for each run, the cells zoom on it. `fixed` items get a tag."""
        if (runs, stretches, fixed) != (self.runs, self._stretches, self._fixed):
            self.cells.clear()
        self.runs, self.items, self._stretches, self._fixed = runs, items, stretches, fixed
        self.hover = None
        self._lay_out()

    def choose(self, item: str) -> None:
        """Highlight an item, and scroll to it."""
        if item != self._chosen and item in self.items:
            area, bar = self.area(0, self.items.index(item)), self.verticalScrollBar()
            below = max(area.bottom() + _GAP - self.viewport().height(), 0)
            bar.setValue(bar.value() + min(area.top() - _HEADING, below))
        self._chosen = item
        self.viewport().update()

    def zoom(self, step: int) -> None:
        """One column fewer, or with -1 more. 0 goes back to the automatic size."""
        if step == 0:
            self._more_columns = 0
        elif step > 0 and self._columns > 1:
            self._more_columns -= 1
        elif step < 0 and self._size.width() >= _SMALLEST:
            self._more_columns += 1
        self._lay_out()

    def area(self, lane: int, index: int) -> QRect:
        row, column = divmod(index, self._columns)
        x = lane * self._lane_width + _GAP + column * (self._size.width() + _GAP)
        y = _HEADING + row * (self._size.height() + _GAP) - self.verticalScrollBar().value()
        return QRect(x, y, self._size.width(), self._size.height())

    def markers(self) -> dict[tuple[int, str], Floats]:
        """The pixel of the hovered point in each cell in sight, by lane and item."""
        markers = {}
        for lane, item, area in self._in_sight():
            if self.hover and not np.isnan(t := self.hover.t[lane]):
                run = self.runs[lane].aligned
                pixel = self._cell(lane, item).viewport.to_screen(run.at(run.row[item], t))
                markers[lane, item] = pixel + np.array([area.x(), area.y()])
        return markers

    @property
    def _lane_width(self) -> int:
        return self.viewport().width() // max(len(self.runs), 1)

    def _lay_out(self) -> None:
        if not self.runs:
            return
        width, height = np.ptp(self.runs[0].aligned.model.mean, axis=0)
        tallness = 0.8 if self._stretches else np.clip(height / max(width, 1e-9), 0.55, 1.05)

        def size_with(columns: int) -> QSize:
            wide = max((self._lane_width - _GAP) // columns - _GAP, 40)
            return QSize(wide, int(wide * tallness) + CAPTION)

        def height_with(columns: int) -> int:
            return _HEADING + ceil(len(self.items) / columns) * (size_with(columns).height() + _GAP)

        room = self.viewport().height()
        most = max(self._lane_width // (_NARROWEST + _GAP), 1)
        fitting = next((count for count in range(1, most) if height_with(count) <= room), most)
        self._columns = max(fitting + self._more_columns, 1)
        if size_with(self._columns) != self._size:
            self._size = size_with(self._columns)
            self.cells.clear()
        bar = self.verticalScrollBar()
        bar.setRange(0, max(height_with(self._columns) - room, 0))
        bar.setPageStep(room)
        bar.setSingleStep(30)
        self.viewport().update()

    def _in_sight(self) -> Iterator[_Tile]:
        top, pitch = self.verticalScrollBar().value(), self._size.height() + _GAP
        first = top // pitch * self._columns
        end = ceil((top + self.viewport().height() - _HEADING) / pitch) * self._columns
        for lane, run in enumerate(self.runs):
            for index, item in enumerate(self.items[first:end], start=first):
                if item in run.aligned.row:
                    yield _Tile(lane, item, self.area(lane, index))

    def _cell(self, lane: int, item: str) -> ShapeCell:
        cell = self.cells.pop((lane, item), None)  # put back last, so that the oldest come first
        if cell is None or cell.pixmap.devicePixelRatio() != self.devicePixelRatioF():
            stretch = self._stretches[lane] if self._stretches else None
            cell = make_cell(self, self._size, self.runs[lane], item, stretch, item in self._fixed)
        self.cells[lane, item] = cell
        return cell

    def _under(self, event: QMouseEvent) -> _Tile | None:
        point = event.position().toPoint()
        found = (tile for tile in self._in_sight() if tile.area.contains(point))
        return next(found, None) if point.y() >= _HEADING else None

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._lay_out()

    def paintEvent(self, event: QPaintEvent) -> None:
        theme, in_sight = colours(), list(self._in_sight())
        with QPainter(self.viewport()) as painter:
            painter.fillRect(self.viewport().rect(), QColor(theme.canvas))
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            for lane, item, area in in_sight:
                painter.drawPixmap(area.topLeft(), self._cell(lane, item).pixmap)
                if item == self._chosen:
                    painter.setPen(pen(theme.accent, 1.5))
                    painter.setBrush(Qt.BrushStyle.NoBrush)
                    painter.drawRoundedRect(QRectF(area), 8, 8)
            markers = self.markers()
            for lane, item, area in in_sight:
                pixel = markers.get((lane, item))
                if pixel is not None and QRectF(area).contains(*pixel):
                    draw_ring(painter, pixel, 7.5, theme.text)
                    draw_dot(painter, pixel, 4.5, theme.text)
            self._paint_headings(painter)
        for key in list(self.cells)[: -max(_CELLS_KEPT, len(in_sight))]:
            del self.cells[key]

    def _paint_headings(self, painter: QPainter) -> None:
        theme = colours()
        painter.fillRect(0, 0, self.width(), _HEADING - 1, QColor(theme.canvas))
        for lane, run in enumerate(self.runs):
            left = lane * self._lane_width
            heading = QRectF(left + _GAP + 6, 0, self._lane_width - 3 * _GAP, _HEADING)
            write(painter, heading, run.heading, bold=True)
            if lane:
                painter.fillRect(left - 1, 0, 2, self.height(), QColor(theme.border))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        if (found := self._under(event)) is None:
            self._hover_over(None)
            return
        lane, item, area = found
        cell = self._cell(lane, item)
        vertex = nearest(cell.pixels, pixel_of(event) - (area.x(), area.y()))
        position = float(cell.trace.positions[vertex])
        runs = (run.aligned for run in self.runs)
        t = [run.t_of(run.row[item], position) if item in run.row else np.nan for run in runs]
        self._hover_over(Hover(item, tuple(t)))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (found := self._under(event)):
            self._chosen = found.item  # so that nothing scrolls away under a double click
            self.clicked.emit(found.item)

    def mouseDoubleClickEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (found := self._under(event)):
            self.opened.emit(found.item)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        here = self.items.index(self._chosen) if self._chosen in self.items else 0
        if self.items and (step := arrow_step(event)):
            there = here + step[0] + step[1] * self._columns
            self.clicked.emit(self.items[min(max(there, 0), len(self.items) - 1)])
        elif self.items and event.key() in ENTER:
            self.opened.emit(self.items[here])
        else:
            super().keyPressEvent(event)

    def viewportEvent(self, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Leave:
            self._hover_over(None)
        return super().viewportEvent(event)

    def _hover_over(self, hover: Hover | None) -> None:
        if hover != self.hover:
            self.hover = hover
            self.viewport().update()
            self.hovered.emit()
