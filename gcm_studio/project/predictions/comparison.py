"""A run's mean error beside another's or the annotators', on the same points."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.metrics.landmarks.consensus import plain_mean, ratio
from gcm_studio.metrics.predictions.difference import difference_intervals
from gcm_studio.project.comparing.differences import Difference, Standing
from gcm_studio.project.images.scales import LengthUnit, length_unit
from gcm_studio.project.predictions.errors import ErrorUnit
from gcm_studio.project.predictions.pairing import PairedLandmarks
from gcm_studio.text import listed

_ROUNDING = 1e-9  # of the errors: an end as near as this to zero is zero


@dataclass(frozen=True)
class ErrorComparison:
    """Two mean errors, which are NaN with no points."""

    name: str
    error: float  # the run's
    baseline: float
    points: int
    specimens: int
    difference: Difference  # error less baseline

    def figures(self, unit: str) -> str:
        """The two errors and their difference, as part of a sentence."""
        places = max(2 - int(np.floor(np.log10(max(self.error, self.baseline) or 1))), 0)
        text = f"{self.error:,.{places}f} against {self.baseline:,.{places}f} {unit}"
        if self.difference.interval is None:
            return text
        value, low, high = (
            f"{one:+,.{places}f}" for one in (self.difference.value, *self.difference.interval)
        )
        return f"{text}, a difference of {value} (95% interval {low} to {high})"

    def as_json(self) -> dict[str, Any]:
        ends = self.difference.interval
        return {
            "error": or_null(self.error),
            "baseline": or_null(self.baseline),
            "difference": or_null(self.difference.value),
            "interval": ends and list(ends),
            "verdict": str(self.difference.verdict),
            "points": self.points,
            "specimens": self.specimens,
        }


def or_null(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None


def unit_of(pairs: PairedLandmarks, wanted: ErrorUnit | None = None) -> LengthUnit:
    """The wanted unit if it suits every specimen. With none, mm if they all have a scale.

    Its remark says why it is not the wanted one.
    """
    if wanted == ErrorUnit.OWN:
        return LengthUnit(pairs.unit, np.ones(len(pairs.items)))
    if wanted == ErrorUnit.PERCENT and (pairs.size > 0).all():
        return LengthUnit("% of size", 100 / pairs.size)
    unit = length_unit((pairs.study.items[item] for item in pairs.items), pairs.unit)
    remarks = {
        ErrorUnit.MM: unit.remark,
        ErrorUnit.PERCENT: f"Lengths are in {unit.name}, because some specimens have no size.",
        ErrorUnit.SD: f"Lengths are in {unit.name} here. Errors and Specimens show SDs.",
    }
    return replace(unit, remark=remarks[wanted] if wanted else "")


def compare_errors(
    names: Sequence[str], errors: Floats, baseline: Floats, parts: Floats | None = None
) -> list[ErrorComparison]:
    """Of errors (specimens, points, names), NaN alike in both. The intervals hold together."""
    counts = np.count_nonzero(~np.isnan(errors), axis=1)
    own, other, points = np.nansum(errors, axis=1), np.nansum(baseline, axis=1), counts.sum(axis=0)
    means = np.column_stack([ratio(one.sum(axis=0), points) for one in (own, other)]).tolist()
    ends = difference_intervals(own - other, counts, parts)
    specimens = np.count_nonzero(counts, axis=0)
    return [
        ErrorComparison(name, a, b, int(points[n]), int(specimens[n]), _difference(a, b, *ends[n]))
        for n, (name, (a, b)) in enumerate(zip(names, means, strict=True))
    ]


def compare_overall(errors: Floats, baseline: Floats) -> ErrorComparison:
    """Of errors (specimens, landmarks)."""
    return compare_errors(["All"], errors[..., None], baseline[..., None])[0]


def compare_landmarks(
    names: Sequence[str], errors: Floats, baseline: Floats
) -> list[ErrorComparison]:
    """Of errors (specimens, landmarks, annotators), NaN alike in both."""
    own, other = (plain_mean(one)[:, None] for one in (errors, baseline))
    return compare_errors(names, own, other, errors - baseline)


def _difference(error: float, baseline: float, low: float, high: float) -> Difference:
    if np.isnan(low):
        return Difference(error - baseline, None, Standing.UNKNOWN)
    zero = _ROUNDING * max(error, baseline)
    standing = Standing.WORSE if low > zero else Standing.BETTER if high < -zero else Standing.ALIKE
    return Difference(error - baseline, (float(low), float(high)), standing)


def landmarks_sentence(rows: Sequence[ErrorComparison]) -> str:
    """On which landmarks the run is better or worse. Empty if none has an interval."""

    def named(standing: Standing) -> list[str]:
        return [row.name for row in rows if row.difference.verdict == standing]

    parts = [
        f"{one} on {listed(named(one))}" for one in (Standing.WORSE, Standing.BETTER) if named(one)
    ]
    parts += [
        f"{one} on {len(named(one))}" for one in (Standing.ALIKE, Standing.UNKNOWN) if named(one)
    ]
    if len(named(Standing.UNKNOWN)) == len(rows):
        return ""
    return f"By landmark: {'; '.join(parts)}."


def claim(standing: Standing, run: str, other: str) -> str:
    """
    >>> claim(Standing.ALIKE, "a", "b"), claim(Standing.WORSE, "a", "b")
    ('a cannot be told apart from b', 'a is worse than b')
    """
    if standing == Standing.UNKNOWN:
        return f"There are too few specimens to tell {run} from {other}"
    if standing == Standing.ALIKE:
        return f"{run} {standing} from {other}"
    return f"{run} is {standing} than {other}"
