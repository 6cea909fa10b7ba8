"""What the seeds say of the detector when each is searched without having been learnt from."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.boxes import iou
from gcm_studio.metrics.detections.ap_metrics import ApMetric
from gcm_studio.metrics.detections.average_precision import average_precision
from gcm_studio.vision.boxes.examples import BoxedImage
from gcm_studio.vision.boxes.suppression import ScoredBoxes

_SLOPE, _MIDDLE = 9.0, 0.4  # of the logistic curve, where the seeds say nothing
_FIRMNESS = (2.0, 0.3, 0.5)  # of the priors on the log slope, the shift, and each class's shift
_THRESHOLDS = np.arange(30, 75, 5) / 100  # under these, a box is more work to delete than it saves


class LeftOutScores:
    """Turns scores into chances of being right. It needs no results, and then only guesses.

    `average_precision` is at IoU 0.5, for each class that two folds show.
    """

    def __init__(
        self, seeds: Sequence[BoxedImage], folds: Ints, found: Sequence[ScoredBoxes], classes: int
    ) -> None:
        shown = np.zeros((folds.max() + 1, classes), int)
        for seed, fold in zip(seeds, folds, strict=True):
            shown[fold] += np.bincount(seed.labels, minlength=classes)
        known, truths = (shown > 0).sum(axis=0) > 1, shown.sum(axis=0)
        self.average_precision: list[float | None] = [None] * classes
        self.confidence = 0.5
        self._missed = 0.0  # objects that no box finds, for each that one does
        self._slope, self._shifts = _SLOPE, np.zeros(classes)
        if not known.any():
            return
        hits = np.concatenate([_hits(one, seed) for one, seed in zip(found, seeds, strict=True)])
        labels = np.concatenate([one.labels for one in found])
        scores = np.concatenate([one.scores for one in found])
        order = np.argsort(-scores, kind="stable")
        order = order[known[labels[order]]]
        hits, labels, scores = hits[order], labels[order], scores[order]
        for label in np.flatnonzero(known).tolist():
            ranks = np.flatnonzero(hits[labels == label]) + 1
            curve = np.arange(1, len(ranks) + 1) / ranks
            area = average_precision([curve], int(truths[label]), ApMetric.VOC12)
            self.average_precision[label] = float(area[0])
        self._fit(scores, labels, hits)
        above = self.chances(scores, labels) >= _THRESHOLDS[:, None]
        f1 = 2 * (above & hits).sum(axis=1) / (above.sum(axis=1) + truths[known].sum())
        best = _THRESHOLDS[f1 >= f1.max() - 0.005]
        self.confidence = float(best[len(best) // 2])
        self._missed = float(truths[known].sum() - hits.sum()) / max(1, int(hits.sum()))

    def chances(self, scores: Floats, labels: Ints) -> Floats:
        return np.asarray(expit(self._slope * (scores - _MIDDLE) + self._shifts[labels]))

    def corrections(self, chances: Floats) -> float:
        """The expected number of boxes to delete above `confidence`, and of objects to add."""
        wrong = np.where(chances >= self.confidence, 1 - chances, chances).sum()
        return float(wrong + self._missed * chances.sum())

    def _fit(self, scores: Floats, labels: Ints, hits: Bools) -> None:
        firmness = np.repeat(_FIRMNESS, [1, 1, len(self._shifts)])

        def loss(values: Floats) -> tuple[float, Floats]:
            rise = _SLOPE * np.exp(values[0]) * (scores - _MIDDLE)
            logits = rise + values[1] + values[2:][labels]
            errors = expit(logits) - hits
            by_class = np.bincount(labels, errors, len(self._shifts))
            gradient = np.array([errors @ rise, errors.sum(), *by_class]) + firmness * values
            fit = (np.logaddexp(0, logits) - hits * logits).sum()
            return float(fit + firmness @ np.square(values) / 2), gradient

        bounds = [(-1.0, 0.7)] + [(-9.0, 9.0)] * (len(firmness) - 1)
        best = minimize(loss, np.zeros(len(firmness)), jac=True, bounds=bounds).x
        self._slope, self._shifts = _SLOPE * float(np.exp(best[0])), best[1] + best[2:]


def _hits(found: ScoredBoxes, seed: BoxedImage) -> Bools:
    """Which boxes, taken by falling score, find an object that no better one has."""
    hits, free = np.zeros(len(found.scores), bool), np.ones(len(seed.boxes), bool)
    for row, (box, label) in enumerate(zip(found.boxes, found.labels, strict=True)):
        overlaps = iou(box, seed.boxes) * (free & (seed.labels == label))
        if overlaps.max(initial=0) >= 0.5:
            hits[row], free[overlaps.argmax()] = True, False
    return hits
