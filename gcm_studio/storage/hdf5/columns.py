"""How the values of a field become arrays of plain numbers, and come back checked.

A field takes one dataset with an entry for each row, and for some types further datasets whose
names add a suffix. No dataset holds offsets, so rows are appended by joining each one end to end.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, pairwise
from types import NoneType, UnionType
from typing import Any, Literal, Protocol, Union, get_args, get_origin

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.curve import Curve
from gcm_studio.storage.hdf5.document import BadContent, Table

MAX_MAGNITUDE = 1e100  # so that squares and their sums stay finite
_SHORT_TEXT = 50  # characters a row, up to which splitting a copy is faster than slicing


class StoredColumn(Protocol):
    def encode(self, name: str, values: Sequence[Any]) -> Table: ...

    def decode(self, name: str, table: Table, first: int) -> list[Any]:
        """The values from row `first` on. Raises BadContent."""


def column_for(hint: Any) -> StoredColumn:
    """The way to store a field with this type annotation."""
    origin, arguments = get_origin(hint), get_args(hint)
    if hint in _SIMPLE:
        return _SIMPLE[hint]
    if origin is Literal:
        return _Choice(frozenset(arguments))
    if origin is tuple and arguments[1:] == (...,):
        return _Tuple(column_for(arguments[0]))
    if origin in (Union, UnionType) and arguments[1:] == (NoneType,):
        return _Optional(column_for(arguments[0]))
    raise TypeError(f"A field of type {hint} cannot be stored.")


def numbers(table: Table, name: str, dtype: type[np.generic], ndim: int | None = 1) -> NDArray[Any]:
    """A dataset that must be present, and of finite numbers that fit this type."""
    if name not in table:
        raise BadContent(f"lacks the column {name}")
    array = table[name]
    if not np.can_cast(array.dtype, dtype) or ndim not in (None, array.ndim):
        raise BadContent(f"has the wrong kind of values in the column {name}")
    array = array.astype(dtype, copy=False)
    if array.dtype.kind == "f" and not (np.abs(array) < MAX_MAGNITUDE).all():
        raise BadContent(f"has a value that is not a finite number in the column {name}")
    return array


def _offsets(table: Table, name: str, total: int) -> Ints:
    """Where each row starts, and the last one ends, among `total` values that `name` counts."""
    counts = numbers(table, name, np.int64)
    if ((counts < 0) | (counts > total)).any() or counts.sum() != total:
        raise BadContent(f"has counts that do not add up in the column {name}")
    return np.concatenate([[0], np.cumsum(counts)])


def _counts(values: Sequence[Any]) -> NDArray[np.int32]:
    return np.fromiter(map(len, values), np.int32, len(values))


@dataclass(frozen=True)
class _Number:
    dtype: type[np.generic]

    def encode(self, name: str, values: Sequence[Any]) -> Table:
        return {name: np.array(values, dtype=self.dtype)}

    def decode(self, name: str, table: Table, first: int) -> list[Any]:
        array = numbers(table, name, self.dtype)[first:]
        if len(array) and array[0] and (array == array[0]).all():  # such as the time of an import
            return [array[0].item()] * len(array)
        values: list[Any] = array.tolist()
        return values


@dataclass(frozen=True)
class _Array:
    """An array of any shape, which is the same in each row."""

    dtype: type[np.generic]

    def encode(self, name: str, values: Sequence[Any]) -> Table:
        return {name: np.array(values, dtype=self.dtype)}

    def decode(self, name: str, table: Table, first: int) -> list[Any]:
        rows = numbers(table, name, self.dtype, ndim=None)
        rows.flags.writeable = False
        return [rows[row, ...] for row in range(first, len(rows))]


def _starts_of_runs(characters: NDArray[np.uint8], offsets: Ints) -> Ints | None:
    """The rows whose text is not that of the row before, if few are and all are equally long."""
    widths = np.diff(offsets)
    if not len(widths) or np.ptp(widths):
        return None
    width, own = max(int(widths[0]), 1), characters[offsets[0] :]
    differs = own[width:] != own[:-width]
    if 4 * np.count_nonzero(differs) > len(differs):
        return None
    return np.unique(np.append(0, np.flatnonzero(differs) // width + 1))


class _Text:
    """Counts of characters, and one run of UTF-8. HDF5's own strings escape its checksums."""

    def encode(self, name: str, values: Sequence[str]) -> Table:
        # Lone surrogates stand for the undecodable bytes of file names.
        text = "".join(values).encode(errors="surrogatepass")
        return {name: _counts(values), f"{name}.utf8": np.frombuffer(text, np.uint8)}

    def decode(self, name: str, table: Table, first: int) -> list[Any]:
        try:
            stored = np.ascontiguousarray(numbers(table, f"{name}.utf8", np.uint8))
            text = str(stored.data, "utf-8", "surrogatepass")  # with no copy: masks are large
        except UnicodeDecodeError as error:
            raise BadContent(f"has broken text in the column {name}") from error
        offsets = _offsets(table, name, len(text))[first:]
        shared: dict[str, str] = {}  # most columns repeat a few ids and names
        is_short = text.isascii() and len(text) < _SHORT_TEXT * len(offsets)
        if is_short and (starts := _starts_of_runs(stored, offsets)) is not None:
            spans = zip(offsets[starts].tolist(), offsets[starts + 1].tolist(), strict=True)
            texts = [text[start:end] for start, end in spans]
            once = np.array(list(map(shared.setdefault, texts, texts)), object)
            return list(once.repeat(np.diff(starts, append=len(offsets) - 1)).tolist())
        if is_short and "\0" not in text:
            ended = np.insert(stored[offsets[0] :], offsets[1:] - offsets[0], 0)
            texts = str(ended.data, "ascii").split("\0")[:-1]
        else:
            texts = [text[start:end] for start, end in pairwise(offsets.tolist())]
        return list(map(shared.setdefault, texts, texts))


