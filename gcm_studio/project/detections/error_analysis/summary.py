"""A run's audit as plain values, for the command line."""

import math
from dataclasses import dataclass

from gcm_studio.errors import StudioError
from gcm_studio.metrics.detections.error_kinds import ERRORS
from gcm_studio.metrics.detections.thresholds import OperatingPoint, confusion
from gcm_studio.model.study import Study
from gcm_studio.project.detections.error_analysis.errors import (
    Audit,
    RunComparison,
    audit_run,
    compare_runs,
)
from gcm_studio.project.detections.error_analysis.label_changes import (
    LabelChange,
    label_changes,
    original_scores,
)
from gcm_studio.project.detections.map_summary import run_named, scoring_named
from gcm_studio.project.detections.scores import score_boxes
from gcm_studio.text import distinct


@dataclass(frozen=True)
class ErrorKind:
    count: int
    map_gain: float | None
    per_class: dict[str, int]


@dataclass(frozen=True)
class Confusion:
    classes: list[str]
    matrix: list[list[int]]  # true by detected; the last row and column are "none"


@dataclass(frozen=True)
class ImageDifference:
    image: str
    found_only: list[int]
    false_positives: list[int]


@dataclass(frozen=True)
class AuditComparison:
    """Each list of two has the audited run, then the other."""

    runs: list[str]
    map: list[float | None]
    confidence: list[float]
    per_class: dict[str, list[float | None]]
    found_only: dict[str, list[int]]
    images: list[ImageDifference]


@dataclass(frozen=True)
class AuditSummary:
    run: str
    protocol: str
    description: str  # of `map` and `original_map`
    map: float | None
    original_map: float | None
    iou: float  # of all that follows
    map_at_iou: float | None
    errors: dict[str, ErrorKind]
    best: OperatingPoint | None
    best_per_class: dict[str, OperatingPoint | None]
    at_confidence: OperatingPoint
    confusion: Confusion
    changes: list[LabelChange]
    comparison: AuditComparison | None
    notes: list[str]


def summarise_audit(
    study: Study,
    run: str | None = None,
    protocol: str = "coco",
    iou: float | None = None,
    confidence: float | None = None,
    against: str | None = None,
) -> AuditSummary:
    """Audit a run. Without `confidence`, the one with the best F1 applies."""
    if confidence is not None and not math.isfinite(confidence):
        raise StudioError(f"The confidence must be a number, not {confidence}.")
    scoring, chosen = scoring_named(protocol, iou), run_named(study, run)
    other = None if against is None else run_named(study, against)
    scores = score_boxes(study, chosen, scoring)
    audit, original = audit_run(scores), original_scores(scores)
    confidence = audit.best_confidence if confidence is None else confidence
    names, one_iou = distinct(audit.class_names), iou is not None
    comparison, notes = None, scores.notes()
    if other is not None:
        second = audit_run(score_boxes(study, other, scoring, scores, scores.left_out))
        notes += [f"{other.name}: {n}" for n in second.scores.coverage_notes() if n not in notes]
        comparison = _comparison(compare_runs(audit, second), names, one_iou=one_iou)
    return AuditSummary(
        run=chosen.name,
        protocol=str(scoring.metric),
        description=scoring.describe(at_iou=one_iou),
        map=scores.map_at_iou if one_iou else scores.map,
        original_map=original.map_at_iou if one_iou else original.map,
        iou=scoring.iou,
        map_at_iou=scores.map_at_iou,
        errors=_errors(audit, names),
        best=audit.best,
        best_per_class={name: each.best for name, each in zip(names, audit.sweeps, strict=True)},
        at_confidence=audit.overall.at(confidence),
        confusion=Confusion(names, confusion(audit.judged, confidence).tolist()),
        changes=label_changes(study),
        comparison=comparison,
        notes=notes,
    )


def _errors(audit: Audit, names: list[str]) -> dict[str, ErrorKind]:
    return {
        kind.name.lower(): ErrorKind(
            int(audit.counts[:, kind].sum()),
            None if math.isnan(audit.gains[kind]) else float(audit.gains[kind]),
            dict(zip(names, audit.counts[:, kind].tolist(), strict=True)),
        )
        for kind in ERRORS
    }


def _comparison(both: RunComparison, names: list[str], *, one_iou: bool) -> AuditComparison:
    scores = [audit.scores for audit in both.audits]
    items = [scores[0].study.items[item].name for item in scores[0].joined.items]
    by_class = zip(*(each.per_class.values() for each in scores), strict=True)
    aps = [[score.ap_at_iou if one_iou else score.ap for score in pair] for pair in by_class]
    return AuditComparison(
        runs=[each.joined.run.name for each in scores],
        map=[each.map_at_iou if one_iou else each.map for each in scores],
        confidence=[audit.best_confidence for audit in both.audits],
        per_class=dict(zip(names, aps, strict=True)),
        found_only=dict(zip(names, both.only_by_class.T.tolist(), strict=True)),
        images=[
            ImageDifference(
                items[n], both.only_by_image[:, n].tolist(), both.false_by_image[:, n].tolist()
            )
            for n in both.images
        ],
    )
