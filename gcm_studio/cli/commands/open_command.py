"""`gcm-studio [PROJECT]`: open the window."""

from pathlib import Path
from typing import Annotated

import typer

from gcm_studio.cli.window import open_window


def open_project(
    project: Annotated[
        Path | None,
        typer.Argument(help="A project's folder, or a pack. Without one, the start page opens."),
    ] = None,
) -> None:
    """Open the window. The word `open` may be left out."""
    raise typer.Exit(open_window(project))
