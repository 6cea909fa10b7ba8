"""The ids of a COCO export: those that were imported, as far as one file can hold them."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass

import msgspec

from gcm_studio.formats.boxes.extras.notation import JsonObject, members, value_of
from gcm_studio.formats.contents import ClassEntry, ItemEntry
from gcm_studio.formats.extras import FileExtras, of_format
from gcm_studio.text import counted, listed

CocoId = int | float | str


def id_text(value: CocoId | None) -> str:
    """An id as text, so that 7, 7.0 and "7" are the same."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


def _whole(text: str) -> int | None:
    return int(text) if re.fullmatch(r"-?[0-9]{1,18}", text) else None


@dataclass(frozen=True)
class Numbering:
    ids: dict[str, CocoId]  # by name
    changed: list[str]  # the names whose own id was taken by an earlier one


def _numbering(own_ids: Mapping[str, CocoId | None]) -> Numbering:
    owners: dict[str, str] = {}
    ids = {
        name: id
        for name, id in own_ids.items()
        if id is not None and owners.setdefault(id_text(id), name) == name
    }
    # In the order of their names, by which tied scores were ranked before they had ids.
    rest = sorted(name for name in own_ids if name not in ids)
    start = max([0, *(_whole(text) or 0 for text in owners)]) + 1
    are_texts = any(isinstance(id, str) for id in ids.values())  # pycocotools sorts them
    ids |= {name: str(id) if are_texts else id for id, name in enumerate(rest, start)}
    return Numbering(ids, [name for name in rest if own_ids[name] is not None])


def coco_ids(entries: Sequence[ItemEntry | ClassEntry]) -> dict[str, CocoId]:
    """COCO ids by name: an entry's imported id if it is a free integer, or else a new one."""
    return _numbering({entry.name: _whole(entry.source_id) for entry in entries}).ids


def number_images(images: Sequence[ItemEntry], in_truth: Collection[str]) -> Numbering:
    """Where images share an id, the first of those `in_truth` keeps it."""
    own_ids: dict[str, CocoId | None] = {}
    for image in sorted(images, key=lambda image: image.name not in in_truth):
        given = of_format(image.extras, "coco")
        own_ids[image.name] = (
            value_of(members(given.text), "id") if given else _whole(image.source_id)
        )
    return _numbering(own_ids)


def categories_of(file: FileExtras) -> Iterator[tuple[str, JsonObject]]:
    """Each category under its class's name or, if it made no class, under one that none has."""
    texts = msgspec.json.decode(members(file.text).get("categories", "[]"), type=list[msgspec.Raw])
    for name, category in zip(file.classes, map(members, texts), strict=False):
        yield name or f"\0{id_text(value_of(category, 'id'))}", category


def number_classes(classes: Sequence[ClassEntry], files: Sequence[FileExtras]) -> Numbering:
    """The ids of the files that are being exported come first: another split may have its own."""
    own_ids: dict[str, CocoId | None] = {}
    for name, category in (pair for file in files for pair in categories_of(file)):
        own_ids.setdefault(name, value_of(category, "id"))
    for entry in classes:
        own_ids.setdefault(entry.name, _whole(entry.source_id))
    return _numbering(own_ids)


def set_id(entry: JsonObject, key: str, id: CocoId) -> bool:
    """Set an id, but leave its spelling if it is the same. Returns whether another was there."""
    before = value_of(entry, key)
    if id_text(before) == id_text(id):
        return False
    entry[key] = id
    return before is not None


def number_annotations(annotations: Sequence[JsonObject]) -> list[str]:
    """Give each annotation an id of its own that is not 0. Returns notes on those that changed."""
    texts = [id_text(value_of(annotation, "id")) for annotation in annotations]
    numbers = [_whole(text) for text in texts]
    notes = []
    if 0 in numbers:
        shift = 1 - min(number for number in numbers if number is not None)
        notes.append(
            f"Annotation ids are raised by {shift}, since pycocotools takes id 0 for no match."
        )
        for row, number in enumerate(numbers):
            if number is not None:
                numbers[row] = annotations[row]["id"] = number + shift
                texts[row] = str(number + shift)
    last, taken, repeated = max([0, *filter(None, numbers)]), {""}, 0
    for annotation, text in zip(annotations, texts, strict=True):
        if text in taken:
            annotation["id"] = last = last + 1
            repeated += bool(text)
        taken.add(text)
    return notes + renumbered(repeated, "annotation")


def renumbered(number: int, noun: str, names: Sequence[str] = ()) -> list[str]:
    which = f" ({listed(names)})" if names else ""
    note = (
        f"New ids for {counted(number, noun)}{which}, since ids must be unique in one file. "
        "If they come from several splits, export each by itself to keep its own."
    )
    return [note] if number else []
