"""`gcm-studio recover`: work that this computer kept while the project was at another folder."""

from typing import Annotated

import typer

from gcm_studio.cli.parameters import ProjectFolder
from gcm_studio.errors import StudioError


def recover(
    project: ProjectFolder,
    add: Annotated[
        list[int] | None, typer.Option(metavar="N", help="Add this entry; may be repeated.")
    ] = None,
    decline: Annotated[
        list[int] | None,
        typer.Option(metavar="N", help="Stop warning of this entry, which is kept."),
    ] = None,
) -> None:
    """List edits that were left behind when the project moved. With no option, change nothing."""
    from gcm_studio.project.open_project import OpenProject

    adding, declining = set(add or ()), set(decline or ())
    with OpenProject.open(project) as opened:
        entries = dict(enumerate(opened.store.stranded, start=1))
        if unknown := (adding | declining) - entries.keys():
            raise StudioError(f"There is no entry {min(unknown)}. With no option, they are listed.")
        if both := adding & declining:
            raise StudioError(f"Entry {min(both)} cannot be both added and declined.")
        for number, work in entries.items():
            if number in adding:
                opened.add_stranded(work)
            elif number in declining:
                opened.store.decline(work)
            waiting = "not added" if opened.store.stranded.get(work) else "declined"
            typer.echo(f"{number} ({'added' if number in adding else waiting}): {work.summary}")
    if not entries:
        typer.echo("This computer keeps no edits that the project lacks.")
