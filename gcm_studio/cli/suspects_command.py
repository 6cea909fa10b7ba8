"""`gcm-studio suspects`: the marks that a reviewer should look at."""

import json
from pathlib import Path
from typing import Annotated

import typer


def suspects(
    project: Annotated[Path, typer.Argument(help="The project's folder.")],
    top: Annotated[int | None, typer.Option(min=1, help="List only this many.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """List the marks and boxes that look wrong and have no ruling yet, worst first."""
    from collections import Counter

    from gcm_studio.formats.naming import counted
    from gcm_studio.project.open_project import OpenProject
    from gcm_studio.project.suspects.finder import SuspectFinder, summary
    from gcm_studio.project.suspects.suspect import TITLES

    with OpenProject.open(project) as opened:
        study, warnings = opened.study, opened.warnings
    for warning in warnings:
        typer.echo(f"Warning: {warning}", err=True)
    found = SuspectFinder().find(study)
    listed = [summary(study, suspect) for suspect in found[:top]]
    if as_json:
        by_kind = Counter(suspect.kind for suspect in found)
        typer.echo(json.dumps({"count": len(found), "by_kind": by_kind, "suspects": listed}))
        return
    for suspect, entry in zip(found, listed, strict=False):
        where = " · ".join(
            filter(None, (str(entry["item"] or ""), suspect.annotator, suspect.what))
        )
        typer.echo(f"{TITLES[suspect.kind]:<21}{where}: {suspect.why}")
    typer.echo(counted(len(found), "suspect"))
