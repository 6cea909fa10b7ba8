"""One side of a pair of specimens: where landmarks are carried from, or where they land."""

from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QRectF, Qt, Signal
from PySide6.QtGui import QMouseEvent, QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.canvas.drawing import Captions, draw_dot, draw_polyline
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.compare.correspondences.comparison import ShownRun
from gcm_studio.ui.compare.correspondences.drawing import strokes
from gcm_studio.ui.compare.correspondences.drawing.cached_widget import (
    CachedWidget,
    nearest,
    pixel_of,
)
from gcm_studio.ui.core.theme import colours

_TITLE = strokes.CARD_TITLE
_OTHER_ERRORS = "#e6a23c"


@dataclass(frozen=True, eq=False)
class Side:
    title: str
    run: ShownRun
    shape: int
    landmark: int  # the one that stands out
    reach: float | None  # the share of length in sight on either side of it; None shows it all
    offsets: Floats | None = None  # (landmarks) from each landing on to the truth; none on a source


class PairPicture(CachedWidget):
    landmark_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__()
        self.side: Side | None = None

    def show_side(self, side: Side | None) -> None:
        self.side = side
        self.setVisible(side is not None)
        self.redraw()

    def paint_still(self, painter: QPainter) -> None:
        if (side := self.side) is None:
            return
        viewport, pixels = self._viewport(side), self._true_pixels(side)
        inside = self.rect().adjusted(3, _TITLE, -3, -3)
        strokes.draw_card(painter, self.rect(), side.title)
        painter.setClipRect(inside)
        strokes.draw_outline(painter, viewport, side.run.aligned, side.shape, strong=True)
        marked = np.flatnonzero(~np.isnan(side.run.carried.truth[side.shape])).tolist()
        marked.sort(key=lambda landmark: landmark == side.landmark)  # so that it lies on top
        taken = list(pixels[marked])
        for landmark in marked:
            radius = 6 if landmark == side.landmark else 4
            if side.offsets is None:
                draw_dot(painter, pixels[landmark], radius, colours().accent)
            elif not np.isnan(offset := side.offsets[landmark]):
                taken.append(_draw_error(painter, viewport, side, landmark, offset))
                draw_dot(painter, taken[-1], radius, colours().accent)
        if side.offsets is not None:
            for landmark in marked:
                strokes.draw_cross(painter, pixels[landmark], 7 if landmark == side.landmark else 4)
        font = painter.font()
        font.setPixelSize(11)
        painter.setFont(font)
        captions = Captions(painter, QRectF(inside), taken)
        for landmark in reversed(marked):
            if landmark == side.landmark:
                name = side.run.landmark_names[landmark]
                captions.draw(pixels[landmark], name, fill=colours().accent)
            else:
                captions.draw(pixels[landmark], str(landmark + 1))

    def mousePressEvent(self, event: QMouseEvent) -> None:
        if self.side is not None and event.button() == Qt.MouseButton.LeftButton:
            pixels = np.nan_to_num(self._true_pixels(self.side), nan=1e9)
            self.landmark_clicked.emit(nearest(pixels, pixel_of(event)))

    def _true_pixels(self, side: Side) -> Floats:
        points = side.run.aligned.place(side.shape, side.run.carried.truth[side.shape])
        return self._viewport(side).to_screen(points)

    def _viewport(self, side: Side) -> Viewport:
        run, height = side.run.aligned, self.height() - _TITLE
        outline = run.turned(side.shape, run.curves[side.shape].vertices)
        if side.reach is not None:
            truth = side.run.carried.truth[side.shape, side.landmark]
            outline = run.place(side.shape, truth + side.reach * np.linspace(-1, 1, 101))
        fitted = Viewport.fitting(outline, self.width(), height, margin=24, y_up=side.run.y_up)
        return replace(fitted, height=self.height()).panned((0, _TITLE / 2 - 4))


def _draw_error(
    painter: QPainter, viewport: Viewport, side: Side, landmark: int, offset: float
) -> Floats:
    """The band from where a landmark lands to its true place. Returns the pixel of the landing."""
    run, truth = side.run.aligned, side.run.carried.truth[side.shape, landmark]
    way = run.turned(side.shape, run.curves[side.shape].stretch(truth - offset, truth))
    if landmark == side.landmark:
        draw_polyline(painter, viewport.to_screen(way), colours().bad, 6)
    else:
        draw_polyline(painter, viewport.to_screen(way), _OTHER_ERRORS, 3.5)
    return viewport.to_screen(run.place(side.shape, truth - offset))
