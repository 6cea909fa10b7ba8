"""Delimited text with a header: reading it as people save it, and writing it safely."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.headers import COORDINATES, find_columns, plain
from gcm_studio.formats.naming import counted, quoted
from gcm_studio.formats.numbers import LARGEST, MISSING, NumberError, read_numbers
from gcm_studio.formats.source import Source
from gcm_studio.formats.stopping import stop_if_asked, stoppable
from gcm_studio.geometry.arrays import Bools, Floats

Columns = Mapping[str, Sequence[str | int | float | None]]

MAX_REPEAT = 1_000_000

_HEADER_WITHIN = 50  # lines
_DELIMITERS = ",;\t| "
_YES = frozenset({"1", "1.0", "true", "t", "yes", "y", "closed"})
_NO = frozenset({"0", "0.0", "false", "f", "no", "n", "open"})
# A spreadsheet runs a cell that starts with one of these signs, unless an apostrophe leads.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


@dataclass(frozen=True)
class Header:
    line: int
    delimiter: str
    cells: list[str]
    columns: dict[str, int]


def early_rows(source: Source) -> Iterator[tuple[int, str, list[str]]]:
    """Each line that may be the header, split at each delimiter: its number, that, its cells."""
    lines = islice(io.StringIO(source.text[:100_000], newline=None), _HEADER_WITHIN)
    for number, line in enumerate(lines, start=1):
        for delimiter in _DELIMITERS:
            cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])
            yield number, delimiter, [cell.strip() for cell in cells]


def find_header(source: Source) -> Header | None:
    """The early line, and the delimiter, that name the most known columns: at least two."""
    headers = []
    for number, delimiter, cells in early_rows(source):
        columns = find_columns(cells)
        is_prose = delimiter == " " and 2 * len(columns) <= len(cells)
        if len(columns) > 1 and not is_prose:
            headers.append(Header(number, delimiter, cells, columns))
    return max(headers, key=lambda h: (h.delimiter != " ", len(h.columns)), default=None)


class Table:
    """The known columns of a file. Its methods raise InputError with the line at fault."""

    def __init__(self, source: Source, header: Header) -> None:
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

    def _rows(self) -> Iterator[tuple[int, list[str]]]:
        header, width = self.header, len(self.header.cells)
        body = islice(io.StringIO(self.source.text, newline=""), header.line, None)
        reader = csv.reader(body, delimiter=header.delimiter, skipinitialspace=True)
        needed = 1 + max(header.columns.get(column, 0) for column in COORDINATES)
        line = header.line + 1
        try:
            for cells in stoppable(reader):
                row = list(map(str.strip, cells))
                is_comment = row and row[0].startswith(("#", "```")) and not any(row[1:])
                if any(row) and row != header.cells and not is_comment:
                    if len(row) < needed or any(row[width:]):
                        raise self._shape_error(cells, line)
                    yield line, row + [""] * (width - len(row))
                line = header.line + reader.line_num + 1
        except csv.Error as error:
            raise self.source.error(f"a quote may be left open ({error})", line) from error

    def _shape_error(self, cells: list[str], line: int) -> InputError:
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
        stop_if_asked()
        cells = self._cells.get(column, [""] * len(self))
        if default is None and "" in cells:
            raise self.error(cells.index(""), f"{self.title(column)} is empty")
        meant = {
            cell: _unguarded(cell).replace("\xa0", " ") or default or "" for cell in set(cells)
        }
        return [meant[cell] for cell in cells]

    def item_names(self, usual_header: str) -> list[str]:
        """The item of each row. A table with no column that might name items is one item."""
        if self.has("item"):
            return self.names("item")
        if sum(map(bool, self.header.cells)) > len(self.header.columns):
            raise self.header_error(f"the header has no column named {usual_header}")
        return [self.source.path.stem] * len(self)

    def numbers(self, *columns: str, optional: bool = False) -> Floats:
        """Values (rows, columns). If `optional`, a row may lack all of them, and is then NaN."""
        stop_if_asked()
        self.require(*columns)
        cells = [cell for column in columns for cell in self._cells[column]]
        try:
            flat = read_numbers(cells, comma_is_decimal=self.header.delimiter == ";")
        except NumberError as error:
            column, row = divmod(error.index, len(self))
            raise self.error(row, f"{self.title(columns[column])} {error}") from error
        values = np.ascontiguousarray(flat.reshape(len(columns), len(self)).T)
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
            None if cell.lower() in MISSING else cell.lower() in _YES for cell in stoppable(cells)
        ]

    def repeats(self) -> list[int]:
        """The pass of each row, from 1, even if the file counts from 0."""
        if not self.has("repeat"):
            return [1] * len(self)
        values = self.numbers("repeat", optional=True)[:, 0]
        values = np.nan_to_num(values + (values == 0).any(), nan=1.0)
        faulty = (values < 1) | (values > MAX_REPEAT) | (values % 1 != 0)
        self.refuse(faulty, f"{self.title('repeat')} must count passes: 1, 2, 3")
        return [int(value) for value in values.tolist()]


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def as_text_cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _cell(value: str | int | float | None) -> str | int | float | None:
    if isinstance(value, str):
        return as_text_cell(value)
    return None if value != value else value


def table_bytes(columns: Columns, delimiter: str = ",") -> bytes:
    r"""UTF-8 text in full precision. None and NaN are empty, and no name can run as a formula.

    >>> table_bytes({"shape": ["=1+1", "b"], "x": [-0.1, None]})
    b"shape,x\r\n'=1+1,-0.1\r\nb,\r\n"
    """
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerow(columns)
    writer.writerows(zip(*(map(_cell, column) for column in columns.values()), strict=True))
    return text.getvalue().encode()
