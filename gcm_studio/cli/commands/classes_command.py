"""`gcm-studio classes`: load, merge, rename and lock the box classes, and list them."""

import json
from pathlib import Path
from typing import Annotated

import typer

from gcm_studio.cli.parameters import AsJson, ProjectFolder
from gcm_studio.cli.warning_lines import warn


def classes(
    project: ProjectFolder,
    load: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="A classes.txt, data.yaml, COCO or CSV file."),
    ] = None,
    remap: Annotated[
        list[str] | None,
        typer.Option(
            metavar="OLD=NEW", help="Rename a class, or merge it if NEW is taken; may be repeated."
        ),
    ] = None,
    unmerge: Annotated[
        list[str] | None, typer.Option(metavar="NAME", help="Part a merged class; may be repeated.")
    ] = None,
    renumber: Annotated[
        bool, typer.Option("--renumber", help="Give YOLO numbers from 0, in the list's order.")
    ] = False,
    lock: Annotated[bool, typer.Option("--lock", help="Lock the list, last of all.")] = False,
    unlock: Annotated[bool, typer.Option("--unlock", help="Unlock the list, first.")] = False,
    as_json: AsJson = False,
) -> None:
    """Change the list of box classes, and print it. With no option, it changes nothing."""
    from gcm_studio.project.classes.class_requests import ClassRequest, describe_classes
    from gcm_studio.project.open_project import OpenProject

    request = ClassRequest(load, remap or (), unmerge or (), lock, unlock, renumber)
    with OpenProject.open(project) as opened:
        change, done = request.change(opened.study)
        opened.apply(change)
    warn(opened.warnings)
    described, lines = describe_classes(opened.study)
    typer.echo(json.dumps({**described, "changes": done}) if as_json else "\n".join(done + lines))
