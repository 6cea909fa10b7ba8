"""YOLO's polygons and poses. They are kept as the extras of their boxes, under COCO's keys."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import msgspec
import numpy as np

from gcm_studio.formats.contents import BoxTable
from gcm_studio.formats.extras import Extras, of_format
from gcm_studio.geometry.arrays import Floats

FORMAT = "yolo"
_FLAGLESS = "keypoints_have_no_flags"  # as with a kpt_shape of [n, 2]
_DECIMALS = 9  # of a pixel


@dataclass(frozen=True)
class YoloShapes:
    """The polygons or the poses of all boxes, in fractions of the image."""

    rows: list[Floats]
    keypoint: int = 0  # how many numbers each point of a pose has; 0 for polygons


def shape_extras(numbers: Floats, keypoint: int) -> tuple[Extras, ...]:
    """The extras of one line, in fractions. `keypoint` is as in `YoloShapes`."""
    entry: dict[str, object] = {"segmentation": [numbers.tolist()]}
    if keypoint:
        points = numbers.reshape(-1, keypoint).tolist()
        flagged = [(x, y, *(flag or [2 * bool(x or y)])) for x, y, *flag in points]
        entry = {
            "keypoints": [value for x, y, flag in flagged for value in (x, y, _flag(flag))],
            "num_keypoints": sum(flag > 0 for _, _, flag in flagged),
            **({_FLAGLESS: True} if keypoint == 2 else {}),
        }
    return (Extras(FORMAT, msgspec.json.encode(entry).decode()),) if len(numbers) else ()


def _flag(value: float) -> float:
    return int(value) if value == int(value) else value


def extras_in_pixels(extras: Extras, sides: Sequence[float]) -> Extras:
    """Extras with their polygon and keypoints, which were fractions, in an image's pixels."""
    entry = msgspec.json.decode(extras.text)

    def scaled(values: list[float], step: int) -> list[float]:
        return [
            round(value * sides[n % step], _DECIMALS) if n % step < 2 else value
            for n, value in enumerate(values)
        ]

    if "segmentation" in entry:
        entry["segmentation"] = [scaled(part, 2) for part in entry["segmentation"]]
    if "keypoints" in entry:
        entry["keypoints"] = scaled(entry["keypoints"], 3)
    return msgspec.structs.replace(extras, text=msgspec.json.encode(entry).decode())


def shapes_to_write(boxes: BoxTable) -> YoloShapes | None:
    """The boxes' YOLO shapes, if all have one of a kind: YOLO cannot train on a mixture.

    A polygon stands in for its box, so none is written once a box has been moved.
    """
    images = [boxes.images[place] for place in boxes.image_index.tolist()]
    sides = np.array([(image.width, image.height, 1) for image in images], np.float64)
    if boxes.poses:
        is_whole = len(boxes.poses.rows) == len(boxes)
        return (
            _poses(boxes.poses.points, sides, has_thirds=boxes.poses.has_thirds)
            if is_whole
            else None
        )
    own = [extras for each in boxes.extras or () if (extras := of_format(each, FORMAT))]
    if not own or len(own) < len(boxes):
        return None
    entries: list[dict[str, Any]] = [msgspec.json.decode(extras.text) for extras in own]
    if all("segmentation" in entry for entry in entries):
        imported = np.array([extras.corners for extras in own])
        if not np.allclose(imported, boxes.corners, rtol=0, atol=1e-6):
            return None
        polygons = (np.reshape(entry["segmentation"][0], (-1, 2)) for entry in entries)
        return YoloShapes([(p / side[:2]).ravel() for p, side in zip(polygons, sides, strict=True)])
    kinds = {(len(entry.get("keypoints", ())), _FLAGLESS in entry) for entry in entries}
    if len(kinds) > 1:
        return None
    poses = np.array([entry["keypoints"] for entry in entries]).reshape(len(own), -1, 3)
    return _poses(poses, sides, has_thirds=_FLAGLESS not in entries[0])


def _poses(points: Floats, sides: Floats, *, has_thirds: bool) -> YoloShapes:
    width = 3 if has_thirds else 2
    return YoloShapes(list((points / sides[:, None])[..., :width].reshape(len(points), -1)), width)


def have_no_flags(boxes: BoxTable) -> bool:
    """Whether all the boxes came from labels with two numbers for each keypoint."""
    given = [of_format(own, FORMAT) for own in boxes.extras or ()]
    return bool(given) and all(each and _FLAGLESS in each.text for each in given)
