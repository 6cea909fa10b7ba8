"""`gcm-studio demo`: open a sample or, where no window can open, print its scores."""

from pathlib import Path
from typing import Annotated

import typer

from gcm_studio.cli.commands.gcm_command import gcm_text
from gcm_studio.cli.commands.map_command import map_text
from gcm_studio.cli.commands.propagate_command import propagate
from gcm_studio.cli.display import NoDisplayError
from gcm_studio.cli.warning_lines import read_and_warn
from gcm_studio.cli.window import open_window


def demo(
    sample: Annotated[
        str | None,
        typer.Argument(help="sharks (default), wings, fruit, hands, profiles, forks or box-bumps."),
    ] = None,
) -> None:
    """Copy a synthetic sample to your folder, and open it."""
    from gcm_studio.project.samples.catalogue import find_sample, sample_project

    chosen = find_sample(sample)
    folder = sample_project(chosen)
    try:
        raise typer.Exit(open_window(folder))
    except NoDisplayError as error:
        typer.echo(f"{error} Here are the sample's scores instead.", err=True)
        typer.echo(f"{chosen.about.title}: {chosen.about.description}\nYour copy is {folder}")
        if chosen.about.proposes:
            propagate(folder)
        else:
            _print_scores(folder)


def _print_scores(folder: Path) -> None:
    from gcm_studio.model.runs import Correspondence, Detections
    from gcm_studio.project.correspondences.runs import ARCLENGTH
    from gcm_studio.project.detections.map_summary import summarise_map
    from gcm_studio.project.gcm.summary import gcm_summary

    study = read_and_warn(folder)
    if study.curve_names:
        for run in (ARCLENGTH, *study.runs(Correspondence)):
            typer.echo(f"\n{gcm_text(gcm_summary(study, run))}")
    for run in study.runs(Detections):
        typer.echo(f"\n{map_text(summarise_map(study, run, 'voc12'))}")
