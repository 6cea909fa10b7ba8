"""Pairs folders of labels with their images."""

import os
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path

from gcm_studio.formats.boxes.yolo import with_folder_replaced
from gcm_studio.formats.contents import AnnotatorRepeat, BoxTable, Contents, ItemEntry
from gcm_studio.model.name_matching import path_parts
from gcm_studio.project.importing.annotators import annotator_of, conflict_error
from gcm_studio.project.importing.boxes.image_search import (
    Listing,
    folder_of,
    images_of,
    is_yolo,
    place_of,
    stem_of,
)
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.images.image_items import add_images
from gcm_studio.project.importing.matching import match_names
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted


def with_data_set(paths: list[Path]) -> list[Path]:
    """A data.yaml that is given alone stands for the labels beside it."""
    if len(paths) > 1 or paths[0].suffix.lower() not in (".yaml", ".yml"):
        return paths
    top = paths[0].parent
    return [*paths, *top.glob("labels/"), *sorted(top.glob("*/labels/"))]


def with_images(
    draft: Draft, files: Sequence[Contents], project: Path, named: Sequence[Path]
) -> list[Contents]:
    """Adds the images of folders of labels, and names each file of labels as its image's item.

    They are paired by place and not by name, since train/1.jpg and val/1.jpg are two images.
    Labels in pixels need this only where a name comes twice, or has an image already.
    """
    tables = {file: file.boxes for file in files if file.boxes is not None}
    folders = {file: table for file, table in tables.items() if file.path.is_dir()}
    repeated = _repeated_names(folders, draft.options.annotator_from)
    ambiguous = _ambiguous_stems(draft, tables)
    labels = {
        file: table
        for file, table in tables.items()
        if is_yolo(file) or not ambiguous.isdisjoint(map(stem_of, table.images))
    }
    known = {place_of(e.image): e for file in files for e in file.items if e.image is not None}
    given = {place_of(path) for path in named}
    listing = Listing()
    pairs = {file: images_of(draft, file, known, given, listing) for file in cancellable(labels)}
    _ask_for_annotators(draft, pairs)
    taken = {place_of(e.image): e for own in pairs.values() for e in own.values() if e.image}
    add_images(draft, [Contents(path=project, items=list(taken.values()))], project, named)
    linked = _items_by_link(draft)
    dropped = taken.keys() | _rendered_copies(draft, files, list(known))
    # Unlike commonpath, it takes folders on different drives.
    shared = len(os.path.commonprefix([place_of(f.path).parts for f in labels if f in folders]))  # noqa: RUF071
    result = []
    for file in files:
        if (table := labels.get(file)) is not None:
            names = {
                stem: linked.get(draft.copies.link(entry.image), entry.name)
                for stem, entry in pairs[file].items()
                if entry.image
            }
            if is_yolo(file):
                folder = "/".join(_tail(file.path, shared))
                unpaired = [image.name for image in table.images if stem_of(image) not in names]
                names |= {stem: f"{folder}/{stem}" for stem in unpaired if stem in repeated}
            file = file.with_items_renamed(
                {e.name: names.get(stem_of(e), e.name) for e in file.items}
            )
            file = replace(file, boxes=_renamed(draft, table, names))
        kept = [e for e in file.items if e.image is None or place_of(e.image) not in dropped]
        result.append(replace(file, items=kept))
    return result


def _ambiguous_stems(draft: Draft, tables: dict[Contents, BoxTable]) -> set[str]:
    """The stems that files in two folders use, and those of the project's images."""
    folders = {file: folder_of(file) for file in tables}
    uses = {(folders[file], stem_of(e)) for file, table in tables.items() for e in table.images}
    twice = {stem for stem, number in Counter(stem for _, stem in uses).items() if number > 1}
    return twice | {path_parts(item.name)[-1] for item in draft.study.items.values() if item.image}


