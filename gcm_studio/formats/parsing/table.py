"""Delimited text with a header, read as users save it."""

import copy
import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace
from functools import cache, cached_property
from itertools import chain, islice, repeat

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import AnnotatorRepeat
from gcm_studio.formats.parsing.grid import EarlyRow, header_by_shape, is_number
from gcm_studio.formats.parsing.numbers import (
    LARGEST,
    MISSING,
    NumberError,
    decimal_marks,
    read_numbers,
    refuse_ambiguous_points,
)
from gcm_studio.formats.parsing.repeats import numbered_repeats
from gcm_studio.formats.source import Source, once_per_source
from gcm_studio.formats.tables.headers import COORDINATES, NAMES, find_columns, plain
from gcm_studio.formats.tables.table_writing import unguarded
from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.tasks import cancellable, check_cancelled
from gcm_studio.text import counted, listed, quoted

MAX_REPEAT = 1_000_000

_HEADER_WITHIN = 50  # lines
_LINES_AT_ONCE = 20_000
_COMMENT = ("#", "```")
_DELIMITERS = ",;\t| "
_LETTER = re.compile(r"[a-df-z]", re.IGNORECASE)  # an e may be an exponent
_YES = frozenset({"1", "1.0", "true", "t", "yes", "y", "closed"})
_NO = frozenset({"0", "0.0", "false", "f", "no", "n", "open"})
_NO_NAME = re.compile(r"|-|units?", re.IGNORECASE)
_UNIT = re.compile(r"|-|px|pixels?|[mcnuµμ]m|%|[(\[]\D*[)\]]", re.IGNORECASE)
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)


@dataclass(frozen=True)
class TableHeader:
    line: int  # where there is no header, the line above the first row
    delimiter: str
    cells: list[str]
    columns: dict[str, int]
    roles: dict[int, str] = field(default_factory=dict)  # by place: those that the user stated

    def title_at(self, place: int) -> str:
        return self.cells[place] or f"column {place + 1}"


def early_rows(source: Source) -> Iterator[EarlyRow]:
    """Each line that may be the header, split at each delimiter that it has.

    Every file in a folder of labels comes through here, so rows of numbers are passed over.
    """
    lines = islice(io.StringIO(source.text[:100_000], newline=None), _HEADER_WITHIN)
    for number, line in enumerate(lines, start=1):
        if not _LETTER.search(line):
            continue
        for delimiter in filter(line.__contains__, _DELIMITERS):
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            yield EarlyRow(number, delimiter, [cell.strip() for cell in cells])


@once_per_source
def find_header(source: Source) -> TableHeader | None:
    """The early line, and the delimiter, that name the most known columns: at least two."""
    choices = source.choices
    by_name = replace(choices, columns=tuple(c for c in choices.columns if not c.is_numbered))
    headers = []
    for row in early_rows(source):
        columns = find_columns(row.cells, by_name.roles_in(row.cells))
        is_prose = row.delimiter == " " and 2 * len(columns) <= len(row.cells)
        if len(columns) > 1 and not is_prose:
            headers.append((row, len(columns)))
    ranked = sorted(headers, key=lambda each: (each[0].delimiter == " ", -each[1]))
    best = ranked[0][0] if ranked else None
    if best is None and choices.numbers_coordinates:
        best = header_by_shape(source)
    if best is None:
        return None
    roles = choices.roles_in(best.cells)
    return TableHeader(
        best.line, best.delimiter, best.cells, find_columns(best.cells, roles), roles
    )


