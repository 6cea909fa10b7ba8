"""Anchors, which are the boxes that a search starts from, and offsets from one box to another."""

import math
from collections.abc import Sequence

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.boxes import iou

_MOST_SHAPES = 20
_COVERED = 0.62  # the IoU with a concentric anchor from which a box needs no other
_FACTORS = (
    (1, 1),
    (0.6, 0.6),
    (0.77, 0.77),
    (1.3, 1.3),
    (1.7, 1.7),
    (0.8, 1.25),
    (1.25, 0.8),
)  # of a seed's box
_FEW = 15  # boxes of a class
_SHAPES_A_CLASS = 40  # that are looked at
_SMALL = 20  # the percentile of a class's sizes that has to be resolved
_MOST_OFFSET = 0.8


def sides(boxes: Floats) -> Floats:
    return boxes[..., 2:] - boxes[..., :2]


def middles(boxes: Floats) -> Floats:
    return (boxes[..., 2:] + boxes[..., :2]) / 2


def sizes(boxes: Floats) -> Floats:
    """The side of a square of the same area."""
    return np.asarray(np.sqrt(sides(boxes).prod(axis=-1)))


def around(centres: Floats, shapes: Floats) -> Floats:
    return np.concatenate([centres - shapes / 2, centres + shapes / 2], axis=-1)


def offsets(start: Floats, end: Floats) -> Floats:
    """The shift of the centre, in sides of `start`, and the logarithms of the sides' ratios.

    >>> offsets(np.array([0.0, 0, 4, 2]), np.array([1.0, 0, 5, 2])).tolist()
    [0.25, 0.0, 0.0, 0.0]
    """
    shift = (middles(end) - middles(start)) / sides(start)
    return np.concatenate([shift, np.log(sides(end) / sides(start))], axis=-1)


def moved(boxes: Floats, by: Floats) -> Floats:
    """The inverse of `offsets`."""
    by = by.clip(-_MOST_OFFSET, _MOST_OFFSET)
    return around(middles(boxes) + by[:, :2] * sides(boxes), sides(boxes) * np.exp(by[:, 2:]))


def within(boxes: Floats, width: float, height: float) -> Floats:
    """Boxes cut to an image, and at least one pixel each way."""
    first = boxes[:, :2].clip(0, [width - 1, height - 1])
    return np.hstack([first, boxes[:, 2:].clip(first + 1, [width, height])])


def small_size(box_sizes: Floats, labels: Ints) -> float:
    """How large the smaller objects of the smallest class are."""
    return min(float(np.percentile(box_sizes[labels == k], _SMALL)) for k in np.unique(labels))


def anchor_shapes(by_class: Sequence[Floats], least: float) -> Floats:
    """Few widths and heights (n, 2) that cover each class's boxes, and somewhat different ones."""
    shapes, weights = [], []
    for boxes in by_class:
        order = np.argsort(sizes(boxes))
        count = min(len(order), _SHAPES_A_CLASS)
        own = sides(boxes)[order[((np.arange(count) + 0.5) * len(order) / count).astype(int)]]
        doubt = min(max((_FEW / len(boxes)) ** 0.25, 0.5), 1)  # many boxes show their own range
        for factor in _FACTORS:
            shapes.append(own * np.power(factor, doubt))
            weights.append(np.full(count, (3 if factor == (1, 1) else 1) / math.sqrt(count)))
    wanted, weight = np.concatenate(shapes), np.concatenate(weights)
    wanted = wanted * np.maximum(1, least / np.sqrt(wanted.prod(axis=1, keepdims=True)))
    boxes = around(np.zeros_like(wanted), wanted)
    covers = iou(boxes[:, None], boxes) >= _COVERED
    chosen: list[int] = []
    enough = 0.02 * weight.sum() / len(by_class)
    while len(chosen) < _MOST_SHAPES and (gains := covers @ weight).max() > enough:
        chosen.append(int(gains.argmax()))
        weight[covers[chosen[-1]]] = 0
    return np.asarray(wanted[chosen])
