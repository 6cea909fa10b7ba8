"""An image made ready to draw: at full size, and at each half of that."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QImage

from gcm_studio.formats.images.large import bands, is_large, shrunk
from gcm_studio.formats.images.reading import lifted

_FORMATS = {  # by bytes a pixel
    1: QImage.Format.Format_Grayscale8,
    2: QImage.Format.Format_Grayscale16,
    3: QImage.Format.Format_RGB888,
    4: QImage.Format.Format_RGBA8888,
}
_SMALLEST_LEVEL = 512
_CLIPPED_PERCENT = 0.5

Plane = NDArray[np.uint16]


@dataclass(frozen=True, eq=False)
class ImagePyramid:
    levels: tuple[QImage, ...] = ()  # the image, then each half the size of the last
    problem: str = ""  # why there are none
    deep: tuple[tuple[Plane, ...], ...] = ()  # over 8 bits: each level's grey, or its R, G and B
    value_range: tuple[float, float] = (
        0.0,
        1.0,
    )  # nearly all values lie between these shares of white

    @classmethod
    def of(cls, pixels: NDArray[Any]) -> "ImagePyramid":
        """Deep images are stretched from their darkest value to their brightest."""
        pixels = np.atleast_3d(pixels)
        deep: list[tuple[Plane, ...]] = []
        if pixels.dtype == np.uint8:
            pixels = lifted(pixels)
        else:
            pixels = _stretched(pixels)
            deep.append(tuple(np.ascontiguousarray(np.moveaxis(pixels[..., :3], 2, 0))))
        if is_large(*pixels.shape[1::-1]) and (not deep or pixels.shape[2] == 1):
            return cls._of_large(pixels)
        levels = [to_qimage((pixels >> 8 if deep else pixels).astype(np.uint8, copy=False))]
        while max(levels[-1].size().toTuple()) > 2 * _SMALLEST_LEVEL:
            half = (levels[-1].size() / 2).expandedTo(QSize(1, 1))
            smaller = levels[-1].scaled(half, mode=Qt.TransformationMode.SmoothTransformation)
            levels.append(smaller.convertToFormat(levels[0].format()))
            if deep:
                deep.append(tuple(shrunk(plane, *half.toTuple()) for plane in deep[-1]))
        return cls(tuple(levels), "", tuple(deep), value_range_of(pixels))

    @classmethod
    def _of_large(cls, pixels: NDArray[Any]) -> "ImagePyramid":
        """Its levels lie on the arrays themselves: slower to draw than four bytes a pixel."""
        arrays = [pixels[..., 0] if pixels.shape[2] == 1 else pixels]
        while max(arrays[-1].shape) > 2 * _SMALLEST_LEVEL:
            height, width = ((side + 1) // 2 for side in arrays[-1].shape[:2])
            arrays.append(shrunk(arrays[-1], width, height))
        deep = tuple((plane,) for plane in arrays if plane.dtype == np.uint16)
        return cls(tuple(map(_laid_on, arrays)), "", deep, value_range_of(pixels))

    @property
    def bytes(self) -> int:
        shared = self.levels and self.levels[0].format() == QImage.Format.Format_Grayscale16
        planes = 0 if shared else sum(plane.nbytes for level in self.deep for plane in level)
        return planes + sum(level.sizeInBytes() for level in self.levels)


def value_range_of(pixels: NDArray[Any]) -> tuple[float, float]:
    """The shares of white between which nearly all of whole-number (height, width, 3) lie."""
    step = max(1, min(pixels.shape[:2]) // 256)
    sample = pixels[::step, ::step, :3] / np.iinfo(pixels.dtype).max
    low, high = np.percentile(sample, [_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT]).tolist()
    return (low, high) if high > low else (0.0, 1.0)


def to_qimage(pixels: NDArray[np.uint8]) -> QImage:
    """Grey, RGB or RGBA, as four bytes a pixel."""
    opaque = np.atleast_3d(pixels).shape[2] < 4 or pixels[..., 3].min() == 255
    return _laid_on(pixels).convertToFormat(_word_format(transparent=not opaque))


def words_of(image: QImage, part: QRect | None = None) -> NDArray[np.uint32]:
    """A copy of an image, or of a part of it, as 0xAARRGGBB (height, width)."""
    image = image if part is None else image.copy(part.intersected(image.rect()))
    image = image.convertToFormat(_word_format(transparent=image.hasAlphaChannel()))
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), -1).copy()


def image_on(words: NDArray[np.uint32], like: QImage) -> QImage:
    """The reverse of `words_of`, with no copy."""
    height, width = words.shape
    word_format = _word_format(transparent=like.hasAlphaChannel())
    return QImage(words.data, width, height, 4 * width, word_format)


def _word_format(*, transparent: bool) -> QImage.Format:
    return QImage.Format.Format_ARGB32 if transparent else QImage.Format.Format_RGB32


def _laid_on(pixels: NDArray[Any]) -> QImage:
    """With no copy. The image keeps the array alive."""
    pixels = np.ascontiguousarray(pixels)
    height, width = pixels.shape[:2]
    size = pixels.nbytes // (height * width)
    return QImage(pixels.data, width, height, width * size, _FORMATS[size])


def _stretched(pixels: NDArray[Any]) -> Plane:
    colour = pixels[..., :3]
    if colour.dtype.kind == "f":  # a gap in the data is drawn as the darkest value
        finite = np.isfinite(colour)
        colour = np.where(finite, colour, colour[finite].min() if finite.any() else 0)
    low, high = float(colour.min()), float(colour.max())
    result = np.empty(pixels.shape, np.uint16)
    result[..., 3:] = pixels[..., 3:]
    for rows in bands(*pixels.shape[:2]):
        band = colour[rows].astype(np.float64)
        result[rows, :, :3] = np.rint((band - low) * (65535 / (high - low or 1.0)))
    return result
