"""Edits, and their merge: a set union in which order, duplicates and clocks do not matter."""

import secrets
import time
from collections.abc import Iterable, Mapping

import numpy as np
from msgspec import Struct

from gcm_studio.model.records import AnnotatorRecord, Key, Record


class Edit(Struct, frozen=True, gc=False):
    """One state of one record. A deleting edit carries the record as it last was."""

    id: int  # 63 random bits
    record: Record
    author: str
    time: float  # seconds since 1970; it only picks which side of a conflict is shown
    replaces: tuple[int, ...] = ()
    deleted: bool = False

    @property
    def result(self) -> Record | None:
        return None if self.deleted else self.record


class Conflict(Struct, frozen=True):
    """Edits of one record that disagree, and that were made without sight of each other."""

    shown: Edit
    others: tuple[Edit, ...]


def _precedence(edit: Edit) -> tuple[bool, float, int]:
    # A mark beats a deletion, so that a conflict never hides a click.
    return (not edit.deleted, edit.time, edit.id)


class EditLog:
    """All edits seen so far, reduced to the unreplaced ones of each record."""

    def __init__(self) -> None:
        self._heads: dict[Key, tuple[Edit, ...]] = {}
        self._replaced: set[tuple[Key, int]] = set()
        self._contested: set[Key] = set()

    def copy(self) -> "EditLog":
        copied = EditLog()
        copied._heads, copied._replaced = self._heads.copy(), self._replaced.copy()
        copied._contested = self._contested.copy()
        return copied

    def add(self, edits: Iterable[Edit]) -> dict[Key, Record | None]:
        """Merge edits in. Returns the present state of each record that they may have changed."""
        touched: dict[Key, Record | None] = {}
        replaced = self._replaced
        for edit in edits:
            key, alone = edit.record.key, (edit,)
            # A record's first edit is nearly all that a large project holds.
            may_be_first = not edit.replaces and not (replaced and (key, edit.id) in replaced)
            if may_be_first and self._heads.setdefault(key, alone) is alone:
                touched[key] = None if edit.deleted else edit.record
                continue
            before = self._heads.get(key, ())
            self._replaced.update((key, older) for older in edit.replaces)
            heads = [head for head in before if (key, head.id) not in self._replaced]
            if (key, edit.id) not in self._replaced and all(h.id != edit.id for h in heads):
                heads.append(edit)
                heads.sort(key=_precedence, reverse=True)
            if tuple(heads) != before:
                self._heads[key] = tuple(heads)
                touched[key] = self.current(key)
                if len(heads) > 1 and any(head.result != heads[0].result for head in heads):
                    self._contested.add(key)
                else:
                    self._contested.discard(key)
        return touched

    def current(self, key: Key) -> Record | None:
        heads = self._heads.get(key)
        return heads[0].result if heads else None

    def next_edit(self, record: Record, author: str, *, deleted: bool = False) -> Edit:
        """An edit that replaces all that is known of the record. It is not added."""
        replaces = tuple(head.id for head in self._heads.get(record.key, ()))
        return Edit(secrets.randbits(63), record, author, time.time(), replaces, deleted)

    def edits_to_put(self, records: Mapping[Key, Record], author: str) -> list[Edit]:
        """`next_edit` of each record that is not yet so. One that names its annotator is theirs."""
        ids = np.frombuffer(secrets.token_bytes(8 * len(records)), np.uint64) >> 1
        now, known, edits = time.time(), self._heads, []
        for id_, (key, record) in zip(ids.tolist(), records.items(), strict=True):
            own = record.annotator if isinstance(record, AnnotatorRecord) else author
            if key not in known:
                edits.append(Edit(id_, record, own, now))
            elif self.current(key) != record:
                edits.append(self.next_edit(record, own))
        return edits

    def conflicts(self) -> tuple[Conflict, ...]:
        contested = (self._heads[key] for key in sorted(self._contested, key=repr))
        return tuple(Conflict(heads[0], heads[1:]) for heads in contested)
