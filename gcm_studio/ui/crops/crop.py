"""A part of an item's image and curves, drawn through a viewport. Any thread may cut one."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QRect, QRectF, Qt
from PySide6.QtGui import QColor, QImage, QPainter, QTransform

from gcm_studio.errors import StudioError
from gcm_studio.formats.images.reading import image_size, read_thumbnail
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.procrustes import as_complex
from gcm_studio.model.records import Item
from gcm_studio.ui.boxes.box_layer import BLANK
from gcm_studio.ui.canvas.backdrop import Backdrop
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.images.contrast import AdjustedImage, Contrast
from gcm_studio.ui.images.pyramid import ImagePyramid, to_qimage, value_range_of, words_of

_CORNERS = np.array([[0.0, 0.0], [1.0, 0.0], [0.0, 1.0]])
_SMOOTHED_FROM = 1.3  # image pixels to one of the crop's: beyond it, sampling would skip some
_LEAST_SIDE = 16
_AS_IT_IS = Contrast()


@dataclass(frozen=True)
class TurnedViewport(Viewport):
    """A viewport whose picture is then turned about its middle. `y_up` reflects it first."""

    turn: complex = 1  # of modulus 1

    def to_screen(self, points: ArrayLike) -> Floats:
        return self._turned(super().to_screen(points), self.turn)

    def to_item(self, pixels: ArrayLike) -> Floats:
        return super().to_item(self._turned(np.asarray(pixels, np.float64), 1 / self.turn))

    def _turned(self, pixels: Floats, turn: complex) -> Floats:
        offsets = as_complex(pixels - self._middle) * turn
        return np.stack([offsets.real, offsets.imag], axis=-1) + self._middle


@dataclass(frozen=True)
class Crop:
    item: Item
    viewport: Viewport
    curves: tuple[Curve, ...] = ()
    contrast: Contrast = _AS_IT_IS  # if automatic, each crop is stretched by itself
    ratio: float = 1.0  # device pixels to one of the viewport's


@dataclass(frozen=True, eq=False)
class ReducedImage:
    """A whole image, at no more detail than crops of it have needed."""

    pixels: QImage
    size: tuple[int, int]  # in the item's coordinates
    detail: float  # its pixels to a unit, as was asked for; at most 1


@dataclass(frozen=True, eq=False)
class CutCrop:
    crop: Crop
    picture: QImage
    problem: str = ""  # why the item's image is not in it


def cut(
    folder: Path, crop: Crop, whole: ReducedImage | None
) -> tuple[CutCrop, ReducedImage | None]:
    """The crop, and the image that it came from. The file is read unless `whole` is fine enough."""
    view, problem = crop.viewport, ""
    detail = min(float(2 ** np.ceil(np.log2(view.scale * crop.ratio))), 1.0)
    if crop.item.image and (whole is None or whole.detail < detail):
        try:
            whole = _read((folder / crop.item.image).resolve(), crop.item, detail)
        except StudioError as error:
            whole, problem = None, str(error)
    size = (round(view.width * crop.ratio), round(view.height * crop.ratio))
    picture = QImage(*size, QImage.Format.Format_RGB32)
    picture.setDevicePixelRatio(crop.ratio)
    picture.fill(QColor(colours().canvas) if whole or crop.curves else BLANK)
    with QPainter(picture) as painter:
        if whole is not None:
            _paint_image(painter, crop, whole)
        backdrop = Backdrop(curves=crop.curves, line_width=1.0)
        backdrop.paint_curves(painter, view, on_image=whole is not None)
    return CutCrop(crop, picture, problem), whole


def transform_between(source: Viewport, target: Viewport) -> QTransform:
    """From the pixels of one view of an item to those of another."""
    return _transform(target.to_screen(source.to_item(_CORNERS)))


def _transform(corners: Floats) -> QTransform:
    """The one that takes `_CORNERS` to these."""
    origin, across, down = corners
    return QTransform(*(across - origin), *(down - origin), *origin)


def _read(path: Path, item: Item, detail: float) -> ReducedImage:
    size = (item.width, item.height) if item.width and item.height else image_size(path)
    side = max(round(max(size) * detail), _LEAST_SIDE)
    return ReducedImage(to_qimage(read_thumbnail(path, side)), size, detail)


def _paint_image(painter: QPainter, crop: Crop, whole: ReducedImage) -> None:
    (width, height), image = whole.size, whole.pixels
    corners = _CORNERS * (width / image.width(), height / image.height())
    if crop.item.y_up:
        corners[:, 1] = height - corners[:, 1]
    to_crop = _transform(crop.viewport.to_screen(corners))
    seen = to_crop.inverted()[0].mapRect(crop.viewport.rect).adjusted(-2, -2, 2, 2)
    area: QRect = seen.intersected(QRectF(image.rect())).toAlignedRect()
    if area.isEmpty():
        return
    part = image.copy(area)
    density = image.width() / (width * crop.viewport.scale * crop.ratio)
    if density > _SMOOTHED_FROM and min(area.size().toTuple()) > density:
        part = part.scaled(area.size() / density, mode=Qt.TransformationMode.SmoothTransformation)
    if crop.contrast != _AS_IT_IS:
        part = _adjusted(part, crop.contrast)
    painter.save()
    painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
    painter.setTransform(to_crop)
    painter.drawImage(QRectF(area), part)
    painter.restore()


def _adjusted(image: QImage, contrast: Contrast) -> QImage:
    shades = (words_of(image)[..., None] >> np.array([16, 8, 0], np.uint32)).astype(np.uint8)
    adjusted = AdjustedImage(ImagePyramid((image,), value_range=value_range_of(shades)), contrast)
    return adjusted.level(0, QRectF(image.rect())).copy()
