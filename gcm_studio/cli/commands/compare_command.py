"""`gcm-studio compare`: runs of detections side by side."""

import json
from typing import Annotated, Any

import typer

from gcm_studio.cli.parameters import (
    AsJson,
    ByField,
    MapIou,
    MetricName,
    ProjectFolder,
    WhereOption,
)
from gcm_studio.cli.warning_lines import read_and_warn, warn


def compare(
    project: ProjectFolder,
    run: Annotated[
        list[str] | None, typer.Option(help="A run to compare; may be repeated. Default: all.")
    ] = None,
    against: Annotated[
        str | None, typer.Option(metavar="RUN", help="The baseline. Default: the first run.")
    ] = None,
    protocol: MetricName = "coco",
    iou: MapIou = None,
    where: WhereOption = None,
    by: ByField = None,
    as_json: AsJson = False,
) -> None:
    """Set runs of detections side by side, with a 95% interval for each difference."""
    from gcm_studio.project.comparing.summary import plain_comparison, runs_side_by_side

    runs = runs_side_by_side(read_and_warn(project, where, "boxes"), run, against, protocol, iou)
    found = plain_comparison(runs, by)
    warn(found["notes"])
    if as_json:
        typer.echo(json.dumps(found))
        return
    f1 = ", ".join(f"{name} {value:.3f}" for name, value in found["best_f1"].items())
    lines = [
        f"AP ({runs.description}) against {runs.baseline}; images scored: {runs.images:,}",
        *found["findings"],
        f"Best F1 at IoU {runs.scoring.iou:.2f}: {f1}.",
        *_table("", {"All": found["overall"]}, found["runs"]),
    ]
    for title, key in (("Size", "by_size"), (by or "", "by"), ("Class", "by_class")):
        lines += _table(title, found.get(key, {}), found["runs"])
    typer.echo("\n".join(lines))


def _table(title: str, rows: dict[str, Any], runs: list[str]) -> list[str]:
    from gcm_studio.report.plain_text import aligned

    heads = [head for name in runs[1:] for head in (name, "Difference", "95% interval", "Verdict")]
    table = [[title, "Images", runs[0], *heads]]
    for name, row in rows.items():
        cells = [name or "(none)", str(row["images"]), f"{row['ap'][runs[0]]:.4f}"]
        for run, gap in row["differences"].items():
            ends = " to ".join(f"{end:+.4f}" for end in gap["interval"] or ())
            cells += [f"{row['ap'][run]:.4f}", f"{gap['difference']:+.4f}", ends, gap["verdict"]]
        table.append(cells)
    return ["", *aligned(table)] if rows else []
