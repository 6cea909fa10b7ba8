"""How Compare draws a specimen: coloured by parameter, with numbered points."""

from functools import cache
from itertools import pairwise

import numpy as np
from pyqtgraph import ColorMap
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.project.correspondences.aligned_runs import AlignedRun
from gcm_studio.ui.canvas.drawing import draw_dot, draw_polyline, pen, polygon
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours, translucent

LEFT, RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight
CENTRE = Qt.AlignmentFlag.AlignHCenter
CARD_TITLE = 26  # pixels

_BANDS = 48
# From the series of colours for colour-blind readers, in the order of their hues.
_RING = ("#2b6fd6", "#56b4e9", "#009e73", "#b5b02a", "#e69f00", "#d55e00", "#cc5fa0", "#8866dd")


@cache
def _band_colours(closed: bool) -> list[QColor]:
    stops = (*_RING, _RING[0]) if closed else _RING[:-1]
    return list(ColorMap(None, stops).getLookupTable(nPts=_BANDS, mode=ColorMap.QCOLOR))


def _bands(t: Floats, closed: bool) -> Ints:
    return np.clip(((t % 1.0 if closed else t) * _BANDS).astype(np.int64), 0, _BANDS - 1)


def colour_at(t: float, closed: bool) -> QColor:
    return _band_colours(closed)[int(_bands(np.array(t), closed))]


def draw_by_parameter(
    painter: QPainter, pixels: Floats, t: Floats, closed: bool, width: float = 2.2
) -> None:
    bands = _bands((t[:-1] + t[1:]) / 2, closed)
    cuts = [0, *(np.flatnonzero(np.diff(bands)) + 1).tolist(), len(bands)]
    for start, end in pairwise(cuts):
        stroke = pen(_band_colours(closed)[bands[start]], width)
        stroke.setJoinStyle(Qt.PenJoinStyle.BevelJoin)
        painter.setPen(stroke)
        painter.drawPolyline(polygon(pixels[start : end + 1]))


def draw_outline(
    painter: QPainter, viewport: Viewport, run: AlignedRun, shape: int, *, strong: bool = False
) -> None:
    """The whole curve, also where the run does not reach."""
    pixels = viewport.to_screen(run.turned(shape, run.curves[shape].path))
    if run.closed:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(translucent(colours().curve, 0.06))
        painter.drawPolygon(polygon(pixels))
    if strong:
        draw_polyline(painter, pixels, colours().curve, 1.4)
    else:
        draw_polyline(painter, pixels, translucent(colours().muted, 0.45), 1.0)


def draw_numbered(
    painter: QPainter, viewport: Viewport, run: AlignedRun, shape: int, indices: Ints
) -> None:
    """Points by their index from 0. A number is left out where it would cover another."""
    t = indices / run.gamma.cells
    positions = run.position(shape, t)
    pixels = viewport.to_screen(run.place(shape, positions))
    outward = _outward(viewport, run, shape, positions)
    for index, pixel, at in zip(indices, pixels, t, strict=True):
        draw_dot(painter, pixel, 3.4 if index % run.count else 4.8, colour_at(at, run.closed))
    taken: list[QRectF] = []
    for index, pixel, way in zip(indices, pixels, outward, strict=True):
        number = str(index % run.count + 1)
        half = np.array([3.2 * len(number) + 1, 6.0])
        x, y = pixel + way * (half + (5 if index % run.count else 9)) - half  # point 1 is larger
        spot = QRectF(x, y, *(2 * half))
        if viewport.rect.contains(spot) and not any(map(spot.intersects, taken)):
            taken.append(spot)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(translucent(colours().surface, 0.8))
            painter.drawRoundedRect(spot.adjusted(0, 1, 0, -1), 3, 3)
            write(painter, spot.adjusted(-4, -2, 4, 2), number, CENTRE, colours().muted, size=10)


def _outward(viewport: Viewport, run: AlignedRun, shape: int, positions: Floats) -> Floats:
    """The directions on the screen, of length 1, that lead off the outside of a curve."""
    before, after = (viewport.to_screen(run.place(shape, positions + d)) for d in (-0.004, 0.004))
    x, y = viewport.to_screen(run.points[shape]).T
    signed_area = np.sum(x * np.roll(y, -1) - y * np.roll(x, -1))
    normals = (
        (after - before)[:, ::-1] * (1, -1) * np.copysign(1, signed_area) * run.gamma.way[shape]
    )
    return np.asarray(normals / np.maximum(np.hypot(*normals.T), 1e-9)[:, None])


def spread_indices(run: AlignedRun, count: int) -> Ints:
    """About `count` equally spaced points, with both ends of an open curve."""
    spread = np.linspace(0, run.gamma.cells, count + (not run.closed), endpoint=not run.closed)
    return np.unique(np.minimum(spread.round().astype(np.int64), run.count - 1))


def draw_cross(painter: QPainter, pixel: Floats, radius: float = 4.0) -> None:
    """The true place of a landmark, drawn as Review draws a mean."""
    for colour, width in ((colours().surface, 3.5), (colours().text, 1.4)):
        painter.setPen(pen(colour, width))
        for arm in radius * np.eye(2):
            painter.drawPolyline(polygon(np.array([pixel - arm, pixel + arm])))


def draw_card(painter: QPainter, area: QRect, title: str) -> None:
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(QColor(colours().canvas))
    painter.drawRoundedRect(QRectF(area), 8, 8)
    write(painter, QRectF(10, 2, area.width() - 20, CARD_TITLE), title, bold=True)


def write(
    painter: QPainter,
    area: QRectF,
    text: str,
    side: Qt.AlignmentFlag = LEFT,
    colour: QColor | str = "",
    *,
    size: int = 12,
    bold: bool = False,
) -> None:
    """One line, shortened to fit."""
    before, font = painter.font(), painter.font()
    font.setPixelSize(size)
    font.setWeight(font.Weight.DemiBold if bold else font.Weight.Normal)
    painter.setFont(font)
    painter.setPen(QColor(colour or colours().text))
    short = painter.fontMetrics().elidedText(text, Qt.TextElideMode.ElideMiddle, int(area.width()))
    painter.drawText(area, side | Qt.AlignmentFlag.AlignVCenter, short)
    painter.setFont(before)
