"""Delimited text with a header, read as users save it."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import AnnotatorRepeat
from gcm_studio.formats.parsing.numbers import (
    LARGEST,
    MISSING,
    NumberError,
    decimal_marks,
    read_numbers,
    refuse_ambiguous_points,
)
from gcm_studio.formats.source import Source
from gcm_studio.formats.tables.headers import COORDINATES, NAMES, find_columns, plain
from gcm_studio.formats.tables.table_writing import unguarded
from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.tasks import cancellable, check_cancelled
from gcm_studio.text import counted, quoted

MAX_REPEAT = 1_000_000

_HEADER_WITHIN = 50  # lines
_DELIMITERS = ",;\t| "
_LETTER = re.compile(r"[a-df-z]", re.IGNORECASE)  # an e may be an exponent
_YES = frozenset({"1", "1.0", "true", "t", "yes", "y", "closed"})
_NO = frozenset({"0", "0.0", "false", "f", "no", "n", "open"})
_NO_NAME = re.compile(r"|-|units?", re.IGNORECASE)
_UNIT = re.compile(r"|-|px|pixels?|[mcnuµμ]m|%|[(\[]\D*[)\]]", re.IGNORECASE)
_SUMMARY = re.compile(r"((grand )?totals?|sum|mean|average):?", re.IGNORECASE)


@dataclass(frozen=True)
class TableHeader:
    line: int
    delimiter: str
    cells: list[str]
    columns: dict[str, int]


@dataclass(frozen=True)
class EarlyRow:
    line: int
    delimiter: str
    cells: list[str]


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


def find_header(source: Source) -> TableHeader | None:
    """The early line, and the delimiter, that name the most known columns: at least two."""
    headers = []
    for row in early_rows(source):
        columns = find_columns(row.cells)
        is_prose = row.delimiter == " " and 2 * len(columns) <= len(row.cells)
        if len(columns) > 1 and not is_prose:
            headers.append(TableHeader(row.line, row.delimiter, row.cells, columns))
    return max(headers, key=lambda h: (h.delimiter != " ", len(h.columns)), default=None)


class ParsedTable:
    """The known columns of a file. Its methods raise InputError with the line at fault."""

    def __init__(self, source: Source, header: TableHeader) -> None:
        self.source, self.header = source, header
        spellings = [plain(cell) for cell in header.cells]
        uses = Counter(spellings)
        for place in header.columns.values():
            if uses[spellings[place]] > 1:
                raise self.header_error(f"two columns are named {quoted(header.cells[place])}")
        self.lines: list[int] = []
        self._cells: dict[str, list[str]] = {column: [] for column in header.columns}
        targets = [(self._cells[column], place) for column, place in header.columns.items()]
        for line, row in self._rows():
            self.lines.append(line)
            for cells, place in targets:
                cells.append(row[place])
        self.warnings: list[str] = []
        if self._starts_with_units():
            self._drop(0)
        while self._ends_in_a_summary():
            self.warnings.append(
                f"Line {self.lines[-1]} of {source.path.name}, {quoted(self._cells['item'][-1])}, "
                "was skipped as a summary of the others. If it is none, rename it."
            )
            self._drop(-1)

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
        for cells in self._cells.values():
            del cells[row]

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        header, width = self.header, len(self.header.cells)
        body = islice(io.StringIO(self.source.text, newline=""), header.line, None)
        reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True)
        needed = 1 + max(header.columns.get(column, 0) for column in COORDINATES)
        line = header.line + 1
        try:
            for cells in cancellable(reader):
                row = list(map(str.strip, cells))
                is_comment = row and row[0].startswith(("#", "```")) and not any(row[1:])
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
        return self.header.cells[self.header.columns[column]]

    def cells_at(self, place: int) -> list[str]:
        """The cells of any column, known or not. It reads the file again."""
        kept = set(self.lines)
        return [row[place] for line, row in self._rows() if line in kept]

    def error(self, row: int, cause: str) -> InputError:
        item = self._cells["item"][row] if self.has("item") else ""
        return self.source.error(f"{cause} (in {quoted(item)})" if item else cause, self.lines[row])

    def header_error(self, cause: str) -> InputError:
        return self.source.error(cause, self.header.line)

    def refuse(self, faulty: Bools, cause: str) -> None:
        if faulty.any():
            raise self.error(int(faulty.argmax()), cause)

    def require(self, *columns: str) -> None:
        if missing := [column for column in columns if not self.has(column)]:
            raise self.header_error(f"the header has no column for {' or '.join(missing)}")

    def names(self, column: str, default: str | None = None) -> list[str]:
        """Text cells. With no default, none may be empty."""
        check_cancelled()
        cells = self._cells.get(column, [""] * len(self))
        if default is None and "" in cells:
            raise self.error(cells.index(""), f"{self.title(column)} is empty")
        normalised = {cell: _normalised(cell) or default or "" for cell in set(cells)}
        return [normalised[cell] for cell in cells]

    def item_names(self, expected_header: str) -> list[str]:
        """The item of each row. A table with no column that might name items is one item."""
        if self.has("item"):
            return self.names("item")
        if sum(map(bool, self.header.cells)) > len(self.header.columns):
            raise self.header_error(f"the header has no column named {expected_header}")
        return [self.source.path.stem] * len(self)

    def values(self, *columns: str) -> Floats:
        """The numbers of some columns as (rows, columns), with NaN for the missing ones."""
        check_cancelled()
        self.require(*columns)
        cells = [cell for column in columns for cell in self._cells[column]]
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

    def flags(self, column: str) -> list[bool | None]:
        cells = self.names(column, "")
        for cell in dict.fromkeys(cells):
            if cell.lower() not in _YES | _NO | MISSING:
                cause = f"{self.title(column)} is {quoted(cell)}, but must be 1 or 0"
                raise self.error(cells.index(cell), cause)
        return [
            None if cell.lower() in MISSING else cell.lower() in _YES for cell in cancellable(cells)
        ]

    def repeats(self) -> list[AnnotatorRepeat]:
        """The annotator and repeat of each row. Equal ones are one object."""
        keys = list(zip(self.names("annotator", ""), self._repeats(), strict=True))
        shared = {key: AnnotatorRepeat(*key) for key in set(keys)}
        return [shared[key] for key in cancellable(keys)]

    def _repeats(self) -> list[int]:
        """The repeat of each row, from 1 even if the file counts from 0."""
        if not self.has("repeat"):
            return [1] * len(self)
        values = self.numbers("repeat", optional=True)[:, 0]
        values = np.nan_to_num(values + (values == 0).any(), nan=1.0)
        faulty = (values < 1) | (values > MAX_REPEAT) | (values % 1 != 0)
        self.refuse(faulty, f"{self.title('repeat')} must count repeats: 1, 2, 3")
        return [int(value) for value in values.tolist()]


def _normalised(cell: str) -> str:
    """A name in one spelling, so that text from a web page or a Mac makes no second name."""
    return unicodedata.normalize("NFC", unguarded(cell).replace("\xa0", " "))
