"""Warnings about extras: those that a format leaves out, and those that no longer fit their box."""

from collections import Counter
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Sequence

import numpy as np

from gcm_studio.formats.boxes.extras.notation import (
    BOX_KEYS,
    IMAGE_KEYS,
    is_blank,
    is_score,
    members,
    names_among,
    names_in,
    value_of,
)
from gcm_studio.formats.contents import BoxTable
from gcm_studio.formats.extras import Extras, FileExtras
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed

Held = Callable[[Extras], Collection[str] | None]
"""The names that a format holds of some extras, or None for all of them."""

_MOST_NAMES = 30


def _none(_extras: Extras) -> Collection[str]:
    return ()


def files_of(boxes: BoxTable) -> list[FileExtras]:
    """The COCO files that the images and boxes came from, in order of appearance."""
    groups = (*(image.extras for image in boxes.images), *(boxes.extras or ()))
    return list(dict.fromkeys(each.file for own in groups for each in own if each.file))


def _count(
    groups: Iterable[Sequence[Extras]], held: Held, own_keys: Container[str]
) -> Counter[str]:
    counts: Counter[str] = Counter()
    for own in cancellable(groups):
        lost: dict[str, None] = {}
        for each in own:
            if (kept := held(each)) is not None:
                lost |= dict.fromkeys(name for name in names_in(each, own_keys) if name not in kept)
        counts.update(lost.keys())
    return counts


def _phrases(counts: Counter[str], noun: str) -> Iterator[str]:
    """Names that have the same count share a phrase."""
    for number in sorted(set(counts.values()), reverse=True):
        names = [name for name, own in counts.items() if own == number]
        yield f"{listed(names, _MOST_NAMES)} of {counted(number, noun)}"


def _of_files(boxes: BoxTable, of_class: Collection[str]) -> Iterator[str]:
    tops = [members(file.text) for file in files_of(boxes)]
    categories = [each for top in tops for each in value_of(top, "categories") or ()]
    held = ("id", "name", *of_class)
    if names := dict.fromkeys(name for each in categories for name in names_among(each, held)):
        yield f"{listed(names, _MOST_NAMES)} of the classes"
    if names := dict.fromkeys(name for top in tops for name in names_among(top, ("categories",))):
        yield f"{listed(names, _MOST_NAMES)} of the data set"


def left_out(
    boxes: BoxTable,
    title: str,
    of_box: Held = _none,
    of_image: Held = _none,
    *,
    of_class: Collection[str] = (),
    holds_files: bool = False,
    holds_area: bool = False,
) -> list[str]:
    """A warning that names the extras which a format does not hold."""
    counts = _count(boxes.extras or (), of_box, BOX_KEYS)
    if boxes.area is not None and not holds_area:
        plain = np.prod(boxes.corners[:, 2:] - boxes.corners[:, :2], axis=1)
        if number := int((np.isfinite(boxes.area) & ~np.isclose(boxes.area, plain)).sum()):
            counts["area"] = number
    phrases = [
        *_phrases(counts, "box"),
        *_phrases(_count((image.extras for image in boxes.images), of_image, IMAGE_KEYS), "image"),
        *(() if holds_files else _of_files(boxes, of_class)),
    ]
    return [f"Left out of the {title.upper()} export: {'; '.join(phrases)}."] if phrases else []


def not_in_a_run(boxes: BoxTable) -> list[str]:
    """The names of the extras of detections, which a run does not keep."""
    names = _count(boxes.extras or (), _none, BOX_KEYS)
    return [name for name in names if name != "id" and not is_score(name)]


def has_moved(extras: Extras, corners: Sequence[float]) -> bool:
    return extras.corners != tuple(corners)


def stale(boxes: BoxTable, parts: Callable[[Extras], Iterable[str]]) -> list[str]:
    """A warning about moved boxes whose `parts`, such as a mask, are written as they came."""
    names: dict[str, None] = {}
    images = []
    for row, own in enumerate(boxes.extras or ()):
        corners = boxes.corners[row].tolist()
        if found := [name for each in own if has_moved(each, corners) for name in parts(each)]:
            names |= dict.fromkeys(found)
            images.append(boxes.images[boxes.image_index[row]].name)
    if not images:
        return []
    return [
        f"The {' and '.join(names)} of {counted(len(images), 'box')} may no longer fit: the box "
        f"has moved since the import, and nothing else has (on {listed(dict.fromkeys(images))})."
    ]


def drawn_parts(extras: Extras) -> list[str]:
    """The keys of a box's COCO extras that hold coordinates."""
    entry = {} if extras.format == "voc" else members(extras.text)
    return [key for key in ("segmentation", "keypoints") if not is_blank(entry.get(key))]
