"""Each annotator's symbol: a colour and an outline, so that colour is never the only cue."""

from collections.abc import Sequence
from functools import lru_cache

import numpy as np
from PySide6.QtCore import QPointF, Qt
from PySide6.QtGui import QPainter, QPixmap

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.canvas.drawing import pen, polygon
from gcm_studio.ui.core.theme import colours, series_colour


def _star(corners: int, rotation: float, radii: tuple[float, ...]) -> Floats:
    angles = 2 * np.pi * (np.arange(corners) / corners + rotation)
    ways = np.column_stack([np.sin(angles), -np.cos(angles)])
    return np.asarray(np.resize(radii, corners)[:, None] * ways)


# Seven outlines against twelve colours: no pair comes twice among 84 annotators.
_OUTLINES = (
    _star(24, 0, (1.0,)),
    _star(4, 1 / 8, (1.25,)),
    _star(3, 0, (1.4,)),
    _star(4, 0, (1.3,)),
    _star(3, 1 / 2, (1.4,)),
    _star(10, 0, (1.45, 0.7)),
    _star(8, 1 / 8, (1.5, 0.65)),
)


def symbol(annotator: int, radius: float, ratio: float) -> QPixmap:
    """The n-th annotator's symbol, for a screen with `ratio` device pixels to a pixel."""
    return _symbol(annotator, radius, ratio, colours().surface)


@lru_cache(maxsize=2048)
def _symbol(annotator: int, radius: float, ratio: float, rim: str) -> QPixmap:
    side = int(np.ceil((3 * radius + 2) * ratio))
    pixmap = QPixmap(side, side)
    pixmap.setDevicePixelRatio(ratio)
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(pen(rim, radius / 6))
        painter.setBrush(series_colour(annotator))
        painter.drawPolygon(
            polygon(_OUTLINES[annotator % len(_OUTLINES)] * radius + side / ratio / 2)
        )
    return pixmap


def draw_symbol(painter: QPainter, pixel: Floats, annotator: int, radius: float) -> None:
    draw_symbols(painter, pixel[None], [annotator], radius)


def draw_symbols(
    painter: QPainter, pixels: Floats, annotators: Sequence[int], radius: float
) -> None:
    """Draw each annotator's own symbol at pixels (n, 2)."""
    ratio, rim = painter.device().devicePixelRatioF(), colours().surface
    half = _symbol(0, radius, ratio, rim).deviceIndependentSize().width() / 2
    for (x, y), annotator in zip((pixels - half).tolist(), annotators, strict=True):
        painter.drawPixmap(QPointF(x, y), _symbol(annotator, radius, ratio, rim))
