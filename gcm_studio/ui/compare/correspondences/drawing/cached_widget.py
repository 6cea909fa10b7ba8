"""A widget that paints its slow part once, and only what moves after that."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QMouseEvent, QPainter, QPaintEvent, QPixmap, QResizeEvent
from PySide6.QtWidgets import QSizePolicy, QWidget

from gcm_studio.geometry.arrays import Floats


def painted(widget: QWidget, size: QSize, paint: Callable[[QPainter], None]) -> QPixmap:
    """A transparent pixmap, sharp on the widget's screen and in its font."""
    pixmap = QPixmap(size * widget.devicePixelRatioF())
    pixmap.setDevicePixelRatio(widget.devicePixelRatioF())
    pixmap.fill(Qt.GlobalColor.transparent)
    with QPainter(pixmap) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setFont(widget.font())
        paint(painter)
    return pixmap


def pixel_of(event: QMouseEvent) -> Floats:
    return np.array([event.position().x(), event.position().y()])


def nearest(pixels: Floats, pixel: Floats) -> int:
    return int(((pixels - pixel) ** 2).sum(axis=1).argmin())


class CachedWidget(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._still: QPixmap | None = None
        self.setMouseTracking(True)
        self.setMinimumSize(80, 80)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)

    def paint_still(self, painter: QPainter) -> None:
        """Called again only after `redraw`, or a change of size."""

    def paint_moving(self, painter: QPainter) -> None:
        pass

    def redraw(self) -> None:
        self._still = None
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._still = None

    def paintEvent(self, event: QPaintEvent) -> None:
        if self._still is None or self._still.devicePixelRatio() != self.devicePixelRatioF():
            self._still = painted(self, self.size(), self.paint_still)
        with QPainter(self) as painter:
            painter.drawPixmap(0, 0, self._still)
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            self.paint_moving(painter)
