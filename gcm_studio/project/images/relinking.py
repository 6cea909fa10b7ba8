"""Finding images that have moved."""

import filecmp
import os
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from itertools import takewhile
from pathlib import Path, PurePath

from msgspec.structs import replace

from gcm_studio.errors import InputError
from gcm_studio.formats.images.reading import image_size, read_thumbnail
from gcm_studio.model.change import Change
from gcm_studio.model.records import Item
from gcm_studio.model.study import Study
from gcm_studio.project.images.links import link_to
from gcm_studio.tasks import Progress, no_progress
from gcm_studio.text import counted, folded


@dataclass(frozen=True)
class FoundImage:
    link: str
    size: tuple[int, int]


@dataclass(frozen=True)
class Search:
    """The result of a search for lost images, by item id."""

    found: dict[str, FoundImage] = field(default_factory=dict)
    left: dict[str, str] = field(default_factory=dict)  # why it has no image still


def lost_images(
    study: Study, project: Path, shown: str = "", progress: Progress = no_progress
) -> dict[str, str]:
    """The cause, by id, for each item whose image does not open or is of another size.

    Only the image of the item `shown` is read beyond its header.
    """
    lost = {}
    for number, item in enumerate(study.items.values()):
        progress(number / len(study.items))
        try:
            if item.image and (mismatch := other_size(item, image_size(project / item.image))):
                lost[item.id] = mismatch
            elif item.image and item.id == shown:
                read_thumbnail(project / item.image, 8)
        except InputError as error:
            gone = isinstance(error.__cause__, FileNotFoundError | NotADirectoryError)
            where = (project / item.image).resolve()
            lost[item.id] = f"Not at {where}" if gone else _sentence(error.cause)
    return lost


def search_folder(
    study: Study,
    project: Path,
    lost: Collection[str],
    folder: Path,
    progress: Progress = no_progress,
) -> Search:
    """Look in a folder, and all below it, for files of the same name and size in pixels."""
    links: defaultdict[str, set[str]] = defaultdict(set)
    for item in study.items.values():
        if item.image:
            links[_parts(item.image)[-1]].add(item.image)
    files: defaultdict[str, list[Path]] = defaultdict(list)
    for parent, _, names in os.walk(folder):
        progress(0.0)
        for name in names:
            if (key := folded(name)) in links:
                files[key].append(Path(parent, name).absolute())
    search = Search()
    for number, item in enumerate(study.items[one] for one in lost):
        progress(number / len(lost))
        name, old = _parts(item.image)[-1], (project / item.image).resolve()
        others = sorted(path for path in files[name] if path.resolve() != old)
        outcome = _choose(item, others, links[name] - {item.image}, project)
        if isinstance(outcome, FoundImage):
            search.found[item.id] = outcome
        else:
            search.left[item.id] = outcome
    return search


def relink(study: Study, found: dict[str, FoundImage]) -> Change:
    items = tuple(
        replace(study.items[item], image=one.link, width=one.size[0], height=one.size[1])
        for item, one in found.items()
        if item in study.items
    )
    return Change(f"relink {counted(len(items), 'image')}", items)


def other_size(item: Item, size: tuple[int, int]) -> str:
    """What is wrong with an image of this size for an item; empty if nothing is."""
    if not (item.width and item.height) or size == (item.width, item.height):
        return ""
    turned = " It may have been turned." if size == (item.height, item.width) else ""
    return (
        f"The file is {size[0]} × {size[1]} pixels, but it was imported as "
        f"{item.width} × {item.height}, so its marks would not fit.{turned}"
    )


def _choose(item: Item, files: list[Path], namesakes: set[str], project: Path) -> FoundImage | str:
    """The file that fits an item, or why none does. Parent folders decide among equal names."""
    if not files:
        return "No file of this name is in that folder."
    likeness = {path: _shared_tail(item.image, path) for path in files}
    own = [p for p in files if all(_shared_tail(link, p) < likeness[p] for link in namesakes)]
    sizes, reason = {}, "A file of this name is there, but it may belong to another image."
    for path in sorted(own, key=likeness.__getitem__):
        try:
            size = image_size(path)
        except InputError as error:
            reason = _sentence(error.cause)
            continue
        if mismatch := other_size(item, size):
            reason = mismatch
        else:
            sizes[path] = size
    if not sizes:
        return reason
    closest = max(likeness[path] for path in sizes)
    first, *others = (path for path in sizes if likeness[path] == closest)
    if not all(filecmp.cmp(first, other, shallow=False) for other in others):
        return f"{len(others) + 1} different files fit. Choose the folder that holds the right one."
    return FoundImage(link_to(first, project), sizes[first])


def _shared_tail(link: str, path: Path) -> int:
    pairs = zip(reversed(_parts(link)), reversed(_parts(path)), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _parts(path: str | Path) -> list[str]:
    return [folded(part) for part in PurePath(path).parts] or [""]


def _sentence(cause: str) -> str:
    return f"{cause[:1].upper()}{cause[1:]}."
