"""The two experiments with which the paper shows that the older measures mislead."""

from dataclasses import dataclass, replace

import numpy as np

from gcm_studio.correspondence.method import Options
from gcm_studio.correspondence.paper.mdl import MDL, MDL_CURVATURE
from gcm_studio.metrics.gcm import shape_model
from gcm_studio.metrics.gcm.parameterisation import Parameterisation
from gcm_studio.model.runs import Correspondence
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.convergence import RunMeter
from gcm_studio.project.correspondences.corresponding import Request, correspond
from gcm_studio.project.correspondences.runs import ARCLENGTH, find_run
from gcm_studio.project.importing import ImportOptions, plan_import
from gcm_studio.project.samples.catalogue import find_sample
from gcm_studio.tasks import Progress, no_progress

MODES = 10
_TRUE_RUN = "true correspondence"


@dataclass(frozen=True)
class Iteration:
    description_length: float
    geodesic_fraction: float


@dataclass(frozen=True)
class RunMeasures:
    """One correspondence. The older measures are for 1 to `MODES` modes."""

    run: str
    description_length: float
    geodesic_fraction: float
    compactness: list[float]
    specificity: list[float]
    generality: list[float]
    iterations: list[Iteration]  # that led to it from the run before


@dataclass(frozen=True)
class Experiment:
    sample: str
    title: str
    runs: list[RunMeasures]  # each was started from the one before


def box_bump_experiment(progress: Progress = no_progress) -> Experiment:
    """MDL from the true correspondence, on twice its 61 points, which holds it exactly."""
    study = _with_exact_truth("box-bumps")
    true = find_run(study, _TRUE_RUN)
    points = 2 * true.positions.shape[1]
    gamma = Parameterisation.of(true.positions, closed=True)
    true = replace(true, positions=np.column_stack([gamma.at(k / points) for k in range(points)]))
    request = Request(MDL, options=Options(points), start_from=true.name)
    _, after = _optimise(study.with_runs([true]), request, progress)
    title = "MDL started from the true correspondence"
    return Experiment("box-bumps", title, [_measure(study, true, []), after])


def profile_experiment(progress: Progress = no_progress) -> Experiment:
    study = _with_exact_truth("profiles")
    start = _measure(study, find_run(study, ARCLENGTH), [])
    run, plain = _optimise(study, Request(MDL), lambda share: progress(share / 2))
    request = Request(MDL_CURVATURE, start_from=run.name)
    _, bent = _optimise(study.with_runs([run]), request, lambda share: progress((1 + share) / 2))
    return Experiment("profiles", "MDL, and then MDL with curvature", [start, plain, bent])


def _with_exact_truth(name: str) -> Study:
    """A sample read from its own files, so that no marks in the user's copy count."""
    sample = find_sample(name)
    folder, closed = sample.folder, sample.about.imports[0].closed
    shapes = [folder / "curves.csv", folder / "truth.csv"]
    study = plan_import(Study(), folder, shapes, ImportOptions(closed=closed)).study
    run = [folder / "correspondence.csv"]
    return plan_import(study, folder, run, ImportOptions(run=_TRUE_RUN)).study


def _optimise(
    study: Study, request: Request, progress: Progress
) -> tuple[Correspondence, RunMeasures]:
    steps: list[Correspondence] = []

    def watch(share: float, so_far: Correspondence | None) -> None:
        progress(share)
        if so_far is not None:
            steps.append(so_far)

    run = correspond(study, request, watch)
    return run, _measure(study, run, steps)


def _score(meter: RunMeter, run: Correspondence) -> Iteration:
    point = meter.point(0, run.positions)
    return Iteration(point.description_length, point.gcm)


def _measure(study: Study, run: Correspondence, steps: list[Correspondence]) -> RunMeasures:
    """A run's measures. `steps` are the iterations that led to the run."""
    meter = RunMeter(study, run)
    aligned, score = meter.aligned(run.positions), _score(meter, run)
    return RunMeasures(
        run=run.name,
        description_length=score.description_length,
        geodesic_fraction=score.geodesic_fraction,
        compactness=shape_model.compactness(aligned, MODES).tolist(),
        specificity=shape_model.specificity(aligned, MODES).tolist(),
        generality=shape_model.generality(aligned, MODES).tolist(),
        iterations=[_score(meter, step) for step in steps],
    )
