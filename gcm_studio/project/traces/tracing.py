"""How far an annotator's curves have come, and the changes that they make while tracing."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Literal

import numpy as np
from msgspec import structs

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.change import Change
from gcm_studio.model.records import LandmarkMark, ProtocolCurve, Trace
from gcm_studio.model.study import ItemData
from gcm_studio.project.landmarks.marking import ItemMarking
from gcm_studio.project.traces.curves import Drawing, adopted_curve, trace_curve

TraceState = Literal["traced", "adopted", "absent", "not traced yet"]


def trace_state(
    entry: ProtocolCurve, data: ItemData, trace: Trace | None, marks: Mapping[str, LandmarkMark]
) -> TraceState:
    """A curve is absent too where the landmark at one of its ends is."""
    ends = [marks[landmark] for landmark in entry.ends if landmark in marks]
    if (trace is not None and trace.absent) or any(mark.point is None for mark in ends):
        return "absent"
    if len(ends) < len(entry.ends):
        return "not traced yet"
    if trace is not None:
        return "traced" if len(trace.clicks) // 2 >= 2 + entry.closed else "not traced yet"
    own = data.curves.get(entry.name)
    fits = own is not None and (entry.closed or not own.closed or len(ends) == 2)
    return "adopted" if fits else "not traced yet"


@dataclass(frozen=True)
class ItemTracing:
    """One annotator's traces on one item. Curves are named by id.

    They are tied to the landmarks of `marking`, which may be imported ones under another name.
    """

    marking: ItemMarking
    annotator: str
    repeat: int = 1
    # What is proposed stands in, until it is changed or accepted.
    proposed: Mapping[str, Trace] = field(default_factory=dict)
    proposed_places: Mapping[str, tuple[float, float]] = field(default_factory=dict)

    @property
    def entries(self) -> dict[str, ProtocolCurve]:
        return self.marking.study.protocol_curves

    @cached_property
    def traces(self) -> dict[str, Trace]:
        """Their own, or else those that came with the imported landmarks."""
        data = self.marking.study.data(self.marking.item)
        imported = data.traces_by(self.marking.annotator, self.marking.repeat)
        return {**self.proposed, **imported, **data.traces_by(self.annotator, self.repeat)}

    @cached_property
    def places(self) -> dict[str, Floats]:
        standing_in = {id: np.array(place) for id, place in self.proposed_places.items()}
        return standing_in | self.marking.points()

    @cached_property
    def states(self) -> dict[str, TraceState]:
        data, marks = self.marking.study.data(self.marking.item), self.marking.marks
        for id, (x, y) in self.proposed_places.items():
            marks = {id: LandmarkMark(self.marking.item, self.annotator, id, x=x, y=y), **marks}
        return {
            id: trace_state(entry, data, self.traces.get(id), marks)
            for id, entry in self.entries.items()
        }

    @property
    def done(self) -> int:
        return sum(state != "not traced yet" for state in self.states.values())

    @cached_property
    def curves(self) -> dict[str, Curve]:
        study, item = self.marking.study, self.marking.item
        found = {
            id: trace_curve(study, self.traces[id], self.places)
            if id in self.traces
            else adopted_curve(study, entry, item, self.places)
            for id, entry in self.entries.items()
        }
        return {id: curve for id, curve in found.items() if curve is not None}

    @cached_property
    def drawings(self) -> dict[str, Drawing]:
        """Of each curve whose end landmarks are placed. An untraced one has just those."""
        drawings = {}
        for id, entry in self.entries.items():
            trace = self.traces.get(id)
            if trace is not None and len(trace.clicks) // 2 >= max(len(entry.ends), 1):
                drawing = Drawing.of(trace, closed=entry.closed).tied(entry, self.places)
            elif self.places.keys() >= set(entry.ends):
                knots = np.array([self.places[end] for end in entry.ends]).reshape(-1, 2)
                drawing = Drawing(knots, (None,) * len(knots), entry.closed)
            else:
                drawing = None
            if drawing is not None:
                drawings[id] = drawing
        return drawings

    def free_knots(self, curve: str) -> range:
        """The knots that are not landmarks."""
        entry = self.entries[curve]
        count = len(self.drawings[curve].knots) if curve in self.drawings else 0
        return range(bool(entry.start), count - bool(entry.end))

    def next_untraced(self, after: str = "") -> str:
        """The first curve still to do, going round from `after`. Empty if there is none."""
        order = list(self.entries)
        start = order.index(after) + 1 if after in order else 0
        waiting = order[start:] + order[:start]
        return next((one for one in waiting if self.states[one] == "not traced yet"), "")

    def put(self, curve: str, drawing: Drawing, verb: str) -> Change:
        if not len(drawing.knots):
            return self.delete(curve)
        return self._change(verb, drawing.stored_in(self._blank(curve)))

    def set_absent(self, curve: str) -> Change:
        return self._change("set absent:", self._blank(curve))

    def delete(self, curve: str) -> Change:
        label = f"delete {self.entries[curve].name}"
        return Change(label, (), (self.traces[curve],), self.marking.item)

    def _blank(self, curve: str) -> Trace:
        if curve in self.traces:
            was = self.traces[curve]
            return structs.replace(was, clicks=(), followed=(), path=(), origin="clicked")
        return Trace(self.marking.item, self.annotator, curve, repeat=self.repeat)

    def _change(self, verb: str, trace: Trace) -> Change:
        return Change(f"{verb} {self.entries[trace.curve].name}", (trace,), item=trace.item)
