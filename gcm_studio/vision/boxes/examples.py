"""The boxes that a stage is trained on: near the seeds' objects, and anywhere."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.boxes import iou
from gcm_studio.vision.boxes.anchors import around, moved, offsets
from gcm_studio.vision.pyramid import Singles

_PAIRS = 1_000_000  # of boxes whose IoU is taken at once


@dataclass(frozen=True, eq=False)
class BoxedImage:
    """A seed: an image with a box on every object, if it has any."""

    pixels: NDArray[np.uint8]  # grey or RGB
    features: Singles  # (rows, columns, channels), which tile the image
    boxes: Floats  # (n, 4) in pixels
    labels: Ints  # (n) from 0


def near_objects(
    seed: BoxedImage, each: Floats, spread: float, random: np.random.Generator
) -> Floats:
    """Shifted and stretched copies of the seed's boxes: about `each` for one of each class."""
    counts = (each[seed.labels] + random.random(len(seed.labels))).astype(int)
    boxes = np.repeat(seed.boxes, counts, axis=0)
    by = random.normal(size=boxes.shape) * [0.7, 0.7, 0.8, 0.8]
    by[:, 2:] += 0.8 * random.normal(size=(len(boxes), 1))
    return moved(boxes, by * spread * random.uniform(0.15, 1, (len(boxes), 1)))


def near_candidates(candidates: Floats, most: int, random: np.random.Generator) -> Floats:
    """Slightly moved copies of the boxes that the stage before has passed on."""
    boxes = random.choice(candidates, min(most, 4 * len(candidates)))
    return moved(boxes, random.normal(0, 0.05, boxes.shape))


def anywhere(seed: BoxedImage, shapes: Floats, count: int, random: np.random.Generator) -> Floats:
    odds = 1 / np.sqrt(shapes.prod(axis=1))  # small anchors are the many
    chosen = random.choice(shapes, count, p=odds / odds.sum())
    return around(random.random((count, 2)) * seed.pixels.shape[1::-1], chosen)


def answers(seed: BoxedImage, boxes: Floats, classes: int) -> tuple[Floats, Floats]:
    """Each box's best IoU with an object of each class, and its offsets to the best of all."""
    overlaps, wanted = np.zeros((len(boxes), classes)), np.zeros((len(boxes), 4))
    if not len(seed.boxes):
        return overlaps, wanted
    batch = max(1, _PAIRS // len(seed.boxes))
    for first in range(0, len(boxes), batch):
        rows = slice(first, first + batch)
        table = iou(boxes[rows, None], seed.boxes)
        wanted[rows] = offsets(boxes[rows], seed.boxes[table.argmax(axis=1)])
        for label in np.unique(seed.labels):
            overlaps[rows, label] = table[:, seed.labels == label].max(axis=1)
    return overlaps, wanted
