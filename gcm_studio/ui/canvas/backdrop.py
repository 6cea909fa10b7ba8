"""An item's image and curves: what lies under all marks."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QPoint, QPointF, QRect, QRectF, QSizeF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QPainterPath

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.boxes import Corners
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Box, Item, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.ui.canvas.drawing import draw_polyline, pen, polygon, thinned
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours, translucent
from gcm_studio.ui.images.contrast import AdjustedImage
from gcm_studio.ui.images.pyramid import ImagePyramid, image_on, words_of

_CURVE_ON_IMAGE = "#ffd84d"
_AROUND_A_BOX = 0.06  # of its longer side
_DIMMING = QColor(0, 0, 0, 110)
_LEAST_DETAIL = 0.9  # pixels of a level for each of the screen's
_REAL_PIXELS_FROM = 3.0  # times magnified
_BLANK_AREA = np.array([[0.0, 0.0], [640.0, 480.0]])


def extent(
    study: Study,
    item: Item,
    sees: Callable[[Box | LandmarkMark], bool] = lambda _: True,
    also: Iterable[Floats] = (),
) -> Floats:
    """Two opposite corners (2, 2) of all that there is to see on an item, and of `also`."""
    data = study.data(item.id)
    parts = [curve.vertices for curve in data.curves.values()]
    if region := data.region:
        box = np.reshape(region.corners, (2, 2))
        parts.append(box + _AROUND_A_BOX * np.ptp(box, axis=0).max() * np.array([[-1], [1]]))
    elif item.width and item.height:
        parts.append(np.array([[0.0, 0.0], [item.width, item.height]]))
    elif corners := [(box.xmax, box.ymax) for box in data.boxes if sees(box)]:
        parts.append(np.array([(0.0, 0.0), *corners]))
    if item.guide_only:
        places = [(one.guide_x, one.guide_y) for one in study.landmarks.values()]
        also = [np.array(place) for place in places if None not in place]
    if points := [*(mark.point for mark in data.marks if mark.point and sees(mark)), *also]:
        parts.append(np.array(points))
    everything = np.asfortranarray(np.vstack(parts or [_BLANK_AREA]))  # for a quick minimum
    return np.array([everything.min(axis=0), everything.max(axis=0)])


@dataclass(frozen=True)
class Backdrop:
    size: tuple[int, int] | None = None  # of the image, even where its file is missing
    pyramid: ImagePyramid | None = None
    curves: tuple[Curve, ...] = ()
    line_width: float = 1.6
    adjusted: AdjustedImage | None = None  # drawn in place of the image
    box: Corners | None = None  # of a specimen that shares its image

    @classmethod
    def of(
        cls, study: Study, item: Item, pyramid: ImagePyramid | None, line: float = 1.6
    ) -> "Backdrop":
        size = (item.width, item.height) if item.width and item.height else None
        data = study.data(item.id)
        box = data.region.corners if data.region else None
        return cls(size, pyramid, tuple(data.curves.values()), line, box=box)

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        on_image = bool(self.pyramid and self.pyramid.levels)
        if self.size or on_image:
            painter.save()
            if viewport.flipped:
                painter.translate(viewport.width, 0)
                painter.scale(-1, 1)
            self._paint_image(painter, replace(viewport, flipped=False))
            painter.restore()
        if self.box:
            self._paint_box(painter, viewport, self.box)
        self.paint_curves(painter, viewport, on_image=on_image)

    def _paint_box(self, painter: QPainter, viewport: Viewport, box: Corners) -> None:
        def on_screen(corners: Corners) -> QRectF:
            first, second = viewport.to_screen(np.reshape(corners, (2, 2)))
            seen = viewport.rect.adjusted(-4, -4, 4, 4)
            return QRectF(QPointF(*first), QPointF(*second)).normalized().intersected(seen)

        painter.save()
        if self.size:
            rest, image = QPainterPath(), on_screen((0, 0, *self.size))
            rest.addRect(image)
            rest.addRect(on_screen(box).intersected(image))
            painter.fillPath(rest, _DIMMING)
        painter.setPen(pen(colours().accent, self.line_width))
        painter.setBrush(Qt.BrushStyle.NoBrush)
        painter.drawRect(on_screen(box))
        painter.restore()

    def paint_curves(self, painter: QPainter, viewport: Viewport, *, on_image: bool) -> None:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        for curve in self.curves:
            pixels = viewport.to_screen(curve.path)
            if on_image:
                draw_polyline(painter, pixels, "#20242c", self.line_width + 1.3)
            elif curve.closed:
                self._fill(painter, pixels)
            colour = _CURVE_ON_IMAGE if on_image else colours().curve
            draw_polyline(painter, pixels, colour, self.line_width)

    @staticmethod
    def _fill(painter: QPainter, pixels: Floats) -> None:
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)  # the line hides its edge
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(translucent(colours().curve, 0.08))
        painter.drawPolygon(polygon(thinned(pixels)))
        painter.restore()

    def _paint_image(self, painter: QPainter, viewport: Viewport) -> None:
        levels = self.pyramid.levels if self.pyramid else ()
        size = self.size or (levels[0].width(), levels[0].height())
        first, second = viewport.to_screen([(0, 0), size])
        whole = QRectF(QPointF(*first), QPointF(*second)).normalized()
        if not levels:
            painter.setPen(pen(colours().border))
            painter.setBrush(QColor(colours().surface))
            painter.drawRect(whole)
            return
        seen = whole.intersected(viewport.rect)
        if seen.isEmpty():
            return
        ratio = painter.device().devicePixelRatioF()
        sharp = sum(level.width() >= _LEAST_DETAIL * whole.width() * ratio for level in levels)
        number = max(sharp - 1, 0)
        image = levels[number]
        across, down = image.width() / whole.width(), image.height() / whole.height()
        corner = seen.topLeft() - whole.topLeft()
        source = QRectF(
            corner.x() * across, corner.y() * down, seen.width() * across, seen.height() * down
        )
        if self.adjusted is not None:
            image = self.adjusted.level(number, source)
        if across * _REAL_PIXELS_FROM <= 1:
            _paint_real_pixels(painter, image, whole, seen)
        else:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing, False)
            painter.drawImage(seen, image, source)


def _paint_real_pixels(painter: QPainter, image: QImage, whole: QRectF, seen: QRectF) -> None:
    """As sharp squares. Qt's own scaling steps in fixed point, and drifts at deep zoom."""
    ratio = painter.device().devicePixelRatioF()

    def under(start: float, end: float, origin: float, length: float, count: int) -> Ints:
        centres = (np.arange(round(start * ratio), round(end * ratio)) + 0.5) / ratio
        return ((centres - origin) * count / length).astype(np.int64).clip(0, count - 1)

    columns = under(seen.left(), seen.right(), whole.left(), whole.width(), image.width())
    rows = under(seen.top(), seen.bottom(), whole.top(), whole.height(), image.height())
    if len(rows) and len(columns):
        words = words_of(image, QRect(QPoint(columns[0], rows[0]), QPoint(columns[-1], rows[-1])))
        words = words.take(columns - columns[0], axis=1).take(rows - rows[0], axis=0)
        squares = image_on(words, image)
        corner = QPointF(round(seen.left() * ratio), round(seen.top() * ratio)) / ratio
        painter.drawImage(QRectF(corner, QSizeF(squares.size()) / ratio), squares)
