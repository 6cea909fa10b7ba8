"""Items' images, loaded on demand and off the window's thread."""

import math
from collections import OrderedDict
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from gcm_studio.errors import StudioError
from gcm_studio.formats.images.reading import read_full_depth, read_thumbnail
from gcm_studio.model.records import Item
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.images.failed_images import FailedImages
from gcm_studio.ui.images.pyramid import ImagePyramid, to_qimage

__all__ = ["GuideImages", "ImageLoader", "ImagePyramid", "Thumbnails", "to_qimage"]

_LONGEST_SIDE = 4096  # of a reduced image, however small its specimens are
_SIDE_FOR_EACH = 1024  # nor may it have more pixels than this squared for each, so all in sight fit

_Key = tuple[str, int | None]  # `Item.image`, and the side that it is reduced to


def _load(folder: Path, key: _Key) -> tuple[_Key, ImagePyramid]:
    image, side = key
    path = (folder / image).resolve()  # messages name it
    try:
        if side:
            return key, ImagePyramid((to_qimage(read_thumbnail(path, side)),))
        return key, ImagePyramid.of(read_full_depth(path))
    except StudioError as error:
        return key, ImagePyramid(problem=str(error))
    except MemoryError:
        return key, ImagePyramid(problem=f"{path}: there is not enough memory for the image")


class _ImageCache(QObject):
    """A cache of recent images. The newest request is loaded first, and `backlog` may wait."""

    loaded = Signal()
    most_bytes = 400_000_000  # unless the two images used last take more

    def __init__(
        self, workspace: Workspace, *, capacity: int, side: int | None, backlog: int = 1
    ) -> None:
        super().__init__(workspace)
        self._folder, self._capacity, self._side = workspace.project.folder, capacity, side
        self._workspace, self._backlog = workspace, backlog
        self._pyramids: OrderedDict[_Key, ImagePyramid] = OrderedDict()
        self._wanted: list[_Key] = []
        self._loader = Latest(self)
        self._loader.done.connect(self._keep)
        self._failed = FailedImages(self._folder, self)
        self._failed.returned.connect(self._try_again)
        self._to_retry: set[_Key] = set()  # their problems stay in sight until they are read again

    @property
    def bytes(self) -> int:
        return sum(pyramid.bytes for pyramid in self._pyramids.values())

    def get(self, item: Item) -> ImagePyramid | None:
        """None if the item has no image, or until `loaded` says that it has come."""
        if not item.image:
            return None
        key = (item.image, self._side_for(item))
        if key in self._pyramids:
            self._pyramids.move_to_end(key)
        if key not in self._pyramids or key in self._to_retry:
            others = [other for other in self._wanted if other != key]
            self._wanted = [*others, key][-self._backlog :]
            self._load_next()
        return self._pyramids.get(key)

    def _side_for(self, item: Item) -> int | None:
        """For a specimen it is the box that needs `side` pixels. All on an image share one copy."""
        study = self._workspace.study
        if not (self._side and item.id in study.regions and item.width and item.height):
            return self._side
        specimens = study.specimens_on.get(study.image_of(item.id), [item.id])
        box = study.regions[specimens[0]]
        ratio = max(item.width, item.height) / max(box.xmax - box.xmin, box.ymax - box.ymin, 1.0)
        longest = min(_SIDE_FOR_EACH * math.isqrt(len(specimens)), _LONGEST_SIDE)
        return min(self._side << max(round(math.log2(ratio)), 0), longest)

    def retry(self) -> None:
        """Forget which files failed: a drive may have come back."""
        for key in [key for key, pyramid in self._pyramids.items() if pyramid.problem]:
            del self._pyramids[key]
        self.loaded.emit()

    def _try_again(self, images: set[str]) -> None:
        failed = (key for key, pyramid in self._pyramids.items() if pyramid.problem)
        self._to_retry.update(key for key in failed if key[0] in images)
        self.loaded.emit()

    def _load_next(self) -> None:
        if self._wanted and not self._loader.busy:
            self._loader.request(partial(_load, self._folder, self._wanted[-1]))

    def _keep(self, result: tuple[_Key, ImagePyramid]) -> None:
        key, pyramid = result
        self._pyramids[key] = pyramid
        self._to_retry.discard(key)
        if pyramid.problem:
            self._failed.add(key[0])
        if key in self._wanted:
            self._wanted.remove(key)
        elif not self._side:  # paged past: it must not push out the one on the canvas
            self._pyramids.move_to_end(key, last=False)
        while self._overfull():
            self._pyramids.popitem(last=False)
        self._load_next()
        self.loaded.emit()

    def _overfull(self) -> bool:
        count = len(self._pyramids)
        return count > self._capacity or (count > 2 and self.bytes > self.most_bytes)


class ImageLoader(_ImageCache):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, capacity=12, side=None)


class Thumbnails(_ImageCache):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, capacity=400, side=128, backlog=40)


class ContactSheetImages(_ImageCache):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, capacity=200, side=448, backlog=100)


class GuideImages(_ImageCache):
    """The guide's own cache, so that paging through items never pushes the guide out."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(workspace, capacity=2, side=640)
