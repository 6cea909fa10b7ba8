"""Imported marks as they were before anyone corrected them, and the way back to those."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from msgspec.structs import asdict

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import (
    AnnotatorRecord,
    Box,
    Finished,
    Key,
    LandmarkMark,
    OriginalBox,
    OriginalMark,
    Record,
)
from gcm_studio.model.study import ItemData, Study
from gcm_studio.project.imported_marks.mark_sets import MarkKind, MarkSet, imported_sets

R = TypeVar("R", bound=Record)
Mark = LandmarkMark | Box
Original = OriginalMark | OriginalBox

_AS_IMPORTED: WeakKeyDictionary[ItemData, ItemData] = WeakKeyDictionary()


@dataclass(frozen=True)
class MarkHistory:
    """One mark that has been edited. A side on which it does not exist is None."""

    imported: Mark | None
    present: Mark | None
    records: tuple[Original, ...]  # one for each editor

    @property
    def corrected(self) -> bool:
        if isinstance(self.imported, LandmarkMark) and isinstance(self.present, LandmarkMark):
            before, now = self.imported, self.present
            return (before.point, before.occluded) != (now.point, now.occluded)
        return self.imported != self.present


def histories(data: ItemData) -> dict[Key, MarkHistory]:
    """The edited marks of an item, by their keys."""
    by_mark: dict[Key, list[Original]] = {}
    for original in data.originals:
        by_mark.setdefault(_as_mark(original).key, []).append(original)
    found = {}
    for key, records in by_mark.items():
        present = data.records.get(key)
        assert present is None or isinstance(present, Mark)
        imported = None if records[0].added else _as_mark(records[0])
        found[key] = MarkHistory(imported, present, tuple(records))
    return found


def corrected_marks(study: Study, item: str, kind: MarkKind, of: MarkSet) -> list[MarkHistory]:
    return [
        history
        for history in histories(study.data(item)).values()
        if history.corrected and _set_of(history.records[0]) == (kind, of)
    ]


def restore(item: str, corrected: list[MarkHistory]) -> Change:
    """Put marks back as they were imported."""
    put = tuple(one.imported for one in corrected if one.imported)
    added = [one.present for one in corrected if one.present and not one.imported]
    originals = [record for one in corrected for record in one.records]
    return Change("restore the imported marks", put, (*added, *originals), item)


def with_imported_boxes(data: ItemData) -> ItemData:
    """An item with its boxes as they were imported. It is the same object every time."""
    if not data.originals:
        return data
    if data not in _AS_IMPORTED:
        edited = histories(data).items()
        _AS_IMPORTED[data] = data.after({k: one.imported for k, one in edited if k[0] == Box.kind})
    return _AS_IMPORTED[data]


def original_of(mark: Mark, editor: str, *, added: bool = False) -> Original:
    if isinstance(mark, Box):
        return _copied(mark, OriginalBox, editor=editor, added=added)
    return _copied(mark, OriginalMark, editor=editor, added=added)


def as_edited_by(study: Study, change: Change, editor: str) -> Change:
    """A change, with the original of each imported mark that it edits.

    Raises StudioError if it touches marks that another annotator made in the program.
    """
    sets = cache(lambda item, kind: imported_sets(study, item, kind))
    edited = cache(lambda item: histories(study.data(item)))
    deleted = {record.key for record in change.delete}
    originals = []
    for record in (*change.put, *change.delete):
        if not isinstance(record, AnnotatorRecord):
            continue
        kind, mark_set = _set_of(record)
        if mark_set not in sets(record.item, kind):
            if record.annotator != editor:
                raise StudioError(f"Only {record.annotator} can change their own marks.")
        elif isinstance(record, Mark):
            data, history = study.data(record.item), edited(record.item).get(record.key)
            before = history.imported if history else data.records.get(record.key)
            mark = before if isinstance(before, Mark) else record
            original = original_of(mark, editor, added=before is None)
            is_restored = history is not None and history.records[0].key in deleted
            if original.key not in data.records and not is_restored:
                originals.append(original)
    return replace(change, put=(*change.put, *originals)) if originals else change


def may_edit(study: Study, record: Record, editor: str) -> bool:
    if not isinstance(record, AnnotatorRecord) or record.annotator == editor:
        return True
    kind, mark_set = _set_of(record)
    return mark_set in imported_sets(study, record.item, kind)


def _set_of(record: AnnotatorRecord) -> tuple[MarkKind, MarkSet]:
    kind: MarkKind = "boxes" if isinstance(record, Box | OriginalBox | Finished) else "landmarks"
    return kind, MarkSet(record.annotator, getattr(record, "repeat", 1))


def _as_mark(original: Original) -> Mark:
    if isinstance(original, OriginalBox):
        return _copied(original, Box)
    return _copied(original, LandmarkMark)


def _copied(record: Record, kind: type[R], **more: Any) -> R:
    shared = {name: v for name, v in asdict(record).items() if name in kind.__struct_fields__}
    return kind(**shared, **more)