def _items_by_link(draft: Draft) -> dict[str, str]:
    """Item names by image link, without the images that several specimens share."""
    items = draft.study.for_task("boxes").items.values()
    uses = Counter(item.image for item in items)
    return {item.image: item.name for item in items if uses[item.image] == 1}


def _ask_for_annotators(draft: Draft, pairs: dict[Contents, dict[str, ItemEntry]]) -> None:
    """Ask who the annotators are where copies of an image have different boxes.

    Under one annotator, the boxes on one copy would replace those on the other.
    """
    if draft.options.annotator or draft.options.annotator_from:
        return
    users: defaultdict[str, list[tuple[Contents, str]]] = defaultdict(list)
    for file, images in pairs.items():
        assert file.boxes is not None
        if not any(by.annotator for _, by in file.boxes.finished):
            for stem, entry in images.items():
                if entry.image:
                    users[draft.copies.link(entry.image)].append((file, stem))
    drawn = cache(_boxes_by_stem)
    for (first, stem), *others in users.values():
        for other, own in others:
            is_copy = pairs[other][own].image != pairs[first][stem].image
            if is_copy and drawn(first)[stem] != drawn(other)[own]:
                paths = (first.path, other.path)
                if len({annotator_of(path, "folder") for path in paths}) > 1:
                    subject = f"the boxes of {quoted(pairs[first][stem].name)}"
                    advice = "If one annotator drew them all, give the name. "
                    raise conflict_error(subject, draft.options, paths, None, advice)


def _boxes_by_stem(file: Contents) -> defaultdict[str, set[tuple[object, ...]]]:
    assert file.boxes is not None
    table, found = file.boxes, defaultdict(set)
    for image, label, corners in zip(
        table.image_index, table.class_index, table.corners, strict=True
    ):
        found[stem_of(table.images[image])].add((table.classes[label].name, *corners.tolist()))
    return found


def _repeated_names(folders: dict[Contents, BoxTable], annotator_from: str | None) -> set[str]:
    """The image names that one annotator's folders use twice. Two annotators may share one."""
    uses: Counter[tuple[str, str]] = Counter()
    for file, table in folders.items():
        annotator = annotator_of(file.path, annotator_from) if annotator_from else ""
        uses.update((annotator, image.name) for image in table.images)
    return {name for (_, name), number in uses.items() if number > 1}


def _tail(folder: Path, shared: int) -> list[str]:
    """The path of a folder's images, without the parts that all such folders share."""
    parts = place_of(folder).parts
    own = list(parts[min(shared, len(parts) - 1) :])
    return with_folder_replaced(own, "labels", "images") or own


def _renamed(draft: Draft, table: BoxTable, names: dict[str, str]) -> BoxTable:
    stems = {stem_of(image) for image in table.images}
    blank = [name for stem, name in names.items() if stem not in stems]
    if blank:
        draft.warnings.append(
            f"With no file of labels, so taken to show no objects, as YOLO does: "
            f"{counted(len(blank), 'image')} ({listed(blank)})."
        )
    images = [replace(image, name=names.get(stem_of(image), image.name)) for image in table.images]
    images += map(ItemEntry, blank)
    finished = [
        *table.finished,
        *((at, AnnotatorRepeat()) for at in range(len(table.images), len(images))),
    ]
    return replace(table, images=images, finished=finished)


def _rendered_copies(draft: Draft, files: Sequence[Contents], images: list[Path]) -> set[Path]:
    """The copies of images, with boxes drawn on, that YOLO saves beside a run's labels."""
    runs = [place_of(file.path) for file in files if file.detections is not None]
    folders = {run.parent for run in runs if run.name == "labels"}
    beside = [path for path in images if path.parent in folders]
    found = match_names((path.name for path in beside), list(draft.study.items.values()))
    copies = {path for path in beside if path.name in found and found[path.name].image}
    if copies:
        draft.summary.append(f"Skipped the run's copies of {counted(len(copies), 'image')}.")
    return copies
