"""Warnings on standard error, among them those that opening a project gives."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from gcm_studio.model.study import Study


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        typer.echo(f"Warning: {message}", err=True)


def read_and_warn(project: Path) -> "Study":
    """The study in a folder, for a command that stores nothing."""
    from gcm_studio.project.open_project import OpenProject

    with OpenProject.open(project) as opened:
        warn(opened.warnings)
        return opened.study
