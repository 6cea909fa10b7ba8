"""`gcm-studio audit`: what a detector gets wrong, and the corrected labels."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gcm_studio.cli.commands.map_command import ap_text
from gcm_studio.cli.parameters import (
    AllImages,
    AsJson,
    DetectionsName,
    MetricName,
    ProjectFolder,
    WhereOption,
)
from gcm_studio.cli.warning_lines import read_and_warn, warn
from gcm_studio.errors import StudioError

if TYPE_CHECKING:
    from gcm_studio.metrics.detections.thresholds import OperatingPoint
    from gcm_studio.project.detections.error_analysis.summary import AuditComparison, AuditSummary

_MOST_ROWS = 10


def audit(
    project: ProjectFolder,
    run: DetectionsName = None,
    protocol: MetricName = "coco",
    iou: Annotated[
        float | None, typer.Option(help="The IoU that a match needs. Default: 0.5.")
    ] = None,
    confidence: Annotated[
        float | None,
        typer.Option(help="For precision, recall and confusion. Default: that of the best F1."),
    ] = None,
    against: Annotated[str | None, typer.Option(help="A second run, to compare with.")] = None,
    export: Annotated[
        Path | None,
        typer.Option(help="Write the corrected labels here, and a list of changes beside them."),
    ] = None,
    format: Annotated[
        str | None, typer.Option(help="The box format of --export. Default: by suffix.")
    ] = None,
    as_json: AsJson = False,
    where: WhereOption = None,
    all_images: AllImages = False,
) -> None:
    """Sort a detector's errors by kind, compare two runs, and export corrected labels."""
    from gcm_studio.project.detections.error_analysis.summary import summarise_audit
    from gcm_studio.project.exporting.corrected_labels import changes_path, prepare_corrections
    from gcm_studio.project.items.subsets import as_chosen

    if format and export is None:
        raise StudioError("--format is that of the corrected labels. Add --export OUT.")
    study = read_and_warn(project, where, "boxes")
    study = as_chosen(study) if all_images else study
    summary = summarise_audit(study, run, protocol, iou, confidence, against)
    warn(summary.notes)
    if export is not None:
        warn(prepare_corrections(study, export, format).write())
        typer.echo(f"Wrote {export} and {changes_path(export)}.", err=True)
    typer.echo(json.dumps(asdict(summary)) if as_json else _audit_text(summary))


def _audit_text(summary: "AuditSummary") -> str:
    import numpy as np

    from gcm_studio.metrics.detections.error_kinds import ERRORS
    from gcm_studio.metrics.detections.thresholds import confused_pairs
    from gcm_studio.project.detections.error_analysis.errors import ERROR_TITLES
    from gcm_studio.report.plain_text import aligned

    lines = [f"mAP {ap_text(summary.map)} ({summary.description}) for {summary.run}"]
    if summary.changes:
        original = ap_text(summary.original_map)
        lines.append(f"mAP {original} on the original labels; changes: {len(summary.changes):,}")
    kinds = [
        [ERROR_TITLES[outcome], f"{kind.count:,}", ap_text(kind.map_gain, "+")]
        for outcome, kind in zip(ERRORS, summary.errors.values(), strict=True)
    ]
    lines += ["", f"Errors at IoU {summary.iou:g}, where the mAP is {ap_text(summary.map_at_iou)}"]
    lines += [*aligned([["Kind", "Count", "mAP gain"], *kinds]), ""]
    if summary.best:
        lines.append(f"Best F1 at {_point(summary.best)}")
    if summary.at_confidence != summary.best:
        lines.append(f"At {_point(summary.at_confidence)}")
    names, matrix = summary.confusion.classes, summary.confusion.matrix
    pairs = [
        [names[true], names[found], f"{matrix[true][found]:,}"]
        for true, found in confused_pairs(np.array(matrix))[:_MOST_ROWS]
    ]
    if pairs:
        lines += ["", *aligned([["True class", "Detected as", "Count"], *pairs])]
    if summary.comparison:
        lines += _comparison_lines(summary.comparison)
    return "\n".join(lines)


def _comparison_lines(both: "AuditComparison") -> list[str]:
    from gcm_studio.report.plain_text import aligned

    lines = [""]
    for letter, run, value, cut in zip("AB", both.runs, both.map, both.confidence, strict=True):
        lines.append(f"{letter}: {run}, mAP {ap_text(value)}, counted from confidence {cut:g}")
    classes = [
        [name, *map(ap_text, aps), *map(str, both.found_only[name])]
        for name, aps in both.per_class.items()
    ]
    images = [
        [each.image, *map(str, each.found_only + each.false_positives)]
        for each in both.images[:_MOST_ROWS]
    ]
    lines += aligned([["Class", "AP A", "AP B", "Only A", "Only B"], *classes])
    return [*lines, "", *aligned([["Image", "Only A", "Only B", "FP A", "FP B"], *images])]


def _point(point: "OperatingPoint") -> str:
    return (
        f"confidence {point.confidence:g}: precision {ap_text(point.precision)}, "
        f"recall {ap_text(point.recall)}, F1 {ap_text(point.f1)}"
    )
