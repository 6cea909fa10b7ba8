"""Finds the image that a file of specimens names: among those imported, or beside the file."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import product
from pathlib import Path, PureWindowsPath

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents, ItemEntry
from gcm_studio.formats.images.reading import image_size
from gcm_studio.formats.pose.deeplabcut.writing import LABELED_DATA
from gcm_studio.model.name_matching import IMAGE_SUFFIXES, path_parts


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


def _match_keys(parts: list[str], suffix: str, folder: Path) -> Iterator[object]:
    """What an image and a name may share, best first: folders, then the suffix, then the place."""
    for start in range(len(parts)):
        yield from product([tuple(parts[start:])], (suffix.lower(), None), (folder, None))


class _SameStem:
    """Images of one stem. There are thousands where each specimen has a folder."""

    def __init__(self) -> None:
        self._paths: list[Path] = []

    def add(self, path: Path) -> None:
        self._paths.append(path)

    def best(self, written: str, folder: Path) -> Path | None:
        """The image that best fits a written name. None if several fit equally well."""
        if len(self._paths) == 1:
            return self._paths[0]
        keys = _match_keys(_parts(written), PureWindowsPath(written).suffix, folder)
        fitting = next(filter(None, map(self._by_key.get, keys)), [])
        return fitting[0] if len(fitting) == 1 else None

    @cached_property
    def _by_key(self) -> dict[object, list[Path]]:
        found = defaultdict(list)
        for path in dict.fromkeys(self._paths):
            for key in _match_keys(_parts(str(path.absolute())), path.suffix, path.parent):
                found[key].append(path)
        return found


class ImageSearch:
    def __init__(self, files: Sequence[Contents]) -> None:
        self._imported: defaultdict[str, _SameStem] = defaultdict(_SameStem)
        self._folders: dict[Path, dict[str, _SameStem]] = {}
        for file in files:
            for entry in file.items:
                if entry.image is not None:
                    self._imported[_parts(entry.image.name)[-1]].add(entry.image)

    def find(self, entry: ItemEntry, folder: Path) -> ItemEntry | None:
        """The one image that fits best, with its size."""
        for written in filter(None, (entry.image_name, entry.name)):
            stem = _parts(written)[-1]
            images = self._imported.get(stem)
            best = images and images.best(written, folder)
            if not best and entry.image_name:
                images = self._beside(folder, written).get(stem)
                images = images or self._in_layout(folder, written, stem)
                best = images and images.best(written, folder)
            if best:
                try:
                    return ItemEntry(best.name, "", *image_size(best), best)
                except InputError:
                    return None
        return None

    def _beside(self, folder: Path, written: str) -> dict[str, _SameStem]:
        """The images where a path points. An absolute one is another machine's, so is ignored."""
        path = PureWindowsPath(written)
        below = folder if path.anchor else folder.joinpath(*path.parts[:-1])
        return self._images_in(below) or self._images_in(folder)

    def _in_layout(self, folder: Path, written: str, stem: str) -> _SameStem | None:
        """In a folder that has moved along with the file, or in DeepLabCut's project above it."""
        parts = PureWindowsPath(written).parts
        is_absolute = bool(PureWindowsPath(written).anchor)
        places = [folder / parts[-2]] if parts[2:] and is_absolute else []
        if len(parts) == 3 and parts[0] == LABELED_DATA:
            places += [above / parts[0] / parts[1] for above in folder.absolute().parents[:4]]
        return next(filter(None, (self._images_in(place).get(stem) for place in places)), None)

    def _images_in(self, folder: Path) -> dict[str, _SameStem]:
        if folder not in self._folders:
            found = self._folders[folder] = {}
            try:
                paths = list(folder.iterdir())
            except (OSError, ValueError):
                paths = []
            for path in paths:
                if path.suffix.lower() in IMAGE_SUFFIXES and path.is_file():
                    found.setdefault(_parts(path.name)[-1], _SameStem()).add(path)
        return self._folders[folder]
