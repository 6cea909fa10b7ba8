"""Brightness and contrast. They change what is drawn, never a file."""

import math
from dataclasses import dataclass
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QRect, QRectF
from PySide6.QtGui import QImage

from gcm_studio.ui.images.pyramid import ImagePyramid, image_on, words_of

_TILE = 256
_GREATEST_GAIN = 16.0
_ALPHA = np.uint32(0xFF000000)


@dataclass(frozen=True)
class Contrast:
    brightness: float = 0.0  # these two from -1 to 1
    contrast: float = 0.0
    automatic: bool = False  # first stretch each image's `value_range` from black to white

    def table(self, size: int, value_range: tuple[float, float]) -> NDArray[np.uint32]:
        """What each of `size` values is drawn as, from 0 to 255.

        >>> Contrast(contrast=0.25).table(9, (0.0, 1.0)).tolist()
        [0, 0, 0, 64, 128, 191, 255, 255, 255]
        """
        low, high = value_range if self.automatic else (0.0, 1.0)
        shares = (np.linspace(0, 1, size) - low) / (high - low)
        shares = (shares - 0.5 + self.brightness / 2) * _GREATEST_GAIN**self.contrast + 0.5
        return np.asarray(np.rint(255 * shares.clip(0, 1)), dtype=np.uint32)


class AdjustedImage:
    """An image at one contrast. Each tile of each level is worked out when it is first seen."""

    def __init__(self, pyramid: ImagePyramid, display_contrast: Contrast) -> None:
        self.pyramid, self.display_contrast = pyramid, display_contrast
        self._levels: dict[int, NDArray[np.uint32]] = {}
        self._done: set[tuple[int, int, int]] = set()
        self._table = display_contrast.table(65536 if pyramid.deep else 256, pyramid.value_range)
        self.last_seen = (0, QRectF())  # the arguments of the last `level`

    def level(self, number: int, needed: QRectF) -> QImage:
        """Only the part that is `needed`, in the level's pixels, is sure to be filled in."""
        self.last_seen = (number, needed)
        return image_on(self._fill(number, needed), self.pyramid.levels[number])

    def fill_around(self, number: int, seen: QRectF) -> None:
        """What a zoom in or out from here will need. Any thread may call this."""
        width, height = seen.width(), seen.height()
        wider = seen.adjusted(-width, -height, width, height)
        for other, area, factor in ((number - 1, seen, 2.0), (number + 1, wider, 0.5)):
            if 0 <= other < len(self.pyramid.levels):
                self._fill(other, QRectF(area.topLeft() * factor, area.size() * factor))

    def _fill(self, number: int, needed: QRectF) -> NDArray[np.uint32]:
        width, height = self.pyramid.levels[number].size().toTuple()
        if number not in self._levels:  # `setdefault`, since two threads may both get here
            self._levels.setdefault(number, np.zeros((height, width), np.uint32))
        rows = _tiles(needed.top(), needed.bottom(), height)
        for row, column in product(rows, _tiles(needed.left(), needed.right(), width)):
            if (number, row, column) not in self._done:
                tile = np.s_[row : row + _TILE, column : column + _TILE]
                self._levels[number][tile] = self._adjusted(number, tile)
                self._done.add((number, row, column))
        return self._levels[number]

    def _adjusted(self, number: int, tile: tuple[slice, slice]) -> NDArray[np.uint32]:
        part = QRect(tile[1].start, tile[0].start, _TILE, _TILE)
        words = words_of(self.pyramid.levels[number], part)
        if self.pyramid.deep:
            shades = [self._table.take(plane[tile]) for plane in self.pyramid.deep[number]]
            red, green, blue = shades * (3 // len(shades))
            colour: NDArray[Any] = red << 16 | green << 8 | blue
        else:
            mapped = words.tobytes().translate(self._table.astype(np.uint8).tobytes())
            colour = np.frombuffer(mapped, np.uint32).reshape(words.shape) & ~_ALPHA
        return np.asarray(colour | words & _ALPHA, dtype=np.uint32)


def _tiles(start: float, end: float, size: int) -> range:
    """With a pixel to spare on each side, which smoothing reads."""
    first = max(math.floor(start) - 1, 0)
    return range(first - first % _TILE, min(math.ceil(end) + 1, size), _TILE)
