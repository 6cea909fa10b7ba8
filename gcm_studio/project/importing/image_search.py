"""Finds the image that a file of shapes names: among those imported, or beside the file."""

import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path, PureWindowsPath

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents, ItemEntry
from gcm_studio.formats.images import IMAGE_SUFFIXES, image_size
from gcm_studio.formats.naming import path_parts


def file_name(written: str) -> str:
    r"""
    >>> file_name(r"C:\photos\a.jpg"), file_name("photos/a.jpg")
    ('a.jpg', 'a.jpg')
    """
    return PureWindowsPath(written).name


def is_image_name(written: str) -> bool:
    return written.isprintable() and PureWindowsPath(written).suffix.lower() in IMAGE_SUFFIXES


def _parts(name: str) -> list[str]:
    return path_parts(unicodedata.normalize("NFKC", name).casefold())


def _likeness(written: str, folder: Path, image: Path) -> tuple[int, bool, bool]:
    """More folders in common are better; then the same suffix; then lying beside the file."""
    pairs = zip(reversed(_parts(written)), reversed(_parts(str(image.absolute()))), strict=False)
    shared = [*(ours == theirs for ours, theirs in pairs), False].index(False)
    return shared, written.lower().endswith(image.suffix.lower()), image.parent == folder


class ImageSearch:
    def __init__(self, files: Sequence[Contents]) -> None:
        self._imported: defaultdict[str, list[Path]] = defaultdict(list)
        self._folders: dict[Path, dict[str, list[Path]]] = {}
        for file in files:
            for entry in file.items:
                if entry.image is not None:
                    self._imported[_parts(entry.image.name)[-1]].append(entry.image)

    def find(self, entry: ItemEntry, folder: Path) -> ItemEntry | None:
        """The one image that fits best, with its size."""
        for written in filter(None, (entry.image_name, entry.name)):
            stem = _parts(written)[-1]
            paths = self._imported.get(stem, [])
            if not paths and entry.image_name:
                paths = self._beside(folder, written).get(stem, [])
            ranks = {path: _likeness(written, folder, path) for path in paths}
            highest = max(ranks.values(), default=None)
            best = [path for path, rank in ranks.items() if rank == highest]
            if len(best) == 1:
                try:
                    return ItemEntry(best[0].name, "", *image_size(best[0]), best[0])
                except InputError:
                    return None
        return None

    def _beside(self, folder: Path, written: str) -> dict[str, list[Path]]:
        """An absolute path is that of another machine, so only its file name counts."""
        path = PureWindowsPath(written)
        below = folder if path.anchor else folder.joinpath(*path.parts[:-1])
        return self._images_in(below) or self._images_in(folder)

    def _images_in(self, folder: Path) -> dict[str, list[Path]]:
        if folder not in self._folders:
            found = self._folders[folder] = {}
            try:
                paths = list(folder.iterdir())
            except (OSError, ValueError):
                paths = []
            for path in paths:
                if path.suffix.lower() in IMAGE_SUFFIXES and path.is_file():
                    found.setdefault(_parts(path.name)[-1], []).append(path)
        return self._folders[folder]
