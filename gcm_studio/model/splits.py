"""The names that data sets give their splits, in folders and in the names of files."""

import re
from collections.abc import Sequence

from gcm_studio.model.name_matching import path_parts
from gcm_studio.model.records import SPLIT
from gcm_studio.model.study import Study

_NAME = (
    r"(?P<kind>trainval|train|val|test-dev|test)(?:id|idation|ing)?(?:[_-]?(?P<number>[0-9]{4})"
    r"|(?P<short>[0-9]*))"
)
_WHOLE = re.compile(_NAME, re.IGNORECASE)
_WORD = re.compile(rf"(?<![^\W_]){_NAME}(?![^\W_])", re.IGNORECASE)
_CONTAINERS = frozenset({"labels", "images", "annotations", "jpegimages"})


def is_split(name: str) -> bool:
    return _WHOLE.fullmatch(name) is not None


def same_split(one: str, other: str) -> bool:
    """Whether two names may mean one split.

    >>> same_split("valid", "val2017"), same_split("val2014", "val2017")
    (True, False)
    """
    first, second = _WHOLE.fullmatch(one), _WHOLE.fullmatch(other)
    if not (first and second):
        return one == other
    numbers = {found["number"] or found["short"] for found in (first, second)} - {""}
    return first["kind"].lower() == second["kind"].lower() and len(numbers) < 2


def split_in_name(stem: str) -> str:
    """The one split that a file's name has as a word. Empty if there is none.

    >>> [split_in_name(stem) for stem in ("instances_val2017", "train_val", "contest")]
    ['val2017', '', '']
    """
    words = {found[0] for found in _WORD.finditer(stem)}
    return words.pop() if len(words) == 1 else ""


def split_in_folders(folders: Sequence[str]) -> str:
    """The split of the files in a folder, given as the parts of its path. Empty if there is none.

    >>> paths = ("set/labels/val/day1", "set/valid/labels", "train", "test/set/labels")
    >>> [split_in_folders(path.split("/")) for path in paths]
    ['val', 'valid', 'train', '']
    """
    nearby = list(folders[-1:])
    for place in range(max(len(folders) - 3, 0), len(folders)):
        if folders[place].lower() in _CONTAINERS:
            nearby += [*folders[place + 1 : place + 2], *folders[max(place - 1, 0) : place]]
    return next(filter(is_split, nearby), "")


def splits_of(study: Study) -> dict[str, str]:
    """Each item's split, by id. In a project with no such field, its image's folder tells."""
    if SPLIT in study.field_names:
        return {item: study.data(item).fields.get(SPLIT, "") for item in study.items}
    folders = {
        id: item.image.rpartition("/")[0] or item.name.rpartition("/")[0]
        for id, item in study.items.items()
    }
    splits = {folder: split_in_folders(path_parts(folder)) for folder in set(folders.values())}
    return {item: splits[folder] for item, folder in folders.items()}
