"""Items' images, loaded on demand and off the window's thread."""

from collections import OrderedDict
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PySide6.QtCore import QObject, Qt, Signal
from PySide6.QtGui import QImage

from gcm_studio.errors import StudioError
from gcm_studio.formats.images import read_image, read_thumbnail
from gcm_studio.model.records import Item
from gcm_studio.ui.workers import Latest
from gcm_studio.ui.workspace import Workspace

_FORMATS = {
    1: QImage.Format.Format_Grayscale8,
    3: QImage.Format.Format_RGB888,
    4: QImage.Format.Format_RGBA8888,
}
_SMALLEST_LEVEL = 512


@dataclass(frozen=True)
class Picture:
    levels: tuple[QImage, ...] = ()  # the image, then each half the size of the last
    problem: str = ""  # why there are none


def to_qimage(pixels: NDArray[Any]) -> QImage:
    """Deep images are stretched from their darkest value to their brightest."""
    if pixels.dtype != np.uint8:
        values = np.nan_to_num(pixels.astype(np.float32))
        pixels = ((values - values.min()) * (255 / (np.ptp(values) or 1.0))).astype(np.uint8)
    pixels = np.ascontiguousarray(np.atleast_3d(pixels))
    height, width, channels = pixels.shape
    image = QImage(pixels.data, width, height, width * channels, _FORMATS[channels])
    return image.convertToFormat(QImage.Format.Format_ARGB32_Premultiplied)


def _load(path: Path, side: int | None) -> tuple[Path, Picture]:
    try:
        levels = [to_qimage(read_thumbnail(path, side) if side else read_image(path))]
    except StudioError as error:
        return path, Picture(problem=str(error))
    while min(levels[-1].width(), levels[-1].height()) > _SMALLEST_LEVEL:
        half = levels[-1].width() // 2
        levels.append(levels[-1].scaledToWidth(half, Qt.TransformationMode.SmoothTransformation))
    return path, Picture(tuple(levels))


class _Shelf(QObject):
    """The pictures used last. Those asked for last are loaded first."""

    loaded = Signal()

    def __init__(self, workspace: Workspace, *, capacity: int, side: int | None) -> None:
        super().__init__(workspace)
        self._folder, self._capacity, self._side = workspace.project.folder, capacity, side
        self._pictures: OrderedDict[Path, Picture] = OrderedDict()
        self._wanted: list[Path] = []
        self._loader = Latest(self)
        self._loader.done.connect(self._keep)

    def get(self, item: Item) -> Picture | None:
        """None if the item has no image, or until `loaded` says that it has come."""
        if not item.image:
            return None
        path = self._folder / item.image
        if path in self._pictures:
            self._pictures.move_to_end(path)
            return self._pictures[path]
        others = [other for other in self._wanted if other != path]
        self._wanted = [*others, path][-min(self._capacity - 1, 40) :]
        self._load_next()
        return None

    def _load_next(self) -> None:
        if self._wanted and not self._loader.busy:
            self._loader.request(partial(_load, self._wanted[-1], self._side))

    def _keep(self, result: tuple[Path, Picture]) -> None:
        path, picture = result
        self._pictures[path] = picture
        self._wanted = [other for other in self._wanted if other != path]
        if len(self._pictures) > self._capacity:
            self._pictures.popitem(last=False)
        self._load_next()
        self.loaded.emit()


class Pictures(_Shelf):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, capacity=4, side=None)


class Thumbnails(_Shelf):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, capacity=400, side=128)


class GuidePictures(_Shelf):
    """A shelf of its own, so that paging through items never pushes the guide out."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, capacity=2, side=640)
