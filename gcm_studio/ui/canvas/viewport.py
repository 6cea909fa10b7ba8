"""The map between an item's coordinates and the screen."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import ArrayLike
from PySide6.QtCore import QRectF

from gcm_studio.geometry.arrays import Floats


@dataclass(frozen=True)
class Viewport:
    """Screen units are device-independent pixels, so display scaling never reaches a mark."""

    width: float
    height: float
    centre: tuple[float, float] = (0.0, 0.0)  # the item's point at the middle of the screen
    scale: float = 1.0  # pixels a unit
    y_up: bool = False
    flipped: bool = field(default=False, kw_only=True)  # from left to right, the image too

    @classmethod
    def fitting(
        cls, points: Floats, width: float, height: float, *, margin: float, y_up: bool = False
    ) -> "Viewport":
        """The closest view of points (n, 2) that leaves `margin` pixels on each side."""
        low, high = points.min(axis=0), points.max(axis=0)
        room = np.maximum([width - 2 * margin, height - 2 * margin], 1.0)
        units_a_pixel = float(((high - low) / room).max())
        x, y = ((low + high) / 2).tolist()
        return cls(width, height, (x, y), 1 / units_a_pixel if units_a_pixel else 1.0, y_up)

    @property
    def rect(self) -> QRectF:
        return QRectF(0, 0, self.width, self.height)

    @property
    def _stretch(self) -> Floats:
        return np.where([self.flipped, self.y_up], -self.scale, self.scale)

    @property
    def _middle(self) -> Floats:
        return np.array([self.width / 2, self.height / 2])

    def to_screen(self, points: ArrayLike) -> Floats:
        """Points (..., 2) in the item's coordinates, as pixels."""
        # With each axis whole in memory, sums on many points are several times faster.
        offsets = np.array(points, dtype=np.float64, order="F") - self.centre
        return offsets * self._stretch + self._middle

    def to_item(self, pixels: ArrayLike) -> Floats:
        return (np.asarray(pixels, dtype=np.float64) - self._middle) / self._stretch + self.centre

    def centred_on(self, point: ArrayLike) -> "Viewport":
        x, y = np.asarray(point, dtype=np.float64).tolist()
        return replace(self, centre=(x, y))

    def panned(self, pixels: ArrayLike) -> "Viewport":
        return self.centred_on(self.to_item(self._middle - np.asarray(pixels)))

    def zoomed(self, factor: float, about: ArrayLike) -> "Viewport":
        """Closer by `factor`, with the point at the pixel `about` held still."""
        closer = replace(self, scale=self.scale * factor)
        return closer.panned(np.asarray(about) - closer.to_screen(self.to_item(about)))
