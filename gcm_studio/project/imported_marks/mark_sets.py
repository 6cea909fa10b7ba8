"""Which imported marks an item has, and whose marks a user is shown there."""

from dataclasses import dataclass
from typing import Literal, NamedTuple

from gcm_studio.model.records import Box, LandmarkMark, OriginalBox, OriginalMark
from gcm_studio.model.study import Study

MarkKind = Literal["landmarks", "boxes"]


class MarkSet(NamedTuple):
    """Names what one annotator marked in one repeat."""

    annotator: str
    repeat: int = 1

    @property
    def title(self) -> str:
        return self.annotator if self.repeat == 1 else f"{self.annotator}, repeat {self.repeat}"


def imported_sets(study: Study, item: str, kind: MarkKind) -> list[MarkSet]:
    """The sets on an item that came from a file. Anyone may correct them."""
    data = study.data(item)
    kinds = (LandmarkMark, OriginalMark) if kind == "landmarks" else (Box, OriginalBox)
    found = {MarkSet(name, repeat) for of, name, repeat in data.imported if of in kinds}
    if kind == "boxes":  # an image that was imported with no objects has no box to tell by
        finished = {MarkSet(done.annotator, done.repeat) for done in data.finished} - found
        if finished:
            empty = finished - {MarkSet(box.annotator, box.repeat) for box in data.boxes}
            found |= {one for one in empty if one.annotator in study.imported_annotators}
    return sorted(found)


@dataclass(frozen=True)
class ShownMarks:
    """Whose marks Mark shows and edits on one item."""

    own: MarkSet
    chosen: MarkSet | None  # None while the user has yet to choose
    imported: tuple[MarkSet, ...] = ()  # what there is to choose from, besides `own`

    @property
    def correcting(self) -> bool:
        return self.chosen in self.imported

    @property
    def sole_import(self) -> bool:
        """Whether the marks shown are the only imported ones, and so stand for the truth."""
        return self.imported == (self.chosen,)


def shown_marks(
    study: Study, item: str, kind: MarkKind, own: MarkSet, wanted: MarkSet | None
) -> ShownMarks:
    """`wanted` is the user's standing choice, which is `own` for marking afresh.

    Where it does not apply, they see their own marks if they have made any beside the imported
    ones, or else the only imported set. Among several they must choose: an edit of the wrong
    one, or a further annotator, would falsify a study of observer error.
    """
    left_out = study.catalogue.left_out
    sets = tuple(one for one in imported_sets(study, item, kind) if one.annotator not in left_out)
    if wanted == own or wanted in sets:
        return ShownMarks(own, wanted, sets)
    if not sets or own in sets or marked_afresh(study, item, kind, own):
        return ShownMarks(own, own, sets)
    return ShownMarks(own, sets[0] if len(sets) == 1 else None, sets)


def marked_afresh(study: Study, item: str, kind: MarkKind, own: MarkSet) -> bool:
    """Whether a user has boxes on an item, or marks of landmarks that others have marked too."""
    data = study.data(item)
    if own.annotator not in data.annotators:
        return False
    if kind == "boxes":
        return any((box.annotator, box.repeat) == own for box in data.boxes)
    others = {mark.landmark for mark in data.marks if mark.annotator != own.annotator}
    return not others.isdisjoint(data.marks_by(*own))
