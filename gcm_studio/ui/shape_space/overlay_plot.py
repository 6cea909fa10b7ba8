"""All specimens after Procrustes superimposition, under their mean shape."""

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import renderSymbol
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPolygonF
from PySide6.QtWidgets import QGraphicsItem, QStyleOptionGraphicsItem, QWidget

from gcm_studio.project.shape_space.space import ShapeSpace
from gcm_studio.ui.canvas.drawing import pen, polygon
from gcm_studio.ui.core.theme import colours, translucent
from gcm_studio.ui.shape_space.legend import MarkerGroup, marker_groups
from gcm_studio.ui.shape_space.live_shape_space import GroupedSpace
from gcm_studio.ui.shape_space.shape_plot import (
    NOWHERE,
    ShapePlot,
    linked,
    set_points,
    set_segments,
)

_MOST_MARKERS = 6000  # points; more are drawn as single pixels, which is many times faster
_MOST_NUMBERED = 80
_MARKER = 6  # pixels


class _PointCloud(QGraphicsItem):
    """pyqtgraph's scatter takes a second for 200,000 points."""

    def __init__(self) -> None:
        super().__init__()
        self.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        self.parts: list[tuple[MarkerGroup, QPolygonF]] = []

    def boundingRect(self) -> QRectF:
        return QRectF(-1, -1, 2, 2)  # the shapes have a centroid size of 1

    def paint(
        self, painter: QPainter, option: QStyleOptionGraphicsItem, widget: QWidget | None = None
    ) -> None:
        few = sum(points.size() for _, points in self.parts) <= _MOST_MARKERS
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        to_pixels = painter.transform()  # under a scale, Qt draws a point as a dash
        painter.resetTransform()
        for group, points in self.parts:
            colour, pixels = translucent(group.colour, 0.75), to_pixels.map(points)
            if few:
                _draw_markers(painter, pixels, group.symbol, colour)
                continue
            dot = pen(colour, 1)
            dot.setCapStyle(Qt.PenCapStyle.SquareCap)
            painter.setPen(dot)
            painter.drawPoints(pixels)


def _draw_markers(painter: QPainter, pixels: QPolygonF, symbol: str, colour: QColor) -> None:
    ratio = painter.device().devicePixelRatioF()
    marker = renderSymbol(symbol, _MARKER, pg.mkPen(None), pg.mkBrush(colour), dpr=ratio)
    half = QPointF(marker.width(), marker.height()) / (2 * ratio)
    for corner in pixels.translated(-half).toList():
        painter.drawImage(corner, marker)


class OverlayPlot(ShapePlot):
    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Procrustes overlay")
        self.cloud, self._numbers = _PointCloud(), list[pg.TextItem]()
        self._add(self.cloud, 0)
        self._wireframe = self.add_lines(colours().text, 1.2, layer=2)
        self._mean = self.add_points(7, colours().text, layer=3)
        self.estimated = self.add_ring(9, colours().warning, layer=1)
        self._own_wireframe = self.add_lines(colours().bad, 1.5, layer=4)
        self._own = self.add_points(8, colours().bad, layer=5)
        self._space: ShapeSpace | None = None
        self._current: int | None = None

    def show_space(self, result: GroupedSpace) -> None:
        self._space = space = result.space
        self.targets = space.aligned
        self.box.invertY(not space.y_up)
        self.cloud.parts = [
            (group, polygon(space.aligned[group.rows].reshape(-1, 2)))
            for group in reversed(marker_groups(result.groups))
        ]
        self.cloud.update()
        count = len(space.landmarks)
        set_segments(self._wireframe, linked(space.mean, space.links))
        self._mean.setData(*space.mean.T, size=np.where(np.arange(len(space.mean)) < count, 8, 4))
        set_points(self.estimated, space.aligned[space.estimated])
        self._number(space, count if count <= _MOST_NUMBERED else 0)
        self.show_current(None)
        self.frame(space.aligned)

    def show_current(self, row: int | None) -> None:
        self._current = row
        self.highlight(None)

    def highlight(self, row: int | None) -> None:
        row = self._current if row is None else row
        if self._space is None or row is None:
            set_points(self._own, NOWHERE)
            set_segments(self._own_wireframe, NOWHERE)
            return
        space, shape = self._space, self.targets[row]
        count = len(space.landmarks)
        shifts = np.stack([space.mean, shape], axis=1)[:count]
        self._own.setData(*shape.T, size=np.where(np.arange(len(shape)) < count, 8, 4))
        set_segments(self._own_wireframe, np.vstack([linked(shape, space.links), shifts]))

    def _number(self, space: ShapeSpace, count: int) -> None:
        while len(self._numbers) < count:
            text = str(len(self._numbers) + 1)
            fill = translucent(colours().surface, 0.75)
            number = pg.TextItem(text, colours().text, anchor=(-0.3, 1.2), fill=fill)
            self._numbers.append(self._add(number, 6))
        for index, number in enumerate(self._numbers):
            number.setVisible(index < count)
            if index < count:
                number.setPos(*space.mean[index])
