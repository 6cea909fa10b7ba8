"""A matrix of errors as a heat map, whose cells can be clicked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from pyqtgraph import ColorMap
from pyqtgraph.functions import ndarray_to_qimage
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QImage, QKeyEvent, QMouseEvent, QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.canvas.drawing import pen
from gcm_studio.ui.compare.correspondences.drawing.cached_widget import CachedWidget
from gcm_studio.ui.compare.correspondences.drawing.strokes import CENTRE, LEFT, RIGHT, write
from gcm_studio.ui.core.theme import DARK, colours
from gcm_studio.ui.widgets.keyboard import ENTER, arrow_step
from gcm_studio.ui.widgets.numbers import number_style

_ON_LIGHT = ("#eef2fa", "#fbd98f", "#ee7a32", "#8c1d40")
_ON_DARK = ("#272d3d", "#7a2f5c", "#e2663a", "#ffe9a8")
_NAMES, _NUMBERS = 84, 26  # pixels left of the map, as it has room for one or the other
_TITLE, _RUN, _FOOT = 24, 14, 38  # pixels above and below it
_LINE = 11  # pixels that a name needs

Place = tuple[int, int]
"""Row and column."""


@dataclass(frozen=True, eq=False)
class Matrix:
    title: str
    run: str  # named under the title, where there are two
    errors: Floats  # as fractions of length; NaN is left blank
    rows: Sequence[str]
    column_word: str  # what the columns are
    largest: float  # the error at the end of the colour scale


class ErrorMap(CachedWidget):
    clicked = Signal(int, int)
    hovered = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.matrix: Matrix | None = None
        self.hover: Place | None = None
        self.chosen: Place | None = None
        self.setCursor(Qt.CursorShape.PointingHandCursor)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setAccessibleName("Map of errors")

    def show_matrix(self, matrix: Matrix | None) -> None:
        self.matrix, self.hover = matrix, None
        self.redraw()

    def choose(self, place: Place | None) -> None:
        self.chosen = place
        self.update()

    def cell(self, row: int, column: int) -> QRectF:
        assert self.matrix is not None
        area, (rows, columns) = self._area(), self.matrix.errors.shape
        width, height = area.width() / columns, area.height() / rows
        return QRectF(area.x() + column * width, area.y() + row * height, width, height)

    def _area(self) -> QRectF:
        names = _NAMES if self.width() > 330 else _NUMBERS
        top = _TITLE + _RUN if self.matrix and self.matrix.run else _TITLE
        return QRectF(self.rect()).adjusted(names, top, -4, -_FOOT)

    def paint_still(self, painter: QPainter) -> None:
        if (matrix := self.matrix) is None:
            write(painter, self._area(), "Measuring…", CENTRE, colours().muted)
            return
        area, muted = self._area(), colours().muted
        write(painter, QRectF(area.x(), 0, area.width(), 22), matrix.title, bold=True)
        write(painter, QRectF(area.x(), 20, area.width(), _RUN + 2), matrix.run, LEFT, muted)
        shares = matrix.errors / matrix.largest
        ratio = self.devicePixelRatioF()
        for axis, pixels in enumerate((area.height() * ratio, area.width() * ratio)):
            if shares.shape[axis] > pixels:  # a pixel shows the largest of the cells under it
                starts = np.linspace(0, shares.shape[axis], int(pixels), endpoint=False)
                shares = np.fmax.reduceat(shares, starts.astype(np.int64), axis=axis)
        _draw_shares(painter, area, shares)
        painter.setPen(pen(colours().border))
        painter.drawRect(area)
        self._number_the_sides(painter, matrix)
        _draw_foot(painter, QRectF(area.x(), area.bottom() + 18, area.width(), 16), matrix)

    def _number_the_sides(self, painter: QPainter, matrix: Matrix) -> None:
        area, muted = self._area(), colours().muted
        rows, columns = matrix.errors.shape
        for row in range(0, rows, int(np.ceil(_LINE * rows / area.height()))):
            y = self.cell(row, 0).center().y()
            spot = QRectF(0, y - 7, area.x() - 3, 14)
            name = matrix.rows[row] if area.x() == _NAMES else str(row + 1)
            write(painter, spot, name, RIGHT, muted, size=9)
        for column in range(0, columns, int(np.ceil(22 * columns / area.width()))):
            spot = QRectF(self.cell(0, column).center().x() - 15, area.bottom() + 1, 30, 13)
            write(painter, spot, str(column + 1), CENTRE, muted, size=9)

    def paint_moving(self, painter: QPainter) -> None:
        painter.setBrush(Qt.BrushStyle.NoBrush)
        for place, colour in ((self.hover, colours().text), (self.chosen, colours().accent)):
            if place is not None and self.matrix is not None:
                for stroke in (pen(colours().surface, 4), pen(colour, 2)):
                    painter.setPen(stroke)
                    painter.drawRect(self.cell(*place).adjusted(-1, -1, 1, 1))

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        self._hover_over(self._place(event.position()))

    def leaveEvent(self, event: QEvent) -> None:
        self._hover_over(None)

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if event.button() == Qt.MouseButton.LeftButton and (place := self._place(event.position())):
            self.clicked.emit(*place)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        place = self.hover or self.chosen or (0, 0)
        if self.matrix is not None and (step := arrow_step(event)):
            last = np.subtract(self.matrix.errors.shape, 1)
            row, column = np.add(place, step[::-1]).clip(0, last).tolist()
            self._hover_over((row, column))
        elif self.matrix is not None and event.key() in ENTER:
            self.clicked.emit(*place)
        else:
            super().keyPressEvent(event)

    def focusOutEvent(self, event: QEvent) -> None:
        self._hover_over(None)

    def _hover_over(self, place: Place | None) -> None:
        if place != self.hover:
            self.hover = place
            self.update()
            self.hovered.emit()

    def _place(self, point: QPointF) -> Place | None:
        area = self._area()
        if self.matrix is None or not area.contains(point):
            return None
        rows, columns = self.matrix.errors.shape
        row = int((point.y() - area.y()) / area.height() * rows)
        column = int((point.x() - area.x()) / area.width() * columns)
        return min(row, rows - 1), min(column, columns - 1)


def _draw_foot(painter: QPainter, foot: QRectF, matrix: Matrix) -> None:
    """What the columns are, and the colour scale."""
    muted, top = colours().muted, 100 * matrix.largest
    write(painter, foot.adjusted(0, 0, -112, 0), matrix.column_word, LEFT, muted, size=11)
    write(painter, foot.adjusted(0, 0, -102, 0), "0", RIGHT, muted, size=10)
    scale = QRectF(foot.right() - 98, foot.y() + 4, 62, 8)
    _draw_shares(painter, scale, np.linspace(0, 1, 62)[None])
    write(painter, foot, f"{number_style(top, 2).format(top)}%", RIGHT, muted, size=10)


def _draw_shares(painter: QPainter, area: QRectF, shares: Floats) -> None:
    rgba = ColorMap(None, _ON_DARK if colours() is DARK else _ON_LIGHT).map(np.nan_to_num(shares))
    rgba[np.isnan(shares)] = 0
    painter.drawImage(area, ndarray_to_qimage(rgba, QImage.Format.Format_RGBA8888))
