"""`gcm-studio sample-files`: copy out the images and tables that the tutorials use."""

from pathlib import Path
from typing import Annotated

import typer

from gcm_studio.cli.warning_lines import warn
from gcm_studio.locations import projects_folder


def sample_files(
    folder: Annotated[
        Path | None,
        typer.Argument(help="Where sample_projects goes. By default, your projects folder."),
    ] = None,
) -> None:
    """Copy the samples' images and tables, for the tutorials."""
    from gcm_studio.project.samples.plain_files import copy_sample_files

    copied = copy_sample_files(folder or projects_folder())
    warn(copied.warnings)
    typer.echo(f"The sample files are in {copied.folder}")
