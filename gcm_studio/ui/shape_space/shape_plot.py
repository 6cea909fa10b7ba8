"""A plot with equal scales, which the mouse points at, clicks, lassoes, pans and zooms."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QEvent, QObject, QPointF, QRectF, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QWheelEvent
from PySide6.QtWidgets import QApplication, QWidget

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.canvas.drawing import polygon
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.widgets.controls import column
from gcm_studio.ui.widgets.plots.plot import new_plot, plot_pen

NOWHERE = np.empty((0, 2))
_REACH = 9  # pixels from a point, within which the pointer is on it
_ZOOM_A_NOTCH = 1.25


class ShapePlot(QWidget):
    """`targets` (specimens, points, 2) says where the pointer finds each specimen."""

    pointed = Signal(object, object)  # the place and the specimen's row; either may be None
    clicked = Signal(object, object)  # likewise
    lassoed = Signal(object)  # the rows of the specimens inside

    def __init__(self, *, axes: bool = False, lasso: bool = False) -> None:
        super().__init__()
        self.plot = new_plot()
        self.box = self.plot.getViewBox()
        self.plot.getPlotItem().setContentsMargins(0, 8 * axes, 12 * axes, 0)  # for the last ticks
        self.box.setAspectLocked(True)
        self.box.disableAutoRange()
        for side in ("bottom", "left"):
            self.plot.showAxis(side, axes)
        self.targets: Floats = np.empty((0, 1, 2))
        self.pointer = QPointF()  # its last pixel
        self._has_lasso, self._zoomed, self._bounds = lasso, False, QRectF(-1, -1, 2, 2)
        self._stroke: list[QPointF] = []  # pixels, since the left button went down
        self._lasso = self.add_lines(colours().accent, 1.5, layer=20)
        self.plot.viewport().setMouseTracking(True)
        self.plot.viewport().installEventFilter(self)
        self.setLayout(column(self.plot))

    def add_lines(self, colour: QColor | str, width: float = 1, *, layer: int = 0) -> Any:
        lines = pg.PlotCurveItem(pen=plot_pen(colour, width), antialias=True)
        lines.setSegmentedLineMode("on")  # one wide path costs several times as much
        return self._add(lines, layer)

    def add_points(self, size: float, fill: QColor | str | None, *, layer: int = 0) -> Any:
        brush = pg.mkBrush(fill)
        return self._add(pg.ScatterPlotItem(size=size, brush=brush, pen=None), layer)

    def add_ring(self, size: float, colour: str, *, layer: int = 10) -> Any:
        ring = self.add_points(size, None, layer=layer)
        ring.setPen(plot_pen(colour, 2))
        return ring

    def frame(self, points: Floats, margin: float = 0.05) -> None:
        """Fit the view to points (..., 2), unless the user has zoomed or panned."""
        x, y = points[..., 0], points[..., 1]
        bounds = QRectF(QPointF(x.min(), y.min()), QPointF(x.max(), y.max()))
        gap = margin * max(bounds.width(), bounds.height()) or 0.01
        self._bounds = bounds.adjusted(-gap, -gap, gap, gap)
        if not self._zoomed:
            self.fit()

    def fit(self) -> None:
        self._zoomed = False
        self.box.setRange(self._bounds, padding=0)

    def zoom(self, factor: float, about: Floats | None = None) -> None:
        self._zoomed = True
        self.box.scaleBy((1 / factor, 1 / factor), None if about is None else QPointF(*about))

    def pixel_of(self, place: Floats) -> QPointF:
        return QPointF(self.box.mapViewToScene(QPointF(*place)))

    def place_at(self, pixel: QPointF) -> Floats:
        place = self.box.mapSceneToView(pixel)
        return np.array([place.x(), place.y()])

    def resizeEvent(self, event: object) -> None:
        if not self._zoomed:
            self.fit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if isinstance(event, QWheelEvent):
            notches = event.angleDelta().y() / 120
            self.zoom(_ZOOM_A_NOTCH**notches, self.place_at(event.position()))
        elif isinstance(event, QMouseEvent):
            self._follow(event)
        else:
            if event.type() == QEvent.Type.Leave:
                self.pointed.emit(None, None)
            return False
        return True

    def _add(self, item: Any, layer: int) -> Any:
        item.setZValue(layer)
        self.box.addItem(item, ignoreBounds=True)
        return item

    def _follow(self, event: QMouseEvent) -> None:
        before, self.pointer = self.pointer, event.position()
        left, place = Qt.MouseButton.LeftButton, self.place_at(self.pointer)
        if event.type() != QEvent.Type.MouseMove:
            if event.button() == left and event.buttons() & left:
                self._stroke = [self.pointer]
            elif event.button() == left and self._stroke:
                self._end_stroke(place)
        elif self._stroke and event.buttons() & left:
            self._stroke.append(self.pointer)
            if self._has_lasso and self._has_dragged():
                self.pointed.emit(None, None)
                self._lasso.setData(*self._loop().T)
        elif event.buttons() != Qt.MouseButton.NoButton:
            self._zoomed = True
            self.box.translateBy(tuple(self.place_at(before) - place))
        elif self.box.sceneBoundingRect().contains(self.pointer):
            row = self._row_at(place)
            cursors = Qt.CursorShape
            self.setCursor(cursors.ArrowCursor if row is None else cursors.PointingHandCursor)
            self.pointed.emit(place, row)
        else:
            self.pointed.emit(None, None)

    def _has_dragged(self) -> bool:
        bounds = polygon(np.array([pixel.toTuple() for pixel in self._stroke])).boundingRect()
        return max(bounds.width(), bounds.height()) >= QApplication.startDragDistance()

    def _loop(self) -> Floats:
        return np.array([self.place_at(pixel) for pixel in (*self._stroke, self._stroke[0])])

    def _end_stroke(self, place: Floats) -> None:
        dragged, loop = self._has_dragged(), polygon(self._loop())
        self._stroke = []
        self._lasso.setData([], [])
        if not dragged and self.box.sceneBoundingRect().contains(self.pointer):
            self.clicked.emit(place, self._row_at(place))
        elif dragged and self._has_lasso:
            rule, places = Qt.FillRule.WindingFill, enumerate(self.targets[:, 0].tolist())
            self.lassoed.emit([row for row, at in places if loop.containsPoint(QPointF(*at), rule)])

    def _row_at(self, place: Floats) -> int | None:
        if not self.targets.size:
            return None
        gaps = np.hypot(self.targets[..., 0] - place[0], self.targets[..., 1] - place[1]).min(1)
        row = int(gaps.argmin())
        return row if gaps[row] <= _REACH * self.box.viewPixelSize()[0] else None


def set_points(item: Any, points: Floats) -> None:
    item.setData(*points.reshape(-1, 2).T)


def set_segments(item: Any, ends: Floats) -> None:
    """Separate lines, from their ends (lines, 2, 2)."""
    item.setData(*ends.reshape(-1, 2).T, connect="pairs")


def linked(shape: Floats, links: Iterable[tuple[int, int]]) -> Floats:
    """The ends (links, 2, 2) of a shape's wireframe."""
    return shape[np.array(list(links), dtype=np.intp).reshape(-1, 2)]
