"""Gives images their split, and keeps those of one name in two splits apart."""

import os
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from gcm_studio.formats.boxes.class_names import names_near
from gcm_studio.formats.boxes.split_lists import SPLIT_LIST, places_of_splits, split_list
from gcm_studio.formats.contents import Contents, SplitList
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
from gcm_studio.tasks import cancellable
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
    items = _ItemsBySplit(draft)
    for file, split in splits.items():
        for entry in file.boxes.images if file.boxes is not None else ():
            items.users[_key(entry.name)].add(split)
    result = []
    for file in cancellable(files):
        if file in splits and file.boxes is not None:
            names = items.names_in([entry.name for entry in file.boxes.images], splits[file])
            images = [replace(entry, name=names[entry.name]) for entry in file.boxes.images]
            file = replace(file.with_items_renamed(names), boxes=replace(file.boxes, images=images))
        result.append(file)
    if items.apart:
        draft.summary.append(
            "Kept apart from another split's of the same name: "
            f"{counted(len(items.apart), 'image')} ({listed(items.apart, 3)})."
        )
    return result


def _key(name: str) -> tuple[str, ...]:
    return tuple(path_parts(name.casefold()))


class _ItemsBySplit:
    """The project's items, and the splits that they have or are about to get."""

    def __init__(self, draft: Draft) -> None:
        self._draft = draft
        self._splits = splits_of(draft.study)  # by item id
        self._indexes: dict[str, NameIndex[Item]] = {}
        items = draft.items.records.values()
        self._taken = {text for item in items for text in (item.id, item.name)}
        self.users: defaultdict[tuple[str, ...], set[str]] = defaultdict(set)  # splits, by name
        for id, split in self._splits.items():
            if split:
                self.users[_key(draft.items.records[id].name)[-1:]].add(split)
        self.apart: list[str] = []  # the names that were given their split

    def names_in(self, names: list[str], split: str) -> dict[str, str]:
        """Finds or makes the item of each of a split's images, and returns the items' names."""
        index = self._index(split)
        own, anywhere = index.match(names), self._draft.items.match(names)
        result = {}
        for name in names:
            item = anywhere.get(name)
            if item and not self._may_join(item, split):
                item = None
            if item is None or item.name != name:
                item = own.get(name) or item or self._new(name, split)
            index.put(item)
            self._splits[item.id], result[name] = split, item.name
        return result

    def _index(self, split: str) -> NameIndex[Item]:
        if split not in self._indexes:
            alike = {other for other in set(self._splits.values()) if same_split(other, split)}
            ids = (id for id, own in self._splits.items() if own in alike)
            self._indexes[split] = NameIndex(self._draft.items.records[id] for id in ids)
        return self._indexes[split]

    def _may_join(self, item: Item, split: str) -> bool:
        """An item of another split may join only if its image lies in this split's folder."""
        own = self._splits.get(item.id)
        if not own or same_split(own, split):
            return True
        return same_split(split_in_folders(path_parts(item.image)[:-1]), split)

    def _new(self, name: str, split: str) -> Item:
        is_shared = as_text(name) in self._taken or any(
            not same_split(other, split) for other in self.users[_key(name)]
        )
        free = unused(as_text(f"{split}/{name}" if is_shared else name), self._taken)
        item = Item(free, free, self._draft.items.next_order)
        self._draft.put([item])
        self._taken.add(free)
        self.apart += [free] if is_shared else []
        return item


def give_splits(
    draft: Draft, files: Sequence[Contents], imported: Mapping[str, Path], project: Path
) -> None:
    """Give each image the split of a list that names it, or else that of its file or folder."""
    study = draft.study
    boxed = [file for file in files if file.boxes is not None]
    lists = [each for file in files for each in file.split_lists]
    nearby = [] if lists else list(_image_sets_beside(boxed))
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
        if split and id not in stated and id not in study.regions:  # specimens follow their image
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
