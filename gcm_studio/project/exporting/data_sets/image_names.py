"""The paths by which an export names its images. All start at one root."""

import os
from collections import Counter
from collections.abc import Mapping
from pathlib import Path, PurePosixPath

from gcm_studio.formats.boxes.box_folders import distinct_paths
from gcm_studio.model.name_matching import IMAGE_SUFFIXES, path_parts
from gcm_studio.model.records import Item
from gcm_studio.model.study import Study
from gcm_studio.text import counted, listed


def names_in_place(study: Study) -> tuple[dict[str, str], list[str]]:
    """Paths of images that stay where they are, by item id, and a warning if they are not names.

    Items are left out, and so keep their names, if those lead to their images from one folder.
    """
    linked = {id: item for id, item in study.items.items() if item.image}
    if len({_root(item) for item in linked.values()}) < 2:
        files = {id: _with_suffix(item) for id, item in linked.items()}
        return {id: name for id, name in files.items() if name != linked[id].name}, []
    folder = study.folder.resolve() if study.folder else Path()
    paths = {id: Path(os.path.normpath(folder / item.image)) for id, item in linked.items()}
    # Unlike commonpath, it takes folders on different drives.
    root = os.path.commonprefix([path.parent.parts for path in paths.values()])  # noqa: RUF071
    names = {id: Path(*path.parts[len(root) :]).as_posix() for id, path in paths.items()}
    warning = f"The images lie in several folders, so file_name starts at {Path(*root)}."
    return names, [warning] if any("/" in name for name in names.values()) else []


def _root(item: Item) -> tuple[str, ...]:
    """The folder from which as much as possible of an item's name leads to its image."""
    folders, named = list(PurePosixPath(item.image).parts[:-1]), path_parts(item.name)[:-1]
    while folders and named and folders[-1] == named.pop():
        folders.pop()
    return tuple(folders)


def _with_suffix(item: Item) -> str:
    """An item's name, ending in that of its image's file."""
    file = PurePosixPath(item.image).name
    if PurePosixPath(item.name).suffix.lower() in IMAGE_SUFFIXES and item.name.endswith(file):
        return item.name
    return "/".join([*path_parts(item.name)[:-1], file])


def names_of_copies(
    study: Study, folders: Mapping[str, str], *, flat: bool
) -> tuple[dict[str, str], list[str]]:
    """Safe paths for images that go with an export, by item id, and a warning for any changed.

    No two in one of the `folders` share a stem, since a stem pairs an image with its labels.
    """
    items = list(study.items.values())
    own = [path_parts(_with_suffix(item))[-1 if flat else 0 :] for item in items]
    keys = [(folders.get(item.id, ""), *parts) for item, parts in zip(items, own, strict=True)]
    uses = Counter("/".join(key).casefold() for key in keys)
    places = []
    for item, (folder, *parts) in zip(items, keys, strict=True):
        if uses["/".join([folder, *parts]).casefold()] > 1:
            parts = ["_".join(path_parts(_with_suffix(item)))]
        places.append([folder or "_", *parts])
    names, changed = {}, []
    for item, parts, path in zip(items, own, distinct_paths(places), strict=True):
        stem = path.partition("/")[2]
        names[item.id] = stem + PurePosixPath(item.image).suffix
        if stem != "/".join(parts):
            changed.append(f"{item.name} as {names[item.id]}")
    cause = "to keep them apart or to suit Windows"
    warning = f"Saved {counted(len(changed), 'image')} under new names, {cause}: {listed(changed)}."
    return names, [warning] if changed else []
