"""gcm and description length by iteration, measured while a method runs."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from itertools import count

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.metrics.gcm import geodesic
from gcm_studio.metrics.gcm.parameterisation import Parameterisation
from gcm_studio.metrics.gcm.shape_model import ShapeModel, description_length, procrustes_align
from gcm_studio.model.runs import Correspondence
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.corresponding import (
    Request,
    correspond,
    marked_positions,
    positions_on,
)
from gcm_studio.project.correspondences.runs import ARCLENGTH, find_run
from gcm_studio.tasks import Progress, no_progress

_FREE_SECONDS = 1.0  # of measuring; beyond them it may take a quarter of the time


@dataclass(frozen=True)
class TracePoint:
    iteration: int  # 0 is `arclength`, or the run that the method starts from
    gcm: float  # as a fraction of length; NaN with no marks
    description_length: float


def correspond_traced(
    study: Study,
    request: Request,
    note: Callable[[TracePoint], None],
    progress: Progress = no_progress,
) -> Correspondence:
    """As `correspond`. On a large set some iterations go unmeasured, but never the last."""
    meter: RunMeter | None = None
    iterations, iteration = count(1), 0
    began, spent = time.monotonic(), 0.0
    measured: Correspondence | None = None

    def measure(run: Correspondence) -> None:
        nonlocal meter, spent, measured
        before = time.monotonic()
        if meter is None:
            meter = RunMeter(study, run)
            start = find_run(study, request.start_from or ARCLENGTH, run.curve)
            note(meter.point(0, positions_on(study, start, run.items)))
        note(meter.point(max(iteration, 1), run.positions))
        spent, measured = spent + time.monotonic() - before, run

    def watch(share: float, so_far: Correspondence | None) -> None:
        nonlocal iteration
        progress(share)
        if so_far is not None:
            iteration = next(iterations)
            if spent < _FREE_SECONDS + (time.monotonic() - began) / 4:
                measure(so_far)

    run = correspond(study, request, watch)
    if measured is None or not np.allclose(measured.positions, run.positions):
        measure(run)
    return run


class RunMeter:
    """Measures any positions (n, m) on the curves of one run."""

    def __init__(self, study: Study, run: Correspondence) -> None:
        self._curves = [study.data(item).curves[run.curve] for item in run.items]
        self._mirrored = np.isin(run.items, run.mirrored)
        self._truth = marked_positions(study, run.curve, run.items)
        self._terms = int(geodesic.count_terms(self._truth).sum())

    def aligned(self, positions: Floats) -> Floats:
        """The points (n, m, 2), superimposed."""
        points = np.array([c.at(row) for c, row in zip(self._curves, positions, strict=True)])
        return procrustes_align(points, self._mirrored)

    def point(self, iteration: int, positions: Floats) -> TracePoint:
        gamma = Parameterisation.of(positions, self._curves[0].closed)
        total = sum(geodesic.carry_landmark(gamma, column)[1].sum() for column in self._truth.T)
        model = ShapeModel.of(self.aligned(positions))
        error = float(total) / self._terms if self._terms else np.nan
        return TracePoint(iteration, error, description_length(model.variances))
