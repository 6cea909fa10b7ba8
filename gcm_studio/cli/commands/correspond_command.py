"""`gcm-studio correspond`: run a correspondence method, and store its result as a run."""

from typing import Annotated

import typer

from gcm_studio.cli.parameters import CurveName, ProjectFolder, WhereOption
from gcm_studio.cli.progress import progress_bar
from gcm_studio.cli.warning_lines import announced, warn


def correspond(
    project: ProjectFolder,
    run: Annotated[str, typer.Option(help="A name for the run. Default: the method's.")] = "",
    method: Annotated[
        str,
        typer.Option(
            help="elastic, arclength, euclidean, euclidean-curvature, mdl, mdl-curvature,"
            " mdl-invariant, aias, aias-mdl or handmade."
        ),
    ] = "elastic",
    points: Annotated[int, typer.Option(help="Points on each curve.")] = 128,
    nodes: Annotated[int, typer.Option(help="Control nodes, for the paper's methods.")] = 7,
    iterations: Annotated[int, typer.Option(help="The most iterations.")] = 40,
    curve: CurveName = None,
    annotator: Annotated[
        str | None, typer.Option(help="Whose marks handmade follows. Default: the ground truth.")
    ] = None,
    start_from: Annotated[str | None, typer.Option(help="A run for the method to refine.")] = None,
    where: WhereOption = None,
) -> None:
    """Find corresponding points on all the curves. A run of the same name is replaced."""
    from gcm_studio.correspondence.method import Options
    from gcm_studio.correspondence.registry import method_named
    from gcm_studio.project.correspondences import corresponding
    from gcm_studio.project.items.subsets import lost_results, subset_where
    from gcm_studio.project.open_project import OpenProject

    options = Options(points, nodes, iterations)
    request = corresponding.Request(
        method_named(method), run, curve, options, annotator, start_from
    )
    corresponding.check_run_name(run.strip() or request.method.name)
    with OpenProject.open(project) as opened, progress_bar(request.method.name) as show:
        warn(opened.warnings)
        study = announced(subset_where(opened.study, where, "landmarks"))
        made = corresponding.correspond(study, request, lambda share, _: show(share))
        remarks = [*corresponding.remarks_on(study, made), *lost_results(opened.study, study, made)]
        opened.add_run(made)
    warn([*corresponding.unused_options(request), *remarks])
    typer.echo(f"Stored the run “{made.name}”: {points} points on {len(made.items):,} specimens.")
