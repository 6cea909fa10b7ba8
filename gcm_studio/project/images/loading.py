"""Reads an item's image, with the map between its pixels and the item's coordinates.

A specimen in a box gets only that box, with a margin.
"""

import threading
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from gcm_studio.errors import InputError, StudioError
from gcm_studio.formats.images.reading import image_size, read_image
from gcm_studio.model.item_image import ItemImage, PixelFrame, PixelWindow, grown
from gcm_studio.model.records import Item, Region
from gcm_studio.model.study import Study
from gcm_studio.text import quoted

# Of the box's own width and height. So a neighbour of like size is never in sight as a whole.
_MARGIN = 0.2
_LEAST_SIDE = 4  # pixels
_lock = threading.Lock()


def read_item_image(item: Item, path: Path, region: Region | None) -> ItemImage:
    """From `path`, which is the item's own file or a mask of it. Raises InputError."""
    if region is None:
        pixels = read_image(path)
        return ItemImage(pixels, PixelFrame.of(item, pixels.shape))
    window = _window(item, path, region)
    return ItemImage(window.cut(_shared_pixels(path)), window.frame, region.corners)


def load_image(study: Study, item_id: str) -> ItemImage:
    """The image that an item links to. Raises StudioError if there is none, or it is unreadable."""
    path = image_path(study, item_id)
    return read_item_image(study.items[item_id], path, study.regions.get(item_id))


def image_window(study: Study, item_id: str) -> PixelWindow:
    """The pixels that `load_image` gives, from the file's header alone. Raises StudioError."""
    return _window(study.items[item_id], image_path(study, item_id), study.regions.get(item_id))


def cache_kind(study: Study, item_id: str, kind: str) -> str:
    """The `kind` under which a result on an item is cached, as specimens may share a file."""
    if item_id not in study.regions:
        return kind
    window = image_window(study, item_id)
    return f"{kind} {window.left} {window.top} {window.size}"


def grouped_by_image(study: Study, items: Iterable[str]) -> list[str]:
    """In order, but the first specimen of an image brings its others, to share one decoding."""
    groups: dict[str, list[str]] = {}
    for item in items:
        region = study.regions.get(item)
        groups.setdefault(region.image if region else item, []).append(item)
    return [item for group in groups.values() for item in group]


def image_path(study: Study, item_id: str) -> Path:
    """The file that an item links to. Raises StudioError if it links to none."""
    item = study.items[item_id]
    if not item.image or study.folder is None:
        raise StudioError(f"The {study.item_noun} {quoted(item.name)} has no image file.")
    return (study.folder / item.image).resolve()


def _window(item: Item, path: Path, region: Region | None) -> PixelWindow:
    size = image_size(path)
    frame = PixelFrame.of(item, size[::-1])
    if region is None:
        return PixelWindow(0, 0, size, frame)
    window = PixelWindow.of(frame, size, grown(region.corners, _MARGIN))
    if min(window.size) < _LEAST_SIDE:
        raise InputError("the specimen's box holds almost none of the image", file=path)
    return window


class _SharedImage:
    """Decoded by the first thread that asks, while the others wait."""

    def __init__(self, path: Path) -> None:
        self._path, self._turn = path, threading.Lock()
        self._pixels: NDArray[Any] | None = None

    def pixels(self) -> NDArray[Any]:
        with self._turn:
            if self._pixels is None:
                self._pixels = read_image(self._path)
            return self._pixels


@lru_cache(maxsize=2)  # the one that is being finished, and the next
def _shared_image(path: Path, _size: int, _modified: int) -> _SharedImage:
    return _SharedImage(path)


def _shared_pixels(path: Path) -> NDArray[Any]:
    try:
        status = path.stat()
    except OSError as error:
        raise InputError(f"the image cannot be read: {error.strerror}", file=path) from error
    with _lock:
        image = _shared_image(path, status.st_size, status.st_mtime_ns)
    return image.pixels()
