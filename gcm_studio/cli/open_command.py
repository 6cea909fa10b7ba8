"""`gcm-studio [PROJECT]`: open the window."""

from pathlib import Path
from typing import Annotated

import typer

from gcm_studio.cli.display import prepare_display
from gcm_studio.errors import StudioError


def open_project(
    project: Annotated[
        Path | None,
        typer.Argument(help="A project's folder, or a pack. Without one, the start page opens."),
    ] = None,
) -> None:
    """Open the window. The word `open` may be left out."""
    if project is not None and not project.exists():
        raise StudioError(f"{project} is neither a project nor a command. See gcm-studio --help.")
    prepare_display()
    show_window(project)


def show_window(project: Path | None) -> None:
    """Call `prepare_display` first."""
    from gcm_studio.ui.app import run

    raise typer.Exit(run(project))
