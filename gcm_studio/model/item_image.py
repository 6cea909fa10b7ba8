"""An item's image in memory, and the map between its pixels and the item's coordinates."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.boxes import Corners
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Item

_BOX_SLACK = 0.04  # of a box's width and height, by which its specimen may reach beyond it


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
class PixelWindow:
    """A rectangle of an image's pixels."""

    left: int
    top: int
    size: tuple[int, int]  # width and height
    frame: PixelFrame  # from its own pixels to the item's coordinates

    @classmethod
    def of(cls, frame: PixelFrame, size: tuple[int, ...], corners: Corners) -> "PixelWindow":
        """The part of an image of this `size` that lies within `corners`. It may be empty."""
        ends = np.sort(frame.to_pixels(np.reshape(corners, (2, 2))), axis=0).round().clip(0, size)
        (left, top), (right, bottom) = ends.astype(int).tolist()
        own = PixelFrame(frame.stretch, frame.to_item(ends[0]))
        return cls(left, top, (right - left, bottom - top), own)

    def cut(self, pixels: NDArray[Any]) -> NDArray[Any]:
        width, height = self.size
        return np.ascontiguousarray(pixels[self.top :, self.left :][:height, :width])


@dataclass(frozen=True, eq=False)
class ItemImage:
    pixels: NDArray[Any]  # grey (rows, columns) at the file's depth, or uint8 RGB or RGBA
    frame: PixelFrame
    box: Corners | None = None  # of its specimen, in the item's coordinates, if it has neighbours

    def in_box(self, shape: tuple[int, ...]) -> Bools:
        """Where its specimen may lie, on a plane of this shape that covers the image."""
        rows, columns = shape[:2]
        if self.box is None:
            return np.ones((rows, columns), np.bool_)
        corners = self.frame.to_pixels(np.reshape(grown(self.box, _BOX_SLACK), (2, 2)))
        low, high = np.sort(corners, axis=0) * (columns, rows) / self.pixels.shape[1::-1]
        x, y = np.arange(columns), np.arange(rows)[:, None]
        return np.asarray((x + 1 > low[0]) & (x < high[0]) & (y + 1 > low[1]) & (y < high[1]))


def grown(box: Corners, share: float) -> Corners:
    """With a share of its width added left and right, and of its height above and below.

    >>> grown((0, 0, 40, 20), 0.25)
    (-10.0, -5.0, 50.0, 25.0)
    """
    xmin, ymin, xmax, ymax = box
    across, down = share * (xmax - xmin), share * (ymax - ymin)
    return (xmin - across, ymin - down, xmax + across, ymax + down)


ImageLoader = Callable[[], ItemImage]
"""Decodes the file at each call, so never call it on the window's thread. Raises StudioError."""
