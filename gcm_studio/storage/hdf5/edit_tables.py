"""Edits as tables: one for each kind of record, with a row for each edit."""

from collections import defaultdict
from collections.abc import Container, Iterable, Mapping, Sequence
from itertools import groupby
from operator import attrgetter

import numpy as np

from gcm_studio.model.edits import Edit
from gcm_studio.model.records import RECORD_TYPES, Record
from gcm_studio.storage.hdf5.columns import numbers
from gcm_studio.storage.hdf5.document import Table
from gcm_studio.storage.hdf5.schema import decode_columns, encode_rows, fields_of

Tables = Mapping[str, Table]

KINDS: dict[str, type[Record]] = {kind.kind: kind for kind in RECORD_TYPES}

_EDIT_FIELDS = fields_of(Edit, prefix="edit_", without="record")


def encode_edits(edits: Iterable[Edit]) -> Tables:
    """Raises BadContent for what could not be read back: one such value would spoil its file."""
    by_kind: defaultdict[str, list[Edit]] = defaultdict(list)
    for kind, alike in groupby(edits, attrgetter("record.kind")):
        by_kind[kind] += alike
    tables = {kind: _table(kind, rows) for kind, rows in by_kind.items()}
    for kind, table in tables.items():
        rows = len(by_kind[kind])  # decoding checks whole columns, even if it picks no row
        decode_columns((*_EDIT_FIELDS, *fields_of(KINDS[kind])), table, rows, first=rows)
    return tables


def decode_edits(tables: Tables, known: Container[int] = ()) -> list[Edit]:
    """The edits of known kinds, but for those whose ids are `known`. Raises BadContent."""
    edits: list[Edit] = []
    for kind, table in tables.items():
        if kind in KINDS:
            ids = _ids(table)
            # Files only grow, so nearly all that is known lies before the first new row.
            first = next((row for row, id_ in enumerate(ids) if id_ not in known), None)
            if first is not None:
                rows = _rows(kind, table, len(ids), first)
                edits += [edit for edit in rows if edit.id not in known] if known else rows
    return edits


def edit_ids(tables: Tables) -> set[int]:
    return {id_ for kind, table in tables.items() if kind in KINDS for id_ in _ids(table)}


def understood(tables: Tables) -> bool:
    """Whether this version knows every table and column, so that it can write them again."""
    return all(
        kind in KINDS and table.keys() <= _table(kind, ()).keys() for kind, table in tables.items()
    )


def joined(parts: Iterable[Tables]) -> Tables:
    """The rows of several results of `encode_edits`, in order."""
    by_kind: defaultdict[str, list[Table]] = defaultdict(list)
    for part in parts:
        for kind, table in part.items():
            by_kind[kind].append(table)
    return {
        kind: {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
        for kind, tables in by_kind.items()
    }


def _ids(table: Table) -> list[int]:
    ids: list[int] = numbers(table, "edit_id", np.int64).tolist()
    return ids


def _table(kind: str, edits: Sequence[Edit]) -> Table:
    records = [edit.record for edit in edits]
    return {**encode_rows(_EDIT_FIELDS, edits), **encode_rows(fields_of(KINDS[kind]), records)}


def _rows(kind: str, table: Table, rows: int, first: int) -> Iterable[Edit]:
    values = decode_columns(fields_of(KINDS[kind]), table, rows, first)
    records = map(KINDS[kind], *values.values())
    columns = {"record": records, **decode_columns(_EDIT_FIELDS, table, rows, first)}
    return map(Edit, *(columns[name] for name in Edit.__struct_fields__))