class ParsedTable:
    """The cells of a file. Its methods raise InputError with the line at fault.

    It notes which columns were read, so that none is passed over in silence.
    """

    def __init__(self, source: Source, header: TableHeader) -> None:
        self.source, self.header = source, header
        spellings = [plain(cell) for at, cell in enumerate(header.cells) if at not in header.roles]
        uses = Counter(spellings)
        for place in header.columns.values():
            if place not in header.roles and uses[plain(header.cells[place])] > 1:
                raise self.header_error(f"two columns are named {quoted(header.cells[place])}")
        self.lines: list[int] = []
        self._by_place: list[list[str]] = [[] for _ in header.cells]
        for line, row in () if self._read_plain_rows() else self._rows():
            self.lines.append(line)
            for cells, cell in zip(self._by_place, row, strict=False):
                cells.append(cell)
        self._cells = {column: self._by_place[at] for column, at in header.columns.items()}
        self.used: set[str] = set()
        self.warnings: list[str] = []
        if self._starts_with_units():
            self._drop(0)
        while self._ends_in_a_summary():
            self.warnings.append(
                f"Line {self.lines[-1]} of {source.path.name}, {quoted(self._cells['item'][-1])}, "
                "was skipped as a summary of the others. If it is none, rename it."
            )
            self._drop(-1)

    def with_columns(self, columns: dict[str, int]) -> "ParsedTable":
        """The same rows with their columns in other roles, and none of them read yet."""
        other = copy.copy(self)
        other.header, other.used = replace(self.header, columns=columns), set()
        other._cells = {column: self._by_place[place] for column, place in columns.items()}
        return other

    def _starts_with_units(self) -> bool:
        return len(self) > 1 and all(
            (_NO_NAME if column in NAMES else _UNIT).fullmatch(cells[0])
            for column, cells in self._cells.items()
        )

    def _ends_in_a_summary(self) -> bool:
        """Whether the last row is a total or mean: it is named so, and has no other words."""
        items = self._cells.get("item", [])
        if len(items) < 2 or not _SUMMARY.fullmatch(items[-1]) or items.count(items[-1]) > 1:
            return False
        others = "".join(self._cells[column][-1] for column in NAMES - {"item"} if self.has(column))
        return not any(map(str.isalpha, others))

    def _drop(self, row: int) -> None:
        del self.lines[row]
        for cells in self._by_place:
            del cells[row]

    def _read_plain_rows(self) -> bool:
        """Read all rows at once, unless one needs the care of `_rows`."""
        header, width = self.header, len(self.header.cells)
        text = self.source.text.replace("\r\n", "\n")
        if header.delimiter == " " or '"' in text or "\r" in text:
            return False
        lines = text.rstrip("\n").split("\n")[header.line :]
        counts = set(map(str.count, lines, repeat(header.delimiter)))
        if counts != {width - 1} or max(map(len, lines)) > csv.field_size_limit():
            return False
        columns: list[list[str]] = [[] for _ in range(width)]
        for start in cancellable(range(0, len(lines), _LINES_AT_ONCE)):
            joined = header.delimiter.join(lines[start : start + _LINES_AT_ONCE])
            cells = joined.split(header.delimiter)
            if joined.split(maxsplit=1) != [joined]:  # it has white space
                cells = list(map(str.strip, cells))
            for place, column in enumerate(columns):
                column += cells[place::width]
        firsts = set(columns[0])
        if {"", header.cells[0]} & firsts or any(one.startswith(_COMMENT) for one in firsts):
            return False
        self._by_place = columns
        self.lines = list(range(header.line + 1, header.line + 1 + len(lines)))
        return True

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        header, width = self.header, len(self.header.cells)
        body = islice(io.StringIO(self.source.text, newline=""), header.line, None)
        reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True)
        needed = 1 + max(header.columns.get(column, 0) for column in COORDINATES)
        line = header.line + 1
        try:
            for cells in cancellable(reader):
                row = list(map(str.strip, cells))
                is_comment = row and row[0].startswith(_COMMENT) and not any(row[1:])
                if any(row) and row != header.cells and not is_comment:
                    if len(row) < needed or any(row[width:]):
                        raise self._width_error(cells, line)
                    yield line, row + [""] * (width - len(row))
                line = header.line + reader.line_num + 1
        except csv.Error as error:
            raise self.source.error(f"a quote may be left open ({error})", line) from error

    def _width_error(self, cells: list[str], line: int) -> InputError:
        if any("\n" in cell for cell in cells):
            return self.source.error("a quote is left open", line)
        cause = f"the row has {counted(len(cells), 'cell')}, but the header has"
        return self.source.error(f"{cause} {len(self.header.cells)}", line)

    def __len__(self) -> int:
        return len(self.lines)

    def has(self, *columns: str) -> bool:
        return all(column in self._cells for column in columns)

    def title(self, column: str) -> str:
        return self.header.title_at(self.header.columns[column])

    def cells_at(self, place: int) -> list[str]:
        """The cells of any column, known or not. That does not count as reading it."""
        return self._by_place[place]

    def peek(self, column: str) -> list[str]:
        """The cells of a known column, to judge what it holds."""
        return self._cells[column]

    def error(self, row: int, cause: str) -> InputError:
        item = self._cells["item"][row] if self.has("item") else ""
        return self.source.error(f"{cause} (in {quoted(item)})" if item else cause, self.lines[row])

    def header_error(self, cause: str) -> InputError:
        return self.source.error(cause, self.header.line or None)

    def refuse(self, faulty: Bools, cause: str) -> None:
        if faulty.any():
            raise self.error(int(faulty.argmax()), cause)

    def require(self, *columns: str) -> None:
        if missing := [column for column in columns if not self.has(column)]:
            raise self.header_error(f"the header has no column for {' or '.join(missing)}")

    def names(self, column: str, default: str | None = None) -> list[str]:
        """Text cells. With no default, none may be empty."""
        check_cancelled()
        self.used.add(column)
        if default is not None and not self.has(column):
            return [default] * len(self)
        cells = self._cells.get(column, [""] * len(self))
        if default is None and "" in cells:
            raise self.error(cells.index(""), f"{self.title(column)} is empty")
        spellings = {cell: normalised(cell) or default or "" for cell in set(cells)}
        return list(map(spellings.__getitem__, cells))

    def item_names(self, expected_header: str) -> list[str]:
        """The item of each row. A table with no column that might name items is one item."""
        if self.has("item"):
            return self.names("item")
        taken = {*self.header.columns.values(), *self.header.roles}
        if others := [c for at, c in enumerate(self.header.cells) if c and at not in taken]:
            raise self.header_error(
                f"the header has no column named {expected_header}. Say which column that is, or "
                f"which to ignore: {listed(others)} (--column ROLE=HEADER)"
            )
        return [self.source.path.stem] * len(self)

    def values(self, *columns: str) -> Floats:
        """The numbers of some columns as (rows, columns), with NaN for the missing ones."""
        check_cancelled()
        self.require(*columns)
        self.used.update(columns)
        cells = list(chain.from_iterable(self._cells[column] for column in columns))
        has_semicolons = self.header.delimiter == ";"
        try:
            if has_semicolons and not self._decimal_marks:
                refuse_ambiguous_points(cells)
            flat = read_numbers(cells, comma_is_decimal=has_semicolons, nearby=self._decimal_marks)
        except NumberError as error:
            column, row = divmod(error.index, len(self))
            raise self.error(row, f"{self.title(columns[column])} {error}") from error
        return np.ascontiguousarray(flat.reshape(len(columns), len(self)).T)

    @cached_property
    def _decimal_marks(self) -> set[str]:
        numeric = (cells for column, cells in self._cells.items() if column not in NAMES)
        return {mark for cells in numeric for mark in decimal_marks(cells)}

    def numbers(self, *columns: str, optional: bool = False) -> Floats:
        """Usable values. If `optional`, a row may lack all of them, and is then NaN."""
        values = self.values(*columns)
        faulty = ~(np.abs(values) < LARGEST)
        if optional:
            faulty[np.isnan(values).all(axis=1)] = False
        if faulty.any():
            row, column = np.argwhere(faulty)[0].tolist()
            cell = self._cells[columns[column]][row]
            fault = f"{quoted(cell)}, which is not a usable number" if cell else "empty"
            raise self.error(row, f"{self.title(columns[column])} is {fault}")
        return values

    def flags(self, column: str, unknown: Collection[str] = ()) -> list[bool | None]:
        cells = self.names(column, "")
        for cell in dict.fromkeys(cells):
            if cell.lower() not in _YES | _NO | MISSING and cell not in unknown:
                cause = f"{self.title(column)} is {quoted(cell)}, but must be 1 or 0"
                raise self.error(cells.index(cell), cause)
        meanings = {c: None if c.lower() in MISSING else c.lower() in _YES for c in set(cells)}
        return list(map(meanings.__getitem__, cells))

    def repeats(self) -> list[AnnotatorRepeat]:
        """The annotator and repeat of each row. Equal ones are one object."""
        names = self.names("annotator", "")
        if self.has("repeat"):
            return list(map(cache(AnnotatorRepeat), names, self._repeats()))
        return list(map(cache(AnnotatorRepeat), names))

    def _repeats(self) -> list[int]:
        """The repeat of each row, from 1 even if the file counts from 0."""
        given = self.names("repeat", "")
        names = [name for name in dict.fromkeys(given) if name.lower() not in MISSING]
        if names and not any(map(is_number, names)):
            numbers = numbered_repeats(names)
            meanings = listed(f"{name} as {number}" for name, number in numbers.items())
            self.warnings.append(f"{self.source.path.name}: repeats were numbered, {meanings}.")
            return [numbers.get(name, 1) for name in given]
        values = self.numbers("repeat", optional=True)[:, 0]
        values = np.nan_to_num(values + (values == 0).any(), nan=1.0)
        faulty = (values < 1) | (values > MAX_REPEAT) | (values % 1 != 0)
        self.refuse(faulty, f"{self.title('repeat')} must count repeats: 1, 2, 3")
        return [int(value) for value in values.tolist()]


def normalised(cell: str) -> str:
    """A name in one spelling, so that text from a web page or a Mac makes no second name."""
    return unicodedata.normalize("NFC", unguarded(cell).replace("\xa0", " "))
