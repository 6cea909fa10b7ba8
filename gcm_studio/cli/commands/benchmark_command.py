"""`gcm-studio benchmark`: rank methods and stored runs on several projects."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from gcm_studio.cli.parameters import AsJson, WhereOption
from gcm_studio.cli.progress import progress_bar
from gcm_studio.cli.warning_lines import warn
from gcm_studio.errors import StudioError


def benchmark(
    projects: Annotated[list[Path] | None, typer.Argument(help="The projects' folders.")] = None,
    samples: Annotated[bool, typer.Option("--samples", help="Add the samples.")] = False,
    method: Annotated[
        list[str] | None,
        typer.Option(
            help="Methods, with commas between, or all. Default: all, if no run is named."
        ),
    ] = None,
    run: Annotated[list[str] | None, typer.Option(help="A stored run. Repeat it for more.")] = None,
    all_runs: Annotated[bool, typer.Option("--all-runs", help="Every stored run.")] = False,
    figure: Annotated[str, typer.Option(help="geodesic or mahalanobis.")] = "geodesic",
    points: Annotated[str, typer.Option(help="Points on each curve; 64,128 sweeps.")] = "128",
    nodes: Annotated[str, typer.Option(help="Control nodes; 3,7,15 sweeps.")] = "7",
    iterations: Annotated[int, typer.Option(help="The most iterations.")] = 40,
    annotator: Annotated[
        str | None, typer.Option(help="Whose marks handmade follows. Default: who marked most.")
    ] = None,
    curve: Annotated[str | None, typer.Option(help="One curve. Default: each marked one.")] = None,
    random_seed: Annotated[int, typer.Option(help="Of the bootstrap.")] = 0,
    form: Annotated[str | None, typer.Option("--format", help="text, csv, latex or json.")] = None,
    out: Annotated[Path | None, typer.Option(help="A file; its suffix gives the format.")] = None,
    as_json: AsJson = False,
    where: WhereOption = None,
) -> None:
    """Rank correspondence methods by the gcm that they leave. Nothing is stored in the projects."""
    from gcm_studio.project.benchmark.plan import Plan, methods_named, read_numbers
    from gcm_studio.project.benchmark.running import run_benchmark
    from gcm_studio.project.benchmark.scoring import FIGURES
    from gcm_studio.project.benchmark.sources import read_project, read_sample, shape_samples
    from gcm_studio.report.benchmark_files import FORMS, save_table

    figure, form = figure.lower(), _choose_form(form, out, as_json)
    if figure not in FIGURES:
        raise StudioError(f"The figure is {' or '.join(FIGURES)}, not “{figure}”.")
    if not projects and not samples:
        raise StudioError("Name one or more projects, or add --samples.")
    if where and not projects:
        raise StudioError("--where chooses among a project's specimens. Samples are used whole.")
    plan = Plan(
        methods=methods_named(method or ([] if run or all_runs else ["all"])),
        runs=None if all_runs else tuple(run or ()),
        points=read_numbers(points, "points"),
        nodes=read_numbers(nodes, "nodes"),
        iterations=iterations,
        annotator=annotator,
        curve=curve,
        seed=random_seed,
    )
    with progress_bar("benchmark") as show:
        folders = dict.fromkeys(folder.resolve() for folder in projects or ())
        sources = [read_project(folder, where) for folder in folders]
        if samples:
            sources += map(read_sample, shape_samples())
        table = run_benchmark(sources, plan, show, [figure])[figure]
    if out or form != "text":  # printed text holds its own notes
        warn(table.notes)
    if as_json or not out:
        sys.stdout.buffer.write(FORMS["json" if as_json else form].write(table).encode())
    if out:
        save_table(table, out, form)


def _choose_form(form: str | None, out: Path | None, as_json: bool) -> str:
    """The output format. An unwritable place is refused here, before the long work."""
    from gcm_studio.report.benchmark_files import FORMS, form_of

    if out and (out.is_dir() or not out.parent.is_dir()):
        raise StudioError(f"{out} cannot be written: name a file in a folder that exists.")
    chosen: str | None = "json" if as_json else "text"
    if form:
        chosen = form.lower()
    elif out:
        chosen = form_of(out)
    if chosen is None or chosen not in FORMS:
        raise StudioError(f"Choose a format with --format: {', '.join(FORMS)}.")
    if as_json and not out and chosen != "json":
        raise StudioError(f"--json and --format {chosen} cannot both be printed. Add --out FILE.")
    return chosen
