"""An image made ready to draw: at full size, and at each half of that."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QImage

from gcm_studio.formats.images.reading import lifted

_FORMATS = {
    1: QImage.Format.Format_Grayscale8,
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
        levels = [to_qimage((pixels >> 8 if deep else pixels).astype(np.uint8, copy=False))]
        while max(levels[-1].size().toTuple()) > 2 * _SMALLEST_LEVEL:
            half = (levels[-1].size() / 2).expandedTo(QSize(1, 1))
            smaller = levels[-1].scaled(half, mode=Qt.TransformationMode.SmoothTransformation)
            levels.append(smaller.convertToFormat(levels[0].format()))
            if deep:
                deep.append(tuple(_resized(plane, half) for plane in deep[-1]))
        return cls(tuple(levels), "", tuple(deep), value_range_of(pixels))

    @property
    def bytes(self) -> int:
        planes = sum(plane.nbytes for level in self.deep for plane in level)
        return planes + sum(level.sizeInBytes() for level in self.levels)


def value_range_of(pixels: NDArray[Any]) -> tuple[float, float]:
    """The shares of white between which nearly all of whole-number (height, width, 3) lie."""
    step = max(1, min(pixels.shape[:2]) // 256)
    sample = pixels[::step, ::step, :3] / np.iinfo(pixels.dtype).max
    low, high = np.percentile(sample, [_CLIPPED_PERCENT, 100 - _CLIPPED_PERCENT]).tolist()
    return (low, high) if high > low else (0.0, 1.0)


def to_qimage(pixels: NDArray[np.uint8]) -> QImage:
    """Grey, RGB or RGBA, as four bytes a pixel."""
    pixels = np.ascontiguousarray(np.atleast_3d(pixels))
    height, width, channels = pixels.shape
    image = QImage(pixels.data, width, height, width * channels, _FORMATS[channels])
    opaque = channels < 4 or pixels[..., 3].min() == 255
    return image.convertToFormat(
        QImage.Format.Format_RGB32 if opaque else QImage.Format.Format_ARGB32
    )


def words_of(image: QImage) -> NDArray[np.uint32]:
    """A level's own memory, as 0xAARRGGBB (height, width). Keep the image while it is in use."""
    return np.frombuffer(image.constBits(), np.uint32).reshape(image.height(), image.width())


def image_on(words: NDArray[np.uint32], like: QImage) -> QImage:
    """The reverse of `words_of`, also with no copy."""
    height, width = words.shape
    return QImage(words.data, width, height, 4 * width, like.format())


def _stretched(pixels: NDArray[Any]) -> Plane:
    colour = pixels[..., :3]
    if colour.dtype.kind == "f":  # a gap in the data is drawn as the darkest value
        finite = np.isfinite(colour)
        colour = np.where(finite, colour, colour[finite].min() if finite.any() else 0)
    low, high = float(colour.min()), float(colour.max())
    result = np.empty(pixels.shape, np.uint16)
    result[..., 3:] = pixels[..., 3:]
    for top in range(0, len(pixels), 256):  # in bands, to spare memory
        band = colour[top : top + 256].astype(np.float64)
        result[top : top + 256, :, :3] = np.rint((band - low) * (65535 / (high - low or 1.0)))
    return result


def _resized(plane: Plane, size: QSize) -> Plane:
    from PIL import Image

    return np.asarray(Image.fromarray(plane).resize(size.toTuple(), Image.Resampling.BOX))
