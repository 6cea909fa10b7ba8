"""What a detector gives once it keeps only the detections at or above a confidence.

Matching goes by falling score, so dropping the less confident changes no other verdict.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.metrics.detections.error_kinds import ErrorAnalysis, Outcome


@dataclass(frozen=True)
class OperatingPoint:
    """Counts pooled over classes. A share of nothing is None."""

    confidence: float
    true_positives: int
    false_positives: int
    misses: int
    precision: float | None
    recall: float | None
    f1: float | None


@dataclass(frozen=True, eq=False)
class Sweep:
    """The counts at each of t distinct scores, from the highest down."""

    confidence: Floats  # (t)
    kept: Ints  # (t)
    found: Ints  # (t)
    truths: int

    @cached_property
    def f1(self) -> Floats:
        return 2 * self.found / (self.kept + self.truths)

    @cached_property
    def best(self) -> OperatingPoint | None:
        """The highest F1 and, of equals, the highest confidence. None if nothing is ever found."""
        return self.at(float(self.confidence[self.f1.argmax()])) if self.found.any() else None

    def at(self, confidence: float) -> OperatingPoint:
        steps = int(np.count_nonzero(self.confidence >= confidence))
        kept, found = (int(self.kept[steps - 1]), int(self.found[steps - 1])) if steps else (0, 0)
        return OperatingPoint(
            confidence,
            found,
            kept - found,
            self.truths - found,
            precision=found / kept if kept else None,
            recall=found / self.truths if self.truths else None,
            f1=2 * found / (kept + self.truths) if kept + self.truths else None,
        )


def sweep(judged: ErrorAnalysis, label: int | None = None) -> Sweep:
    """Of one class, or of all together."""
    if label is None:
        order, truths = judged.counted, judged.wanted
    else:
        span = judged.ranking.of_class(label)
        order = span.start + np.flatnonzero(judged.outcome[span] != Outcome.UNCOUNTED)
        truths = judged.wanted & (judged.box_label == label)
    score = judged.ranking.score[order]
    last = np.flatnonzero(np.diff(score, append=-np.inf))  # equal scores stay or go together
    found = np.cumsum(judged.outcome[order] == Outcome.TRUE)
    return Sweep(score[last], last + 1, found[last], int(truths.sum()))


def confusion_rows(judged: ErrorAnalysis) -> Ints:
    """(n): the class of the object that each detection lies on, or `classes` for none."""
    rows = np.full(len(judged.box), judged.ranking.classes)
    on_object = np.isin(judged.outcome, [Outcome.TRUE, Outcome.WRONG_CLASS])
    rows[on_object] = judged.box_label[judged.box[on_object]]
    return rows


def confusion(judged: ErrorAnalysis, confidence: float) -> Ints:
    """(classes + 1, classes + 1): true class by detected class.

    The last row has the false positives other than wrong classes. The last column has the true
    boxes that no class was given to.
    """
    side, kept = judged.ranking.classes + 1, judged.above(confidence)
    slots = confusion_rows(judged)[kept] * side + judged.ranking.label[kept]
    matrix = np.bincount(slots, minlength=side * side).reshape(side, side)
    matrix[:-1, -1] = judged.by_class(judged.unfound(confidence, found_by=[Outcome.WRONG_CLASS]))
    return matrix


def confused_pairs(matrix: Ints) -> Ints:
    """(pairs, 2): true and detected class of every confusion, the commonest first."""
    between = matrix[:-1, :-1] * ~np.eye(len(matrix) - 1, dtype=bool)
    return np.argwhere(between)[np.argsort(-between[between > 0], kind="stable")]


def confusion_order(matrix: Ints) -> list[int]:
    """The classes that have any count, with the most confused pairs first and side by side.

    >>> confusion_order(np.array([[5, 0, 0, 0], [0, 5, 0, 0], [0, 2, 5, 0], [0, 0, 0, 0]]))
    [2, 1, 0]
    """
    used = np.flatnonzero((matrix.sum(axis=0) + matrix.sum(axis=1))[:-1])
    return list(dict.fromkeys([*confused_pairs(matrix).ravel().tolist(), *used.tolist()]))
