"""`gcm-studio info`: what a project holds."""

import json
from pathlib import Path
from typing import Annotated

import typer


def info_command(
    project: Annotated[Path, typer.Argument(help="The project's folder.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Count a project's items, curves, marks, annotators and stored runs."""
    from gcm_studio.formats.naming import listed
    from gcm_studio.project.open_project import OpenProject
    from gcm_studio.project.study_summary import count_contents, name_contents

    with OpenProject.open(project) as opened:
        study, warnings = opened.study, opened.warnings
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)
    counts, names = count_contents(study), name_contents(study)
    if as_json:
        typer.echo(json.dumps(counts))
        return
    for key, count in counts.items():
        line = f"{key.replace('_', ' '):<15}{count:>9,}  {listed(names.get(key, ()), 20)}"
        typer.echo(line.rstrip())
