"""The correspondences of a study: the stored ones, and `arclength`, which is always there."""

import hashlib
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import compress

import numpy as np

from gcm_studio.correspondence.arclength import arclength
from gcm_studio.correspondence.method import Problem
from gcm_studio.errors import StudioError
from gcm_studio.geometry.procrustes import as_complex, mean_shape, preshapes
from gcm_studio.model.runs import Correspondence
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.curve_sets import (
    CurveSet,
    choose_curve,
    curve_set,
    curves_named,
)

ARCLENGTH = "arclength"
SEMI_AUTOMATIC = "semi-automatic"  # the method of the dense run that comes with proposals


@dataclass(frozen=True)
class Coverage:
    """How a run fits the study as it is now. Each field lists item ids."""

    current: tuple[str, ...]
    out_of_date: tuple[str, ...]  # the curve has changed since the run was made
    missing: tuple[str, ...]  # they have the curve, and the run does not have them


def list_runs(study: Study, curve: str) -> dict[str, Correspondence]:
    """The runs on one curve name, by name: `arclength`, then the stored ones, oldest first."""
    baseline = arclength_run(study, curve)
    stored = {name: run for name, run in study.runs(Correspondence).items() if run.curve == curve}
    stored.pop(ARCLENGTH, None)
    return stored if baseline is None else {ARCLENGTH: baseline, **stored}


def find_run(study: Study, name: str, curve: str | None = None) -> Correspondence:
    """The run of that name. Raises StudioError, which lists the choices, if there is none."""
    stored = study.runs(Correspondence)
    if name == ARCLENGTH:
        baseline = arclength_run(study, choose_curve(study, curve))
        assert baseline is not None
        return baseline
    if name not in stored:
        choices = ", ".join(dict.fromkeys([ARCLENGTH, *stored]))
        raise StudioError(f"There is no correspondence named “{name}”. The runs: {choices}.")
    if curve not in (None, stored[name].curve):
        raise StudioError(
            f"The run “{name}” is on the curve “{stored[name].curve}”, not “{curve}”."
        )
    return stored[name]


def coverage(study: Study, run: Correspondence) -> Coverage:
    curves = curves_named(study, run.curve)
    versions = dict(zip(run.items, run.curve_versions, strict=True))
    shared = [item for item in curves if item in versions]
    return Coverage(
        current=tuple(item for item in shared if versions[item] == curves[item].version),
        out_of_date=tuple(item for item in shared if versions[item] != curves[item].version),
        missing=tuple(item for item in curves if item not in versions),
    )


def arclength_run(study: Study, curve: str) -> Correspondence | None:
    """The `arclength` run: one object while the curves stay the same, or None with no curves."""
    return _arclength_run(curve_set(study, curve)) if curve in study.curve_names else None


@lru_cache(maxsize=8)
def _arclength_run(shapes: CurveSet) -> Correspondence:
    positions = arclength(Problem(shapes.curves, shapes.alignment))
    positions.flags.writeable = False
    content = repr((shapes.name, shapes.items, shapes.versions, shapes.fixes, *shapes.flipped))
    return Correspondence(
        name=ARCLENGTH,
        id=hashlib.blake2b(content.encode(), digest_size=8).hexdigest(),
        created=0.0,
        method=ARCLENGTH,
        curve=shapes.name,
        items=shapes.items,
        curve_versions=shapes.versions,
        positions=positions,
        mirrored=shapes.mirrored,
    )


def with_mirroring(study: Study, run: Correspondence) -> Correspondence:
    """An imported run with its mirror images filled in, since a file cannot name them.

    They are the mirror images whose points fit the other shapes' better once they are flipped.
    """
    candidates = np.isin(run.items, curve_set(study, run.curve).mirrored)
    if candidates.all() or not candidates.any():
        return run
    pairs = zip(run.items, run.positions, strict=True)
    points = np.array([study.data(item).curves[run.curve].at(row) for item, row in pairs])
    shapes = preshapes(as_complex(points))
    mean = mean_shape(shapes[~candidates])
    better_flipped = np.abs(shapes @ mean) > np.abs(shapes @ mean.conj())
    return replace(run, mirrored=tuple(compress(run.items, candidates & better_flipped)))
