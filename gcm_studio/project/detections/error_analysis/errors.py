"""A run's errors in one study, and how they differ from another run's."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.metrics.detections.error_kinds import (
    ErrorAnalysis,
    Outcome,
    error_counts,
    judge,
    map_gains,
)
from gcm_studio.metrics.detections.thresholds import OperatingPoint, Sweep, sweep
from gcm_studio.project.detections.scores import BoxScores

ERROR_TITLES = {
    Outcome.WRONG_CLASS: "Classification",
    Outcome.POOR_FIT: "Localisation",
    Outcome.CLASS_AND_FIT: "Classification and localisation",
    Outcome.DUPLICATE: "Duplicate",
    Outcome.BACKGROUND: "Background",
    Outcome.MISSED: "Missed",
}
"""TIDE's names for the kinds of error."""


@dataclass(frozen=True, eq=False)
class Audit:
    """A run's errors at the scoring's one IoU. Classes are numbered in the study's order."""

    scores: BoxScores
    judged: ErrorAnalysis
    counts: Ints  # (classes, kinds of error)
    gains: Floats  # (kinds of error)
    overall: Sweep
    sweeps: tuple[Sweep, ...]  # by class
    best: OperatingPoint | None

    @cached_property
    def class_names(self) -> list[str]:
        return [label.name for label in self.scores.study.classes.values()]

    @property
    def best_confidence(self) -> float:
        """The confidence of the best F1. With none, or no scores, it keeps every detection."""
        if self.best and self.scores.joined.run.scored:
            return self.best.confidence
        return float(self.overall.confidence[-1]) if len(self.overall.confidence) else 0.0


def audit_run(scores: BoxScores) -> Audit:
    ranking, scoring = scores.joined.ranking, scores.scoring
    entered = scores.scored[ranking.image] & (ranking.depth < scoring.cap)
    matches = [score.matches for score in scores.per_class.values()]
    judged = judge(ranking, scores.truth, matches, entered, scoring)
    overall = sweep(judged)
    sweeps = tuple(sweep(judged, label) for label in range(ranking.classes))
    counts, gains = error_counts(judged), map_gains(judged)
    return Audit(scores, judged, counts, gains, overall, sweeps, overall.best)


class Auditor:
    """Audits successive scores, and skips the work where no true box has changed."""

    def __init__(self) -> None:
        self._last: Audit | None = None

    def of(self, scores: BoxScores) -> Audit:
        last = self._last
        if last and scores.is_like(last.scores) and scores.truths == last.scores.truths:
            return last
        self._last = audit = audit_run(scores)
        return audit


@dataclass(frozen=True, eq=False)
class RunComparison:
    """Two audits of one truth. Scores of two detectors are not alike, so each is cut at its best.

    Arrays have the first run, then the second, along their first axis.
    """

    audits: tuple[Audit, Audit]
    aps: Floats  # (2, classes) the metric's own figure
    only: Bools  # (2, true boxes) found by this run and not by the other
    only_by_class: Ints  # (2, classes)
    only_by_image: Ints  # (2, images)
    false_by_image: Ints  # (2, images)
    difference: Ints  # (images) boxes that one run alone finds, plus the gap in false positives
    images: Ints  # those on which the runs differ, most first


def compare_runs(first: Audit, second: Audit) -> RunComparison:
    both, images = (first, second), len(first.scores.scored)
    unfound = np.array([each.judged.unfound(each.best_confidence) for each in both])
    only = ~unfound & unfound[::-1]
    by_image = np.array([np.bincount(first.judged.box_image[o], minlength=images) for o in only])
    false = np.array([_false_by_image(each, images) for each in both])
    difference = by_image.sum(axis=0) + np.abs(false[0] - false[1])
    aps = [[score.ap for score in each.scores.per_class.values()] for each in both]
    return RunComparison(
        both,
        np.array(aps, dtype=float),
        only,
        only_by_class=np.array([first.judged.by_class(boxes) for boxes in only]),
        only_by_image=by_image,
        false_by_image=false,
        difference=difference,
        images=np.argsort(-difference, kind="stable")[: np.count_nonzero(difference)],
    )


def _false_by_image(audit: Audit, images: int) -> Ints:
    judged = audit.judged
    false = judged.above(audit.best_confidence) & (judged.outcome != Outcome.TRUE)
    return np.bincount(judged.ranking.image[false], minlength=images)
