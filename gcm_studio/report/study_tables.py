"""The report's tables of the protocol, the team and the scores."""

import math
from collections.abc import Sequence

from gcm_studio.model.study import Study
from gcm_studio.project.analysis.summary import Member
from gcm_studio.project.correspondences.curve_sets import marked_curves
from gcm_studio.project.detections.landmark_boxes import runs_with_boxes
from gcm_studio.project.detections.map_summary import summarise_map
from gcm_studio.project.gcm.human_baseline import AnnotatorScore, human_baseline, plain_score
from gcm_studio.project.gcm.scores import GcmScorer
from gcm_studio.report.tables import COUNT, SHARE, ResultTable, Series, measure
from gcm_studio.tasks import Progress


def protocol_tables(study: Study) -> list[ResultTable]:
    landmarks, names = study.landmarks.values(), {k: m.name for k, m in study.landmarks.items()}
    optional = [
        Series("Paired with", [names.get(m.pair, "") for m in landmarks]),
        Series("Instruction", [m.instruction for m in landmarks]),
    ]
    columns = [
        Series("Number", [str(number) for number in range(1, len(names) + 1)]),
        Series("Landmark", list(names.values())),
        Series("Lies on", [m.curve or "(free)" for m in landmarks]),
        *(column for column in optional if any(column.values)),
    ]
    classes = Series("Class", [one.name for one in study.classes.values() if not one.retired])
    tables = [
        ResultTable("protocol-landmarks", "Landmarks", "In the order of marking.", columns),
        ResultTable("protocol-classes", "Box classes", "", [classes]),
    ]
    return [table for table in tables if table.size]


def team_table(team: list[Member], item_noun: str) -> ResultTable:
    counts = {
        "Items": [one.items for one in team],
        "Landmark marks": [one.landmark_marks for one in team],
        "Boxes": [one.boxes for one in team],
        "Repeated items": [one.repeated_items for one in team],
    }
    shown = {"Items": f"{item_noun.capitalize()}s", "Repeated items": f"Repeated {item_noun}s"}
    columns = [
        Series("Annotator", [one.annotator for one in team]),
        Series("In the consensus", ["yes" if one.counted else "left out" for one in team]),
        *(
            Series(shown.get(title, title), values, COUNT, csv_title=title)
            for title, values in counts.items()
            if any(values)
        ),
    ]
    caption = "Each annotator's work, before corrections." if team else "Nobody has marked yet."
    return ResultTable("team", "Annotators", caption, columns)


def gcm_tables(study: Study, progress: Progress) -> list[ResultTable]:
    """For each marked curve name, the runs and then the annotators."""
    tables = []
    curves = marked_curves(study)
    for number, curve in enumerate(curves, start=1):
        scores = GcmScorer().score(study, curve)
        if not any(score.terms for score in scores.values()):
            continue
        suffix = f"-{number}" if len(curves) > 1 else ""
        rows = [plain_score(name, score) for name, score in scores.items()]
        columns = _gcm_columns("Run", rows) + _notes([one.notes for one in scores.values()])
        caption = "Against the ground truth. Lower is better."
        tables.append(ResultTable(f"gcm{suffix}", f"gcm on “{curve}”", caption, columns))
        if annotators := human_baseline(study, curve, progress):
            caption = "Each annotator's handmade run, against the consensus of the others."
            columns = _gcm_columns("Annotator", annotators)
            tables.append(
                ResultTable(f"gcm-people{suffix}", f"Annotators on “{curve}”", caption, columns)
            )
    return tables


def _notes(by_row: Sequence[Sequence[str]]) -> list[Series]:
    """A column, or none if no row has a note."""
    return [Series("Note", [" ".join(notes) for notes in by_row])] if any(by_row) else []


def _gcm_columns(title: str, rows: list[AnnotatorScore]) -> list[Series]:
    return [
        Series(title, [row.annotator for row in rows]),
        measure("gcm (% of outline)", [100 * row.geodesic_fraction for row in rows]),
        measure("Mahalanobis (σ)", [row.mahalanobis for row in rows]),
        Series("Of arclength (%)", [row.percent_of_arclength for row in rows], "{:,.1f}"),
        Series("Specimens", [row.shapes for row in rows], COUNT, csv_title="Shapes"),
        Series("Terms", [row.terms for row in rows], COUNT),
    ]


def map_tables(study: Study, protocol: str, iou: float | None) -> list[ResultTable]:
    runs = [summarise_map(study, name, protocol, iou) for name in runs_with_boxes(study)]
    if not runs:
        return []

    def figures(title: str, values: list[float | None]) -> Series:
        return Series(title, [math.nan if value is None else value for value in values], SHARE)

    columns = [
        Series("Run", [run.run for run in runs]),
        figures("mAP", [run.map for run in runs]),
        *(figures(n, [run.coco[n] for run in runs]) for n in ("AP50", "AP75") if n in runs[0].coco),
        Series("Images", [run.images for run in runs], COUNT),
        *_notes([run.notes for run in runs]),
    ]
    cells = [(run, name) for run in runs for name in run.per_class]
    by_class = [
        Series("Run", [run.run for run, _ in cells]),
        Series("Class", [name for _, name in cells]),
        figures("AP", [run.per_class[name] for run, name in cells]),
        Series("True boxes", [run.counts[name].truths for run, name in cells], COUNT),
    ]
    caption = f"{runs[0].description}. Higher is better."
    return [
        ResultTable("map", "mAP", caption, columns),
        ResultTable("map-classes", "AP by class", caption, by_class),
    ]
