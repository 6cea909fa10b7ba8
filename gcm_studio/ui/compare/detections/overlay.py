"""The boxes that Compare draws on an image: one run, two runs, or one highlighted case."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtGui import QPainter

from gcm_studio.geometry.boxes import as_array, iou
from gcm_studio.metrics.detections.error_kinds import BACKGROUND_IOU
from gcm_studio.model.runs import Detections
from gcm_studio.project.detections.error_analysis.cases import Case
from gcm_studio.project.detections.error_analysis.errors import RunComparison
from gcm_studio.project.detections.findings import Finding, FindingsCache, confident, overlap_of
from gcm_studio.project.detections.scores import BoxScores
from gcm_studio.ui.boxes.box_batch import BoxBatch, DrawnBox
from gcm_studio.ui.boxes.box_layer import paint_highlight
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.compare.detections.box_styles import RUN_STYLES, STYLES, TRUTH, case_boxes
from gcm_studio.ui.compare.detections.ranked_detections import VERDICT_WORDS

_NEIGHBOURS = 3  # other detections that stay in sight beside a case
_SURROUND = 0.25  # of a case's size: a fit cannot be judged without what lies just outside it


def detection_box(scores: BoxScores, finding: Finding) -> DrawnBox:
    tag = f"{VERDICT_WORDS[finding.verdict]} {scores.study.classes[finding.label].name}"
    tag += f" {finding.score:.2f}" if scores.joined.run.scored else ""
    return DrawnBox(finding.corners, STYLES[finding.verdict], tag)


def detection_boxes(scores: BoxScores, findings: Sequence[Finding]) -> BoxBatch:
    return BoxBatch(
        as_array([finding.corners for finding in findings]),
        [STYLES[finding.verdict] for finding in findings],
        lambda index: detection_box(scores, findings[index]).tag,
    )


def boxes_of_two_runs(
    both: RunComparison,
    item: str,
    cache: FindingsCache,
    chosen: Callable[[Detections], float | None],
) -> list[DrawnBox]:
    """Each run from the confidence `chosen` for it, or else from that of its best F1."""
    boxes = []
    for letter, audit, style in zip("AB", both.audits, RUN_STYLES, strict=True):
        if item in audit.scores.truths:
            least = chosen(audit.scores.joined.run)
            least = audit.best_confidence if least is None else least
            kept = confident(cache.get(audit.scores, item), least)
            for finding in kept.findings:
                tag = f"{letter}: {detection_box(audit.scores, finding).tag}"
                boxes.append(DrawnBox(finding.corners, style, tag))
    return boxes


def focused_case(scores: BoxScores, case: Case) -> list[DrawnBox]:
    """The true box that a case is about, if any, and then its own."""
    classes, (*truth, own) = scores.study.classes, case_boxes(case)
    tag = ("Missed " if case.detection < 0 else "") + classes[case.label].name
    tag += "" if case.score is None else f" {case.score:.2f}"
    named = [box._replace(tag=f"True {classes[case.true_label].name}") for box in truth]
    return [*named, own._replace(tag=tag)]


def focused_finding(scores: BoxScores, finding: Finding) -> list[DrawnBox]:
    own = detection_box(scores, finding)
    truth = [DrawnBox(finding.partner.corners, TRUTH)] if finding.partner else []
    return [*truth, own._replace(tag=f"{own.tag} · IoU {overlap_of(scores, finding):.2f}")]


def close_up(
    focused: Sequence[DrawnBox], truth: Sequence[DrawnBox], detections: Sequence[DrawnBox]
) -> list[DrawnBox]:
    """A case on top of the other true boxes, and of the last few detections that touch it."""
    taken = {box.corners for box in focused}
    others = [box for box in detections if box.corners != focused[-1].corners]
    overlaps = iou(
        np.array(focused[-1].corners), np.reshape([box.corners for box in others], (-1, 4))
    )
    near = [others[place] for place in np.flatnonzero(overlaps >= BACKGROUND_IOU).tolist()]
    bold = focused[-1]._replace(style=focused[-1].style._replace(width=3, quiet=False))
    rest = [box for box in truth if box.corners not in taken]
    return [*rest, *near[-_NEIGHBOURS:], *focused[:-1], bold]


def dim_around(painter: QPainter, viewport: Viewport, focused: Sequence[DrawnBox]) -> None:
    points = np.reshape([box.corners for box in focused], (-1, 2))
    low, high = points.min(axis=0), points.max(axis=0)
    margin = _SURROUND * (high - low).min()
    paint_highlight(painter, viewport, tuple(np.hstack([low - margin, high + margin]).tolist()))
