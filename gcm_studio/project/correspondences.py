"""The correspondences of a study: the stored ones, and `arclength`, which is always there."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from itertools import compress

from gcm_studio.correspondence.alignment import Fix, align
from gcm_studio.correspondence.arclength import arclength
from gcm_studio.correspondence.method import Problem
from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Orientation
from gcm_studio.model.runs import Correspondence
from gcm_studio.model.study import Study

ARCLENGTH = "arclength"
SEMI_AUTOMATIC = "semi-automatic"  # the method of the dense run that comes with proposals


@dataclass(frozen=True)
class Coverage:
    """How a run fits the study as it is now. Each field lists item ids."""

    current: tuple[str, ...]
    out_of_date: tuple[str, ...]  # the curve has changed since the run was made
    missing: tuple[str, ...]  # they have the curve, and the run does not have them


def curves_named(study: Study, curve: str) -> dict[str, Curve]:
    """The curves of one name, by item id."""
    found = ((item, study.data(item).curves.get(curve)) for item in study.items)
    return {item: shape for item, shape in found if shape is not None}


def of_commoner_kind(curves: Mapping[str, Curve]) -> dict[str, Curve]:
    """Open curves cannot correspond to closed ones: this keeps whichever are more."""
    closed = 2 * sum(curve.closed for curve in curves.values()) >= len(curves)
    return {item: curve for item, curve in curves.items() if curve.closed == closed}


def choose_curve(study: Study, curve: str | None = None) -> str:
    """The curve name asked for or, with none, the only one that can be meant."""
    names = study.curve_names
    if not names:
        raise StudioError("The project has no curves.")
    if curve is None:
        marked = [name for name in names if any(m.curve == name for m in study.landmarks.values())]
        if len(marked or names) > 1:
            raise StudioError(f"Choose a curve with --curve: {', '.join(marked or names)}.")
        return (marked or names)[0]
    if curve not in names:
        raise StudioError(f"There is no curve named “{curve}”. The curves: {', '.join(names)}.")
    return curve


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
    """It is the same object while the curves stay the same, and None if there are none."""
    curves = of_commoner_kind(curves_named(study, curve))
    fixes = tuple(fixes_of(study, curve, curves).items())
    return _arclength_run(curve, tuple(curves), tuple(curves.values()), fixes) if curves else None


def fixes_of(study: Study, curve: str, curves: Mapping[str, Curve]) -> dict[int, Fix]:
    """The orientations that users have fixed and that still hold, by index in `curves`."""
    fixes = {}
    for index, (item, shape) in enumerate(curves.items()):
        fixed = study.data(item).records.get((Orientation.kind, item, curve))
        if isinstance(fixed, Orientation) and fixed.curve_version == shape.version:
            fixes[index] = Fix(fixed.start, fixed.forward, fixed.mirrored)
    return fixes


@lru_cache(maxsize=8)
def _arclength_run(
    name: str, items: tuple[str, ...], curves: tuple[Curve, ...], fixes: tuple[tuple[int, Fix], ...]
) -> Correspondence:
    versions = tuple(curve.version for curve in curves)
    alignment = align(curves, dict(fixes))
    positions = arclength(Problem(curves, alignment))
    positions.flags.writeable = False
    return Correspondence(
        name=ARCLENGTH,
        id=hashlib.blake2b(
            repr((name, items, versions, fixes)).encode(), digest_size=8
        ).hexdigest(),
        created=0.0,
        method=ARCLENGTH,
        curve=name,
        items=items,
        curve_versions=versions,
        positions=positions,
        mirrored=tuple(compress(items, alignment.mirrored)),
    )
