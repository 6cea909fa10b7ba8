"""`gcm-studio map`: a detector's mean average precision."""

import json
import sys
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from gcm_studio.project.map_summary import MapSummary


def map_command(
    project: Annotated[Path, typer.Argument(help="The project's folder.")],
    run: Annotated[
        str | None, typer.Option(help="The detections to score, if there are several runs.")
    ] = None,
    protocol: Annotated[str, typer.Option(help="voc07, voc12 or coco.")] = "coco",
    iou: Annotated[
        float | None,
        typer.Option(help="The IoU that a match needs. Default: 0.5, or 0.50:0.95 under coco."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Score a run of detections against the ground truth, by mAP."""
    from gcm_studio.project.map_summary import summarise_map
    from gcm_studio.project.open_project import OpenProject

    with OpenProject.open(project) as opened:
        for warning in opened.warnings:
            print(warning, file=sys.stderr)
        summary = summarise_map(opened.study, run, protocol, iou)
    for note in summary.notes:
        print(note, file=sys.stderr)
    print(json.dumps(asdict(summary)) if as_json else map_text(summary))


def map_text(summary: "MapSummary") -> str:
    lines = [
        f"mAP {_figure(summary.map)} ({summary.description}) "
        f"for {summary.run}; images scored: {summary.images:,}",
        "",
    ]
    if summary.coco:
        lines += [f"{name:6} {_figure(value)}" for name, value in summary.coco.items()] + [""]
    width = max(map(len, ["Class", *summary.per_class]))
    lines.append(f"{'Class':{width}} {'AP':>9} {'Truth':>7} {'TP':>7} {'FP':>7} {'Missed':>7}")
    for name, counts in summary.counts.items():
        numbers = " ".join(f"{count:7}" for count in asdict(counts).values())
        lines.append(f"{name:{width}} {_figure(summary.per_class[name]):>9} {numbers}")
    if summary.iou is None:
        lines.append("TP, FP and misses are counted at IoU 0.50.")
    return "\n".join(lines)


def _figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.4f}"
