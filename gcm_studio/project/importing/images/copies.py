"""Which image files are copies of each other, as when each annotator has a folder of them."""

import hashlib
import os
import unicodedata
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from gcm_studio.model.splits import is_split, same_split
from gcm_studio.project.images.links import link_prefix
from gcm_studio.tasks import cancellable


class Copies:
    """Links to images. Files of one name and the same bytes share the link of the first.

    A file is read only if another has both its name and its size.
    """

    def __init__(self, project: Path, linked: Iterable[str]) -> None:
        self._project = project
        self._prefixes: dict[str, str] = {}
        self._firsts = {link: link for link in linked if link}
        self._groups: dict[tuple[object, ...], list[str]] = {}  # by name, then size, then digest
        for link in self._firsts:
            self._groups.setdefault((file_key(link),), []).append(link)

    def own_link(self, image: Path) -> str:
        """The link to the file itself. Each folder is resolved once, as that reads the disk."""
        folder, name = os.path.split(image)
        if folder not in self._prefixes:
            self._prefixes[folder] = link_prefix(image.parent, self._project)
        return self._prefixes[folder] + name

    def link(self, image: Path) -> str:
        own = self.own_link(image)
        if own not in self._firsts:
            group = self._group_of(own)
            self._firsts[own] = next((each for each in group if _may_merge(each, own)), own)
            if self._firsts[own] == own:
                group.append(own)
        return self._firsts[own]

    def _group_of(self, link: str) -> list[str]:
        key: tuple[object, ...] = (file_key(link),)
        for measure in (self._size, self._digest):
            if key not in self._groups:
                break
            for other in cancellable(self._groups[key]):
                self._groups.setdefault((*key, measure(other)), []).append(other)
            self._groups[key] = []
            key = (*key, measure(link))
        return self._groups.setdefault(key, [])

    def _size(self, link: str) -> int | str:
        """A file's size. One that cannot be read gives its link, and so equals no other."""
        try:
            path = (self._project / link).resolve()
            return path.stat().st_size if path.is_file() else link
        except (OSError, ValueError, RuntimeError):
            return link

    def _digest(self, link: str) -> bytes | str:
        try:
            with (self._project / link).resolve().open("rb") as file:
                return hashlib.file_digest(file, "sha256").digest()
        except OSError:
            return link


def file_key(link: str) -> str:
    """A file's name, however the system that copied it spells its case and accents."""
    return unicodedata.normalize("NFC", link.rpartition("/")[2]).casefold()


def _may_merge(one: str, other: str) -> bool:
    """Whether copies may be merged. An image in two splits must be exported in both.

    >>> _may_merge("ann/val/a.png", "bob/val/a.png"), _may_merge("train/a.png", "val/a.png")
    (True, False)
    """
    first, second = (
        next(filter(is_split, reversed(PurePosixPath(link).parts[-3:-1])), "")
        for link in (one, other)
    )
    return not (first and second) or same_split(first, second)
