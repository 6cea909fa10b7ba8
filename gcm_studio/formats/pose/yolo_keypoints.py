"""YOLO pose: the keypoints that follow a line's box, and what data.yaml says of them."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np

from gcm_studio.formats.boxes.class_names import FOLDERS_UP, KEYPOINT_LIST, nearest_yaml
from gcm_studio.formats.contents import Poses
from gcm_studio.formats.pose.box_poses import VISIBLE
from gcm_studio.formats.shapes.point_rows import landmark_name
from gcm_studio.formats.source import Source
from gcm_studio.geometry.arrays import Floats
from gcm_studio.text import counted, distinct, plain_name


@dataclass(frozen=True)
class KeypointDescription:
    count: int = 0  # 0 where nothing says
    width: int = 0  # how many numbers each has; likewise
    names: Sequence[str] = ()
    flipped: Sequence[int] = ()  # each one's partner in a mirror image


def keypoints_near(folder: Path) -> KeypointDescription:
    """From the nearest data.yaml, and from keypoints.txt if that has no `kpt_names`."""
    data = nearest_yaml(folder)
    count = width = 0
    names: list[str] = []
    flipped: list[int] = []
    with suppress(msgspec.ValidationError):
        count, width = msgspec.convert(data.get("kpt_shape"), tuple[int, int], strict=False)
    with suppress(msgspec.ValidationError):
        flipped = msgspec.convert(data.get("flip_idx"), list[int], strict=False)
    with suppress(msgspec.ValidationError):
        given = msgspec.convert(data.get("kpt_names"), list[str] | dict[str, list[str]])
        lists = list(given.values()) if isinstance(given, dict) else [given]
        names = lists[0] if lists and lists.count(lists[0]) == len(lists) else []
    place = folder.resolve()
    paths = (each / KEYPOINT_LIST for each in (place, *place.parents[:FOLDERS_UP]))
    if not names and (path := next(filter(Path.is_file, paths), None)):
        names = Source(path).text.splitlines()
    names = distinct(filter(None, map(plain_name, names)))
    return KeypointDescription(count, width if width in (2, 3) else 0, names, flipped)


def read_poses(
    shapes: Sequence[Floats], width: int, stated: KeypointDescription, warnings: list[str]
) -> Poses:
    """`shapes` are each line's numbers after its box. A point at 0, 0 with no flag is absent."""
    count = max(map(len, shapes)) // width
    points = np.full((len(shapes), count, 3), np.nan)
    for row, own in enumerate(shapes):
        points[row, : len(own) // width, :width] = own.reshape(-1, width)
    if width == 2:
        points[..., 2] = VISIBLE * points[..., :2].any(axis=2)
    is_named = len(stated.names) == count
    if stated.names and not is_named:
        warnings.append(
            f"The labels have {counted(count, 'keypoint')}, so the list of "
            f"{counted(len(stated.names), 'name')} beside them was not used."
        )
    names = stated.names if is_named else list(map(landmark_name, range(count)))
    partners = dict(enumerate(stated.flipped)) if len(stated.flipped) == count else {}
    pairs = [(names[a], names[b]) for a, b in partners.items() if a < b and partners.get(b) == a]
    return Poses(names, points, not is_named, pairs=pairs, has_thirds=width == 3)


def description_of(poses: Poses, classes: Sequence[int]) -> dict[str, object]:
    """The entries of data.yaml. With no flip_idx, YOLO does not mirror images in training."""
    names = list(poses.names)
    data: dict[str, object] = {"kpt_shape": [len(names), 3 if poses.has_thirds else 2]}
    if poses.pairs:
        partners = dict(poses.pairs) | {b: a for a, b in poses.pairs}
        data["flip_idx"] = [names.index(partners.get(name, name)) for name in names]
    if not poses.numbered:
        data["kpt_names"] = {number: list(names) for number in classes}
    return data
