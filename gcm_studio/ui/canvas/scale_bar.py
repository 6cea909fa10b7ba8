"""A bar of a round length, in the corner of the canvas."""

import math

from PySide6.QtCore import QLineF, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from gcm_studio.ui.canvas.drawing import pen
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours, translucent

_LONGEST = 150  # pixels


def round_length(most: float) -> float:
    """The largest of 1, 2 or 5 times a power of ten that is no more than `most`.

    >>> round_length(37.0), round_length(0.07)
    (20.0, 0.05)
    """
    power = 10.0 ** math.floor(math.log10(most))
    return power * next((step for step in (5, 2) if step * power <= most), 1)


def paint_scale_bar(painter: QPainter, viewport: Viewport, scale: float) -> None:
    """`scale` is in millimetres a unit."""
    millimetres = round_length(_LONGEST * scale / viewport.scale)
    length = millimetres / scale * viewport.scale
    text = f"{millimetres:,.0f} mm" if millimetres >= 1 else f"{millimetres:g} mm"
    metrics = painter.fontMetrics()
    width, height = max(length, metrics.horizontalAdvance(text)) + 20, metrics.height() + 16
    plate = QRectF(10, viewport.height - height - 10, width, height)
    painter.setRenderHint(QPainter.RenderHint.Antialiasing)
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(translucent(colours().surface, 0.85))
    painter.drawRoundedRect(plate, 5, 5)
    left, level = plate.center().x() - length / 2, plate.bottom() - 7
    painter.fillRect(QRectF(left, level - 1, length, 2), QColor(colours().text))
    painter.setPen(pen(colours().text))
    for x in (left, left + length):
        painter.drawLine(QLineF(x, level - 4, x, level + 1))
    painter.drawText(plate.adjusted(0, 3, 0, 0), Qt.AlignmentFlag.AlignHCenter, text)
