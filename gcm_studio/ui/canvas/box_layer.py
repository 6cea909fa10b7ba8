"""Draws any number of boxes, with their tags and a key to their looks."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np
from pyqtgraph.Qt.internals import PrimitiveArray
from PySide6.QtCore import QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.boxes import Corners
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.theme import colours, translucent

_MANY = 150  # past this many in sight, boxes are thin and have no tags
_OVERHANG = 40  # pixels; a dashed edge far out of sight would still cost its dashes
_SHADE = QColor(0, 0, 0, 90)
_LEGEND_WIDTH = 300  # a narrower viewport is the loupe's


class BoxLook(NamedTuple):
    colour: str
    width: float = 2.0
    line: Qt.PenStyle = Qt.PenStyle.SolidLine
    filled: bool = False
    tag_below: bool = False


class DrawnBox(NamedTuple):
    corners: Corners
    look: BoxLook
    tag: str = ""


class BoxLayer:
    """Later boxes lie on top, and have first choice of a place for their tag."""

    def __init__(
        self, boxes: Iterable[DrawnBox] = (), legend: Mapping[str, BoxLook] | None = None
    ) -> None:
        self.boxes, self.legend = list(boxes), legend or {}
        self._corners = np.array([box.corners for box in self.boxes], dtype=float).reshape(-1, 4)
        self._by_look: defaultdict[BoxLook, list[int]] = defaultdict(list)
        for index, box in enumerate(self.boxes):
            self._by_look[box.look].append(index)

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        rects = _on_screen(self._corners, viewport)
        size = (viewport.width, viewport.height)
        seen = ((rects[:, :2] <= size) & (rects[:, :2] + rects[:, 2:] >= 0)).all(axis=1)
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        painter.setBrush(Qt.BrushStyle.NoBrush)
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        if seen.sum() > _MANY:
            for look, members in self._by_look.items():
                _paint_thin(painter, look, rects[members][seen[members]])
        else:
            placed = [(self.boxes[i], QRectF(*rects[i])) for i in np.flatnonzero(seen)]
            for box, rect in placed:
                _paint_outline(painter, box.look, rect)
            occupied: list[QRectF] = []
            for box, rect in reversed(placed):
                if box.tag and viewport.width >= _LEGEND_WIDTH:
                    _paint_tag(painter, box, rect, viewport.rect, occupied)
        if self.legend and viewport.width >= _LEGEND_WIDTH:
            _paint_legend(painter, self.legend, viewport)


def _on_screen(corners: Floats, viewport: Viewport) -> Floats:
    """Boxes (n, 4) as left, top, width and height in pixels."""
    far = (viewport.width + _OVERHANG, viewport.height + _OVERHANG)
    pixels = viewport.to_screen(corners.reshape(-1, 2, 2)).clip(-_OVERHANG, far).round()
    low, high = pixels.min(axis=1), pixels.max(axis=1)
    return np.hstack([low, high - low])


def _pen(colour: str | QColor, width: float, line: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    return QPen(QColor(colour), width, line, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.MiterJoin)


def _paint_thin(painter: QPainter, look: BoxLook, rects: Floats) -> None:
    if len(rects):
        primitives = PrimitiveArray(QRectF, 4)
        primitives.resize(len(rects))
        primitives.ndarray()[:] = rects
        painter.setPen(_pen(look.colour, 0, look.line))
        painter.drawRects(*primitives.drawargs())


def _paint_outline(painter: QPainter, look: BoxLook, rect: QRectF) -> None:
    if look.filled:
        painter.fillRect(rect, translucent(look.colour, 0.16))
    if look.width > 1:  # a dark edge keeps the colour in sight on any photograph
        painter.setPen(_pen(_SHADE, look.width + 2, Qt.PenStyle.SolidLine))
        painter.drawRect(rect)
    painter.setPen(_pen(look.colour, look.width, look.line))
    painter.drawRect(rect)


def ink_on(colour: QColor) -> QColor:
    """Black or white, whichever reads better on a colour."""
    light = 0.3 * colour.redF() + 0.59 * colour.greenF() + 0.11 * colour.blueF() > 0.5
    return QColor("black" if light else "white")


def _paint_tag(
    painter: QPainter, box: DrawnBox, rect: QRectF, view: QRectF, occupied: list[QRectF]
) -> None:
    """A tag takes the first place around its box that is free, and is left out if none is."""
    metrics = painter.fontMetrics()
    text = metrics.elidedText(box.tag, Qt.TextElideMode.ElideRight, 300)
    width, height = metrics.horizontalAdvance(text) + 8, metrics.height() + 2
    left = max(view.left(), min(rect.left() - 1, view.right() - width))
    tops = [rect.top() - height, rect.bottom(), rect.top()]
    for top in tops[1:] + tops[:1] if box.look.tag_below else tops:
        place = QRectF(left, top, width, height)
        if view.contains(place) and not any(map(place.intersects, occupied)):
            occupied.append(place)
            painter.fillRect(place, QColor(box.look.colour))
            painter.setPen(ink_on(QColor(box.look.colour)))
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
            return


def _paint_legend(painter: QPainter, legend: Mapping[str, BoxLook], viewport: Viewport) -> None:
    widths = [painter.fontMetrics().horizontalAdvance(text) + 36 for text in legend]
    strip = QRectF((viewport.width - sum(widths)) / 2, viewport.height - 25, sum(widths), 21)
    painter.fillRect(strip, translucent(colours().canvas, 0.9))
    left = round(strip.left())
    for (text, look), width in zip(legend.items(), widths, strict=True):
        _paint_outline(painter, look, QRectF(left + 6, round(strip.top()) + 5, 17, 11))
        painter.setPen(QColor(colours().muted))
        words = QRectF(left + 29, strip.top(), width, strip.height())
        painter.drawText(words, Qt.AlignmentFlag.AlignVCenter, text)
        left += width
