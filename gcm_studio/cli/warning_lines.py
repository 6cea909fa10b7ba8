"""Warnings on standard error, among them those that opening a project gives."""

from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

import typer

if TYPE_CHECKING:
    from gcm_studio.model.study import Study, TaskName


def warn(messages: Iterable[str]) -> None:
    for message in messages:
        typer.echo(f"Warning: {message}", err=True)


def announced(study: "Study") -> "Study":
    """The study, after a line that names its items if it is a subset."""
    from gcm_studio.project.items.subsets import subset_notes

    for note in subset_notes(study):
        typer.echo(note, err=True)
    return study


def read_and_warn(
    project: Path, where: list[str] | None = None, task: "TaskName | None" = None
) -> "Study":
    """The study in a folder, or a subset of it, for a command that stores nothing."""
    from gcm_studio.project.items.subsets import subset_where
    from gcm_studio.project.open_project import OpenProject

    with OpenProject.open(project) as opened:
        warn(opened.warnings)
        return subset_where(opened.study, where, task)
