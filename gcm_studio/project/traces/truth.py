"""The ground truth of the protocol's curves: the consensus of the traces that count."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.metrics.landmarks.trace_consensus import mean_curve, offsets_across, run_as
from gcm_studio.model.records import ProtocolCurve, Trace
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.review.landmark_corrections import Slot, corrections_in_force
from gcm_studio.project.traces.curves import (
    adopted_curve,
    bent,
    semilandmark_positions,
    trace_curve,
)

Places = Mapping[str, Floats]


@dataclass(frozen=True, eq=False)
class CurveTruth:
    """One curve of one specimen."""

    entry: ProtocolCurve
    curve: Curve  # with its ends at the consensus of their landmarks
    traces: Mapping[Trace, Curve]  # those behind it; none if it is the specimen's own curve

    @property
    def n(self) -> int:
        return len({trace.annotator for trace in self.traces})

    @cached_property
    def semilandmarks(self) -> Floats:
        return self.curve.at(semilandmark_positions(self.entry))

    @cached_property
    def offsets(self) -> dict[str, Floats]:
        """By annotator, (repeats, semilandmarks) across the curve. Unmoved proposals have none."""
        positions = semilandmark_positions(self.entry)
        found: dict[str, list[Floats]] = {}
        for trace, curve in self.traces.items():
            if trace.origin != "proposal":
                own = offsets_across(self.curve, positions, curve)
                found.setdefault(trace.annotator, []).append(own)
        return {annotator: np.array(rows) for annotator, rows in found.items()}

    @cached_property
    def sd(self) -> Floats:
        """Between annotators, at each semilandmark. NaN with fewer than two."""
        if self.n < 2 or len(self.offsets) < 2:
            return np.full(self.entry.points, np.nan)
        return np.asarray(np.std([own.mean(axis=0) for own in self.offsets.values()], 0, ddof=1))

    @property
    def rms(self) -> float:
        return float(np.sqrt(np.mean(self.sd**2)))


def counted_traces(study: Study, item: str) -> list[Trace]:
    """Those of annotators who count, also the ones that say that the curve is absent."""
    entries, left_out = study.protocol_curves, study.catalogue.left_out
    return [
        t for t in study.data(item).traces if t.curve in entries and t.annotator not in left_out
    ]


def true_places(study: Study, item: str) -> dict[str, Floats]:
    """The consensus of each landmark that has one."""
    truth = landmark_truth(study, [item])
    points = zip(truth.landmarks, np.column_stack([truth.x[0], truth.y[0]]), strict=True)
    return {landmark: point for landmark, point in points if not np.isnan(point[0])}


def curve_truths(study: Study, item: str) -> dict[str, CurveTruth]:
    """By id, the curves that an item has. A trace whose end a reviewer excluded goes with it."""
    traces, own = counted_traces(study, item), study.data(item).curves
    if not traces and not any(entry.name in own for entry in study.protocol_curves.values()):
        return {}
    places, found = true_places(study, item), {}
    for entry in study.protocol_curves.values():
        given = [trace for trace in traces if trace.curve == entry.id]
        kept = [trace for trace in given if not is_excluded(study, trace)] or given
        if truth := _consensus(study, entry, item, kept, places):
            found[entry.id] = truth
    return found


def is_excluded(study: Study, trace: Trace) -> bool:
    in_force = corrections_in_force(study.data(trace.item))
    ends = study.protocol_curves[trace.curve].ends
    corrections = (in_force.get(Slot(trace.annotator, end, trace.repeat)) for end in ends)
    return any(one and one.action == "exclude" for one in corrections)


def corrected_curve(study: Study, trace: Trace, places: Places) -> Curve | None:
    """A trace as it was drawn, or tied to `places` if its annotator lacks a landmark at an end.

    If a reviewer swapped its two ends, it runs the other way.
    """
    curve = trace_curve(study, trace) or trace_curve(study, trace, places)
    entry, in_force = (
        study.protocol_curves[trace.curve],
        corrections_in_force(study.data(trace.item)),
    )
    swap = in_force.get(Slot(trace.annotator, entry.start, trace.repeat))
    if curve and swap and entry.end and swap.partner == entry.end:
        return Curve(curve.vertices[::-1], closed=False)
    return curve


def tied_to(curve: Curve, entry: ProtocolCurve, places: Places) -> Curve | None:
    """A curve with its ends bent to their landmarks. None if one of those has no place."""
    if any(end not in places for end in entry.ends):
        return None
    first = places.get(entry.start, curve.path[0])
    last = first if entry.closed else places.get(entry.end, curve.path[-1])
    if np.array_equal([first, last], curve.path[[0, -1]]):
        return curve
    path = bent(curve.path, first, last)
    if not np.ptp(path, axis=0).any():
        return None
    return Curve(path[:-1] if entry.closed else path, closed=entry.closed)


def _consensus(
    study: Study, entry: ProtocolCurve, item: str, traces: list[Trace], places: Places
) -> CurveTruth | None:
    if not traces:
        own = adopted_curve(study, entry, item, places)
        return CurveTruth(entry, own, {}) if own else None
    drawn = {trace: curve for trace in traces if (curve := corrected_curve(study, trace, places))}
    if not drawn:
        return None
    first = next(iter(drawn.values()))
    repeats: dict[str, list[Curve]] = {}
    for trace, curve in drawn.items():
        if not entry.ends and curve is not first:
            drawn[trace] = run_as(curve, first)
        repeats.setdefault(trace.annotator, []).append(drawn[trace])
    mean = tied_to(mean_curve([mean_curve(own) for own in repeats.values()]), entry, places)
    return CurveTruth(entry, mean, drawn) if mean else None
