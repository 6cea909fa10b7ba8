"""The YOLO format, and writing it: a tree of labels, with a data.yaml that names the classes."""

import os
import re
from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path, PurePosixPath

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.boxes.box_folders import (
    NO_SPLIT,
    file_names,
    lost_flags,
    one_set,
    renamed_files,
    role_of,
    split_folders,
    stems,
)
from gcm_studio.formats.boxes.extras.left_out import drawn_parts, left_out, stale
from gcm_studio.formats.boxes.yolo_lines import looks_like_yolo, read_yolo
from gcm_studio.formats.boxes.yolo_shapes import FORMAT, YoloShapes, shapes_to_write
from gcm_studio.formats.contents import BoxTable, ClassEntry, Contents, ItemEntry, Poses
from gcm_studio.formats.format import Format, Written
from gcm_studio.formats.pose.yolo_keypoints import description_of
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.name_matching import path_parts
from gcm_studio.model.records import SPLIT
from gcm_studio.text import counted, listed

_TITLE = "YOLO files"
_YAML_KEYS = ("names", "nc", "path", "download")  # which a split's name must not take


def with_folder_replaced(parts: Sequence[str], old: str, new: str) -> list[str] | None:
    """A path with its last folder named `old` as `new`: how YOLO pairs images and labels.

    >>> with_folder_replaced(["set", "labels", "val"], "labels", "images")
    ['set', 'images', 'val']
    """
    places = [place for place, part in enumerate(parts) if part == old]
    return [*parts[: places[-1]], new, *parts[places[-1] + 1 :]] if places else None


def class_numbers(classes: Sequence[ClassEntry]) -> dict[str, int]:
    """YOLO class numbers by name. Fixed or imported ones stay; ids from 1 are renumbered.

    >>> class_numbers([ClassEntry("b", "7"), ClassEntry("new"), ClassEntry("a", "1")])
    {'a': 0, 'b': 1, 'new': 2}
    """
    owners: dict[int, str] = {}
    for entry in classes:
        if entry.number is not None:
            owners.setdefault(entry.number, entry.name)
    if not owners:
        for entry in classes:
            if re.fullmatch(r"[0-9]{1,5}", entry.source_id):
                owners.setdefault(int(entry.source_id), entry.name)
        if 0 not in owners and not any(name == str(number) for number, name in owners.items()):
            owners = dict(enumerate(owners[id] for id in sorted(owners)))
    numbers = {name: number for number, name in owners.items()}
    rest = [entry.name for entry in classes if entry.name not in numbers]
    return numbers | dict(zip(rest, count(max(owners, default=-1) + 1), strict=False))


def _tree_places(images: Sequence[ItemEntry]) -> list[list[str]] | None:
    """The places of labels in the YOLO tree that the images lie in, if they do."""
    trees = [
        with_folder_replaced(path_parts(image.link), "images", "labels") or [] for image in images
    ]
    if not trees or not all("labels" in tree[:-1] for tree in trees):
        return None
    tops = [tree[: len(tree) - 1 - tree[::-1].index("labels")] for tree in trees]
    shared = len(os.path.commonprefix(tops))  # noqa: RUF071 - of lists of folders, not of letters
    # A split that is exported alone keeps its folder, as in train/labels.
    shared -= bool(shared and tops[0][shared - 1] == images[0].fields.get(SPLIT))
    return [tree[shared:] for tree in trees]


def _places_in(out: Path, images: Sequence[ItemEntry]) -> list[list[str]] | None:
    """The places where YOLO looks for labels, if the export's folder holds the images already."""
    places, top = [], out.resolve()
    for image in images:
        if image.image is None or not image.image.is_relative_to(top):
            return None
        own = [*image.image.relative_to(top).parent.parts, image.image.stem]
        in_tree = with_folder_replaced(own[:-1], "images", "labels")
        if in_tree is None and not image.image.with_suffix(".txt").exists():
            return None
        places.append([*(in_tree or own[:-1]), own[-1]])
    return places


def _split_places(images: Sequence[ItemEntry], splits: Sequence[str]) -> list[list[str]]:
    """A folder of labels for each split. A file is named after its image's file, where known."""
    folders = split_folders(splits)
    places: list[list[str]] = [[] for _ in images]
    for split in set(splits):
        rows = [row for row, own in enumerate(splits) if own == split]
        top = ["labels", folders.get(split, NO_SPLIT)] if folders else ["labels"]
        for row, stem in zip(rows, stems([_as_file(images[row]) for row in rows]), strict=True):
            places[row] = [*top, *(stem[1:] if stem[1:] and stem[0] == split else stem)]
    return places


def _as_file(image: ItemEntry) -> ItemEntry:
    folders = path_parts(image.name)[:-1]
    in_place = "/".join([*folders, image.image_name]) if image.image_name else image.name
    return ItemEntry(image.file_name or in_place)


def _places(contents: Contents, images: Sequence[ItemEntry], splits: list[str]) -> list[list[str]]:
    """Where each image's labels go, with no suffix."""
    if contents.with_images:
        return _split_places(images, splits)
    if in_place := _places_in(contents.path, images):
        return in_place
    tree = _tree_places(images)
    if tree and _has_a_folder_each(tree, splits):
        pairs = zip(tree, splits, strict=True)
        if all(not split or _shows(place[:-1], split) for place, split in pairs):
            return tree
    return _split_places(images, splits)


