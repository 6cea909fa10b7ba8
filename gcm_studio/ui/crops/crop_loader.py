"""Cuts crops off the window's thread, in the order asked for, and keeps the recent ones."""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from PySide6.QtCore import QObject, Signal

from gcm_studio.model.records import Item
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.crops.crop import Crop, CutCrop, ReducedImage, cut
from gcm_studio.ui.images.failed_images import FailedImages

K = TypeVar("K")
V = TypeVar("V")

MOST_CROP_BYTES, MOST_IMAGE_BYTES = 50_000_000, 250_000_000
_MOST_WORKERS = 4  # each may hold a whole decoded image


class _Recent(Generic[K, V]):
    """The values used last, up to a size in all. The very last is kept whatever its size."""

    def __init__(self, most: int, size_of: Callable[[V], int]) -> None:
        self._most, self._size_of = most, size_of
        self._values: dict[K, V] = {}
        self.size = 0

    def get(self, key: K) -> V | None:
        if (value := self._values.pop(key, None)) is not None:
            self._values[key] = value
        return value

    def put(self, key: K, value: V) -> None:
        if (old := self._values.pop(key, None)) is not None:
            self.size -= self._size_of(old)
        self._values[key] = value
        self.size += self._size_of(value)
        while self.size > self._most and len(self._values) > 1:
            self.size -= self._size_of(self._values.pop(next(iter(self._values))))

    def discard(self, unwanted: Callable[[V], bool]) -> None:
        for key in [key for key, value in self._values.items() if unwanted(value)]:
            self.size -= self._size_of(self._values.pop(key))


class CropLoader(QObject):
    """It keeps reduced images too, so that another landmark or zoom seldom reads a file again."""

    loaded = Signal(int)  # the row that asked
    images_returned = Signal()  # crops that lacked their images are to be asked for again

    def __init__(self, folder: Path, parent: QObject) -> None:
        super().__init__(parent)
        self._folder = folder
        self._wanted: dict[Crop, int] = {}
        self._cutting: dict[Latest, Crop] = {}
        count = min(os.cpu_count() or 1, _MOST_WORKERS)
        self._workers = [Latest(self) for _ in range(count)]
        for worker in self._workers:
            worker.done.connect(self._keep)
        self._failed = FailedImages(folder, self)
        self._failed.returned.connect(self._forget_failures)
        self.clear()

    @property
    def bytes(self) -> int:
        return self._crops.size + self._images.size + self._last.size

    @property
    def idle(self) -> bool:
        return not self._wanted

    def clear(self) -> None:
        """Free the memory."""
        self._wanted = {}
        self._crops = _Recent[Crop, CutCrop](MOST_CROP_BYTES, _crop_bytes)
        self._last = _Recent[Item, CutCrop](MOST_CROP_BYTES // 4, _crop_bytes)
        self._images = _Recent[Item, ReducedImage](
            MOST_IMAGE_BYTES, lambda image: image.pixels.sizeInBytes()
        )

    def get(self, crop: Crop, row: int, *, urgent: bool = False) -> CutCrop | None:
        """None until `loaded` says that it has come."""
        made = self._crops.get(crop)
        if made is None:
            if urgent:
                self._wanted = {crop: row, **self._wanted}
            self._wanted[crop] = row
            self._start()
        return made

    def last_of(self, item: Item) -> CutCrop | None:
        """A crop of the same item, to show while another is cut."""
        return self._last.get(item)

    def forget_waiting(self) -> None:
        """Other tiles have come into sight. Those that are still there will ask again."""
        self._wanted = {}

    def _forget_failures(self, images: set[str]) -> None:
        self._crops.discard(lambda made: bool(made.problem) and made.crop.item.image in images)
        self.images_returned.emit()

    def _start(self) -> None:
        for worker in (one for one in self._workers if not one.busy):
            reading = {crop.item for one, crop in self._cutting.items() if one.busy}
            crop = next((one for one in self._wanted if one.item not in reading), None)
            if crop is not None:
                self._cutting[worker] = crop
                worker.request(partial(cut, self._folder, crop, self._images.get(crop.item)))

    def _keep(self, result: tuple[CutCrop, ReducedImage | None]) -> None:
        made, whole = result
        self._crops.put(made.crop, made)
        self._last.put(made.crop.item, made)
        if made.problem:
            self._failed.add(made.crop.item.image)
        if whole is not None:
            self._images.put(made.crop.item, whole)
        row = self._wanted.pop(made.crop, None)
        self._start()
        if row is not None:
            self.loaded.emit(row)


def _crop_bytes(made: CutCrop) -> int:
    return made.picture.sizeInBytes()
