"""`gcm-studio split`: assign a project's items to training, validation and test splits."""

from typing import Annotated

import typer

from gcm_studio.cli.parameters import ProjectFolder
from gcm_studio.cli.warning_lines import warn


def split(
    project: ProjectFolder,
    shares: Annotated[
        str,
        typer.Argument(help="Of train, val and test, as 80/10/10; or as train=70,holdout=30."),
    ] = "80/10/10",
    seed: Annotated[int, typer.Option(help="The same seed gives the same split.")] = 0,
    reassign: Annotated[
        bool, typer.Option("--reassign", help="Also assign those that have a split already.")
    ] = False,
) -> None:
    """Make a split, and store it as the field `split`. Identical images stay in one split."""
    from gcm_studio.project.exporting.data_sets.splits import make_split
    from gcm_studio.project.open_project import OpenProject

    with OpenProject.open(project) as opened:
        made = make_split(opened.study, shares, seed, reassign=reassign)
        opened.add_import(made.change.put)
    warn([*opened.warnings, *made.warnings])
    typer.echo("\n".join(made.summary))
