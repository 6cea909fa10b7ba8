"""Which landmark corrections hold, and the changes that make and withdraw them."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.change import Change
from gcm_studio.model.records import CorrectionAction, LandmarkCorrection, LandmarkMark
from gcm_studio.model.study import ItemData, Study


class Slot(NamedTuple):
    """The place of one mark on an item."""

    annotator: str
    landmark: str
    repeat: int


def slot_of(record: LandmarkMark | LandmarkCorrection) -> Slot:
    return Slot(record.annotator, record.landmark, record.repeat)


def corrections_in_force(data: ItemData) -> dict[Slot, LandmarkCorrection]:
    """The corrections whose marks have not moved since. A swap needs both its marks."""
    if not data.landmark_corrections:
        return {}
    points = {slot_of(mark): mark.point for mark in data.marks}
    unmoved = {
        slot_of(correction): correction
        for correction in data.landmark_corrections
        if correction.action != "override" and points.get(slot_of(correction)) == correction.point
    }
    in_force = {}
    for slot, correction in unmoved.items():
        other = unmoved.get(slot._replace(landmark=correction.partner))
        if not correction.partner or (other is not None and other.partner == correction.landmark):
            in_force[slot] = correction
        elif correction.action == "exclude":
            in_force[slot] = replace(correction, partner="")
    return in_force


def overrides(data: ItemData) -> dict[str, LandmarkCorrection]:
    """The places that reviewers gave, by landmark."""
    return {r.landmark: r for r in data.landmark_corrections if r.action == "override"}


def as_corrected(mark: LandmarkMark, correction: LandmarkCorrection | None) -> LandmarkMark:
    """The mark under the landmark that it counts for."""
    return replace(mark, landmark=correction.partner) if correction and correction.partner else mark


@dataclass(frozen=True)
class ItemCorrections:
    """One reviewer at one item. Slots name marks as they were made, before any swap."""

    study: Study
    item: str
    reviewer: str
    reason: str = ""

    def slots_of(self, annotator: str, repeat: int) -> list[Slot]:
        """All that one annotator has marked here in one repeat."""
        marks = self.study.data(self.item).marks_by(annotator, repeat).values()
        return [slot_of(mark) for mark in marks if mark.landmark in self.study.landmarks]

    def keep(self, slots: Iterable[Slot]) -> Change:
        return self._on_marks("keep", list(slots))

    def exclude(self, slots: Iterable[Slot]) -> Change:
        return self._on_marks("exclude", list(slots))

    def swap(self, slot: Slot, partner: str) -> Change:
        annotator, landmark, repeat = slot
        other = Slot(annotator, partner, repeat)
        in_force = corrections_in_force(self.study.data(self.item))
        if partner == landmark:
            raise StudioError("A swap needs two different landmarks.")
        if any(in_force[one].partner for one in (slot, other) if one in in_force):
            raise StudioError("One of these marks is swapped already. Withdraw that first.")
        both = (self._correction(slot, "swap", partner), self._correction(other, "swap", landmark))
        label = f"swap {self._name(landmark)} and {self._name(partner)} of {annotator}"
        return Change(label, both, (), self.item, landmark)

    def override(self, landmark: str, point: Floats | None) -> Change:
        """Give the true place, or None for absent."""
        correction = LandmarkCorrection(
            self.item, landmark, "override", self.reviewer, reason=self.reason
        )
        if point is not None:
            x, y = point.tolist()
            correction = replace(correction, x=x, y=y)
        return Change(f"override {self._name(landmark)}", (correction,), (), self.item, landmark)

    def _on_marks(self, action: CorrectionAction, slots: list[Slot]) -> Change:
        in_force = corrections_in_force(self.study.data(self.item))
        corrections = []
        for slot in slots:
            partner = in_force[slot].partner if slot in in_force else ""
            stays_swapped = partner and action == "keep"
            corrections.append(self._correction(slot, "swap" if stays_swapped else action, partner))
        landmark = slots[0].landmark if len(slots) == 1 else ""
        what = self._name(landmark) if landmark else f"{len(slots)} marks"
        annotators = {slot.annotator for slot in slots}
        whose = f" of {slots[0].annotator}" if len(annotators) == 1 else ""
        return Change(f"{action} {what}{whose}", tuple(corrections), (), self.item, landmark)

    def _correction(self, slot: Slot, action: CorrectionAction, partner: str) -> LandmarkCorrection:
        annotator, landmark, repeat = slot
        mark = self.study.data(self.item).marks_by(annotator, repeat).get(landmark)
        x, y = (mark.x, mark.y) if mark else (None, None)
        return LandmarkCorrection(
            self.item,
            landmark,
            action,
            reviewer=self.reviewer,
            annotator=annotator,
            repeat=repeat,
            x=x,
            y=y,
            partner=partner,
            reason=self.reason,
        )

    def _name(self, landmark: str) -> str:
        return self.study.landmarks[landmark].name


def with_partner(study: Study, correction: LandmarkCorrection) -> tuple[LandmarkCorrection, ...]:
    """A correction and, if it is half of a swap, the other half."""
    wanted = Slot(correction.annotator, correction.partner, correction.repeat)
    others = study.data(correction.item).landmark_corrections
    return (
        correction,
        *(r for r in others if slot_of(r) == wanted and r.partner == correction.landmark),
    )
