"""A magnified corner view of the place that a tool is aiming at."""

from collections.abc import Sequence
from dataclasses import replace

from PySide6.QtCore import QLineF, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter, QPixmap

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.canvas.drawing import pen
from gcm_studio.ui.canvas.tool import Layer
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours, translucent

SIDE = 148
_MARGIN = 12
_MAGNIFICATION = 4.0


def paint_loupe(
    painter: QPainter, viewport: Viewport, point: Floats, layers: Sequence[Layer]
) -> None:
    """In the top right corner, or the top left while the point is under it."""
    place = QRectF(viewport.width - SIDE - _MARGIN, _MARGIN, SIDE, SIDE)
    if place.adjusted(-48, -48, 48, 48).contains(QPointF(*viewport.to_screen(point))):
        place.moveLeft(_MARGIN)
    close = replace(viewport, width=SIDE, height=SIDE, scale=viewport.scale * _MAGNIFICATION)
    ratio = painter.device().devicePixelRatioF()
    glass = QPixmap(round(SIDE * ratio), round(SIDE * ratio))
    glass.setDevicePixelRatio(ratio)
    glass.fill(QColor(colours().canvas))
    with QPainter(glass) as inner:
        paint_layers(inner, close.centred_on(point), layers)
        inner.setPen(pen(translucent(colours().accent, 0.8)))
        inner.translate(SIDE / 2, SIDE / 2)
        for _ in range(4):
            inner.drawLine(QLineF(12, 0, 30, 0))
            inner.rotate(90)
    painter.drawPixmap(place.topLeft(), glass)
    painter.setPen(pen(colours().muted))
    painter.setBrush(Qt.BrushStyle.NoBrush)
    painter.drawRoundedRect(place, 2, 2)


def paint_layers(painter: QPainter, viewport: Viewport, layers: Sequence[Layer]) -> None:
    for layer in layers:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        layer.paint(painter, viewport)
        painter.restore()
