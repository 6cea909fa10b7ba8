"""Two runs of landmarks side by side, on the points that both predict."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.model.study import Study
from gcm_studio.project.predictions.comparison import (
    ErrorComparison,
    claim,
    compare_landmarks,
    compare_overall,
    landmarks_sentence,
    unit_of,
)
from gcm_studio.project.predictions.errors import ErrorUnit
from gcm_studio.project.predictions.pairing import PairedLandmarks
from gcm_studio.text import counted, listed


@dataclass(frozen=True, eq=False)
class RunDifference:
    """Errors are distances from the ground truth."""

    unit: str
    overall: ErrorComparison
    by_landmark: Mapping[str, ErrorComparison]  # by id
    only_run: int  # true points that the baseline lacks
    only_baseline: int
    sentence: str
    remarks: list[str]

    def as_json(self) -> dict[str, Any]:
        return {
            "unit": self.unit,
            **self.overall.as_json(),
            "per_landmark": {one.name: one.as_json() for one in self.by_landmark.values()},
            "only_run": self.only_run,
            "only_baseline": self.only_baseline,
            "finding": self.sentence,
            "notes": self.remarks,
        }


def run_difference(
    study: Study,
    pairs: PairedLandmarks,
    baseline: PairedLandmarks,
    name: str,
    baseline_name: str,
    wanted: ErrorUnit | None = None,
) -> RunDifference:
    scored, known = {*pairs.items, *baseline.items}, {*pairs.landmarks, *baseline.landmarks}
    items = [item for item in study.items if item in scored]
    landmarks = [one for one in study.landmarks if one in known]
    names, unit = [study.landmarks[one].name for one in landmarks], unit_of(pairs, wanted)
    factor_of = dict(zip(pairs.items, unit.factors.tolist(), strict=True))
    factors = np.array([factor_of.get(item, 1.0) for item in items])  # the rest are left out
    own, other = (_errors(one, items, landmarks) * factors[:, None] for one in (pairs, baseline))
    only_run, only_baseline = np.isnan(other) & ~np.isnan(own), np.isnan(own) & ~np.isnan(other)
    own[only_run], other[only_baseline] = np.nan, np.nan
    overall = compare_overall(own, other)
    rows = compare_landmarks(names, own[..., None], other[..., None])

    def left_out(run: str, points: Bools) -> str:
        specimens = [study.items[items[row]].name for row in np.flatnonzero(points.any(axis=1))]
        which = listed((names[column] for column in np.flatnonzero(points.any(axis=0))), 5)
        return (
            f"Left out {counted(int(points.sum()), 'point')} that only {run} predicts: {which}, "
            f"on {counted(len(specimens), 'specimen')} ({listed(specimens, 5)})."
        )

    sentence = f"{name} and {baseline_name} predict no marked point in common."
    if overall.points:
        sentence = (
            f"{claim(overall.difference.verdict, name, baseline_name)}: "
            f"{overall.figures(unit.name)}, on {counted(overall.points, 'point')} that both "
            f"predict. {landmarks_sentence(rows)}"
        ).strip()
    alone = ((name, only_run), (baseline_name, only_baseline))
    remarks = [left_out(run, points) for run, points in alone if points.any()]
    return RunDifference(
        unit=unit.name,
        overall=overall,
        by_landmark=dict(zip(landmarks, rows, strict=True)),
        only_run=int(only_run.sum()),
        only_baseline=int(only_baseline.sum()),
        sentence=sentence,
        remarks=[unit.remark, *remarks] if unit.remark else remarks,
    )


def _errors(pairs: PairedLandmarks, items: list[str], landmarks: list[str]) -> Floats:
    rows = {item: row for row, item in enumerate(items)}
    places = np.ix_([rows[i] for i in pairs.items], [landmarks.index(k) for k in pairs.landmarks])
    errors = np.full((len(items), len(landmarks)), np.nan)
    errors[places] = np.linalg.norm(pairs.predicted - pairs.truth, axis=2)
    return errors
