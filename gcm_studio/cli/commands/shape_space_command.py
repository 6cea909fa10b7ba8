"""`gcm-studio shape-space`: Procrustes analysis, principal components and outliers."""

import json
from pathlib import Path
from typing import Annotated

import typer

from gcm_studio.cli.parameters import AsJson, Missing, ProjectFolder, Sliding, WhereOption
from gcm_studio.cli.warning_lines import announced, read_and_warn, warn

_MOST_ROWS = 15


def shape_space_command(
    project: ProjectFolder,
    as_json: AsJson = False,
    where: WhereOption = None,
    sliding: Sliding = "none",
    missing: Missing = "omit",
    curves: Annotated[
        bool, typer.Option("--with-curves/--no-curves", help="Whether to use semilandmarks too.")
    ] = True,
    reflect: Annotated[
        bool, typer.Option("--reflect/--no-reflect", help="Bring all specimens to one side.")
    ] = True,
    figure: Annotated[Path | None, typer.Option(help="Save the scatter, as .svg or .png.")] = None,
    by: Annotated[
        str | None, typer.Option(metavar="FIELD", help="The field that colours the figure.")
    ] = None,
) -> None:
    """Superimpose the specimens, and give their principal components and outliers."""
    from gcm_studio.project.items.subsets import field_named
    from gcm_studio.project.shape_space.outliers import shape_outliers
    from gcm_studio.project.shape_space.space import ShapeOptions, shape_space
    from gcm_studio.project.shape_space.summary import plain_shape_space
    from gcm_studio.report.plain_text import aligned, one_line
    from gcm_studio.report.shape_tables import shape_basis, shape_headlines, shape_tables
    from gcm_studio.report.tables import table_text

    options = ShapeOptions(curves, sliding, missing, reflect)
    space = shape_space(announced(read_and_warn(project, where, "landmarks")), options)
    warn(map(one_line, space.remarks))
    if figure:
        from gcm_studio.report.shape_figures import save_shape_figure

        save_shape_figure(figure, space, field=field_named(space.study, by) if by else "")
    elif by:
        warn(["Only --figure uses --by."])
    if as_json:
        typer.echo(json.dumps(plain_shape_space(space)))
        return
    headlines = aligned([[one.title, one.text] for one in shape_headlines(space)])
    components, _, outliers = shape_tables(space, shape_outliers(space))
    tables = (table_text(table, _MOST_ROWS) for table in (components, outliers))
    typer.echo("\n\n".join(["\n".join([shape_basis(space), *headlines]), *tables]))
