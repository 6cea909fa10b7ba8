"""An item's image in memory, and the map between its pixels and the item's coordinates."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Item


@dataclass(frozen=True, eq=False)
class PixelFrame:
    """Pixels and coordinates differ if y counts upward, or the file is not of the item's size."""

    stretch: Floats
    origin: Floats

    @classmethod
    def of(cls, item: Item, shape: tuple[int, ...]) -> "PixelFrame":
        rows, columns = shape[:2]
        width, height = item.width or columns, item.height or rows
        stretch = np.array([width / columns, (-height if item.y_up else height) / rows])
        return cls(stretch, np.array([0.0, height if item.y_up else 0.0]))

    def to_item(self, pixels: Floats) -> Floats:
        return pixels * self.stretch + self.origin

    def to_pixels(self, points: Floats) -> Floats:
        return (points - self.origin) / self.stretch

    def curve(self, in_pixels: Curve) -> Curve:
        return Curve(self.to_item(in_pixels.vertices), closed=in_pixels.closed)


@dataclass(frozen=True, eq=False)
class ItemImage:
    pixels: NDArray[Any]  # grey (rows, columns) at the file's depth, or uint8 RGB or RGBA
    frame: PixelFrame


ImageLoader = Callable[[], ItemImage]
"""Decodes the file at each call, so never call it on the window's thread. Raises StudioError."""
