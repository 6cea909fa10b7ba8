"""The table that stores a class: a column for each of its fields."""

import dataclasses
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from operator import attrgetter
from typing import Any, get_type_hints

import msgspec

from gcm_studio.storage.hdf5.columns import StoredColumn, column_for
from gcm_studio.storage.hdf5.document import BadContent, Table


@dataclass(frozen=True)
class Field:
    name: str
    stored_as: str
    column: StoredColumn
    default: Callable[[], Any] | None  # None if the column is required


@cache
def fields_of(kind: Any, prefix: str = "", without: str = "") -> tuple[Field, ...]:
    """The fields of a msgspec Struct or a dataclass, in order."""
    hints = get_type_hints(kind)
    declared = (
        msgspec.structs.fields(kind)
        if issubclass(kind, msgspec.Struct)
        else dataclasses.fields(kind)
    )
    return tuple(
        Field(field.name, prefix + field.name, column_for(hints[field.name]), _default(field))
        for field in declared
        if field.name != without
    )


def _default(field: Any) -> Callable[[], Any] | None:
    unset = (dataclasses.MISSING, msgspec.NODEFAULT)
    if all(field.default is not marker for marker in unset):
        return lambda: field.default
    return None if field.default_factory in unset else field.default_factory


def encode_rows(fields: Iterable[Field], rows: Sequence[object]) -> Table:
    table: dict[str, Any] = {}
    for field in fields:
        try:
            values = list(map(attrgetter(field.name), rows))
            table.update(field.column.encode(field.stored_as, values))
        except (TypeError, ValueError, OverflowError) as error:
            raise BadContent(f"has the wrong kind of values in the column {field.name}") from error
    return table


def decode_columns(
    fields: Iterable[Field], table: Table, rows: int, first: int = 0
) -> dict[str, list[Any]]:
    """Each field's values from row `first` on. A column that is missing takes its default."""
    values = {}
    for field in fields:
        if field.stored_as in table:
            if len(table[field.stored_as]) != rows:
                raise BadContent(f"has the wrong number of rows in the column {field.stored_as}")
            values[field.name] = field.column.decode(field.stored_as, table, first)
        elif field.default is None:
            raise BadContent(f"lacks the column {field.stored_as}")
        else:
            values[field.name] = [field.default()] * (rows - first)
    return values
