"""Items' images, loaded on demand and off the window's thread."""

from collections import OrderedDict
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from gcm_studio.errors import StudioError
from gcm_studio.formats.images.reading import read_full_depth, read_thumbnail
from gcm_studio.model.records import Item
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.images.pyramid import ImagePyramid, to_qimage

__all__ = ["GuideImages", "ImageLoader", "ImagePyramid", "Thumbnails", "to_qimage"]

MOST_BYTES = 400_000_000  # in one cache, unless the two images used last take more


def _load(folder: Path, image: str, side: int | None) -> tuple[str, ImagePyramid]:
    path = (folder / image).resolve()  # messages name it
    try:
        if side:
            return image, ImagePyramid((to_qimage(read_thumbnail(path, side)),))
        return image, ImagePyramid.of(read_full_depth(path))
    except StudioError as error:
        return image, ImagePyramid(problem=str(error))
    except MemoryError:
        return image, ImagePyramid(problem=f"{path}: there is not enough memory for the image")


class _ImageCache(QObject):
    """A cache of recent images. The newest request is loaded first, and `backlog` may wait."""

    loaded = Signal()

    def __init__(
        self, workspace: Workspace, *, capacity: int, side: int | None, backlog: int = 1
    ) -> None:
        super().__init__(workspace)
        self._folder, self._capacity, self._side = workspace.project.folder, capacity, side
        self._backlog = backlog
        self._pyramids: OrderedDict[str, ImagePyramid] = OrderedDict()  # by `Item.image`
        self._wanted: list[str] = []
        self._loader = Latest(self)
        self._loader.done.connect(self._keep)

    @property
    def bytes(self) -> int:
        return sum(pyramid.bytes for pyramid in self._pyramids.values())

    def get(self, item: Item) -> ImagePyramid | None:
        """None if the item has no image, or until `loaded` says that it has come."""
        if not (path := item.image):
            return None
        if path in self._pyramids:
            self._pyramids.move_to_end(path)
            return self._pyramids[path]
        others = [other for other in self._wanted if other != path]
        self._wanted = [*others, path][-self._backlog :]
        self._load_next()
        return None

    def retry(self) -> None:
        """Forget which files failed: a drive may have come back."""
        for path in [path for path, pyramid in self._pyramids.items() if pyramid.problem]:
            del self._pyramids[path]
        self.loaded.emit()

    def _load_next(self) -> None:
        if self._wanted and not self._loader.busy:
            self._loader.request(partial(_load, self._folder, self._wanted[-1], self._side))

    def _keep(self, result: tuple[str, ImagePyramid]) -> None:
        path, pyramid = result
        self._pyramids[path] = pyramid
        if path in self._wanted:
            self._wanted.remove(path)
        elif not self._side:  # paged past: it must not push out the one on the canvas
            self._pyramids.move_to_end(path, last=False)
        while self._overfull():
            self._pyramids.popitem(last=False)
        self._load_next()
        self.loaded.emit()

    def _overfull(self) -> bool:
        count = len(self._pyramids)
        return count > self._capacity or (not self._side and count > 2 and self.bytes > MOST_BYTES)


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
