"""Proposals: hollow diamonds, each on a band or in a ring as large as its uncertainty."""

from collections.abc import Mapping

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QColor, QPainter

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Landmark
from gcm_studio.project.proposals.proposals import ItemProposals
from gcm_studio.ui.canvas.drawing import draw_ring, pen, polygon
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours, translucent

_SIZE = 6.5
_DIAMOND = _SIZE * np.array([[0, -1], [1, 0], [0, 1], [-1, 0]])


def paint_proposed_curves(
    painter: QPainter,
    viewport: Viewport,
    curves: Mapping[str, Curve],
    proposals: ItemProposals,
    limit: float,
) -> None:
    """Dashed, so that the line under each shows. `curves` are by the protocol's ids."""
    for id in proposals.curves.keys() & curves.keys():
        colour = colours().warning if proposals.curves[id].uncertainty > limit else colours().good
        painter.setPen(pen(colour, 2, Qt.PenStyle.DashLine))
        painter.drawPolyline(polygon(viewport.to_screen(curves[id].path)))


def paint_proposals(
    painter: QPainter,
    viewport: Viewport,
    landmarks: Mapping[str, Landmark],
    curves: Mapping[str, Curve],
    proposals: ItemProposals,
    limit: float,
) -> None:
    """Draw proposals. One whose uncertainty is above `limit` has the colour of a warning."""
    length = max((curve.length for curve in curves.values()), default=0.0)
    for landmark, each in proposals.landmarks.items():
        colour = colours().warning if each.uncertainty > limit else colours().good
        pixel, curve = viewport.to_screen((each.x, each.y)), curves.get(landmarks[landmark].curve)
        if curve is None or each.position is None:
            radius = each.uncertainty * length if each.radius is None else each.radius
            if (ring := radius * viewport.scale) > _SIZE:
                draw_ring(painter, pixel, ring, translucent(colour, 0.5), 2)
        else:
            reach = min(each.uncertainty, 0.25)
            band = curve.stretch(each.position - reach, each.position + reach)
            painter.setPen(pen(translucent(colour, 0.35), 10))
            painter.drawPolyline(polygon(viewport.to_screen(band)))
        diamond = polygon(pixel + _DIAMOND)
        if each.radius is None:
            painter.setBrush(QColor(colours().surface))
        else:  # what lies under the point is what the user has to judge, be it light or dark
            painter.setBrush(Qt.BrushStyle.NoBrush)
            painter.setPen(pen(colours().surface, 3.5))
            painter.drawPolygon(diamond)
        painter.setPen(pen(colour, 2))
        painter.drawPolygon(diamond)
