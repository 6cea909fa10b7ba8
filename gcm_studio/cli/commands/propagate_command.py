"""`gcm-studio propagate`: propose the landmarks of all specimens from a few marked ones."""

import csv
from typing import Annotated

import typer

from gcm_studio.cli.parameters import ProjectFolder, WhereOption
from gcm_studio.cli.progress import progress_bar
from gcm_studio.cli.warning_lines import announced, warn


def propagate(
    project: ProjectFolder,
    seeds: Annotated[
        str | None,
        typer.Option(help="Names of specimens, with commas between. Default: the marked ones."),
    ] = None,
    method: Annotated[str, typer.Option(help="learned or paper.")] = "learned",
    where: WhereOption = None,
) -> None:
    """Propose the landmarks that are not marked yet. Earlier proposals are replaced."""
    from gcm_studio.project.items.subsets import lost_results, subset_where
    from gcm_studio.project.open_project import OpenProject
    from gcm_studio.project.proposals import propagation
    from gcm_studio.project.proposals.seed_choice import items_named, with_seeds
    from gcm_studio.text import counted

    with OpenProject.open(project) as opened, progress_bar("Proposing") as show:
        study, chosen = opened.study, None
        if seeds is not None:
            (names,) = csv.reader([" ".join(seeds.splitlines())], skipinitialspace=True)
            chosen = items_named(study, [name.strip() for name in names if name.strip()])
        study = with_seeds(study, announced(subset_where(study, where)), chosen)
        proposal_set, runs = propagation.propagate(study, chosen, method, show)
        lost = lost_results(opened.study, study, proposal_set.run)
        opened.add_import((), runs)
    run = proposal_set.run
    warn([*opened.warnings, *lost, *propagation.remarks_on(study, proposal_set)])
    landmarks, shapes = counted(len(run.positions), "landmark"), counted(len(run.items), "specimen")
    typer.echo(f"Proposed {landmarks} on {shapes}, from {len(run.seeds):,} seeds.")
    typer.echo("Leave-one-out error on the seeds, in % of the curve's length:")
    for landmark, error in zip(run.landmarks, run.expected.tolist(), strict=True):
        figure = f"{100 * error:.2f}" if error >= 0 else "unknown"
        typer.echo(f"{figure:>8}  {study.landmarks[landmark].name}")
