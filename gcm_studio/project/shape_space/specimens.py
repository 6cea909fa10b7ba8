"""Which specimens enter a Procrustes analysis, and why the others do not."""

from dataclasses import dataclass, replace

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Bools
from gcm_studio.geometry.procrustes import Complexes, as_complex
from gcm_studio.metrics.shape_space.gpa import as_points, centroid_sizes, procrustes_mean
from gcm_studio.metrics.shape_space.missing import with_estimates
from gcm_studio.project.configurations.configuration_set import ConfigurationSet
from gcm_studio.text import counted, listed

FEWEST_SPECIMENS = FEWEST_POINTS = 3
MOST_POINTS = 2000
UNMARKED, NO_SIZE = "Not marked", "All its points lie in one place"

_ROUNDING = 1e-12  # of the coordinates' magnitude


@dataclass(frozen=True, eq=False)
class Specimens:
    used: ConfigurationSet  # with no point missing
    estimated: Bools  # (n, points)
    left_out: dict[str, str]  # the reason, by id
    remarks: list[str]


def usable_specimens(found: ConfigurationSet, *, estimate: bool) -> Specimens:
    """Raises StudioError, with what to do, if they are too few for an analysis."""
    _check_points(found)
    shapes = as_complex(found.points)
    missing = np.isnan(shapes)
    whole = _usable(shapes)
    if estimate and whole.any():
        shapes = with_estimates(shapes, procrustes_mean(shapes[whole]))
    usable = _usable(shapes)
    left_out = {
        found.items[row]: _reason(found, missing[row]) for row in np.flatnonzero(~usable).tolist()
    }
    remarks = _remarks(found, missing, usable, estimate=estimate)
    if usable.sum() < FEWEST_SPECIMENS:
        raise StudioError(
            " ".join(
                [
                    f"Shape space needs {FEWEST_SPECIMENS} specimens with every point, and has "
                    f"{usable.sum()}. Mark more, or choose a larger subset.",
                    *remarks,
                ]
            )
        )
    used = replace(found, points=as_points(shapes))
    return Specimens(
        used if usable.all() else used.rows(usable), missing[usable], left_out, remarks
    )


def _check_points(found: ConfigurationSet) -> None:
    count = len(found.point_names)
    if count < FEWEST_POINTS:
        raise StudioError(
            f"A shape needs {FEWEST_POINTS} points, and the protocol gives {count}. "
            "Add landmarks, or use a curve."
        )
    if count > MOST_POINTS:
        raise StudioError(
            f"Shape space takes up to {MOST_POINTS:,} points, and the protocol gives {count:,}. "
            "Give the curves fewer semilandmarks, or leave the curves out."
        )


def _usable(shapes: Complexes) -> Bools:
    return np.asarray(centroid_sizes(shapes) > _ROUNDING * np.abs(shapes).max(axis=1))


def _lacking(found: ConfigurationSet, missing: Bools) -> list[str]:
    """The names of the landmarks and curves with a point among `missing` (points)."""
    names = [found.point_names[k] for k in np.flatnonzero(missing[: len(found.landmarks)])]
    return names + [curve.name for curve in found.curves if missing[curve.columns].any()]


def _reason(found: ConfigurationSet, missing: Bools) -> str:
    if missing.all():
        return UNMARKED
    return f"Lacks {listed(_lacking(found, missing), 4)}" if missing.any() else NO_SIZE


def _remarks(
    found: ConfigurationSet, missing: Bools, usable: Bools, *, estimate: bool
) -> list[str]:
    def named(rows: Bools) -> str:
        names = listed([found.names[row] for row in np.flatnonzero(rows)], 5)
        return f"{counted(int(rows.sum()), 'specimen')} ({names})"

    unmarked, partial = missing.all(axis=1), missing.any(axis=1) & ~missing.all(axis=1)
    remarks = []
    if unmarked.any():
        remarks.append(f"Left out {counted(int(unmarked.sum()), 'specimen')} with no marks.")
    if (rows := partial & ~usable).any():
        lacking = np.asarray(missing[rows].any(axis=0))
        advice = (
            "An estimate needs one complete specimen, and three points that are not in a line."
            if estimate
            else "Mark the missing points, or choose to estimate them."
        )
        if lacking[len(found.landmarks) :].any() and len(found.landmarks) >= FEWEST_POINTS:
            advice += " Or leave the curves out."
        remarks.append(
            f"Left out {named(rows)} for lack of {listed(_lacking(found, lacking), 4)}. {advice}"
        )
    if (rows := ~missing.any(axis=1) & ~usable).any():
        remarks.append(f"Left out {named(rows)} with all points in one place. Mark them again.")
    if (rows := partial & usable).any():
        points = counted(int(missing[rows].sum()), "point")
        remarks.append(f"Estimated {points} by thin-plate spline, on {named(rows)}.")
    return remarks
