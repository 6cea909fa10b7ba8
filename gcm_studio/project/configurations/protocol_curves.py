"""Semilandmarks on the curves of the protocol."""

from collections.abc import Container, Mapping, Sequence

import numpy as np
from msgspec.structs import replace

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import ProtocolCurve
from gcm_studio.model.study import Study
from gcm_studio.project.configurations.configuration_set import CurveSamples
from gcm_studio.project.traces.curves import adopted_curve
from gcm_studio.project.traces.truth import CurveTruth, corrected_curve, tied_to


def own_curves(
    study: Study, item: str, annotator: str, repeat: int, points: Floats
) -> dict[str, CurveTruth]:
    """One repeat of one annotator, whose landmarks are `points` (landmarks, 2)."""
    places = {id: p for id, p in zip(study.landmarks, points, strict=True) if not np.isnan(p[0])}
    data, found = study.data(item), {}
    traces, traced = data.traces_by(annotator, repeat), {trace.curve for trace in data.traces}
    for entry in study.protocol_curves.values():
        curve = None
        if entry.id in traces:
            curve = corrected_curve(study, traces[entry.id], places)
            if curve and all(end in places for end in entry.ends):  # or on imported landmarks
                curve = tied_to(curve, entry, places)
        elif places and entry.id not in traced:
            curve = adopted_curve(study, entry, item, places)
        if curve:
            found[entry.id] = CurveTruth(entry, curve, {})
    return found


def sample_protocol_curve(
    study: Study,
    entry: ProtocolCurve,
    by_item: Sequence[Mapping[str, CurveTruth]],
    count: int | None,
    mirrored: Container[str],
) -> CurveSamples:
    """On a `mirrored` item a closed curve runs backward, so that its points still correspond."""
    entry = replace(entry, points=count or entry.points)
    points = np.full((len(by_item), entry.points, 2), np.nan)
    sd = np.full(points.shape[:2], np.nan)
    real: list[Curve | None] = [None] * len(by_item)
    for row, (item, own) in enumerate(zip(study.items, by_item, strict=True)):
        if (truth := own.get(entry.id)) is None:
            continue
        if truth.entry.points != entry.points:
            truth = CurveTruth(entry, truth.curve, truth.traces)
        points[row], sd[row], real[row] = truth.semilandmarks, truth.sd, truth.curve
        if entry.closed and item in mirrored:
            rest = slice(0 if entry.start else 1, None)
            points[row, rest], sd[row, rest] = points[row, rest][::-1], sd[row, rest][::-1]
            real[row] = Curve(truth.curve.path[:0:-1], closed=True)
    columns = list(study.landmarks)
    start, end = ([columns.index(id)] if id else [] for id in (entry.start, entry.end))
    path = [*start, *[None] * entry.points, *end]
    return CurveSamples(entry.name, entry.closed, points, sd, path, real)