def _shows(folders: Sequence[str], split: str) -> bool:
    return split in folders or role_of(split) in filter(None, map(role_of, folders))


def _has_a_folder_each(places: Sequence[Sequence[str]], splits: Sequence[str]) -> bool:
    """Whether no folder holds two splits. YOLO takes the folders inside a folder for its own."""
    pairs = {(tuple(place[:-1]), split) for place, split in zip(places, splits, strict=True)}
    owners = dict(pairs)
    return all(
        owners.get(folder[:depth], split) == split
        for folder, split in pairs
        for depth in range(len(folder) + 1)
    )


def _image_folder(label: str) -> str:
    folder = PurePosixPath(label).parent.parts
    return "/".join(with_folder_replaced(folder, "labels", "images") or folder) or "."


def _split_sources(
    images: Sequence[ItemEntry], labels: Sequence[str], splits: Sequence[str]
) -> tuple[dict[str, list[str]], dict[str, bytes]]:
    """The folders of each split's images or, where splits share a folder, lists of them."""
    by_folder = _has_a_folder_each([label.split("/") for label in labels], splits)
    members: defaultdict[str, list[str]] = defaultdict(list)
    for image, label, split in zip(images, labels, splits, strict=True):
        folder = _image_folder(label)
        members[split].append(folder if by_folder else f"./{folder}/{image.image_name}\n")
    if by_folder:
        return {split: _outermost(own) for split, own in members.items()}, {}
    names = {split: f"{name}.txt" for split, name in split_folders(splits).items()}
    lists = {name: "".join(members[split]).encode() for split, name in names.items()}
    return {split: [name] for split, name in names.items()}, lists


def _outermost(folders: Sequence[str]) -> list[str]:
    own = set(folders)
    return sorted(each for each in own if own.isdisjoint(map(str, PurePosixPath(each).parents)))


def _data_yaml(
    numbers: dict[str, int],
    sources: dict[str, list[str]],
    shapes: YoloShapes | None,
    poses: Poses | None,
) -> tuple[bytes, list[str]]:
    """The file that describes the data set, and a warning if YOLO cannot train from it."""
    import yaml

    paths: dict[str, list[str]] = {"train": [], "val": []}
    if not any(sources):
        paths = dict.fromkeys(paths, sources.get("", []))
    for split, own in sorted(sources.items()):
        if split:
            key = role_of(split) or (f"{split}_split" if split in _YAML_KEYS else split)
            paths[key] = [*paths.get(key, ()), *own]
    data: dict[str, object] = {
        key: own if own[1:] else next(iter(own), None) for key, own in paths.items()
    }
    if shapes and poses:
        data |= description_of(poses, sorted(numbers.values()))
    elif shapes and shapes.keypoint:
        data["kpt_shape"] = [len(shapes.rows[0]) // shapes.keypoint, shapes.keypoint]
    names = {number: name for name, number in numbers.items()}
    data["names"] = {n: names.get(n, str(n)) for n in range(max(names, default=-1) + 1)}
    lacking = " or ".join(key for key, own in paths.items() if not own)
    warning = f"data.yaml has no {lacking} split, which YOLO needs in order to train."
    text = yaml.safe_dump(data, allow_unicode=True, sort_keys=False)
    return text.encode(), [warning] if lacking else []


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
    rows, shapes = list(values), shapes_to_write(boxes)
    if shapes:
        rows = [
            np.hstack([box[: 4 if shapes.keypoint else 0], own.round(10), box[4:]])
            for box, own in zip(values, shapes.rows, strict=True)
        ]
    texts: list[list[str]] = [[] for _ in boxes.images]
    for image, label, row in zip(boxes.image_index, boxes.class_index, rows, strict=True):
        words = " ".join(np.format_float_positional(value, trim="0") for value in row)
        texts[image].append(f"{numbers[boxes.classes[label].name]} {words}\n")
    is_truth = contents.detections is None  # a run in several folders would come back as several
    splits = [image.fields.get(SPLIT, "") if is_truth else "" for image in boxes.images]
    places = _places(contents, boxes.images, splits)
    names = file_names(places, ".txt")
    files = {name: "".join(text).encode() for name, text in zip(names, texts, strict=True)}
    warnings = lost_flags(boxes, _TITLE, "difficult", "crowd")
    if outside := int((np.abs(corners - 0.5) > 0.5 + 1e-5).any(axis=1).sum()):
        warnings.append(f"Past the edge of the image, and not clipped: {counted(outside, 'box')}.")
    held = ("keypoints", "num_keypoints") if shapes and boxes.poses else ()
    warnings += left_out(
        boxes,
        "YOLO",
        lambda each: None if shapes and each.format == FORMAT else held,
        of_class=held,
    )
    warnings += stale(boxes, drawn_parts) if shapes and not boxes.poses else []
    sources, lists = _split_sources(boxes.images, names, splits)
    description, remarks = _data_yaml(numbers, sources, shapes, boxes.poses)
    warnings += [*renamed_files(boxes.images, places, ".txt"), *remarks]
    pairs = zip(boxes.images, names, strict=True)
    images = {e.name: f"{_image_folder(name)}/{e.file_name}" for e, name in pairs if e.file_name}
    return Written({**files, **lists, "data.yaml": description}, warnings, images=images)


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
