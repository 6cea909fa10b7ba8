"""Traced curves, with their semilandmarks and knots."""

from collections.abc import Mapping

from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor, QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import ProtocolCurve
from gcm_studio.project.traces.curves import semilandmark_positions
from gcm_studio.ui.canvas.drawing import draw_dot, draw_polyline, pen
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours


def paint_curves(
    painter: QPainter,
    viewport: Viewport,
    entries: Mapping[str, ProtocolCurve],
    curves: Mapping[str, Curve],
    chosen: str = "",
    *,
    dotted: bool = True,
) -> None:
    """`dotted` shows the semilandmarks."""
    for id, curve in curves.items():
        colour = colours().bad if id == chosen else colours().good
        draw_polyline(painter, viewport.to_screen(curve.path), colour, 1.6)
        if dotted:
            for pixel in viewport.to_screen(curve.at(semilandmark_positions(entries[id]))):
                draw_dot(painter, pixel, 3.0, colour)


def draw_knot(painter: QPainter, pixel: Floats, *, chosen: bool = False) -> None:
    """A square, so that it is not taken for a landmark or semilandmark."""
    painter.setPen(pen(colours().bad, 1.5))
    painter.setBrush(QColor(colours().bad if chosen else colours().surface))
    painter.drawRect(QRectF(pixel[0] - 3.5, pixel[1] - 3.5, 7, 7))
