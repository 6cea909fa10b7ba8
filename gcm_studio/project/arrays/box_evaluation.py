"""`evaluate_boxes`: average precision with no project."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.boxes import areas
from gcm_studio.metrics.detections.ap_metrics import Scoring
from gcm_studio.metrics.detections.average_precision import (
    ClassScore,
    ScoredDetections,
    coco_figures,
    mean_of_defined,
    precision_at,
    score_class,
)
from gcm_studio.metrics.detections.matching import Matches, TruthTable, match
from gcm_studio.metrics.detections.ranking import Ranking, rank_order
from gcm_studio.project.arrays.arguments import checked
from gcm_studio.project.arrays.box_arrays import BoxColumns, GivenBoxes, read_boxes
from gcm_studio.project.detections.map_summary import scoring_named

_RECALLS = np.linspace(0, 1, 101)
_TRUE, _FALSE, _IGNORED = 1, 0, -1


def evaluate_boxes(
    truth: Mapping[str, Any] | Sequence[Mapping[str, Any]],
    detections: Mapping[str, Any] | Sequence[Mapping[str, Any]],
    *,
    protocol: str = "coco",
    iou: float | None = None,
    box_format: str = "xyxy",
) -> dict[str, Any]:
    """Score detections. Returns the figures, precision-recall arrays and each detection's match.

    docs/python.md lists the keys. Arrays may be lists, numpy arrays or torch tensors.

    Args:
        truth: A COCO dict. Or a dict for each image, with "boxes" (n, 4) and "labels" (n), and
            optionally "iscrowd", "area" and "difficult".
        detections: With a COCO dict, a list of COCO results. Or else a dict for each image, with
            "boxes", "labels" and "scores".
        protocol: The metric of average precision: "voc07", "voc12" or "coco".
        iou: The IoU threshold of the matches, and of VOC's figures. Default: 0.5.
        box_format: That of "boxes": "xyxy", "xywh" or "cxcywh". COCO's "bbox" is always xywh.
    """
    scoring = _scoring(protocol, iou, box_format)
    given = read_boxes(truth, detections, box_format)
    found, classes = given.detections, max(len(given.classes), 1)
    if np.isnan(found.numbers["score"]).any():
        raise StudioError("detections: a score is NaN or None.")
    confidence = found.numbers["score"]
    order = rank_order(found.image, found.label, confidence)
    ranking = Ranking.in_order(order, found.image, found.label, found.corners, confidence, classes)
    table = _truth_table(given.truth, classes)
    matches, scored = match(ranking, table, scoring), np.ones(given.images, dtype=bool)
    by_cell = np.argsort(table.cell, kind="stable")
    labels, scores = given.truth.label[by_cell], []
    for label in range(len(given.classes)):
        entered = ScoredDetections.of(ranking, label, scored, scoring)
        own = table.take(by_cell[labels == label])
        scores.append(score_class(ranking, entered, own, matches.within(entered.span), scoring))
    lanes = len(scoring.thresholds)
    precision = np.array([_precision(score, lanes) for score in scores]).reshape(-1, lanes, 101)
    return {
        "map": mean_of_defined([score.ap for score in scores]),
        "map_at_iou": mean_of_defined([score.ap_at_iou for score in scores]),
        "figures": coco_figures(scores) if scoring.is_coco else {},
        "classes": given.classes,
        "per_class": {name: one.ap for name, one in zip(given.classes, scores, strict=True)},
        "ious": scoring.thresholds,
        "recall": _RECALLS.copy(),
        "precision": precision,
        **_matches(given, ranking, order, matches, scoring),
    }


@checked
def _scoring(protocol: str, iou: float | None, box_format: str) -> Scoring:
    return scoring_named(protocol, None if iou is None else float(iou))


def _truth_table(truth: BoxColumns, classes: int) -> TruthTable:
    """Each box's `place` is its row, so that a match leads straight back to it."""
    area = truth.numbers["area"]
    return TruthTable(
        cell=truth.image * classes + truth.label,
        place=np.arange(len(area)),
        corners=truth.corners,
        area=np.where(np.isnan(area), areas(truth.corners), area),
        difficult=truth.numbers["difficult"] > 0,
        crowd=truth.numbers["iscrowd"] > 0,
    )


def _precision(score: ClassScore, thresholds: int) -> Floats:
    """Interpolated precision (thresholds, recalls), in all sizes."""
    if not score.truths:
        return np.full((thresholds, len(_RECALLS)), np.nan)
    entered, matches = score.scored_detections, score.matches
    rank = matches.detection - entered.span.start
    not_false = matches.matched[0] & entered.in_size[0].take(rank)
    false = entered.so_far[0].take(rank) - not_false.cumsum(axis=1)
    curves = []
    for hit, own in zip(matches.true[0], false, strict=True):
        found = np.arange(1.0, np.count_nonzero(hit) + 1)
        curves.append(found / (found + own[hit]))
    return precision_at(_RECALLS, curves, score.truths)


def _matches(
    given: GivenBoxes, ranking: Ranking, order: Ints, matches: Matches, scoring: Scoring
) -> dict[str, Any]:
    """Each detection's outcome and true box, laid out as the detections were given."""
    outcome, partner = np.full(len(order), _FALSE), np.full(len(order), -1)
    outcome[order[ranking.depth >= scoring.cap]] = _IGNORED
    took = matches.matched[0, -1]
    rows = order[matches.detection[took]]
    outcome[rows] = np.where(matches.true[0, -1][took], _TRUE, _IGNORED)
    partner[rows] = given.true_ids[matches.partner[took]]
    if not given.per_image:
        return {"outcomes": outcome, "matches": partner}
    ends = np.searchsorted(given.detections.image, np.arange(given.images + 1)).tolist()
    parts = list(map(slice, ends, ends[1:]))
    return {"outcomes": [outcome[at] for at in parts], "matches": [partner[at] for at in parts]}
