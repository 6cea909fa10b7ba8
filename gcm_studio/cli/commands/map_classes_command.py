"""`gcm-studio map-classes`: say which of the project's classes a run's classes stand for."""

from typing import Annotated

import typer

from gcm_studio.cli.parameters import ClassesOption, ProjectFolder, class_pairs
from gcm_studio.cli.warning_lines import warn


def map_classes(
    project: ProjectFolder,
    classes: ClassesOption = None,
    leave_out: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A class of the run to leave out; may be repeated."),
    ] = None,
    run: Annotated[str | None, typer.Option(help="The run, if there are several.")] = None,
) -> None:
    """Map a run's classes to the project's, for scores and pre-labels, and list the mapping."""
    from gcm_studio.project.detections.class_mapping import (
        class_names_of,
        map_by_name,
        typed_classes,
    )
    from gcm_studio.project.detections.map_summary import run_named
    from gcm_studio.project.open_project import OpenProject

    typed = {**class_pairs(classes), **dict.fromkeys(leave_out or ())}
    with OpenProject.open(project) as opened:
        found = run_named(opened.study, run)
        if named := typed_classes(found.name, found.labels, typed):
            opened.add_import(map_by_name(opened.study, found, named).put)
    warn(opened.warnings)
    for label, name in class_names_of(opened.study, found).items():
        typer.echo(f"{label}: {name or '(not counted)'}")
