"""Strokes that the layers share. All take pixels."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from pyqtgraph.functions import create_qpolygonf, ndarray_from_qpolygonf
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QLineF, QPointF, QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QPolygonF, QRegion

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.core.theme import colours, translucent

_PEN_STYLE = Qt.PenStyle.SolidLine


def pen(colour: QColor | str, width: float = 1.0, style: Qt.PenStyle = _PEN_STYLE) -> QPen:
    return QPen(QColor(colour), width, style, Qt.PenCapStyle.RoundCap, Qt.PenJoinStyle.RoundJoin)


def polygon(pixels: Floats) -> QPolygonF:
    result: QPolygonF = create_qpolygonf(len(pixels))
    ndarray_from_qpolygonf(result)[:] = pixels
    return result


def thinned(pixels: Floats, spacing: float = 1.5) -> Floats:
    """A polyline with no more vertices than the eye can tell apart."""
    across, down = np.diff(pixels.T)
    cells = np.floor(np.cumsum(np.sqrt(across * across + down * down)) / spacing)
    keep = np.concatenate([[True], np.diff(cells, prepend=0.0) > 0])
    keep[-1] = True
    return np.compress(keep, pixels.T, axis=1).T


def draw_polyline(painter: QPainter, pixels: Floats, colour: QColor | str, width: float) -> None:
    """An opaque line, as separate segments: one wide path costs several times as much."""
    points = thinned(pixels)
    starts, ends = points[:-1], points[1:]
    window = painter.transform().inverted()[0].mapRect(QRectF(painter.window()))
    low, high = (window.left(), window.top()), (window.right(), window.bottom())
    seen = ((np.maximum(starts, ends) >= low) & (np.minimum(starts, ends) <= high)).all(axis=1)
    if seen.any():
        segments = PrimitiveArray(QLineF, 4)
        segments.resize(int(seen.sum()))
        segments.ndarray()[:] = np.hstack([starts[seen], ends[seen]])
        stroke = pen(colour, width)
        stroke.setCapStyle(Qt.PenCapStyle.SquareCap if width < 3 else Qt.PenCapStyle.RoundCap)
        painter.setPen(stroke)
        painter.drawLines(*segments.drawargs())


def draw_dot(
    painter: QPainter, pixel: Floats, radius: float, fill: QColor | str, rim: QColor | str = ""
) -> None:
    """A disc with a rim, so that it shows on any image."""
    painter.setPen(pen(rim or colours().surface, 1.5))
    painter.setBrush(QColor(fill))
    painter.drawEllipse(QPointF(*pixel), radius, radius)


def draw_ring(
    painter: QPainter, pixel: Floats, radius: float, colour: QColor | str, width: float = 1.5
) -> None:
    painter.setPen(pen(colour, width))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawEllipse(QPointF(*pixel), radius, radius)


class Captions:
    """Draws small texts beside points, each where it covers no earlier text and no point.

    Where there is a choice, a text lies nearer to its own point than to any other.
    """

    def __init__(
        self, painter: QPainter, bounds: QRectF, points: Floats | Sequence[Floats]
    ) -> None:
        self._painter, self._bounds = painter, bounds
        self._points = np.reshape(points, (-1, 2))
        self._taken = QRegion()
        for x, y in points:
            if bounds.contains(x, y):
                self._taken += QRect(round(x) - 5, round(y) - 5, 10, 10)

    def draw(self, pixel: Floats, *texts: str, fill: QColor | str = "") -> None:
        """Draw the first of `texts` that has room. One with a `fill` is drawn regardless."""
        if not self._bounds.contains(QPointF(*pixel)):
            return
        for text in texts:
            free = filter(self._is_free, self._spots(pixel, text))
            if (first := next(free, None)) is not None:
                clear = (spot for spot in chain([first], free) if self._is_nearest(pixel, spot))
                self._put(next(clear, first), text, fill)
                return
        if fill:
            spots = self._spots(pixel, texts[0])
            self._put(next(filter(self._bounds.contains, spots), spots[0]), texts[0], fill)

    def _is_free(self, spot: QRectF) -> bool:
        return self._bounds.contains(spot) and not self._taken.intersects(spot.toRect())

    def _is_nearest(self, pixel: Floats, spot: QRectF) -> bool:
        centre = np.array([spot.center().x(), spot.center().y()])
        distances = np.hypot(*(self._points - centre).T)
        return not (distances < np.hypot(*(pixel - centre)) - 1).any()

    def _spots(self, pixel: Floats, text: str) -> list[QRectF]:
        metrics = self._painter.fontMetrics()
        width, height = metrics.horizontalAdvance(text) + 10, metrics.height() + 2
        x, y = map(float, pixel)
        right, left, above, below = x + 8, x - 8 - width, y - 6 - height, y + 6
        corners = (
            (right, above), (right, below), (left, above), (left, below),
            (right + 2, y - height / 2), (left - 2, y - height / 2),
            (x - width / 2, above - 4), (x - width / 2, below + 4),
        )  # fmt: skip
        return [QRectF(*corner, width, height) for corner in corners]

    def _put(self, spot: QRectF, text: str, fill: QColor | str) -> None:
        self._taken += spot.toRect()
        self._painter.setPen(Qt.PenStyle.NoPen)
        self._painter.setBrush(QColor(fill) if fill else translucent(colours().surface, 0.85))
        self._painter.drawRoundedRect(spot, 4, 4)
        self._painter.setPen(QColor(colours().on_accent if fill else colours().text))
        self._painter.drawText(spot, Qt.AlignmentFlag.AlignCenter, text)
