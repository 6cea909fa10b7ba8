"""The error of proposals on real photographs, and the clicks that they save."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from benchmarks.photographs.dlib_reference import run_dlib
from benchmarks.photographs.sets import equal_steps, real_study, spans, true_points
from benchmarks.proposals import clicks, with_seeds_only
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.records import LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.proposals.propagation import propagate
from gcm_studio.project.proposals.proposals import Proposal

GROSS = 10  # % of the span
_NOT_PROPOSED = 100  # % of the span


@dataclass(frozen=True)
class Accuracy:
    median: float  # % of the span
    gross: float  # % of the points
    uncertain_fifth: float = math.nan  # % of the error

    @classmethod
    def of(cls, full: Study, found: Mapping[str, Floats]) -> "Accuracy":
        """`found` has x and y, and perhaps the uncertainty, by item and landmark."""
        truth, span = true_points(full), spans(full)
        rows = np.concatenate(list(found.values()))
        true = np.concatenate([truth[item] for item in found])
        errors = 100 * np.hypot(*(rows[:, :2] - true).T)
        errors /= np.repeat([span[item] for item in found], len(full.landmarks))
        wanted = ~np.isnan(true[:, 0])
        errors = np.nan_to_num(errors[wanted], nan=_NOT_PROPOSED)
        median, gross = float(np.median(errors)), float(100 * np.mean(errors > GROSS))
        if rows.shape[1] == 2:
            return cls(median, gross)
        ranked = errors[np.argsort(rows[wanted, 2])[::-1]]  # NaN sorts as the most uncertain
        return cls(median, gross, float(100 * ranked[: len(ranked) // 5].sum() / ranked.sum()))


def our_accuracy(folder: Path, most: int | None, seed_count: int) -> Accuracy:
    full = real_study(folder, most)
    seeds = equal_steps(full, seed_count)
    proposal_set, _ = propagate(with_seeds_only(full, seeds), seeds)
    found = {item: np.full((len(full.landmarks), 3), np.nan) for item in full.items.keys() - seeds}
    for item, proposals in proposal_set.proposals.items():
        for row, landmark in enumerate(full.landmarks):
            if each := proposals.landmarks.get(landmark):
                found[item][row] = each.x, each.y, each.uncertainty
    return Accuracy.of(full, found)


def dlib_accuracy(folder: Path, most: int | None, seed_count: int, python: Path) -> Accuracy:
    full = real_study(folder, most)
    return Accuracy.of(full, run_dlib(python, full, equal_steps(full, seed_count)).points)


def clicks_and_marks(folder: Path, most: int | None, tolerance: float) -> tuple[int, int]:
    """The simulated reviewer's clicks, and those of marking by hand."""
    full = real_study(folder, most)
    span = spans(full)

    def is_off(proposal: Proposal, wanted: LandmarkMark) -> bool:
        if wanted.point is None:
            return True
        return math.dist((proposal.x, proposal.y), wanted.point) > tolerance * span[wanted.item]

    return clicks(full, is_off), len(full.items) * len(full.landmarks)
