"""Draws any number of boxes as one item, with one call for each look."""

from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import pyqtgraph as pg
from PySide6.QtCore import QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPen, QTransform

from gcm_studio.geometry.boxes import Corners

_MANY = 150  # past this many in sight, boxes are thin and have no tags
_HANDLE = 7.0  # screen pixels
_SHADE = QColor(0, 0, 0, 110)


class BoxLook(NamedTuple):
    colour: str
    width: float = 2.0
    line: Qt.PenStyle = Qt.PenStyle.SolidLine
    filled: bool = False
    handles: bool = False
    tag_below: bool = False


class DrawnBox(NamedTuple):
    corners: Corners
    look: BoxLook
    tag: str = ""


def rect_of(corners: Corners) -> QRectF:
    return QRectF(QPointF(*corners[:2]), QPointF(*corners[2:]))


class BoxLayer(pg.GraphicsObject):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.boxes: list[DrawnBox] = []
        self._rects: dict[BoxLook, list[QRectF]] = {}
        self._all: list[QRectF] = []
        self._in_sight: tuple[QRectF, list[int]] | None = None
        self.setAcceptedMouseButtons(Qt.MouseButton.NoButton)

    def show_boxes(self, boxes: Iterable[DrawnBox]) -> None:
        self.boxes = list(boxes)
        self._all = [rect_of(box.corners) for box in self.boxes]
        by_look = defaultdict(list)
        for box, rect in zip(self.boxes, self._all, strict=True):
            by_look[box.look].append(rect)
        self._rects, self._in_sight = by_look, None
        self.update()

    def boundingRect(self) -> QRectF:
        return QRectF(self.viewRect() or QRectF())

    def viewTransformChanged(self) -> None:
        super().viewTransformChanged()
        self.prepareGeometryChange()

    def paint(self, painter: QPainter, *_: object) -> None:
        in_sight = self._visible()
        to_screen = painter.transform()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
        if len(in_sight) > _MANY:
            for look, rects in self._rects.items():
                painter.setPen(_pen(look.colour, 1, look.line))
                painter.drawRects(rects)
            return
        painter.setTransform(QTransform())
        placed = [(self.boxes[i], to_screen.mapRect(self._all[i])) for i in in_sight]
        for box, rect in placed:
            _paint_outline(painter, box.look, rect)
        occupied: list[QRectF] = []
        for box, rect in reversed(placed):
            if box.tag:
                _paint_tag(painter, box, rect, to_screen.mapRect(self.boundingRect()), occupied)
        for box, rect in placed:
            if box.look.handles:
                _paint_handles(painter, box.look, rect)

    def _visible(self) -> list[int]:
        view = self.boundingRect()
        if self._in_sight is None or self._in_sight[0] != view:
            seen = [i for i, rect in enumerate(self._all) if view.intersects(rect)]
            self._in_sight = (view, seen)
        return self._in_sight[1]


def _pen(colour: str | QColor, width: float, line: Qt.PenStyle = Qt.PenStyle.SolidLine) -> QPen:
    pen = QPen(QColor(colour), width, line, Qt.PenCapStyle.FlatCap, Qt.PenJoinStyle.MiterJoin)
    pen.setCosmetic(True)
    return pen


def _paint_outline(painter: QPainter, look: BoxLook, rect: QRectF) -> None:
    if look.filled:
        wash = QColor(look.colour)
        wash.setAlpha(45)
        painter.fillRect(rect, wash)
    painter.setBrush(Qt.BrushStyle.NoBrush)
    if look.width > 1:  # a dark edge keeps the colour in sight on any photograph
        painter.setPen(_pen(_SHADE, look.width + 2))
        painter.drawRect(rect)
    painter.setPen(_pen(look.colour, look.width, look.line))
    painter.drawRect(rect)


def _paint_tag(
    painter: QPainter, box: DrawnBox, rect: QRectF, view: QRectF, occupied: list[QRectF]
) -> None:
    """A tag takes the first place around its box that is free, and is left out if none is."""
    font = painter.font()
    font.setPixelSize(11)
    font.setBold(True)
    painter.setFont(font)
    metrics = painter.fontMetrics()
    text = metrics.elidedText(box.tag, Qt.TextElideMode.ElideRight, 260)
    width, height = metrics.horizontalAdvance(text) + 8, metrics.height() + 2
    left = max(view.left(), min(rect.left() - 1, view.right() - width))
    tops = [rect.top() - height, rect.top(), rect.bottom() - height, rect.bottom()]
    for top in reversed(tops) if box.look.tag_below else tops:
        place = QRectF(left, top, width, height)
        if view.contains(place.center()) and not any(place.intersects(o) for o in occupied):
            occupied.append(place)
            colour = QColor(box.look.colour)
            painter.fillRect(place, colour)
            light = 0.3 * colour.redF() + 0.59 * colour.greenF() + 0.11 * colour.blueF() > 0.5
            painter.setPen(QColor("black" if light else "white"))
            painter.drawText(place, Qt.AlignmentFlag.AlignCenter, text)
            return


def _paint_handles(painter: QPainter, look: BoxLook, rect: QRectF) -> None:
    painter.setPen(_pen(QColor(look.colour).darker(150), 1))
    painter.setBrush(QColor("white"))
    middle = rect.center()
    for x in (rect.left(), middle.x(), rect.right()):
        for y in (rect.top(), middle.y(), rect.bottom()):
            if (x, y) != (middle.x(), middle.y()):
                painter.drawRect(QRectF(x - _HANDLE / 2, y - _HANDLE / 2, _HANDLE, _HANDLE))
