"""What lies behind a mAP: each detection's verdict, by class in rank order or by image."""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.boxes import Corners, iou
from gcm_studio.metrics.average_precision import (
    ELEVEN_RECALLS,
    ClassScore,
    interpolate,
    precision_at,
)
from gcm_studio.metrics.box_consensus import TrueBox
from gcm_studio.metrics.box_matching import overlaps
from gcm_studio.project.box_scores import BoxScores


class Verdict(IntEnum):
    FALSE = 0
    TRUE = 1
    IGNORED = 2  # it lies on a crowd or, under VOC, on a difficult box
    UNSCORED = 3  # its image has no truth yet, or the cap dropped it


@dataclass(frozen=True)
class Finding:
    """One detection, judged at the scoring's IoU."""

    detection: int  # its index in the ranking
    item: str
    label: str
    corners: Corners
    score: float
    verdict: Verdict
    iou: float  # with the box that it took or else the nearest of its class
    partner: TrueBox | None  # the box that it took


@dataclass(frozen=True)
class ImageFindings:
    findings: tuple[Finding, ...]
    missed: tuple[TrueBox, ...]


@dataclass(frozen=True, eq=False)
class RankedTable:
    """The k scored detections of one class, best first. Recall is NaN if it has no truth."""

    scores: BoxScores
    label: str
    detection: Ints  # (k)
    verdict: Ints  # (k)
    iou: Floats  # (k) as in `Finding`
    precision: Floats  # (k)
    recall: Floats  # (k)
    interpolated: Floats  # (k) the highest precision at this recall or beyond
    eleven_points: Floats  # the interpolated precision at recall 0, 0.1, ..., 1


def ranked_table(scores: BoxScores, label: str) -> RankedTable:
    score = scores.per_class[label]
    entrants, matches = score.entrants, score.matches
    verdict = np.full(entrants.in_size.shape[1], Verdict.FALSE, dtype=np.int64)
    rank = matches.detection - entrants.span.start
    verdict[rank[matches.matched[0, -1]]] = Verdict.IGNORED
    verdict[rank[matches.true[0, -1]]] = Verdict.TRUE
    entered = np.flatnonzero(entrants.in_size[0])
    verdict = verdict[entered]

    true = verdict == Verdict.TRUE
    found = np.cumsum(true)
    precision = found / np.maximum(np.cumsum(verdict != Verdict.IGNORED), 1)
    # A false positive has the recall of the true positive before it, and so shares its envelope.
    envelope = np.append(interpolate(precision[true]), 0.0)
    detection = entered + entrants.span.start
    return RankedTable(
        scores,
        label,
        detection,
        verdict,
        iou=overlaps(scores.joined.ranking, score.truth, matches, scores.scoring)[detection],
        precision=precision,
        recall=found / (score.truths or np.nan),
        interpolated=envelope[np.maximum(found - 1, 0)],
        eleven_points=precision_at(ELEVEN_RECALLS, [precision[true]], max(score.truths, 1))[0],
    )


def image_findings(scores: BoxScores, item: str) -> ImageFindings:
    """Every detection on one image, and the true boxes that none of them found."""
    ranking = scores.joined.ranking
    detections = ranking.on_image(scores.joined.image_numbers[item])
    findings = findings_on_image(scores, detections) if len(detections) else []
    taken = {finding.partner.id for finding in findings if finding.partner}
    missed = [
        box
        for box in scores.truths[item].boxes
        if box.id not in taken and not is_ignored(box, scores)
    ]
    return ImageFindings(tuple(findings), tuple(missed))


class FindingsCache:
    """Each run's findings on the image last asked for, until that image's truth changes."""

    def __init__(self) -> None:
        self._last: dict[str, tuple[BoxScores, str, ImageFindings]] = {}

    def get(self, scores: BoxScores, item: str) -> ImageFindings:
        run = scores.joined.run.id
        before, of, findings = self._last.pop(run, (scores, None, None))
        same = of == item and scores.is_like(before) and before.truths[item] is scores.truths[item]
        if findings is None or not same:
            findings = image_findings(scores, item)
        # Two runs are drawn at most.
        self._last = dict([*self._last.items(), (run, (scores, item, findings))][-2:])
        return findings


def confident(image: ImageFindings, confidence: float) -> ImageFindings:
    """Without the detections below a confidence. The boxes that those found are then missed."""
    dropped = [each for each in image.findings if each.score < confidence]
    lost = [each.partner for each in dropped if each.partner and each.verdict == Verdict.TRUE]
    kept = tuple(each for each in image.findings if each.score >= confidence)
    return ImageFindings(kept, (*image.missed, *lost))


def image_tally(scores: BoxScores, item: str) -> tuple[int, int, int]:
    """An image's true positives, false positives and misses."""
    image = scores.joined.image_numbers[item]
    true, false = scores.verdicts_by_image[:, image].tolist()
    wanted = sum(not is_ignored(box, scores) for box in scores.truths[item].boxes)
    return true, false, wanted - true


def is_ignored(box: TrueBox, scores: BoxScores) -> bool:
    return box.crowd or (box.difficult and not scores.scoring.is_coco)


def findings_on_image(scores: BoxScores, detections: Ints) -> list[Finding]:
    """Judge one or more detections that share an image."""
    ranking, scoring, labels = scores.joined.ranking, scores.scoring, list(scores.per_class)
    item = scores.joined.items[ranking.image[detections[0]]]
    boxes = scores.truths[item].boxes
    columns: defaultdict[str, list[int]] = defaultdict(list)
    for column, box in enumerate(boxes):
        columns[box.label].append(column)
    corners = np.array([box.corners for box in boxes], dtype=float).reshape(-1, 4)
    crowd = np.array([box.crowd and scoring.is_coco for box in boxes], dtype=bool)
    overlaps = iou(ranking.corners[detections, None], corners, pad=scoring.pad, b_is_crowd=crowd)

    findings = []
    for detection, overlap in zip(detections.tolist(), overlaps, strict=True):
        label = labels[ranking.label[detection]]
        verdict, place = _verdict(scores.per_class[label], detection)
        own = columns[label] if place < 0 else [columns[label][place]]
        finding = Finding(
            detection,
            item,
            label,
            corners=tuple(ranking.corners[detection].tolist()),
            score=float(ranking.score[detection]),
            verdict=verdict,
            iou=float(overlap[own].max()) if own else 0.0,
            partner=boxes[own[0]] if place >= 0 else None,
        )
        findings.append(finding)
    return findings


def _verdict(score: ClassScore, detection: int) -> tuple[Verdict, int]:
    """With the place, in its cell, of the box that it took, or -1."""
    matches, entrants = score.matches, score.entrants
    row = matches.detection.searchsorted(detection)
    near = row < len(matches.detection) and matches.detection[row] == detection
    if near and (place := int(matches.partner[row])) >= 0:
        return Verdict.TRUE if matches.true[0, -1, row] else Verdict.IGNORED, place
    entered = entrants.in_size[0, detection - entrants.span.start]
    return Verdict.FALSE if entered else Verdict.UNSCORED, -1
