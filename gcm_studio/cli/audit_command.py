"""`gcm-studio audit`: what a detector gets wrong, and the corrected labels."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gcm_studio.errors import StudioError

if TYPE_CHECKING:
    from gcm_studio.metrics.box_thresholds import OperatingPoint
    from gcm_studio.project.audit_summary import AuditSummary, Comparison

_MOST_ROWS = 10


def audit(
    project: Annotated[Path, typer.Argument(help="The project's folder.")],
    run: Annotated[
        str | None, typer.Option(help="The detections to audit, if there are several runs.")
    ] = None,
    protocol: Annotated[str, typer.Option(help="voc07, voc12 or coco.")] = "coco",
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
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Sort a detector's errors by kind, compare two runs, and export corrected labels."""
    from gcm_studio.project.audit_summary import summarise_audit
    from gcm_studio.project.box_corrections import changes_path, export_corrections
    from gcm_studio.project.open_project import OpenProject

    if format and export is None:
        raise StudioError("--format is that of the corrected labels. Add --export OUT.")
    with OpenProject.open(project) as opened:
        study, warnings = opened.study, opened.warnings
    summary = summarise_audit(study, run, protocol, iou, confidence, against)
    remarks = [*warnings, *summary.notes]
    if export is not None:
        remarks += [f"Warning: {line}" for line in export_corrections(study, export, format)]
        remarks.append(f"Wrote {export} and {changes_path(export)}.")
    for remark in remarks:
        print(remark, file=sys.stderr)
    print(json.dumps(asdict(summary)) if as_json else audit_text(summary))


def audit_text(summary: "AuditSummary") -> str:
    import numpy as np

    from gcm_studio.metrics.box_thresholds import confused_pairs
    from gcm_studio.report.plain_text import aligned

    lines = [f"mAP {_figure(summary.map)} ({summary.description}) for {summary.run}"]
    if summary.changes:
        original = _figure(summary.original_map)
        lines.append(f"mAP {original} on the original labels; changes: {len(summary.changes):,}")
    kinds = [
        [name.replace("_", " "), f"{kind.count:,}", _figure(kind.map_gain, "+")]
        for name, kind in summary.errors.items()
    ]
    lines += ["", f"Errors at IoU {summary.iou:g}, where the mAP is {_figure(summary.map_at_iou)}"]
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


def _comparison_lines(both: "Comparison") -> list[str]:
    from gcm_studio.report.plain_text import aligned

    lines = [""]
    for letter, run, value, cut in zip("AB", both.runs, both.map, both.confidence, strict=True):
        lines.append(f"{letter}: {run}, mAP {_figure(value)}, counted from confidence {cut:g}")
    classes = [
        [name, *map(_figure, aps), *map(str, both.found_only[name])]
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
        f"confidence {point.confidence:g}: precision {_figure(point.precision)}, "
        f"recall {_figure(point.recall)}, F1 {_figure(point.f1)}"
    )


def _figure(value: float | None, sign: str = "") -> str:
    return "undefined" if value is None else f"{value:{sign}.4f}"
