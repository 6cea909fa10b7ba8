"""Which item or class a name in a file stands for."""

import re
from collections import defaultdict
from collections.abc import Callable, Sequence

import numpy as np

from gcm_studio.geometry.arrays import Ints
from gcm_studio.model.records import BoxClass, Item

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp", ".gif"})

# Eight random hex digits, which no date, counter or UUID is taken for.
_UPLOAD_PREFIX = re.compile(
    r"^(?!(?:19|20)[0-9]{6}|000[0-9]{5})[0-9a-f]{8}-(?![0-9a-f]{4}-[0-9a-f]{4}-)(?=.)"
)


def before_upload(stem: str) -> str:
    """A file's stem without the prefix that Label Studio gives an upload.

    >>> before_upload("3fa85f64-yard"), before_upload("20240131-yard")
    ('yard', '20240131-yard')
    """
    return _UPLOAD_PREFIX.sub("", stem)


def path_parts(name: str) -> list[str]:
    """The folders and stem of an image's name. Only an image's suffix counts as a suffix.

    >>> path_parts("./day 1/a.PNG"), path_parts("axe-2.20")
    (['day 1', 'a'], ['axe-2.20'])
    """
    stem, dot, suffix = name.rpartition(".")
    bare = stem if f"{dot}{suffix}".lower() in IMAGE_SUFFIXES else name
    return [part for part in re.split(r"[/\\]", bare) if part not in ("", ".")] or [name]


def match_items(names: Sequence[str], items: Sequence[Item]) -> Ints:
    """The index of the item that each id or image name means, or -1."""
    return _numbers(names, items, lambda name: path_parts(name)[-1].casefold())


def match_classes(names: Sequence[str], classes: Sequence[BoxClass]) -> Ints:
    """The index of the class that each id or name means, or -1."""
    return _numbers(names, classes, str.casefold)


def _numbers(
    names: Sequence[str], records: Sequence[Item | BoxClass], loosen: Callable[[str], str]
) -> Ints:
    """The record that each name means, or -1 if none or several fit it equally well."""
    by_id = {record.id: number for number, record in enumerate(records)}
    if all(name in by_id for name in names):
        return np.array([by_id[name] for name in names], dtype=np.int64)
    fits: defaultdict[tuple[str, str], list[int]] = defaultdict(list)
    for number, record in enumerate(records):
        fits["id", record.id].append(number)
        fits["name", record.name].append(number)
        fits["loose", loosen(record.name)].append(number)
        fits["upload", before_upload(loosen(record.name))].append(number)
        if record.source_id:
            fits["source", record.source_id].append(number)

    def number_of(name: str) -> int:
        found = (
            fits.get(("id", name))
            or fits.get(("name", name))
            or fits.get(("loose", loosen(name)))
            or fits.get(("source", name))
            or fits.get(("upload", loosen(name)), [])
        )
        return found[0] if len(found) == 1 else -1

    return np.array([number_of(name) for name in names], dtype=np.int64)
