"""`gcm-studio sides`: set which specimens are left and right sides, and list them."""

import json
from typing import Annotated

import typer

from gcm_studio.cli.parameters import AsJson, ProjectFolder, WhereOption
from gcm_studio.cli.warning_lines import warn

_Values = Annotated[
    list[str] | None,
    typer.Option(help="A specimen of this side or, with --field, a value; may be repeated."),
]


def sides(
    project: ProjectFolder,
    left: _Values = None,
    right: _Values = None,
    field: Annotated[str | None, typer.Option(help="Take the sides from this field.")] = None,
    mirror_images: Annotated[
        str | None,
        typer.Option(metavar="SIDE", help="The mirror images are this side, the rest the other."),
    ] = None,
    every: Annotated[
        str | None, typer.Option("--all", metavar="SIDE", help="Left, right or none, for all.")
    ] = None,
    reflect: Annotated[
        str | None, typer.Option(metavar="SIDE", help="The side to reflect. At first it is right.")
    ] = None,
    where: WhereOption = None,
    as_json: AsJson = False,
) -> None:
    """Set specimens' sides, and say which are reflected. With no option, it changes nothing."""
    from gcm_studio.project.items.subsets import subset_where
    from gcm_studio.project.open_project import OpenProject
    from gcm_studio.project.orientation.side_requests import SideRequest, describe_sides

    request = SideRequest(left or (), right or (), field, mirror_images, every, reflect)
    with OpenProject.open(project) as opened:
        change, warnings = request.change(subset_where(opened.study, where, "landmarks"))
        if change.put or change.delete:
            opened.apply(change)
    described, lines = describe_sides(subset_where(opened.study, where, "landmarks"))
    warn([*opened.warnings, *warnings])
    typer.echo(json.dumps(described) if as_json else "\n".join(lines))
