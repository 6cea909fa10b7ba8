"""`gcm-studio specimens`: make a specimen of each box."""

import json
from typing import Annotated

import typer

from gcm_studio.cli.parameters import AsJson, ProjectFolder, WhereOption
from gcm_studio.cli.warning_lines import announced, warn


def specimens(
    project: ProjectFolder,
    classes: Annotated[
        list[str] | None,
        typer.Option("--class", metavar="NAME", help="Only boxes of this class; may be repeated."),
    ] = None,
    where: WhereOption = None,
    as_json: AsJson = False,
) -> None:
    """Make a specimen of each true box, and bring specimens up to date with their boxes."""
    from gcm_studio.project.items.subsets import subset_where
    from gcm_studio.project.open_project import OpenProject
    from gcm_studio.project.specimens.from_boxes import BoxChoice, classes_named, plan_specimens

    with OpenProject.open(project) as opened:
        images = announced(subset_where(opened.study, where, "boxes")).items
        labels = classes_named(opened.study, classes or ())
        plan = plan_specimens(opened.study, BoxChoice(images, labels))
        opened.apply(plan.change)
    warn([*opened.warnings, *plan.warnings])
    typer.echo(json.dumps(plan.counts) if as_json else "\n".join(plan.summary))
