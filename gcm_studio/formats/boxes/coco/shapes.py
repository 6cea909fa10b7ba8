"""The box of a COCO annotation that gives only a polygon, a mask or keypoints."""

import msgspec
import numpy as np

from gcm_studio.formats.boxes.box_list import bounds
from gcm_studio.geometry.boxes import Corners

_LARGEST_SIDE = 10**9
_MOST_BITS = 65  # in one count


class _Mask(msgspec.Struct):
    size: tuple[int, int]  # height, width
    counts: list[int] | str


class _Shapes(msgspec.Struct):
    segmentation: list[list[float] | float] | _Mask | None = None
    keypoints: list[float] | None = None


def box_around(annotation: str) -> Corners | None:
    """None if the annotation, given as JSON, has no usable shape.

    >>> box_around('{"segmentation": {"size": [4, 5], "counts": [5, 2, 2, 2, 9]}}')
    (1.0, 1.0, 3.0, 3.0)
    """
    try:
        shapes = msgspec.json.decode(annotation, type=_Shapes, strict=False)
    except msgspec.DecodeError:
        return None
    if isinstance(shapes.segmentation, _Mask):
        return _mask_bounds(shapes.segmentation)
    parts = shapes.segmentation or []
    polygons = [part for part in parts if isinstance(part, list)]
    polygons.append([part for part in parts if not isinstance(part, list)])  # one, left unnested
    points = [point for own in polygons for point in zip(own[::2], own[1::2], strict=False)]
    values = shapes.keypoints or []
    triples = zip(values[::3], values[1::3], values[2::3], strict=False)
    points = points or [(x, y) for x, y, visibility in triples if visibility]
    return bounds(points) if points else None


def _mask_bounds(mask: _Mask) -> Corners | None:
    """Runs of background and object take turns, down each column from the left."""
    height, width = mask.size
    counts = _unpacked(mask.counts) if isinstance(mask.counts, str) else mask.counts
    is_sized = 0 < height <= _LARGEST_SIDE and 0 < width <= _LARGEST_SIDE
    if not is_sized or min(counts, default=-1) < 0 or sum(counts) > height * width:
        return None
    lengths = np.array(counts[1::2], dtype=np.int64)
    ends = np.cumsum(counts)[1::2][lengths > 0]
    if not len(ends):
        return None
    left, top = np.divmod(ends - lengths[lengths > 0], height)
    right, bottom = np.divmod(ends - 1, height)
    rows = (0, height) if (right > left).any() else (top.min(), bottom.max() + 1)
    return (float(left.min()), float(rows[0]), float(right.max() + 1), float(rows[1]))


def _unpacked(text: str) -> list[int]:
    """Compressed counts: five bits a character, lowest first, with a sixth for "more follow".

    The last of the five is the sign. From the fourth on, a count is added to the last but one.
    """
    counts: list[int] = []
    value = shift = 0
    for code in (ord(character) - ord("0") for character in text):
        value, shift = value | (code & 0b11111) << shift, shift + 5
        if shift > _MOST_BITS:
            return []
        if not code & 0b100000:
            value -= (1 << shift) if code & 0b10000 else 0
            counts.append(value + (counts[-2] if len(counts) > 2 else 0))
            value = shift = 0
    return counts
