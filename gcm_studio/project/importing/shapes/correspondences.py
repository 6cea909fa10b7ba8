"""Importing a correspondence: placing its points on the project's curves."""

from collections import defaultdict
from pathlib import Path

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents, PointsEntry
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve, geodesic_offset
from gcm_studio.metrics.gcm.parameterisation import unwrap
from gcm_studio.model.records import DEFAULT_CURVE
from gcm_studio.model.runs import Correspondence
from gcm_studio.project.correspondences.runs import with_mirroring
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.shapes.protocol import ON_CURVE
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted


def add_correspondences(draft: Draft, file: Contents, name: str) -> None:
    items = draft.items.match(entry.item for entry in file.correspondence)
    by_curve: defaultdict[str, dict[str, tuple[PointsEntry, Curve]]] = defaultdict(dict)
    missing = []
    for entry in file.correspondence:
        curves = draft.study.data(items[entry.item].id).curves if entry.item in items else {}
        if entry.curve is None and len(curves) > 1 and DEFAULT_CURVE not in curves:
            cause = f"{quoted(entry.item)} has the curves {listed(curves)}; add a curve column"
            raise InputError(cause, file=file.path, line=entry.line)
        curve = entry.curve or (next(iter(curves)) if len(curves) == 1 else DEFAULT_CURVE)
        if curve in curves:
            by_curve[curve][items[entry.item].id] = (entry, curves[curve])
        else:
            missing.append(entry.item)
    if not by_curve:
        cause = f"the project has no curve for {listed(missing)}; import the curves first"
        raise InputError(cause, file=file.path, line=file.correspondence[0].line)
    if missing:
        draft.warnings.append(
            f"The run {quoted(name)} skips specimens with no curve: {listed(missing)}."
        )
    for curve, specimens in by_curve.items():
        positions = _positions(file.path, list(specimens.values()))
        run = Correspondence(
            name=name if len(by_curve) == 1 else f"{name} ({curve})",
            curve=curve,
            items=tuple(specimens),
            curve_versions=tuple(target.version for _, target in specimens.values()),
            positions=positions,
        )
        points = counted(positions.shape[1], "point")
        run = with_mirroring(draft.study, run)
        draft.add_run(run, f"a correspondence of {points} on {counted(len(specimens), 'curve')}")


def _positions(path: Path, specimens: list[tuple[PointsEntry, Curve]]) -> Floats:
    rows: list[Floats] = []
    first, first_curve = specimens[0]
    for entry, curve in cancellable(specimens):
        try:
            row = _on_curve(entry, curve)
            if rows and len(row) != len(rows[0]):
                raise ValueError(
                    f"has {len(row)} points, but {quoted(first.item)} has {len(rows[0])}"
                )
            if curve.closed != first_curve.closed:
                raise ValueError(
                    f"cannot match {quoted(first.item)}: only one of the two is closed"
                )
            unwrap(row, curve.closed)
        except ValueError as error:
            cause = f"the correspondence on {quoted(entry.item)} {error}"
            raise InputError(cause, file=path, line=entry.line) from error
        rows.append(row)
    positions = np.array(rows)
    gaps = geodesic_offset(positions[:, -1], positions[:, 0], closed=True)
    repeats_first = first_curve.closed and (np.abs(gaps) < 1e-12).all()
    return positions[:, :-1].copy() if repeats_first else positions


def _on_curve(entry: PointsEntry, curve: Curve) -> Floats:
    if entry.positions is not None:
        return entry.positions
    assert entry.points is not None
    positions = curve.project(entry.points)
    if np.median(np.hypot(*(curve.at(positions) - entry.points).T)) >= ON_CURVE * curve.diagonal:
        raise ValueError("does not lie on the curve; were its points aligned or scaled?")
    return positions
