"""`gcm-studio map`: a detector's mean average precision."""

import json
from dataclasses import astuple
from typing import TYPE_CHECKING, Annotated

import typer

from gcm_studio.cli.build_checks import WorseThan, conclude, plain_checks
from gcm_studio.cli.parameters import (
    AllImages,
    AsJson,
    ByField,
    DetectionsName,
    MapIou,
    MetricName,
    ProjectFolder,
    WhereOption,
)
from gcm_studio.cli.warning_lines import read_and_warn, warn

if TYPE_CHECKING:
    from gcm_studio.project.detections.map_summary import MapSummary


def map_command(
    project: ProjectFolder,
    run: DetectionsName = None,
    protocol: MetricName = "coco",
    iou: MapIou = None,
    as_json: AsJson = False,
    where: WhereOption = None,
    by: ByField = None,
    all_images: AllImages = False,
    fail_under: Annotated[
        float | None, typer.Option(metavar="MAP", help="Exit with 3 if the mAP is below this.")
    ] = None,
    fail_if_worse_than: WorseThan = None,
) -> None:
    """Score a run of detections against the ground truth, by mAP."""
    from gcm_studio.project.comparing.checks import map_checks
    from gcm_studio.project.detections.map_summary import plain_map, summarise_by, summarise_map
    from gcm_studio.project.items.subsets import as_chosen

    study = read_and_warn(project, where, "boxes")
    study = as_chosen(study) if all_images else study
    rows = {} if by is None else summarise_by(study, by, run, protocol, iou)
    summary = summarise_map(study, run, protocol, iou)
    warn(summary.notes)
    checks = map_checks(study, summary, fail_under, fail_if_worse_than)
    if as_json:
        typer.echo(json.dumps(plain_map(summary, rows) | plain_checks(checks)))
    else:
        typer.echo("\n".join([map_text(summary), *_value_lines(by or "", rows)]))
    conclude(checks)


def _value_lines(field: str, rows: dict[str, "MapSummary"]) -> list[str]:
    from gcm_studio.report.plain_text import aligned

    table = [[field, "mAP", "Images", "Truth", "TP", "FP", "Missed"]]
    for value, row in rows.items():
        totals = (sum(each) for each in zip(*map(astuple, row.counts.values()), strict=True))
        counts = [str(total) for total in totals] or ["0"] * 4
        table.append([value or "(none)", ap_text(row.map), str(row.images), *counts])
    return ["", *aligned(table)] if rows else []


def map_text(summary: "MapSummary") -> str:
    from gcm_studio.report.plain_text import aligned

    lines = [
        f"mAP {ap_text(summary.map)} ({summary.description}) "
        f"for {summary.run}; images scored: {summary.images:,}",
        "",
    ]
    if summary.coco:
        lines += [f"{name:6} {ap_text(value)}" for name, value in summary.coco.items()] + [""]
    classes = [
        [name, ap_text(summary.per_class[name]), *map(str, astuple(counts))]
        for name, counts in summary.counts.items()
    ]
    lines += aligned([["Class", "AP", "Truth", "TP", "FP", "Missed"], *classes])
    if summary.iou is None:
        lines.append("TP, FP and misses are counted at IoU 0.50.")
    return "\n".join(lines)


def ap_text(value: float | None, sign: str = "") -> str:
    return "undefined" if value is None else f"{value:{sign}.4f}"
