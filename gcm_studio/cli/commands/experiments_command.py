"""`gcm-studio experiments`: repeat the paper's two experiments on the samples."""

import json
from dataclasses import asdict
from typing import TYPE_CHECKING

import typer

from gcm_studio.cli.parameters import AsJson
from gcm_studio.cli.progress import progress_bar

if TYPE_CHECKING:
    from gcm_studio.project.benchmark.experiments import Experiment

_SHOWN_MODES = (1, 3, 10)


def experiments(
    as_json: AsJson = False,
) -> None:
    """Repeat the paper's two experiments on the synthetic samples. Nothing is stored."""
    from gcm_studio.project.benchmark.experiments import box_bump_experiment, profile_experiment

    with progress_bar("experiments") as show:
        results = [
            box_bump_experiment(lambda share: show(share / 2)),
            profile_experiment(lambda share: show((1 + share) / 2)),
        ]
    if as_json:
        typer.echo(json.dumps({"experiments": [asdict(result) for result in results]}))
    else:
        typer.echo("\n\n".join(map(_experiment_text, results)))


def _experiment_text(experiment: "Experiment") -> str:
    from gcm_studio.report.plain_text import aligned
    from gcm_studio.text import counted

    runs = experiment.runs
    rows = {
        "gcm, % of outline": [100 * run.geodesic_fraction for run in runs],
        "description length": [run.description_length for run in runs],
    }
    for measure in ("compactness", "specificity", "generality"):
        for modes in _SHOWN_MODES:
            label = f"{measure}, {counted(modes, 'mode')}"
            rows[label] = [getattr(run, measure)[modes - 1] for run in runs]
    table = [["", *(run.run for run in runs), "prefers"]]
    for label, values in rows.items():
        best = runs[values.index(min(values))].run
        table.append([label, *(f"{value:.5f}" for value in values), best])
    return "\n".join([f"{experiment.sample}: {experiment.title}", *aligned(table)])
