"""`gcm-studio propagate`: propose landmarks, outlines or boxes from a few marked items."""

import csv
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gcm_studio.cli.parameters import ModelsOption, ProjectFolder, WhereOption
from gcm_studio.cli.progress import progress_bar
from gcm_studio.cli.warning_lines import announced, warn

if TYPE_CHECKING:
    from gcm_studio.model.runs import Proposals
    from gcm_studio.model.study import Study


def propagate(
    project: ProjectFolder,
    seeds: Annotated[
        str | None,
        typer.Option(help="Names of specimens, with commas between. Default: the marked ones."),
    ] = None,
    method: Annotated[str, typer.Option(help="learned or paper.")] = "learned",
    where: WhereOption = None,
    from_protocol: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Learn from the seeds of a saved protocol too."),
    ] = None,
    save_protocol: Annotated[
        Path | None,
        typer.Option(metavar="FILE", help="Save the protocol with its seeds, for other projects."),
    ] = None,
    what: Annotated[str, typer.Option(help="landmarks, outlines or boxes.")] = "landmarks",
    run: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="Of the run of boxes, or of the outlines' curves."),
    ] = None,
    models: ModelsOption = True,
) -> None:
    """Propose what is not marked yet, from what is. Earlier proposals are replaced."""
    from gcm_studio.project import propagating
    from gcm_studio.project.items.subsets import subset_where
    from gcm_studio.project.open_project import OpenProject

    for_landmarks = method != "learned" or bool(from_protocol or save_protocol)
    propagating.check_options(what, run, for_landmarks=for_landmarks)
    if what == propagating.LANDMARKS:
        _landmarks(project, seeds, method, where, from_protocol, save_protocol)
        return
    with OpenProject.open(project) as opened, progress_bar("Proposing") as show:
        subset = announced(subset_where(opened.study, where))
        request = propagating.PropagateRequest(subset, _named(opened.study, seeds), run, models)
        made = propagating.propagate_into(opened, what, request, show)
    warn([*opened.warnings, *made.warnings])
    typer.echo(made.summary)


def _named(study: "Study", seeds: str | None) -> list[str] | None:
    from gcm_studio.project.proposals.seed_choice import items_named

    if seeds is None:
        return None
    (names,) = csv.reader([" ".join(seeds.splitlines())], skipinitialspace=True)
    return items_named(study, [name.strip() for name in names if name.strip()])


def _landmarks(
    project: Path,
    seeds: str | None,
    method: str,
    where: list[str] | None,
    from_protocol: Path | None,
    save_protocol: Path | None,
) -> None:
    from gcm_studio.project.items.subsets import lost_results, subset_where
    from gcm_studio.project.open_project import OpenProject
    from gcm_studio.project.proposals import propagation, saved_seeds
    from gcm_studio.project.proposals.seed_choice import with_seeds
    from gcm_studio.text import counted

    with OpenProject.open(project) as opened, progress_bar("Proposing") as show:
        reuse = saved_seeds.seeds_for(opened.study, from_protocol, seeds is None)
        study, chosen = reuse.study, _named(reuse.study, seeds)
        study = with_seeds(study, announced(subset_where(study, where)), chosen)
        proposal_set, runs = propagation.propagate(study, chosen, method, show, saved=reuse.saved)
        lost = lost_results(opened.study, study, proposal_set.run)
        opened.add_import(reuse.records, runs)
    run = proposal_set.run
    warn([*opened.warnings, *lost, *propagation.remarks_on(study, proposal_set)])
    landmarks = counted(len(run.positions), "landmark")
    shapes = counted(len(set(run.item_index.tolist())), "specimen")
    seed_count = len(run.seeds) + (len(reuse.saved.seeds) if reuse.saved else 0)
    typer.echo(f"Proposed {landmarks} on {shapes}, from {seed_count:,} seeds.")
    _print_errors(study, run)
    if save_protocol:
        count, notes = saved_seeds.save_keeping_copy(opened.study, save_protocol)
        warn(notes)
        typer.echo(f"Saved the protocol with {count} seeds as {save_protocol}.")


def _print_errors(study: "Study", run: "Proposals") -> None:
    whole = "the curve's length" if study.curve_names else "the span"
    columns = {f"% of {whole}": (100 * run.expected, 2)}
    if run.from_images:
        in_mm = {"mm": (run.expected_mm, 3)} if (run.expected_mm >= 0).any() else {}
        columns = {"px": (run.expected_px, 1), **in_mm, **columns}
    typer.echo(f"Leave-one-out error on the seeds, in {', '.join(columns)}:")
    for row, landmark in enumerate(run.landmarks):
        figures = (
            f"{errors[row]:.{digits}f}" if errors[row] >= 0 else "unknown"
            for errors, digits in columns.values()
        )
        typer.echo("".join(f"{figure:>8}  " for figure in figures) + study.landmarks[landmark].name)
