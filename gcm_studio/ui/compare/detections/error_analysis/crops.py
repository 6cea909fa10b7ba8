"""Thumbnails of cases. Images are read off the window's thread, and only for tiles in sight."""

from collections import OrderedDict
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import numpy as np
from PySide6.QtCore import QObject, QRect, Signal
from PySide6.QtGui import QImage, QPainter

from gcm_studio.errors import StudioError
from gcm_studio.formats.images.reading import read_thumbnail
from gcm_studio.model.records import Item
from gcm_studio.project.detections.error_analysis.cases import Case
from gcm_studio.ui.boxes.box_layer import BLANK
from gcm_studio.ui.canvas.backdrop import Backdrop
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.images.loader import ImagePyramid, to_qimage

_KEPT, _WAITING, _MARGIN = 400, 60, 12


def close_view(case: Case, item: Item, rect: QRect) -> Viewport:
    points = np.reshape([case.corners, case.true_corners or case.corners], (-1, 2))
    return Viewport.fitting(points, rect.width(), rect.height(), margin=_MARGIN, y_up=item.y_up)


@dataclass(frozen=True)
class _Crop:
    item: Item
    viewport: Viewport
    ratio: float  # device pixels to one of the viewport's


class Crops(QObject):
    loaded = Signal()

    def __init__(self, folder: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._folder = folder
        self._made: OrderedDict[_Crop, QImage] = OrderedDict()
        self._wanted: list[_Crop] = []
        self._loader = Latest(self)
        self._loader.done.connect(self._keep)

    def get(self, item: Item, viewport: Viewport, ratio: float) -> QImage | None:
        """None if the item has no image, or until `loaded` says that it has come."""
        crop = _Crop(item, viewport, ratio)
        if crop in self._made:
            self._made.move_to_end(crop)
        elif item.image and crop not in self._wanted:
            self._wanted = [*self._wanted, crop][-_WAITING:]
            self._load_next()
        return self._made.get(crop)

    def forget_waiting(self) -> None:
        """Other tiles have come into sight. Those that are still there will ask again."""
        self._wanted = []

    def _load_next(self) -> None:
        if self._wanted and not self._loader.busy:
            self._loader.request(partial(_read, self._folder, self._wanted[0]))

    def _keep(self, result: tuple[_Crop, QImage | None]) -> None:
        crop, whole = result
        item, view = crop.item, crop.viewport
        size = (round(view.width * crop.ratio), round(view.height * crop.ratio))
        self._made[crop] = made = QImage(*size, QImage.Format.Format_RGB32)
        made.setDevicePixelRatio(crop.ratio)
        made.fill(BLANK)
        if whole is not None:
            known = (item.width, item.height) if item.width and item.height else None
            with QPainter(made) as painter:
                Backdrop(known, ImagePyramid((whole,))).paint(painter, view)
        if len(self._made) > _KEPT:
            self._made.popitem(last=False)
        self._wanted = [other for other in self._wanted if other != crop]
        self._load_next()
        self.loaded.emit()


def _read(folder: Path, crop: _Crop) -> tuple[_Crop, QImage | None]:
    """The whole image, at no more detail than the crop shows."""
    longest = max(crop.item.width or 0, crop.item.height or 0)
    side = round(longest * min(crop.viewport.scale * crop.ratio, 1.0)) if longest else 1 << 16
    try:
        return crop, to_qimage(read_thumbnail(folder / crop.item.image, max(side, 16)))
    except StudioError:
        return crop, None  # the canvas names the cause, once the case is opened
