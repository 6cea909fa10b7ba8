"""Gives images their split, and keeps those of one name in two splits apart."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gcm_studio.formats.boxes.class_names import names_near
from gcm_studio.formats.boxes.split_lists import SPLIT_LIST, places_of_splits, split_list
from gcm_studio.formats.contents import BoxTable, Contents, SplitList
from gcm_studio.formats.source import Source
from gcm_studio.model.name_matching import path_parts
from gcm_studio.model.records import SPLIT, Item
from gcm_studio.model.splits import (
    is_split,
    same_split,
    split_in_folders,
    split_in_name,
    splits_of,
)
from gcm_studio.project.importing.boxes.image_search import is_yolo, place_of
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.matching import NameIndex
from gcm_studio.text import as_text, counted, listed, unused


def split_of_path(path: Path) -> str:
    """The split that a folder, or a file of many images, is named for. Empty if none."""
    parts = place_of(path).parts
    if path.is_dir():
        return split_in_folders(parts)
    return split_in_name(path.stem) or split_in_folders(parts[:-1])


def _split_of_file(file: Contents) -> str:
    if file.boxes is None:
        return ""
    images = file.boxes.images
    if len(images) == 1 and path_parts(images[0].name)[-1] == file.path.stem:
        return split_of_path(file.path.parent)  # train_007.json is named for its image
    return split_of_path(file.path)


def with_splits_apart(draft: Draft, files: Sequence[Contents]) -> list[Contents]:
    """The files, with the split before each name that another split has too."""
    splits = {file: split for file in files if (split := _split_of_file(file))}
    if not splits:
        return list(files)
    users: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)
    for file, split in splits.items():
        for entry in file.boxes.images if file.boxes is not None else ():
            users[_key(entry.name)].add(split)
    repeated = {key for key, own in users.items() if len(own) > 1}
    owners = splits_of(draft.study)
    result = []
    for file in files:
        if file in splits and file.boxes is not None:
            names = _names_in(draft, file.boxes, splits[file], repeated, owners)
            images = [replace(entry, name=names[entry.name]) for entry in file.boxes.images]
            file = replace(file.with_items_renamed(names), boxes=replace(file.boxes, images=images))
        result.append(file)
    return result


def _key(name: str) -> tuple[str, ...]:
    return tuple(path_parts(name.casefold()))


def _names_in(
    draft: Draft,
    table: BoxTable,
    split: str,
    repeated: set[tuple[str, ...]],
    owners: dict[str, str],
) -> dict[str, str]:
    """Finds or makes the item of each image in a split, and returns their names by the table's.

    `owners` holds the items' splits, and gains those that are settled here.
    """
    names = [entry.name for entry in table.images]
    alike = {other for other in set(owners.values()) if same_split(other, split)}
    own = NameIndex(draft.items.records[id] for id in owners if owners[id] in alike).match(names)
    anywhere = draft.items.match(name for name in names if name not in own)
    taken = {text for item in draft.items.records.values() for text in (item.id, item.name)}
    stems = {_key(draft.items.records[id].name)[-1:] for id in owners if owners[id] not in alike}
    result, apart = {}, []
    for name in names:
        item = own.get(name) or anywhere.get(name)
        if item and name not in own and owners.get(item.id):
            # An image that lies in this split's folder was paired by its place, and has moved.
            has_moved = same_split(split_in_folders(path_parts(item.image)[:-1]), split)
            item = item if has_moved else None
        if item is None:
            is_shared = _key(name) in repeated or _key(name) in stems or as_text(name) in taken
            free = unused(as_text(f"{split}/{name}" if is_shared else name), taken)
            item = Item(free, free, draft.items.next_order)
            draft.put([item])
            taken.add(free)
            apart += [free] if is_shared else []
        owners[item.id], result[name] = split, item.name
    if apart:
        draft.summary.append(
            f"Kept apart from another split's of the same name: {counted(len(apart), 'image')} "
            f"({listed(apart, 3)})."
        )
    return result


def give_splits(
    draft: Draft, files: Sequence[Contents], imported: Mapping[str, Path], project: Path
) -> None:
    """Give each image the split of a list that names it, or else that of its file or folder."""
    study = draft.study
    boxed = [file for file in files if file.boxes is not None]
    lists = [each for file in files for each in file.split_lists]
    nearby = [each for each in _image_sets_beside(boxed) if not lists]
    folders: dict[Path, str] = {}
    for key, place in _places_in_yaml(files):
        if place.is_dir():
            folders.setdefault(place.resolve(), key)
        elif place.suffix.lower() == ".txt":
            lists = [each for each in lists if place_of(each.path) != place_of(place)]
            name = place.stem if is_split(place.stem) else key
            nearby.append(split_list(Source(place), name))

    splits: dict[str, str] = {}
    of_files = {file.path: _split_of_file(file) for file in boxed}
    has_boxes = bool(boxed) or study.item_noun == "image"
    top = project.resolve()
    for id, path in imported.items() if has_boxes else ():
        item = study.items[id]
        image = Path(os.path.normpath(top / item.image)) if item.image else None
        splits[id] = (
            of_files.get(path)
            or split_in_folders(path_parts(item.name)[:-1])
            or (split_in_folders(image.parts[:-1]) if image else "")
            or next((folders[f] for f in image.parents if f in folders) if image else iter(()), "")
        )
    splits |= {id: split for id, split in _listed(draft, nearby).items() if id in imported}
    splits |= _listed(draft, lists)
    stated = {item for item, fields in draft.given_fields if SPLIT in map(str.casefold, fields)}
    for id, split in splits.items():
        if split and id not in stated:
            draft.give_fields(id, {SPLIT: split})


def _places_in_yaml(files: Sequence[Contents]) -> Iterator[tuple[str, Path]]:
    described = [file for file in files if file.class_names]
    if not described:
        described = [near for file in files if is_yolo(file) for near in names_near(file.path)]
    for path in dict.fromkeys(file.path for file in described):
        if path.suffix.lower() in (".yaml", ".yml"):
            yield from places_of_splits(Source(path))


def _image_sets_beside(boxed: Sequence[Contents]) -> Iterator[SplitList]:
    """VOC's lists, where its Annotations were imported without them."""
    for file in boxed:
        folder = place_of(file.path)
        if folder.name == "Annotations":
            paths = sorted((folder.parent / "ImageSets" / "Main").glob("*.txt"))
            for found in SPLIT_LIST.read([Source(path) for path in paths]) if paths else ():
                yield from found.split_lists


def _listed(draft: Draft, lists: Sequence[SplitList]) -> dict[str, str]:
    """Splits by item id. A list such as trainval counts only for images that no other has."""
    splits: dict[str, str] = {}
    for each in sorted(lists, key=_precedence):
        found = draft.items.match(each.names)
        if lost := [name for name in each.names if name not in found]:
            draft.warnings.append(
                f"{each.path.name} lists {counted(len(lost), 'image')} that the project lacks, or "
                f"has several of: {listed(lost, 3)}."
            )
        twice = [
            item.name
            for item in found.values()
            if splits.setdefault(item.id, each.split) != each.split
        ]
        if twice and not same_split(each.split, "trainval"):
            draft.warnings.append(
                f"{each.path.name} lists {counted(len(twice), 'image')} of another split, which "
                f"is kept: {listed(twice, 3)}."
            )
    return splits


def _precedence(each: SplitList) -> tuple[bool, bool, bool]:
    split = each.split
    return (not is_split(split), same_split(split, "trainval"), not same_split(split, "train"))
