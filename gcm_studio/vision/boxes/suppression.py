"""Non-maximum suppression, with limits taken from how much the seeds' own boxes overlap."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.boxes import areas, iou
from gcm_studio.vision.boxes.examples import BoxedImage

_SAME = 0.6  # the IoU from which two boxes are taken for one object, whatever the seeds show
_SAMPLE = 500  # boxes of a seed whose neighbours are looked at
_USUAL = 97  # the percentile of the overlaps that is allowed
_DOUBTED = 0.4  # the factor on the score of a box that overlaps a better one more than is usual
_SAME_PLACE, _SECOND_CLASS = 0.7, 0.7  # an IoU with a better box of another class, and the factor


@dataclass(frozen=True, eq=False)
class ScoredBoxes:
    boxes: Floats  # (n, 4)
    labels: Ints
    scores: Floats

    def take(self, rows: Ints) -> "ScoredBoxes":
        return ScoredBoxes(self.boxes[rows], self.labels[rows], self.scores[rows])


@dataclass(frozen=True)
class UsualOverlap:
    """Between two objects of one class."""

    iou: float
    inside: float  # the share of the smaller box that lies in the other

    @classmethod
    def of(cls, seeds: Sequence[BoxedImage], label: int) -> "UsualOverlap":
        most = []
        for seed in seeds:
            boxes = seed.boxes[seed.labels == label]
            for row in range(min(len(boxes), _SAMPLE)):
                measures = _overlaps(boxes[row], np.delete(boxes, row, axis=0))
                most.append([measure.max(initial=0) for measure in measures])
        usual, inside = np.percentile(most, _USUAL, axis=0)
        return cls(max(0.3, usual + 0.05), max(0.7, inside + 0.1))


def distinct(boxes: Floats, scores: Floats, limit: float, most: int) -> Ints:
    """The best boxes that overlap no better one by more than an IoU of `limit`."""
    left = np.argsort(-scores, kind="stable")
    kept: list[int] = []
    boxes = boxes[left]
    free = np.ones(len(left), bool)
    x0, y0, x1, y1 = np.ascontiguousarray(boxes.T)
    for row in range(len(left)):
        if len(kept) == most:
            break
        if free[row]:
            kept.append(row)
            near = np.flatnonzero((x0 < x1[row]) & (x1 > x0[row]) & (y0 < y1[row]) & (y1 > y0[row]))
            free[near[iou(boxes[row], boxes[near]) > limit]] = False
    return left[kept]


def merged(boxes: Floats, scores: Floats, usual: UsualOverlap, most: int) -> tuple[Floats, Floats]:
    """One box for each object of a class, which is the mean of those that agree on it."""
    kept = distinct(boxes, scores, min(_SAME, usual.iou + 0.15), most)
    voted, own = boxes[kept], scores[kept]
    for row, box in enumerate(voted):
        votes = np.maximum(iou(box, boxes) - _SAME, 0) * np.square(scores)
        voted[row] = votes @ boxes / votes.sum()
    for row in range(1, len(kept)):
        overlap, inside = _overlaps(voted[row], voted[:row])
        if ((overlap > usual.iou) | (inside > usual.inside)).any():
            own[row] *= _DOUBTED
    return voted, own


def one_class_each(found: ScoredBoxes) -> ScoredBoxes:
    """Lowers the score of a box that another class claims more strongly, and sorts by score."""
    scores = found.scores.copy()
    if len(np.unique(found.labels)) > 1:
        for row, box in enumerate(found.boxes):
            rivals = (found.labels != found.labels[row]) & (found.scores > found.scores[row])
            if (iou(box, found.boxes[rivals]) > _SAME_PLACE).any():
                scores[row] *= _SECOND_CLASS
    return ScoredBoxes(found.boxes, found.labels, scores).take(np.argsort(-scores, kind="stable"))


def _overlaps(box: Floats, others: Floats) -> tuple[Floats, Floats]:
    overlap, own, theirs = iou(box, others), areas(box), areas(others)
    return overlap, overlap / (1 + overlap) * (own + theirs) / np.minimum(own, theirs)