@dataclass(frozen=True)
class _Choice(_Text):
    choices: frozenset[str]

    def encode(self, name: str, values: Sequence[str]) -> Table:
        return super().encode(name, self._checked(name, list(values)))

    def decode(self, name: str, table: Table, first: int) -> list[Any]:
        return self._checked(name, super().decode(name, table, first))

    def _checked(self, name: str, values: list[str]) -> list[str]:
        if not self.choices.issuperset(values):
            raise BadContent(f"has an unknown value in the column {name}")
        return values


@dataclass(frozen=True)
class _Tuple:
    """The count of values in each row, and the values of all rows as a column of their own."""

    inner: StoredColumn

    def encode(self, name: str, values: Sequence[Any]) -> Table:
        joined = list(chain.from_iterable(values))
        return {name: _counts(values), **self.inner.encode(f"{name}.values", joined)}

    def decode(self, name: str, table: Table, first: int) -> list[Any]:
        offsets = _offsets(table, name, len(table.get(f"{name}.values", ())))[first:]
        joined = tuple(self.inner.decode(f"{name}.values", table, int(offsets[0])))
        if not joined:
            return [()] * (len(offsets) - 1)
        return [joined[start:end] for start, end in pairwise((offsets - offsets[0]).tolist())]


@dataclass(frozen=True)
class _Optional:
    """Whether each row has a value, and the values that there are as a column of their own."""

    inner: StoredColumn

    def encode(self, name: str, values: Sequence[Any]) -> Table:
        given = [value for value in values if value is not None]
        present = np.ones(len(values), np.uint8)
        if len(given) < len(values):
            present[:] = [value is not None for value in values]
        return {name: present, **self.inner.encode(f"{name}.values", given)}

    def decode(self, name: str, table: Table, first: int) -> list[Any]:
        present = numbers(table, name, np.uint8) != 0
        if present.sum() != len(table.get(f"{name}.values", ())):
            raise BadContent(f"has counts that do not add up in the column {name}")
        values = self.inner.decode(f"{name}.values", table, int(present[:first].sum()))
        if present.all():
            return values
        given = iter(values)
        return [next(given) if has_value else None for has_value in present[first:].tolist()]


class _Curves:
    """Counts of vertices, the vertices of all rows, and whether each curve is closed."""

    def encode(self, name: str, values: Sequence[Curve]) -> Table:
        vertices = [curve.vertices for curve in values]
        return {
            name: _counts(vertices),
            f"{name}.xy": np.concatenate([np.empty((0, 2)), *vertices]),
            f"{name}.closed": np.array([curve.closed for curve in values], dtype=np.bool_),
        }

    def decode(self, name: str, table: Table, first: int) -> list[Any]:
        vertices = numbers(table, f"{name}.xy", np.float64, ndim=2)
        closed = numbers(table, f"{name}.closed", np.bool_)
        offsets = _offsets(table, name, len(vertices))
        if len(closed) != len(offsets) - 1:
            raise BadContent(f"has counts that do not add up in the column {name}")
        try:
            return [
                Curve(vertices[offsets[row] : offsets[row + 1]], closed=bool(closed[row]))
                for row in range(first, len(closed))
            ]
        except ValueError as error:
            raise BadContent(f"has a curve that {error}") from error


_SIMPLE: dict[Any, StoredColumn] = {
    str: _Text(),
    int: _Number(np.int64),
    float: _Number(np.float64),
    bool: _Number(np.bool_),
    Floats: _Array(np.float64),
    Ints: _Array(np.int64),
    Bools: _Array(np.bool_),
    Curve: _Curves(),
}
