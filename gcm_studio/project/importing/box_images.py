"""Pairs folders of labels with their images."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gcm_studio.formats.contents import BoxTable, Contents, ItemEntry, Pass
from gcm_studio.formats.image_files import IMAGES
from gcm_studio.formats.images import IMAGE_SUFFIXES
from gcm_studio.formats.naming import counted, listed, path_parts
from gcm_studio.formats.source import Source
from gcm_studio.formats.stopping import stoppable
from gcm_studio.formats.yolo import swapped
from gcm_studio.project.importing.annotators import annotator_of
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.matching import match_names
from gcm_studio.project.importing.pictures import add_pictures, link_to


def with_data_set(paths: list[Path]) -> list[Path]:
    """A data.yaml that is given alone stands for the labels beside it."""
    if len(paths) > 1 or paths[0].suffix.lower() not in (".yaml", ".yml"):
        return paths
    top = paths[0].parent
    return [*paths, *top.glob("labels/"), *sorted(top.glob("*/labels/"))]


def with_pictures(
    draft: Draft, files: Sequence[Contents], project: Path, named: Sequence[Path]
) -> list[Contents]:
    """Adds the images of folders of labels, and names each file of labels as its image's item.

    They are paired by place and not by name, since train/1.jpg and val/1.jpg are two images.
    Labels in pixels need this only where a name comes twice.
    """
    folders = {f: f.boxes for f in files if f.boxes is not None and f.path.is_dir() and not f.items}
    repeated = _repeated_names(folders, draft.options.annotator_from)
    labels = {
        file: table
        for file, table in folders.items()
        if table.in_fractions or any(image.name in repeated for image in table.images)
    }
    known = {_place(e.image): e for file in files for e in file.items if e.image is not None}
    given = {_place(path) for path in named}
    pairs = {file: _pictures_of(draft, file, known, given) for file in stoppable(labels)}
    taken = {_place(e.image): e for own in pairs.values() for e in own.values() if e.image}
    add_pictures(draft, [Contents(path=project, items=list(taken.values()))], project, named)
    linked = {item.image: item.name for item in draft.study.items.values()}
    dropped = taken.keys() | _drawn_over(draft, files, list(known))
    # Unlike commonpath, it takes folders on different drives.
    shared = len(os.path.commonprefix([_place(file.path).parts for file in labels]))  # noqa: RUF071
    result = []
    for file in files:
        if (table := labels.get(file)) is not None:
            names = {
                stem: linked.get(link_to(entry.image, project), entry.name)
                for stem, entry in pairs[file].items()
                if entry.image
            }
            if table.in_fractions:
                folder = "/".join(_tail(file.path, shared))
                unpaired = [image.name for image in table.images if _stem(image) not in names]
                names |= {stem: f"{folder}/{stem}" for stem in unpaired if stem in repeated}
            file = replace(file, boxes=_renamed(draft, table, names))
        kept = [e for e in file.items if e.image is None or _place(e.image) not in dropped]
        result.append(replace(file, items=kept))
    return result


def _repeated_names(folders: dict[Contents, BoxTable], annotator_from: str | None) -> set[str]:
    """The images that one person's folders name twice. Two people's folders mean the same one."""
    uses: Counter[tuple[str, str]] = Counter()
    for file, table in folders.items():
        person = annotator_of(file.path, annotator_from) if annotator_from else ""
        uses.update((person, image.name) for image in table.images)
    return {name for (_, name), number in uses.items() if number > 1}


def _place(path: Path) -> Path:
    return Path(os.path.abspath(path))  # noqa: PTH100 - keeps links, which YOLO trees often are


def _stem(image: ItemEntry) -> str:
    return path_parts(image.name)[-1]


def _tail(folder: Path, shared: int) -> list[str]:
    """The path of a folder's images, without the parts that all such folders share."""
    parts = _place(folder).parts
    own = list(parts[min(shared, len(parts) - 1) :])
    return swapped(own, "labels", "images") or own


def _pictures_of(
    draft: Draft, file: Contents, known: dict[Path, ItemEntry], given: set[Path]
) -> dict[str, ItemEntry]:
    """By stem. In an images/ tree, those with no file of labels count too: they show nothing."""
    assert file.boxes is not None
    folder, stems = _place(file.path), {_stem(image) for image in file.boxes.images}
    parts = swapped(folder.parts, "labels", "images") if file.boxes.in_fractions else None
    twin = Path(*parts) if parts and Path(*parts).is_dir() else folder
    is_whole = twin != folder and not given.isdisjoint((folder, *folder.parents))
    try:
        paths = [path for path in sorted(twin.iterdir()) if path.suffix.lower() in IMAGE_SUFFIXES]
    except OSError:
        return {}
    paths = [
        path
        for path in paths
        if path.is_file() and not path.name.startswith(".")
        if path.stem in stems or (is_whole and not (folder / f"{path.stem}.txt").exists())
    ]
    entries = [known[path] for path in paths if path in known]
    if unread := [Source(path) for path in paths if path not in known]:
        for found in IMAGES.read(unread):
            entries += found.items
            draft.warnings += [line for line in found.warnings if line not in draft.warnings]
    return {_stem(entry): entry for entry in entries}


def _renamed(draft: Draft, table: BoxTable, names: dict[str, str]) -> BoxTable:
    stems = {_stem(image) for image in table.images}
    blank = [name for stem, name in names.items() if stem not in stems]
    if blank:
        draft.warnings.append(
            f"With no file of labels, so taken to show no objects, as YOLO does: "
            f"{counted(len(blank), 'image')} ({listed(blank)})."
        )
    images = [replace(image, name=names.get(_stem(image), image.name)) for image in table.images]
    images += map(ItemEntry, blank)
    finished = [(place, Pass()) for place in range(len(images))]
    return replace(table, images=images, finished=finished)


def _drawn_over(draft: Draft, files: Sequence[Contents], pictures: list[Path]) -> set[Path]:
    """YOLO saves copies of the images, with its boxes drawn on, beside a run's labels folder."""
    runs = [_place(file.path) for file in files if file.detections is not None]
    folders = {run.parent for run in runs if run.name == "labels"}
    beside = [path for path in pictures if path.parent in folders]
    found = match_names((path.name for path in beside), list(draft.study.items.values()))
    copies = {path for path in beside if path.name in found and found[path.name].image}
    if copies:
        draft.summary.append(f"Skipped the run's copies of {counted(len(copies), 'image')}.")
    return copies
