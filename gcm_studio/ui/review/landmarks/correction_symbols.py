"""The symbols of corrected marks. Each has a shape of its own, and needs no colour."""

import numpy as np
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.records import CorrectionAction
from gcm_studio.ui.canvas.drawing import pen, polygon
from gcm_studio.ui.core.theme import colours, translucent

# Polylines, in pixels from the mark: a tick, a cross, two arrows, and a frame.
_STROKES: dict[CorrectionAction, list[list[tuple[int, int]]]] = {
    "keep": [[(5, 9), (9, 13), (16, 4)]],
    "exclude": [[(-6, -6), (6, 6)], [(-6, 6), (6, -6)]],
    "swap": [[(6, 8), (18, 8), (14, 4)], [(18, 12), (6, 12), (10, 16)]],
    "override": [[(-8, -8), (8, -8), (8, 8), (-8, 8), (-8, -8)]],
}


def draw_correction(painter: QPainter, pixel: Floats, action: CorrectionAction) -> None:
    ink = colours().bad if action == "exclude" else colours().text
    for colour, width in ((translucent(colours().surface, 0.8), 4.0), (ink, 1.8)):
        painter.setPen(pen(colour, width))
        for stroke in _STROKES[action]:
            painter.drawPolyline(polygon(pixel + np.array(stroke)))
