"""`gcm-studio info`: what a project holds."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from gcm_studio.model.study import Study


def info_command(
    project: Annotated[Path, typer.Argument(help="The project's folder.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Count a project's items, curves, marks, annotators and stored runs."""
    from gcm_studio.formats.naming import listed
    from gcm_studio.project.open_project import OpenProject

    with OpenProject.open(project) as opened:
        study, warnings = opened.study, opened.warnings
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)
    names = _names(study)
    counts = _counts(study) | {key: len(each) for key, each in names.items()}
    if as_json:
        typer.echo(json.dumps(counts))
        return
    for key, count in counts.items():
        line = f"{key.replace('_', ' '):<15}{count:>9,}  {listed(names.get(key, ()), 20)}"
        typer.echo(line.rstrip())


def _counts(study: "Study") -> dict[str, int]:
    data = [study.data(item) for item in study.items]
    return {
        "items": len(data),
        "curves": sum(len(each.curves) for each in data),
        "landmark_marks": sum(mark.point is not None for each in data for mark in each.marks),
        "boxes": sum(len(each.boxes) for each in data),
    }


def _names(study: "Study") -> dict[str, list[str]]:
    from gcm_studio.model.runs import RUN_TYPES

    runs = [name for kind in RUN_TYPES for name in study.runs(kind)]
    return {"annotators": study.annotators, "runs": runs}
