"""Correcting imported landmarks."""

from dataclasses import dataclass
from dataclasses import replace as with_fields

from msgspec.structs import replace

from gcm_studio.model.change import Change
from gcm_studio.model.records import LandmarkMark, Record
from gcm_studio.model.study import Study
from gcm_studio.project.imported_marks.mark_sets import MarkSet
from gcm_studio.project.landmarks.marking import ItemMarking
from gcm_studio.project.review.landmark_corrections import corrections_in_force, overrides
from gcm_studio.text import listed


@dataclass(frozen=True)
class ImportedMarking(ItemMarking):
    """An imported set of marks, shown as Review has left it, so that what is edited counts."""

    editor: str = ""
    sole: bool = True  # no other set was imported, so a reviewer's override stands for its mark

    @property
    def marks(self) -> dict[str, LandmarkMark]:
        data = self.study.data(self.item)
        stored = data.marks_by(self.annotator, self.repeat)
        shown = {**self._editors_own(), **stored}
        for landmark, partner in self._swaps().items():
            if landmark in stored:
                shown[partner] = replace(stored[landmark], landmark=partner, position=None)
            else:
                shown.pop(partner, None)
        for landmark, given in overrides(data).items() if self.sole else ():
            mark = LandmarkMark(self.item, self.annotator, landmark, given.x, given.y)
            shown[landmark] = replace(mark, repeat=self.repeat)
        return {landmark: shown[landmark] for landmark in self.study.landmarks if landmark in shown}

    def delete(self, landmark: str) -> Change:
        return self._past_review(super().delete(landmark))

    def _put(self, verb: str, mark: LandmarkMark) -> Change:
        if mark.landmark in self._editors_own():
            mark = replace(mark, annotator=self.editor, repeat=1)
        return self._past_review(super()._put(verb, mark))

    def _editors_own(self) -> dict[str, LandmarkMark]:
        """The editor's marks of landmarks that the import lacks, such as accepted proposals."""
        if not self.sole or self.editor == self.annotator:
            return {}
        data = self.study.data(self.item)
        stored = data.marks_by(self.annotator, self.repeat)
        return {id: mark for id, mark in data.marks_by(self.editor).items() if id not in stored}

    def _swaps(self) -> dict[str, str]:
        return {
            slot.landmark: correction.partner
            for slot, correction in corrections_in_force(self.study.data(self.item)).items()
            if correction.partner and (slot.annotator, slot.repeat) == (self.annotator, self.repeat)
        }

    def _past_review(self, change: Change) -> Change:
        """An edit replaces the override that it moves. It ends a swap, so the partner is stored."""
        data = self.study.data(self.item)
        put: list[Record] = [*change.put]
        delete: list[Record] = [*change.delete]
        if partner := self._swaps().get(change.landmark):
            stored = data.marks_by(self.annotator, self.repeat)
            if change.landmark in stored:
                put.append(replace(stored[change.landmark], landmark=partner, position=None))
            elif partner in stored:
                delete.append(stored[partner])
        if self.sole and (given := overrides(data).get(change.landmark)):
            delete.append(given)
        delete = [record for record in delete if record.key in data.records]
        return with_fields(change, put=tuple(put), delete=tuple(delete))


def review_notes(study: Study, item: str, shown: MarkSet, *, sole: bool) -> list[str]:
    """The corrections in Review that keep the marks shown from counting."""
    data = study.data(item)
    excluded = {
        slot.landmark
        for slot, correction in corrections_in_force(data).items()
        if correction.action == "exclude" and (slot.annotator, slot.repeat) == shown
    }
    groups = {
        "Excluded in Review, until moved": excluded,
        "A reviewer's place is used for": set() if sole else set(overrides(data)),
    }
    return [
        f"{what}: {listed(names, 4)}."
        for what, ids in groups.items()
        if (names := [one.name for one in study.landmarks.values() if one.id in ids])
    ]


def marks_as_corrections(study: Study, item: str, own: MarkSet, imported: MarkSet) -> Change:
    """Put a user's own marks in the place of the imported ones."""
    marks = tuple(study.data(item).marks_by(*own).values())
    put = tuple(replace(m, annotator=imported.annotator, repeat=imported.repeat) for m in marks)
    return Change("use my marks as corrections", put, marks, item)
