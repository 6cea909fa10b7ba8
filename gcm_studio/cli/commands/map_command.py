"""`gcm-studio map`: a detector's mean average precision."""

import json
from dataclasses import asdict, astuple
from typing import TYPE_CHECKING

import typer

from gcm_studio.cli.parameters import AsJson, DetectionsName, MapIou, MetricName, ProjectFolder
from gcm_studio.cli.warning_lines import read_and_warn, warn

if TYPE_CHECKING:
    from gcm_studio.project.detections.map_summary import MapSummary


def map_command(
    project: ProjectFolder,
    run: DetectionsName = None,
    protocol: MetricName = "coco",
    iou: MapIou = None,
    as_json: AsJson = False,
) -> None:
    """Score a run of detections against the ground truth, by mAP."""
    from gcm_studio.project.detections.map_summary import summarise_map

    summary = summarise_map(read_and_warn(project), run, protocol, iou)
    warn(summary.notes)
    typer.echo(json.dumps(asdict(summary)) if as_json else map_text(summary))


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
