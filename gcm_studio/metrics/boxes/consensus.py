"""Which of several annotators' boxes show the same object, and the one box that they add up to."""

import math
import statistics
from collections import Counter
from collections.abc import Callable, Sequence

import numpy as np
from msgspec import Struct

from gcm_studio.geometry.boxes import Corners, iou
from gcm_studio.model.box_attributes import majority_attributes
from gcm_studio.model.records import Box, BoxCorrection


class TrueBox(Struct, frozen=True, gc=False):
    """One object, as a group of annotators or a reviewer drew it."""

    id: str  # of its first member, or of its correction
    label: str  # the id of its class
    corners: Corners
    difficult: bool = False
    crowd: bool = False
    area: float | None = None  # as imported, for a box that one annotator's file gave
    members: tuple[str, ...] = ()  # ids of the boxes behind it, at most one per annotator
    sd: Corners | None = None  # of each edge, in pixels; it needs two annotators and no correction
    correction: BoxCorrection | None = None
    attributes: str = ""

    @property
    def n(self) -> int:
        """How many annotators drew it."""
        return len(self.members)


def corners_of(box: Box | BoxCorrection) -> Corners:
    return (box.xmin, box.ymin, box.xmax, box.ymax)


def votes_needed(annotators: int, share: float) -> int:
    """A share of the annotators, and two of them where there are two.

    >>> [votes_needed(annotators, 0.3) for annotators in (1, 2, 7, 10)]
    [1, 2, 3, 3]
    """
    return max(math.ceil(round(share * annotators, 9)), min(annotators, 2))


def group_boxes(boxes: Sequence[Box], min_iou: float) -> list[list[Box]]:
    """Sort boxes into groups that each show one object, with at most one box per annotator.

    Pairs are joined from the best overlap down, those of one class first. Two groups join only
    if their boxes overlap by `min_iou` on average, so a chain of neighbours stays apart. Neither
    the order of the boxes nor the names of the annotators change the groups' corners. One
    annotator's boxes keep their order.
    """
    if len({box.annotator for box in boxes}) < 2:
        return [[box] for box in boxes]
    boxes = sorted(boxes, key=lambda box: (corners_of(box), box.label, box.annotator, box.id))
    overlaps = _overlaps(boxes)
    pairs = [(a, b) for (a, b), overlap in overlaps.items() if overlap >= min_iou]
    pairs.sort(key=lambda p: (boxes[p[0]].label != boxes[p[1]].label, -overlaps[p], p))

    group_of = [[index] for index in range(len(boxes))]
    for a, b in pairs:
        first, second = group_of[a], group_of[b]
        if {boxes[i].annotator for i in first} & {boxes[i].annotator for i in second}:
            continue
        across = [overlaps.get((min(i, j), max(i, j)), 0.0) for i in first for j in second]
        if statistics.fmean(across) >= min_iou:
            joined = sorted(first + second)
            for index in joined:
                group_of[index] = joined
    groups = [group for index, group in enumerate(group_of) if group[0] == index]
    return [[boxes[index] for index in group] for group in groups]


def _overlaps(boxes: Sequence[Box]) -> dict[tuple[int, int], float]:
    """The IoU of each pair i < j of different annotators' boxes that overlap at all."""
    corners = np.array([corners_of(box) for box in boxes], dtype=float)
    annotator = np.unique([box.annotator for box in boxes], return_inverse=True)[1]
    found: dict[tuple[int, int], float] = {}
    for one in range(annotator.max()):
        own, later = np.flatnonzero(annotator == one), np.flatnonzero(annotator > one)
        overlap = iou(corners[own, None], corners[None, later])
        rows, columns = np.nonzero(overlap)
        pairs = np.sort([own[rows], later[columns]], axis=0).T.tolist()
        found.update(zip(map(tuple, pairs), overlap[rows, columns].tolist(), strict=True))
    return found


def alone(box: Box) -> TrueBox:
    """What a group of one box adds up to."""
    id_, corners = box.id, corners_of(box)
    return TrueBox(
        id_,
        box.label,
        corners,
        box.difficult,
        box.crowd,
        box.area,
        (id_,),
        attributes=box.attributes,
    )


def fuse(group: Sequence[Box], class_rank: Callable[[str], int]) -> TrueBox:
    """Median edges and their SD, with a vote on the class and the flags.

    A tied class goes to the one that `class_rank` puts first. A flag or attribute needs over half.
    A proposal that was accepted unmoved is no part of the SD.
    """
    first = group[0]
    if len(group) == 1:
        return alone(first)
    edges: list[Sequence[float]] = list(zip(*map(corners_of, group), strict=True))
    drawn = [corners_of(box) for box in group if box.origin != "proposal"]
    votes = Counter(box.label for box in group)
    return TrueBox(
        id=first.id,
        label=min(votes, key=lambda label: (-votes[label], class_rank(label), label)),
        corners=_of_each(statistics.median, edges),
        difficult=2 * sum(box.difficult for box in group) > len(group),
        crowd=2 * sum(box.crowd for box in group) > len(group),
        members=tuple(box.id for box in group),
        sd=_of_each(_sample_sd, list(zip(*drawn, strict=True))) if len(drawn) > 1 else None,
        attributes=majority_attributes([box.attributes for box in group]),
    )


def _of_each(figure: Callable[[Sequence[float]], float], edges: list[Sequence[float]]) -> Corners:
    left, top, right, bottom = (float(figure(edge)) for edge in edges)
    return (left, top, right, bottom)


def _sample_sd(values: Sequence[float]) -> float:
    """For a handful of values, numpy and `statistics` take ten times as long."""
    mean = sum(values) / len(values)
    return math.sqrt(sum([(value - mean) ** 2 for value in values]) / (len(values) - 1))
