"""The YOLO format, and writing it: a tree of labels, with a data.yaml that names the classes."""

import os
import re
from collections.abc import Sequence
from itertools import count
from pathlib import PurePosixPath

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.boxes.box_folders import file_names, lost_flags, one_set, stems
from gcm_studio.formats.boxes.yolo_lines import looks_like_yolo, read_yolo
from gcm_studio.formats.contents import BoxTable, ClassEntry, Contents, ItemEntry
from gcm_studio.formats.format import Format, Written
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.name_matching import path_parts
from gcm_studio.text import counted, listed

_TITLE = "YOLO files"
_SPLITS = {"train": ("train",), "val": ("val", "valid", "validation"), "test": ("test",)}


def with_folder_replaced(parts: Sequence[str], old: str, new: str) -> list[str] | None:
    """A path with its last folder named `old` as `new`: how YOLO pairs images and labels.

    >>> with_folder_replaced(["set", "labels", "val"], "labels", "images")
    ['set', 'images', 'val']
    """
    places = [place for place, part in enumerate(parts) if part == old]
    return [*parts[: places[-1]], new, *parts[places[-1] + 1 :]] if places else None


def class_numbers(classes: Sequence[ClassEntry]) -> dict[str, int]:
    """YOLO class numbers by name. Imported ones are kept; ids that start at 1 are renumbered.

    >>> class_numbers([ClassEntry("b", "7"), ClassEntry("new"), ClassEntry("a", "1")])
    {'a': 0, 'b': 1, 'new': 2}
    """
    owners: dict[int, str] = {}
    for entry in classes:
        if re.fullmatch(r"[0-9]{1,5}", entry.source_id):
            owners.setdefault(int(entry.source_id), entry.name)
    if 0 not in owners and not any(name == str(number) for number, name in owners.items()):
        owners = dict(enumerate(owners[id] for id in sorted(owners)))
    numbers = {name: number for number, name in owners.items()}
    rest = [entry.name for entry in classes if entry.name not in numbers]
    return numbers | dict(zip(rest, count(max(owners, default=-1) + 1), strict=False))


def _places(images: Sequence[ItemEntry]) -> list[list[str]]:
    """Where each image's labels go. Images from a YOLO tree keep their training split."""
    trees = [
        with_folder_replaced(path_parts(image.link), "images", "labels") or [] for image in images
    ]
    if not trees or not all("labels" in tree[:-1] for tree in trees):
        return [["labels", *stem] for stem in stems(images)]
    tops = [tree[: len(tree) - 1 - tree[::-1].index("labels")] for tree in trees]
    shared = len(os.path.commonprefix(tops))  # noqa: RUF071 - of lists of folders, not of letters
    return [tree[shared:] for tree in trees]


def _data_yaml(numbers: dict[str, int], files: Sequence[str]) -> bytes:
    import yaml

    label_folders = sorted({PurePosixPath(name).parent.parts for name in files})
    folders = [with_folder_replaced(parts, "labels", "images") or [] for parts in label_folders]
    data: dict[str, object] = {}
    for split, words in _SPLITS.items():
        own = [parts for parts in folders if any(part.startswith(words) for part in parts)]
        paths = ["/".join(parts) for parts in (own if own or split == "test" else folders)]
        if paths:
            data[split] = paths if paths[1:] else paths[0]
    names = {number: name for name, number in numbers.items()}
    data["names"] = {n: names.get(n, str(n)) for n in range(max(names, default=-1) + 1)}
    return yaml.safe_dump(data, allow_unicode=True, sort_keys=False).encode()


def _fractions(boxes: BoxTable) -> Floats:
    drawn_on = [boxes.images[place] for place in np.unique(boxes.image_index).tolist()]
    if unsized := [image.name for image in drawn_on if not image.width or not image.height]:
        raise StudioError(
            f"YOLO needs each image's size, and that of {counted(len(unsized), 'image')} is not "
            f"known: {listed(unsized)}. Import the images first."
        )
    sizes = np.array([(image.width, image.height) * 2 for image in boxes.images], np.float64)
    return np.asarray(boxes.corners / sizes.reshape(-1, 4)[boxes.image_index])


def _write(contents: Contents) -> Written:
    boxes = one_set(contents, _TITLE)
    numbers, corners = class_numbers(boxes.classes), _fractions(boxes)
    low, high = corners[:, :2], corners[:, 2:]
    values = np.hstack([(low + high) / 2, high - low]).round(15)
    if contents.detections is not None:
        values = np.column_stack([values, boxes.ranking_scores()])
    texts: list[list[str]] = [[] for _ in boxes.images]
    for image, label, row in zip(boxes.image_index, boxes.class_index, values, strict=True):
        words = " ".join(np.format_float_positional(value, trim="0") for value in row)
        texts[image].append(f"{numbers[boxes.classes[label].name]} {words}\n")
    names = file_names(boxes.images, _places(boxes.images), ".txt")
    files = {name: "".join(text).encode() for name, text in zip(names, texts, strict=True)}
    warnings = lost_flags(boxes, _TITLE, "difficult", "crowd")
    if outside := int((np.abs(corners - 0.5) > 0.5 + 1e-5).any(axis=1).sum()):
        warnings.append(f"Past the edge of the image, and not clipped: {counted(outside, 'box')}.")
    return Written(files | {"data.yaml": _data_yaml(numbers, names)}, warnings)


YOLO = Format(
    name="yolo",
    title="YOLO labels",
    suffixes=(".txt",),
    recognises=looks_like_yolo,
    read=read_yolo,
    write=_write,
    subjects=("boxes",),
    file_per_image=True,
)
