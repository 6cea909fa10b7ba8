"""A run's mAP as plain values, for the command line and for scripts."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from gcm_studio.errors import StudioError
from gcm_studio.metrics.detections.ap_metrics import ApMetric, Scoring
from gcm_studio.model.runs import Detections, LandmarkPredictions
from gcm_studio.model.study import Study
from gcm_studio.project.detections.coverage import coverage_of
from gcm_studio.project.detections.joining import join_run
from gcm_studio.project.detections.landmark_boxes import runs_with_boxes
from gcm_studio.project.detections.provenance import AcceptedCounts
from gcm_studio.project.detections.scores import score_boxes
from gcm_studio.project.items.subsets import field_named, subsets_by, with_folder_splits
from gcm_studio.text import distinct


@dataclass(frozen=True)
class ClassCounts:
    """Counted at one IoU: the one asked for, or 0.5."""

    truths: int
    true_positives: int
    false_positives: int
    misses: int


@dataclass(frozen=True)
class MapSummary:
    """A run's mAP. A figure that is undefined, for want of true boxes, is None."""

    run: str
    protocol: str
    iou: float | None  # None for COCO's mean over ten thresholds
    description: str  # the metric and threshold, in words
    map: float | None
    per_class: dict[str, float | None]  # AP, by class name
    counts: dict[str, ClassCounts]
    coco: dict[str, float | None]  # the 12 figures, under that metric
    images: int  # that were scored
    notes: list[str]
    accepted: AcceptedCounts  # how much of the truth came from this run


def summarise_map(
    study: Study, run: str | None = None, protocol: str = "coco", iou: float | None = None
) -> MapSummary:
    """Score the named run, or the only one. Without `iou`, the metric's own applies."""
    scoring = scoring_named(protocol, iou)
    scores = score_boxes(study, run_named(study, run), scoring)
    one_iou = iou is not None or not scoring.is_coco
    names = distinct(study.classes[label].name for label in scores.per_class)
    named = dict(zip(names, scores.per_class.values(), strict=True))
    return MapSummary(
        run=scores.joined.run.name,
        protocol=str(scoring.metric),
        iou=scoring.iou if one_iou else None,
        description=scoring.describe(at_iou=one_iou),
        map=scores.map_at_iou if one_iou else scores.map,
        per_class={name: s.ap_at_iou if one_iou else s.ap for name, s in named.items()},
        counts={
            name: ClassCounts(s.truths, s.true_positives, s.false_positives, s.misses)
            for name, s in named.items()
        },
        coco=scores.figures,
        images=int(scores.scored.sum()),
        notes=scores.notes(),
        accepted=scores.accepted,
    )


def summarise_by(
    study: Study, field: str, run: str | None, protocol: str, iou: float | None
) -> dict[str, MapSummary]:
    """A summary for each value of a field, among the images that the run is scored on.

    By the field that its coverage goes by, such as the split, every value has one.
    """
    study = with_folder_splits(study)
    field = field_named(study, field)
    groups = subsets_by(study, field)
    if not study.whole_size:
        coverage = coverage_of(study, join_run(study, run_named(study, run)))
        if coverage.left_out and field not in dict(coverage.conditions):
            groups = {
                value: replace(
                    group.subset(covered), conditions=(*coverage.conditions, *group.conditions)
                )
                for value, group in groups.items()
                if (covered := group.items.keys() - coverage.left_out)
            }
    return {value: summarise_map(group, run, protocol, iou) for value, group in groups.items()}


def plain_map(summary: MapSummary, by_value: dict[str, MapSummary]) -> dict[str, Any]:
    """The object that `gcm-studio map --json` prints."""
    rows = {value: asdict(row) for value, row in by_value.items()}
    return asdict(summary) | ({"by": rows} if rows else {})


def scoring_named(protocol: str, iou: float | None) -> Scoring:
    if protocol.lower() not in list(ApMetric):
        raise StudioError(f"The metric must be one of {', '.join(ApMetric)}, not {protocol}.")
    if iou is not None and not 0 < iou <= 1:
        raise StudioError(f"The IoU threshold must be above 0 and at most 1, not {iou:g}.")
    return Scoring(ApMetric(protocol.lower()), iou or 0.5)


def run_named(study: Study, name: str | None) -> Detections:
    runs, of_landmarks = runs_with_boxes(study), study.runs(LandmarkPredictions)
    if name not in runs and (name in of_landmarks or (of_landmarks and not runs)):
        held = name if name in of_landmarks else next(iter(of_landmarks))
        raise StudioError(f"The run {held} has landmarks and no boxes. Use landmark-error.")
    if not runs:
        raise StudioError("This project has no detections. Import a file of boxes with scores.")
    if name is None and len(runs) == 1:
        return next(iter(runs.values()))
    if name not in runs:
        cause = "Name a run with --run." if name is None else f"No detections are named {name}."
        raise StudioError(f"{cause} This project has: {', '.join(runs)}.")
    return runs[name]
