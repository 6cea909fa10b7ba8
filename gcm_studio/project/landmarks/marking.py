"""The changes that an annotator makes while marking landmarks."""

from dataclasses import dataclass

import numpy as np
from msgspec.structs import replace

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.change import Change
from gcm_studio.model.records import LandmarkMark
from gcm_studio.model.study import Study


@dataclass(frozen=True)
class ItemMarking:
    """One annotator's marks on one item, in one repeat. Landmarks are named by id."""

    study: Study
    item: str
    annotator: str
    repeat: int = 1

    @property
    def marks(self) -> dict[str, LandmarkMark]:
        """Placed and absent ones, in the protocol's order."""
        own = self.study.data(self.item).marks_by(self.annotator, self.repeat)
        return {landmark: own[landmark] for landmark in self.study.landmarks if landmark in own}

    @property
    def occluded(self) -> set[str]:
        return {landmark for landmark, mark in self.marks.items() if mark.occluded}

    def curve_of(self, landmark: str) -> Curve | None:
        """The curve that a landmark snaps to. A mark that lies off its curve moves freely."""
        data = self.study.data(self.item)
        curve = data.curves.get(self.study.landmarks[landmark].curve)
        mark = self.marks.get(landmark)
        if curve is None or mark is None or mark.snapped or mark.point is None:
            return curve
        return curve if curve.passes_through(mark.point, mark.position_on(curve) or 0.0) else None

    def points(self) -> dict[str, Floats]:
        """Where each placed mark is shown: where its maker saw it."""
        curves, landmarks = self.study.data(self.item).curves, self.study.landmarks
        places = {
            id: mark.place(curves.get(landmarks[id].curve)) for id, mark in self.marks.items()
        }
        return {id: np.array(place) for id, place in places.items() if place is not None}

    def snap(self, landmark: str, point: Floats) -> Floats:
        curve = self.curve_of(landmark)
        return point if curve is None else curve.at(curve.project(point))

    def next_unplaced(self, after: str = "") -> str:
        """The first landmark still to do, going round from `after`. Empty if there is none."""
        order, marks = list(self.study.landmarks), self.marks
        start = order.index(after) + 1 if after in order else 0
        return next((one for one in order[start:] + order[:start] if one not in marks), "")

    def mark_at(self, landmark: str, point: Floats, position: float | None = None) -> LandmarkMark:
        curve = self.curve_of(landmark)
        if curve is not None and position is None:
            position = float(curve.project(point))
        x, y = point.tolist()
        version = curve.version if curve else ""
        mark = LandmarkMark(self.item, self.annotator, landmark, x, y, position, version)
        return replace(mark, repeat=self.repeat, occluded=landmark in self.occluded)

    def place(self, landmark: str, point: Floats) -> Change:
        verb = "move" if landmark in self.points() else "place"
        return self._put(verb, self.mark_at(landmark, point))

    def set_absent(self, landmark: str) -> Change:
        mark = LandmarkMark(self.item, self.annotator, landmark, repeat=self.repeat)
        return self._put("set absent:", mark)

    def toggle_occluded(self, landmark: str) -> Change:
        mark = self.marks[landmark]
        verb = "set visible:" if mark.occluded else "set occluded:"
        return self._put(verb, replace(mark, occluded=not mark.occluded))

    def delete(self, landmark: str) -> Change:
        name = self.study.landmarks[landmark].name
        return Change(f"delete {name}", (), (self.marks[landmark],), self.item, landmark)

    def nudge(self, landmark: str, step: Floats, *, forward: bool | None = None) -> Change:
        """Move a placed mark by `step` (2,), or as far along its curve.

        It goes the way that follows the step better, unless `forward` says which.
        """
        curve, mark = self.curve_of(landmark), self.marks[landmark]
        position = None if curve is None else mark.position_on(curve)
        if curve is None or position is None:
            return self._put("nudge", self.mark_at(landmark, self.points()[landmark] + step))
        if forward is None:
            forward = self.leads_forward(landmark, step)
        distance = float(np.hypot(*step)) / curve.length
        moved = float(curve.wrap(position + (distance if forward else -distance)))
        return self._put("nudge", self.mark_at(landmark, curve.at(moved), moved))

    def leads_forward(self, landmark: str, step: Floats) -> bool:
        """Whether `step` points along the curve's direction at a mark, more than against it."""
        curve = self.curve_of(landmark)
        position = None if curve is None else self.marks[landmark].position_on(curve)
        if curve is None or position is None:
            return True
        reach = 4 * float(np.hypot(*step)) / curve.length
        behind, ahead = curve.at([position - reach, position + reach])
        agreement = float((ahead - behind) @ step)
        # Square to the curve, opposite keys must still go opposite ways.
        return agreement > 0 if abs(agreement) > 1e-9 * float(step @ step) else step.sum() > 0

    def _put(self, verb: str, mark: LandmarkMark) -> Change:
        name = self.study.landmarks[mark.landmark].name
        return Change(f"{verb} {name}", (mark,), (), self.item, mark.landmark)
