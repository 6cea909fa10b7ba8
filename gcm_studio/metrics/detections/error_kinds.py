"""Why each false detection is false, and the mAP that fixing each kind of error would gain.

The kinds follow TIDE (Bolya and others, ECCV 2020) and its program, tidecv.
docs/detectors.md defines them.
"""

from collections.abc import Iterable
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.boxes import iou
from gcm_studio.metrics.detections.ap_metrics import Scoring
from gcm_studio.metrics.detections.average_precision import average_precision, mean_of_defined
from gcm_studio.metrics.detections.matching import Matches, TruthTable
from gcm_studio.metrics.detections.ranking import Ranking, place_among_equals, starts_of_equals

BACKGROUND_IOU = 0.1  # with less overlap than this, a detection is not about that box
_DETECTIONS_AT_ONCE = 50_000
_PAIRS_AT_ONCE = 30_000


class Outcome(IntEnum):
    """What a detection counts as. The names, in lower case, are keys of the audit's JSON."""

    WRONG_CLASS = 0  # TIDE's classification error
    POOR_FIT = 1  # localisation
    CLASS_AND_FIT = 2  # classification and localisation
    DUPLICATE = 3
    BACKGROUND = 4
    MISSED = 5  # of a true box, never of a detection
    TRUE = 6
    UNCOUNTED = 7  # ignored, dropped by the cap, or on an image with no truth


ERRORS = tuple(Outcome)[: Outcome.TRUE]
_FIXABLE = (Outcome.WRONG_CLASS, Outcome.POOR_FIT)


@dataclass(frozen=True, eq=False)
class ErrorAnalysis:
    """The n detections of a ranking against g true boxes, at one IoU."""

    ranking: Ranking
    truth: TruthTable
    scoring: Scoring
    outcome: Ints  # (n)
    box: Ints  # (n) the true box that it took or is an error about, or -1
    kind: Ints  # (n) as `outcome`, but an ignored detection has the error that it would have been

    @cached_property
    def wanted(self) -> Bools:
        return np.asarray(self.truth.wanted(self.scoring)[0])

    @cached_property
    def box_label(self) -> Ints:
        return self.truth.cell % self.ranking.classes

    @cached_property
    def box_image(self) -> Ints:
        return self.truth.cell // self.ranking.classes

    @cached_property
    def counted(self) -> Ints:
        """The true and false positives of every class, most confident first."""
        order = self.ranking.by_score
        return np.asarray(order[(self.outcome != Outcome.UNCOUNTED)[order]])

    def above(self, confidence: float) -> Bools:
        """(n): the true and false positives whose score is at least `confidence`."""
        return np.asarray((self.outcome != Outcome.UNCOUNTED) & (self.ranking.score >= confidence))

    def unfound(self, confidence: float = -np.inf, *, found_by: Iterable[Outcome] = ()) -> Bools:
        """(g): the wanted boxes with no true positive, nor an error of a kind in `found_by`."""
        left = self.wanted.copy()
        detects = np.isin(list(Outcome), [Outcome.TRUE, *found_by])
        about = detects[self.outcome] & (self.ranking.score >= confidence)
        left[self.box[about]] = False
        return left

    @cached_property
    def missed(self) -> Bools:
        """(g): missed outright. Fixing classification or localisation would not find them."""
        left = self.unfound()
        left[self.box[np.isin(self.kind, _FIXABLE)]] = False
        return left

    def by_class(self, boxes: Bools) -> Ints:
        return np.bincount(self.box_label[boxes], minlength=self.ranking.classes)


