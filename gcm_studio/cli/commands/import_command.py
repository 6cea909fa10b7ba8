"""`gcm-studio import`: bring files into a project."""

from pathlib import Path
from typing import Annotated

import typer

from gcm_studio.cli.warning_lines import warn
from gcm_studio.errors import StudioError


def import_command(
    project: Annotated[Path, typer.Argument(help="The project's folder. It is made if absent.")],
    paths: Annotated[list[Path], typer.Argument(help="Files or folders.")],
    closed: Annotated[
        bool | None, typer.Option("--closed/--open", help="For curves whose file does not say.")
    ] = None,
    annotator: Annotated[
        str | None, typer.Option(help="Who made marks that name nobody. Default: imported.")
    ] = None,
    format: Annotated[
        str | None, typer.Option(help="The format of ambiguous files, such as text-xyxy.")
    ] = None,
    run: Annotated[
        str | None,
        typer.Option(help="Names a run. Landmarks that are given with it are predictions."),
    ] = None,
    size: Annotated[
        str | None, typer.Option(metavar="WxH", help="The size of images whose files are absent.")
    ] = None,
    annotator_from: Annotated[
        str | None,
        typer.Option(
            metavar="file|ending|folder",
            help="What names each file's annotator. The ending of wings_AB.tps is AB.",
        ),
    ] = None,
    points_are: Annotated[
        str | None, typer.Option(metavar="landmarks|curves", help="What bare x y points are.")
    ] = None,
    y_up: Annotated[
        bool | None, typer.Option("--y-up/--y-down", help="Overrides a format's y direction.")
    ] = None,
    same_specimens: Annotated[
        bool | None,
        typer.Option(
            "--same-specimens/--new-specimens",
            help="What specimens named only 0, 1, 2... are, if those numbers are in use.",
        ),
    ] = None,
    scale_unit: Annotated[
        str | None,
        typer.Option(metavar="mm|cm|m|um|nm|in", help="The unit of TPS's SCALE. Default: mm."),
    ] = None,
    column: Annotated[
        list[str] | None,
        typer.Option(
            metavar="ROLE=HEADER",
            help="A column's role in a table, as in class=cell_type or x=#2. May be repeated.",
        ),
    ] = None,
    dimensions: Annotated[
        int | None, typer.Option(metavar="2", help="Says that RawCoord1, RawCoord2... are not 3D.")
    ] = None,
    marks_are: Annotated[
        str | None,
        typer.Option(metavar="predictions|truth", help="For a file that looks like predictions."),
    ] = None,
    where: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=VALUE", help="The items that a run may join."),
    ] = None,
    name_fields: Annotated[
        str | None,
        typer.Option(metavar="PATTERN", help="Fields in names, such as {species}_{site}_{n}."),
    ] = None,
    folder_fields: Annotated[
        str | None,
        typer.Option(metavar="PATTERN", help="Fields that folders give, such as species/site."),
    ] = None,
    by_order: Annotated[
        bool,
        typer.Option("--by-order", help="Join predicted landmarks to the protocol's by order."),
    ] = False,
) -> None:
    """Import curves, marks, images, boxes, fields and runs. Bad input changes nothing."""
    from gcm_studio.formats.tables.roles import ColumnRole
    from gcm_studio.project.importing import ImportOptions, import_into

    pixels = None if size is None else _size(size)
    options = ImportOptions(
        closed=closed,
        annotator=annotator,
        format=format,
        run=run,
        size=pixels,
        annotator_from=annotator_from,
        points=points_are,
        y_up=y_up,
        scale_unit=scale_unit,
        same_specimens=same_specimens,
        where=tuple(where or ()),
        name_fields=name_fields,
        folder_fields=folder_fields,
        columns=tuple(ColumnRole.named(*_role_and_header(text)) for text in column or ()),
        dimensions=dimensions,
        marks_are=marks_are,
        by_order=by_order,
    )
    plan = import_into(project, paths, options)
    warn(plan.warnings)
    typer.echo("\n".join(plan.summary))


def _role_and_header(text: str) -> tuple[str, str]:
    role, sign, header = text.partition("=")
    if not sign:
        raise StudioError(f"--column must be ROLE=HEADER, such as class=cell_type, not {text!r}.")
    return role, header


def _size(text: str) -> tuple[int, int]:
    from gcm_studio.project.importing.options import size_in

    if (size := size_in(text)) is None:
        raise StudioError(f"--size must be pixels across and down, such as 640x480, not {text!r}.")
    return size
