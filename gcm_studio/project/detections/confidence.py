"""A run from a confidence up: where that starts, and the errors that it leaves on each image."""

import numpy as np

from gcm_studio.geometry.arrays import Bools
from gcm_studio.project.boxes.pre_labels import suggested_confidence
from gcm_studio.project.detections.findings import Tally, Verdict, confident, image_findings
from gcm_studio.project.detections.scores import BoxScores


def _true_and_false(scores: BoxScores) -> tuple[Bools, Bools]:
    """By detection, in the order of the ranking."""
    true, false = np.zeros((2, len(scores.joined.ranking.score)), dtype=bool)
    for score in scores.per_class.values():
        entered, matches = score.scored_detections, score.matches
        false[entered.span] = entered.in_size[0]
        false[matches.detection[matches.matched[0, -1]]] = False
        true[matches.detection[matches.true[0, -1]]] = True
    return true, false


def starting_confidence(scores: BoxScores) -> float:
    """That of the best F1, with no need of an audit. If nothing is found, that of pre-labels."""
    score, (true, false) = scores.joined.ranking.score, _true_and_false(scores)
    if not true.any():
        return min(suggested_confidence(scores.joined.run), float(score.max(initial=0.0)))
    hits, others = np.sort(score[true]), np.sort(score[false])
    found = len(hits) - hits.searchsorted(hits)
    kept = found + len(others) - others.searchsorted(hits)
    f1 = found / (kept + sum(each.truths for each in scores.per_class.values()))
    return float(hits[::-1][f1[::-1].argmax()])


def errors_by_image(scores: BoxScores, confidence: float) -> dict[str, int]:
    """False positives and misses together, by the id of each image that is scored."""
    ranking, items = scores.joined.ranking, scores.joined.items
    kept = ranking.score >= confidence
    found, errors = (
        np.bincount(ranking.image[some & kept], minlength=len(items))
        for some in _true_and_false(scores)
    )
    for score in scores.per_class.values():
        wanted = score.truth.cell[score.truth.wanted(scores.scoring)[0]]
        errors += np.bincount(wanted // ranking.classes, minlength=len(items))
    rows = zip(items, (errors - found).tolist(), scores.scored.tolist(), strict=True)
    return {item: count for item, count, is_scored in rows if is_scored}


class ConfidentTallies:
    """Each image's counts from a confidence up, kept until that image's truth changes."""

    def __init__(self) -> None:
        self._basis: tuple[BoxScores, float] | None = None
        self._known: dict[str, tuple[object, Tally]] = {}

    def get(self, scores: BoxScores, item: str, confidence: float) -> Tally:
        if not (self._basis and scores.is_like(self._basis[0]) and confidence == self._basis[1]):
            self._known = {}
        self._basis, truth = (scores, confidence), scores.truths[item]
        if item not in self._known or self._known[item][0] is not truth:
            image = confident(image_findings(scores, item), confidence)
            verdicts = [finding.verdict for finding in image.findings]
            counts = verdicts.count(Verdict.TRUE), verdicts.count(Verdict.FALSE), len(image.missed)
            self._known[item] = (truth, Tally(*counts))
        return self._known[item][1]
