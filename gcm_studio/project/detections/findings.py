"""What lies behind a mAP: each detection's verdict, by class in rank order or by image."""

from collections import defaultdict
from dataclasses import dataclass
from enum import IntEnum
from typing import NamedTuple

import numpy as np
from msgspec import Struct

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.boxes import Corners, as_array, iou
from gcm_studio.metrics.boxes.consensus import TrueBox
from gcm_studio.metrics.detections.average_precision import (
    ELEVEN_RECALLS,
    ClassScore,
    interpolate,
    precision_at,
)
from gcm_studio.metrics.detections.matching import overlaps
from gcm_studio.project.detections.scores import BoxScores

_RUNS_DRAWN = 2  # at most, at once


class Verdict(IntEnum):
    FALSE = 0
    TRUE = 1
    IGNORED = 2  # it lies on a crowd or, under VOC, on a difficult box
    UNSCORED = 3  # its image has no truth yet, or the cap dropped it


class Finding(Struct, frozen=True, gc=False):
    """One detection, judged at the scoring's IoU."""

    detection: int  # its index in the ranking
    item: str
    label: str
    corners: Corners
    score: float
    verdict: Verdict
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
    iou: Floats  # (k) as from `overlap_of`
    precision: Floats  # (k)
    recall: Floats  # (k)
    interpolated: Floats  # (k) the highest precision at this recall or beyond
    eleven_points: Floats  # the interpolated precision at recall 0, 0.1, ..., 1


def ranked_table(scores: BoxScores, label: str) -> RankedTable:
    score = scores.per_class[label]
    scored_detections, matches = score.scored_detections, score.matches
    verdict = np.full(scored_detections.in_size.shape[1], Verdict.FALSE, dtype=np.int64)
    rank = matches.detection - scored_detections.span.start
    verdict[rank[matches.matched[0, -1]]] = Verdict.IGNORED
    verdict[rank[matches.true[0, -1]]] = Verdict.TRUE
    entered = np.flatnonzero(scored_detections.in_size[0])
    verdict = verdict[entered]

    true = verdict == Verdict.TRUE
    found = np.cumsum(true)
    precision = found / np.maximum(np.cumsum(verdict != Verdict.IGNORED), 1)
    # A false positive has the recall of the true positive before it, and so shares its envelope.
    envelope = np.append(interpolate(precision[true]), 0.0)
    detection = entered + scored_detections.span.start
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
    missed = [box for box in _wanted(scores, item) if box.id not in taken]
    return ImageFindings(tuple(findings), tuple(missed))


@dataclass(frozen=True)
class _Cached:
    scores: BoxScores
    item: str
    findings: ImageFindings

    def holds_for(self, scores: BoxScores, item: str) -> bool:
        is_like = item == self.item and scores.is_like(self.scores)
        return is_like and self.scores.truths[item] is scores.truths[item]


class FindingsCache:
    """Each run's findings on the image last asked for, until that image's truth changes."""

    def __init__(self) -> None:
        self._last: dict[str, _Cached] = {}  # by run id, the oldest first

    def get(self, scores: BoxScores, item: str) -> ImageFindings:
        run = scores.joined.run.id
        last = self._last.pop(run, None)
        if last and last.holds_for(scores, item):
            findings = last.findings
        else:
            findings = image_findings(scores, item)
        self._last[run] = _Cached(scores, item, findings)
        if len(self._last) > _RUNS_DRAWN:
            del self._last[next(iter(self._last))]
        return findings


def confident(image: ImageFindings, confidence: float) -> ImageFindings:
    """The findings from a confidence up. Boxes found only below it count as missed."""
    dropped = [each for each in image.findings if each.score < confidence]
    if not dropped:
        return image
    lost = [each.partner for each in dropped if each.partner and each.verdict == Verdict.TRUE]
    kept = tuple(each for each in image.findings if each.score >= confidence)
    return ImageFindings(kept, (*image.missed, *lost))


class Tally(NamedTuple):
    true: int
    false: int
    missed: int


def image_tally(scores: BoxScores, item: str) -> Tally:
    image = scores.joined.image_numbers[item]
    true, false = scores.verdicts_by_image[:, image].tolist()
    return Tally(true, false, missed=len(_wanted(scores, item)) - true)


def is_ignored(box: TrueBox, scores: BoxScores) -> bool:
    return box.crowd or (box.difficult and not scores.scoring.is_coco)


def _wanted(scores: BoxScores, item: str) -> list[TrueBox]:
    """The true boxes that a detector should find."""
    boxes = scores.truths[item].boxes
    return [b for b in boxes if not ((b.crowd or b.difficult) and is_ignored(b, scores))]


def findings_on_image(scores: BoxScores, detections: Ints) -> list[Finding]:
    """Judge one or more detections that share an image."""
    ranking, labels = scores.joined.ranking, list(scores.per_class)
    item = scores.joined.items[ranking.image[detections[0]]]
    cells: defaultdict[str, list[TrueBox]] = defaultdict(list)
    for box in scores.truths[item].boxes:
        cells[box.label].append(box)
    classes = ranking.label[detections]
    verdicts, places = np.empty((2, len(detections)), dtype=np.int64)
    for number in np.unique(classes).tolist():
        own = classes == number
        verdicts[own], places[own] = _verdicts(scores.per_class[labels[number]], detections[own])
    columns = (detections, classes, ranking.corners[detections], ranking.score[detections])
    rows = zip(*(column.tolist() for column in (*columns, verdicts, places)), strict=True)
    named = list(Verdict)
    return [
        Finding(
            detection,
            item,
            labels[number],
            tuple(corners),
            score,
            named[verdict],
            partner=cells[labels[number]][place] if place >= 0 else None,
        )
        for detection, number, corners, score, verdict, place in rows
    ]


def overlap_of(scores: BoxScores, finding: Finding) -> float:
    """Its IoU with the box that it took, or else with the nearest of its class."""
    boxes = [box for box in scores.truths[finding.item].boxes if box.label == finding.label]
    boxes = [finding.partner] if finding.partner else boxes
    crowd = np.array([box.crowd and scores.scoring.is_coco for box in boxes], dtype=bool)
    own, true = np.array(finding.corners), as_array(box.corners for box in boxes)
    return float(iou(own, true, pad=scores.scoring.pad, b_is_crowd=crowd).max(initial=0.0))


def _verdicts(score: ClassScore, detections: Ints) -> tuple[Ints, Ints]:
    """Each detection's verdict, and the place in its cell of the box that it matched, or -1."""
    matches, scored_detections = score.matches, score.scored_detections
    entered = scored_detections.in_size[0, detections - scored_detections.span.start]
    verdicts = np.where(entered, Verdict.FALSE, Verdict.UNSCORED)
    places = np.full(len(detections), -1)
    if len(matches.detection):
        rows = matches.detection.searchsorted(detections).clip(max=len(matches.detection) - 1)
        places = np.where(matches.detection[rows] == detections, matches.partner[rows], -1)
        if_matched = np.where(matches.true[0, -1, rows], Verdict.TRUE, Verdict.IGNORED)
        verdicts = np.where(places >= 0, if_matched, verdicts)
    return verdicts, places
