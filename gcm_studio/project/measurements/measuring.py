"""Measures one specimen, in the units of its coordinates."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.metrics.landmarks.measurements import (
    angle,
    centroid_size,
    path_length,
    polygon_area,
)
from gcm_studio.model.records import LandmarkMark, Measurement, ProtocolCurve, Trace
from gcm_studio.model.study import Study
from gcm_studio.project.measurements.definitions import (
    CENTROID_SIZE,
    fault_of,
    is_of_curve,
    measurements_of,
)
from gcm_studio.project.orientation.sides import partners
from gcm_studio.project.traces.curves import adopted_curve, end_places
from gcm_studio.project.traces.truth import corrected_curve, is_excluded, tied_to

_OF_POINTS = {
    CENTROID_SIZE.type: centroid_size,
    "distance": path_length,
    "angle": angle,
    "length": path_length,
    "area": polygon_area,
}
_NOWHERE = (np.nan, np.nan)

Places = Mapping[str, tuple[float, float]]


@dataclass(frozen=True, eq=False)
class Marked:
    """What one specimen is measured on: one annotator's repeat, or the consensus."""

    item: str
    places: Places  # by landmark id
    traces: Sequence[Trace] = field(default=())  # several of one curve are averaged
    ends: Places = field(default_factory=dict)  # of traces, where imported marks may stand in

    @classmethod
    def of(
        cls, study: Study, item: str, marks: Sequence[LandmarkMark], traces: Sequence[Trace]
    ) -> "Marked":
        curves, known = study.data(item).curves, study.landmarks
        places = {m.landmark: m.place(curves.get(known[m.landmark].curve)) for m in marks}
        ends: dict[str, tuple[float, float]] = {}
        for trace in traces:
            if entry := study.protocol_curves.get(trace.curve):
                ends |= end_places(study, entry, item, trace.annotator, trace.repeat)
        placed = {id_: place for id_, place in places.items() if place}
        return cls(item, placed, traces, {id_: ends[id_] for id_ in ends.keys() - places.keys()})


class Measurer:
    """The measurements of one protocol. On a `relabelled` specimen, pairs change places."""

    def __init__(self, study: Study, *, relabelled: bool = False) -> None:
        self.measurements = measurements_of(study)
        self.faults = [fault_of(study, one) for one in self.measurements]
        self._column = {one.id: column for column, one in enumerate(self.measurements)}
        self._marked_as = partners(study) if relabelled else {id_: id_ for id_ in study.landmarks}
        entries = study.protocol_curves.values()
        self._entries = {
            reference: self._counterpart(study, entry)
            for entry in entries
            for reference in (entry.name, entry.id)
        }
        pairs = zip(self.measurements, self.faults, strict=True)
        self._sound = [one for one, fault in pairs if not fault]

    def values(self, study: Study, versions: Sequence[Marked]) -> Floats:
        """(versions, measurements). It is NaN where a part is absent or not marked yet."""
        values = np.full((len(versions), len(self.measurements)), np.nan)
        for one in self._sound if versions else ():
            column = self._column[one.id]
            if is_of_curve(one):
                values[:, column] = [self._of_curves(study, one, each) for each in versions]
            elif one.type != "ratio":
                points = np.array([self._landmarks(one, each) for each in versions])
                values[:, column] = _OF_POINTS[one.type](points)
        for one in self._sound:
            if one.type == "ratio":
                above, below = (values[:, self._column[part]] for part in one.parts)
                values[:, self._column[one.id]] = above / np.where(below == 0, np.nan, below)
        return values

    def path(self, study: Study, one: Measurement, marked: Marked) -> Floats | None:
        """The points (n, 2) that it is taken on, to draw. A ratio and centroid size have none."""
        if one not in self._sound or one.type in ("ratio", CENTROID_SIZE.type):
            return None
        if is_of_curve(one):
            return next((curve.path for _, curve in self._curves(study, one, marked)), None)
        points = np.array(self._landmarks(one, marked))
        return None if np.isnan(points).any() else points

    def is_shared(self, one: Measurement) -> bool:
        """Whether it is taken on an outline, which is the same for every annotator."""
        if one.type == "ratio" and one in self._sound:
            return all(self.is_shared(self.measurements[self._column[id_]]) for id_ in one.parts)
        return is_of_curve(one) and one.parts[0] not in self._entries

    def _landmarks(self, one: Measurement, marked: Marked) -> list[tuple[float, float]]:
        parts = one.parts or self._marked_as
        return [marked.places.get(self._marked_as[part], _NOWHERE) for part in parts]

    def _of_curves(self, study: Study, one: Measurement, marked: Marked) -> float:
        """The mean of the annotators' means. A mean curve would be shorter than its traces."""
        by_annotator: dict[str, list[Floats]] = {}
        for annotator, curve in self._curves(study, one, marked):
            by_annotator.setdefault(annotator, []).append(_OF_POINTS[one.type](curve.path))
        means = [np.mean(own) for own in by_annotator.values()]
        return float(np.mean(means)) if means else np.nan

    def _curves(self, study: Study, one: Measurement, marked: Marked) -> list[tuple[str, Curve]]:
        data, entry = study.data(marked.item), self._entries.get(one.parts[0])
        if entry is None:
            found = [("", data.curves.get(one.parts[0]))]
        elif any(trace.curve == entry.id for trace in data.traces):
            places = {
                id_: np.array(place) for id_, place in {**marked.ends, **marked.places}.items()
            }
            own = [trace for trace in marked.traces if trace.curve == entry.id]
            own = [trace for trace in own if not is_excluded(study, trace)] or own
            drawn = ((trace.annotator, corrected_curve(study, trace, places)) for trace in own)
            found = [(who, curve and tied_to(curve, entry, places)) for who, curve in drawn]
        else:
            found = [("", adopted_curve(study, entry, marked.item, marked.places))]
        return [(annotator, curve) for annotator, curve in found if curve is not None]

    def _counterpart(self, study: Study, entry: ProtocolCurve) -> ProtocolCurve:
        """The curve between the partners of its ends, if the protocol has just one."""
        ends = {self._marked_as[end] for end in entry.ends}
        others = [one for one in study.protocol_curves.values() if set(one.ends) == ends]
        return others[0] if len(others) == 1 else entry
