"""File names and warnings for the formats that are written as one file per image."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import count

from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import BoxTable, Contents, ItemEntry
from gcm_studio.formats.images.names import safe_stem
from gcm_studio.model.name_matching import path_parts
from gcm_studio.text import counted, folded, listed

ROLES = ("train", "val", "test")
NO_SPLIT = "unassigned"  # names the images that have no split, where others have

_ROLE = re.compile(r"(train|val|test)(?:val|id|idation|ing)?(?:[-_ 0-9].*)?", re.IGNORECASE)


def one_set(contents: Contents, title: str) -> BoxTable:
    """The boxes to write, if they are those of one annotator or run."""
    boxes = contents.detections if contents.boxes is None else contents.boxes
    assert boxes is not None
    if len({*(boxes.repeats or ()), *(done for _, done in boxes.finished)}) > 1:
        raise StudioError(
            f"{title} cannot tell annotators or repeats apart. "
            "Export the consensus, or the marks as CSV or COCO."
        )
    return boxes


def stems(images: Sequence[ItemEntry]) -> list[list[str]]:
    """The stem of each image, after its folders where another image has the same stem."""
    parts = [path_parts(image.name) for image in images]
    uses = Counter(own[-1].casefold() for own in parts)
    return [own if uses[own[-1].casefold()] > 1 else own[-1:] for own in parts]


def distinct_paths(places: Iterable[Sequence[str]]) -> list[str]:
    """Safe paths that differ on every file system, and cannot lead out of the export's folder.

    >>> distinct_paths([["a"], ["A"], ["a_2"], ["..", "con"]])
    ['a', 'A_3', 'a_2', '__/con_']
    """
    paths = ["/".join(map(safe_stem, own)) for own in places]
    wanted, taken, result = set(map(folded, paths)), set(), []
    for path in paths:
        if folded(path) in taken:
            numbered = (f"{path}_{number}" for number in count(2))
            path = next(each for each in numbered if folded(each) not in wanted)
        wanted.add(folded(path))
        taken.add(folded(path))
        result.append(path)
    return result


def file_names(places: Sequence[list[str]], suffix: str) -> list[str]:
    """A safe path for each image's labels. `renamed_files` names those that are not as asked."""
    return [path + suffix for path in distinct_paths(places)]


def renamed_files(
    images: Sequence[ItemEntry], places: Sequence[list[str]], suffix: str
) -> list[str]:
    """A warning that names the images whose files of labels cannot be named as they are."""
    changed = [
        f"{image.name} as {name}"
        for image, own, name in zip(images, places, file_names(places, suffix), strict=True)
        if name != "/".join(own) + suffix
    ]
    cause = "to keep them apart or to suit Windows"
    files = counted(len(changed), "file")
    return [f"Saved {files} of labels under new names, {cause}: {listed(changed)}."] * bool(changed)


def role_of(split: str) -> str:
    """Which of `ROLES` a split's name means, if any.

    >>> [role_of(name) for name in ("Valid", "train2017", "trainval", "test-dev", "valley")]
    ['val', 'train', 'train', 'test', '']
    """
    found = _ROLE.fullmatch(split)
    return found[1].lower() if found else ""


def split_folders(splits: Iterable[str]) -> dict[str, str]:
    """A safe name of a file or folder for each split."""
    names = sorted(set(splits) - {""})
    return dict(zip(names, distinct_paths([name] for name in names), strict=True))


def lost_flags(boxes: BoxTable, title: str, *flags: str) -> list[str]:
    counts = {flag: int(own.sum()) for flag in flags if (own := getattr(boxes, flag)) is not None}
    return [
        f"{title} have no {flag} flag: {counted(number, 'box')} lost it."
        for flag, number in counts.items()
        if number
    ]
