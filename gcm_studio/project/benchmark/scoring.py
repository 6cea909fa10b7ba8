"""Scores runs on one set of specimens, paired by sharing the same bootstrap draws."""

import zlib
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.metrics.gcm.bootstrap import draw_shapes, interval, resampled_sums
from gcm_studio.metrics.gcm.geodesic import GcmFigure
from gcm_studio.metrics.landmarks.consensus import ratio
from gcm_studio.model.runs import Correspondence
from gcm_studio.project.benchmark.sources import ShapeSet
from gcm_studio.project.correspondences.runs import ARCLENGTH
from gcm_studio.project.gcm.scores import GcmScorer, RunScore

GEODESIC, MAHALANOBIS = "geodesic", "mahalanobis"
FIGURES = {GEODESIC: "geodesic", MAHALANOBIS: "Mahalanobis"}
DRAWS = 2000
FEWEST_SHAPES = 5  # marked ones, for an interval


@dataclass(frozen=True, eq=False)
class BootstrapEstimate:
    value: float
    draws: Floats  # (DRAWS), NaN where there is none
    shapes: int  # the marked ones behind it

    @cached_property
    def interval(self) -> tuple[float, float] | None:
        return interval(self.draws, self.shapes)

    @property
    def excludes_zero(self) -> bool | None:
        ends = self.interval
        return None if ends is None else ends[0] > 1e-9 or ends[1] < -1e-9

    def minus(self, other: "BootstrapEstimate") -> "BootstrapEstimate":
        shapes = min(self.shapes, other.shapes)
        return BootstrapEstimate(self.value - other.value, self.draws - other.draws, shapes)


class SetScorer:
    def __init__(self, shapes: ShapeSet, seed: int) -> None:
        self.shapes, self._scorer = shapes, GcmScorer()
        self._bare = replace(shapes.study, stored_runs={})
        self.baseline = self._scorer.score(self._bare, shapes.curve)[ARCLENGTH]
        self._row = {item: row for row, item in enumerate(self.baseline.items)}
        marked = self.baseline.geodesic.counts.sum(axis=1) > 0
        self.marked = frozenset(item for item, row in self._row.items() if marked[row])
        # The first row takes every specimen once, and so gives the figure itself.
        self._taken = np.zeros((1 + DRAWS, len(marked)))
        self._taken[0] = 1.0
        if self.marked:
            # The curves enter the seed, so a set's draws do not depend on the sets beside it.
            own = zlib.crc32("".join(self.baseline.run.curve_versions).encode())
            self._taken[1:, marked] = draw_shapes(len(self.marked), DRAWS, [seed, own])
        self._baseline_sums: dict[tuple[str, tuple[str, ...]], Floats] = {}

    def why_not(self, figure: str) -> str:
        """Why the set has no percentages of this figure, or nothing if it has."""
        if _figure(self.baseline, figure).value:
            return ""
        reasons = self.baseline.undefined
        return reasons.get(figure) or "The arclength run has no error to compare with."

    def score(self, run: Correspondence) -> RunScore:
        study = self._bare.with_runs([replace(run, name="scored")])
        return self._scorer.score(study, self.shapes.curve)["scored"]

    def percent_left(self, score: RunScore, figure: str) -> BootstrapEstimate | None:
        """The run's error, as a percentage of `arclength`'s on the same specimens."""
        if not _figure(score, figure).terms:
            return None
        rows = [self._row[item] for item in score.items]
        if (figure, score.items) not in self._baseline_sums:
            taken = np.zeros_like(self._taken)
            taken[:, rows] = self._taken[:, rows]
            self._baseline_sums[figure, score.items] = _sums(self.baseline, figure, taken)
        whole = self._baseline_sums[figure, score.items]
        percents = 100 * ratio(_sums(score, figure, self._taken[:, rows]), whole)
        shapes = len(self.marked.intersection(score.items))
        if shapes < FEWEST_SHAPES:
            percents[1:] = np.nan
        return BootstrapEstimate(float(percents[0]), percents[1:], shapes) if whole[0] else None


def _figure(score: RunScore, figure: str) -> GcmFigure:
    return score.mahalanobis if figure == MAHALANOBIS else score.geodesic_fraction


def _sums(score: RunScore, figure: str, taken: Floats) -> Floats:
    assert score.carried is not None
    # 1, or 1/σ. Where the terms are all 0 it does not matter which.
    scale = np.nan_to_num(ratio(_figure(score, figure).sums, score.geodesic_fraction.sums))
    return resampled_sums(score.carried, scale, taken)