def judge(
    ranking: Ranking,
    truth: TruthTable,
    matches: Iterable[Matches],
    entered: Bools,
    scoring: Scoring,
) -> ErrorAnalysis:
    """Give each `entered` detection its outcome. `matches` are those of the mAP itself."""
    outcome = np.where(entered, Outcome.BACKGROUND, Outcome.UNCOUNTED)
    box = np.full(len(outcome), -1)
    by_cell = np.argsort(truth.cell, kind="stable")
    cells = truth.cell[by_cell]
    for part in matches:
        outcome[part.detection[part.matched[0, -1]]] = Outcome.UNCOUNTED
        true = part.detection[part.true[0, -1]]
        first = np.searchsorted(cells, ranking.image[true] * ranking.classes + ranking.label[true])
        outcome[true], box[true] = Outcome.TRUE, by_cell[first + part.partner[part.true[0, -1]]]

    wanted = by_cell[truth.wanted(scoring)[0, by_cell]]
    needed = scoring.thresholds[-1]
    kinds = [Outcome.POOR_FIT, Outcome.WRONG_CLASS, Outcome.DUPLICATE, Outcome.CLASS_AND_FIT]
    kind = outcome.copy()
    all_false = ranking.by_cell[(entered & (outcome != Outcome.TRUE))[ranking.by_cell]]
    for false in np.array_split(all_false, len(all_false) // _DETECTIONS_AT_ONCE + 1):
        (own_box, other_box), (own, other) = _nearest(ranking, false, truth, wanted, scoring)
        misplaced = (own_box >= 0) & (own <= needed)
        tests = [misplaced, other >= needed, own >= needed, other > BACKGROUND_IOU]
        kind[false] = np.select(tests, kinds, Outcome.BACKGROUND)
        box[false] = np.select(tests, [own_box, other_box, own_box, other_box], -1)
    outcome = np.where(outcome == Outcome.UNCOUNTED, outcome, kind)
    return ErrorAnalysis(ranking, truth, scoring, outcome, box, kind)


def _nearest(
    ranking: Ranking, detections: Ints, truth: TruthTable, boxes: Ints, scoring: Scoring
) -> tuple[Ints, Floats]:
    """(2, k) twice: the best box of a detection's own class and of another, and their IoUs.

    `boxes` are in the order of their images. With no box near, the answer is -1 and 0.
    """
    images = truth.cell[boxes] // ranking.classes
    first = np.searchsorted(images, ranking.image[detections])
    count = np.searchsorted(images, ranking.image[detections], side="right") - first
    best, overlaps = np.full((2, len(count)), -1), np.zeros((2, len(count)))
    batches = starts_of_equals(np.cumsum(count) // _PAIRS_AT_ONCE)[1:]
    for batch in np.split(np.arange(len(count)), batches):
        owner = np.repeat(batch, count[batch])
        box = boxes[first[owner] + place_among_equals(owner)]
        found = ranking.corners.take(detections[batch], axis=0).repeat(count[batch], axis=0)
        overlap = iou(found, truth.corners.take(box, axis=0), pad=scoring.pad)
        near = np.flatnonzero(overlap >= min(BACKGROUND_IOU, scoring.iou))
        near = near[np.argsort(-overlap[near], kind="stable")]
        other = truth.cell[box[near]] % ranking.classes != ranking.label[detections[owner[near]]]
        slot, winner = np.unique(other * len(count) + owner[near], return_index=True)
        best.flat[slot], overlaps.flat[slot] = box[near[winner]], overlap[near[winner]]
    return best, overlaps


def error_counts(judged: ErrorAnalysis) -> Ints:
    """(classes, kinds of error). A detection counts under the class that it names."""
    classes = judged.ranking.classes
    slots = judged.ranking.label * len(Outcome) + judged.outcome
    counts = np.bincount(slots, minlength=classes * len(Outcome)).reshape(classes, len(Outcome))
    counts[:, Outcome.MISSED] = judged.by_class(judged.missed)
    return counts[:, : len(ERRORS)]


def fixed_map(judged: ErrorAnalysis, kind: Outcome | None = None) -> float | None:
    """The mAP at the scoring's IoU once every error of one kind, and no other, is fixed.

    Of all the classification and localisation errors about an undetected box, only the most
    confident can become its true positive, and it does when its own kind is fixed. Other
    detections of the kind are dropped, as are boxes missed outright.
    """
    order = judged.ranking.by_score
    outcome = judged.outcome.astype(np.int8)[order]  # small integers move and sort faster
    label = judged.ranking.label.astype(np.min_scalar_type(judged.ranking.classes))[order]
    true = outcome == Outcome.TRUE
    kept = (outcome != Outcome.UNCOUNTED) & (outcome != (-1 if kind is None else kind))
    if kind in _FIXABLE:
        candidates = np.flatnonzero(np.isin(judged.kind, _FIXABLE)[order])
        candidates = candidates[judged.unfound()[judged.box[order[candidates]]]]
        best = candidates[np.unique(judged.box[order[candidates]], return_index=True)[1]]
        fixed = best[judged.kind[order[best]] == kind]
        true[fixed], kept[fixed] = True, True
        label[fixed] = judged.box_label[judged.box[order[fixed]]]
    truths = judged.by_class(judged.wanted & ~(judged.missed & (kind == Outcome.MISSED)))
    label = label[kept]
    ends = np.cumsum(np.bincount(label, minlength=len(truths)))
    by_class = np.split(true[kept][np.argsort(label, kind="stable")], ends)
    aps: list[float] = []
    for number in np.flatnonzero(truths):
        ranks = np.flatnonzero(by_class[number]) + 1
        precision = np.arange(1, len(ranks) + 1) / ranks
        aps.extend(average_precision([precision], truths[number], judged.scoring.metric))
    return mean_of_defined(aps)


def map_gains(judged: ErrorAnalysis) -> Floats:
    """By kind of error. NaN where either mAP is undefined."""
    maps = np.array([fixed_map(judged, kind) for kind in (None, *ERRORS)], dtype=float)
    return np.asarray(maps[1:] - maps[0])
