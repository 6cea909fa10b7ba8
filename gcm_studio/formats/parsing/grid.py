"""The first rows of delimited text, found by their shape alone, for tables with no known header."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass
from functools import partial
from itertools import dropwhile, islice

from gcm_studio.formats.source import Source

_ROWS = 30
_DELIMITERS = "\t;|, "  # those that may also stand inside a cell come last
_NUMBER = re.compile(r"[+\-−]?(\d[\d.,'’ \xa0]*|[.,]\d+)(e[+-]?\d+)?", re.IGNORECASE)


@dataclass(frozen=True)
class EarlyRow:
    line: int
    delimiter: str
    cells: list[str]


def is_number(cell: str) -> bool:
    return _NUMBER.fullmatch(cell) is not None


def split_rows(source: Source, delimiter: str, after: int = 0) -> list[EarlyRow]:
    """The first rows below the line `after`, without empty ones and comments."""
    lines = islice(enumerate(io.StringIO(source.text, newline=None), start=1), after, None)
    held = ((number, line) for number, line in lines if line.strip(" \t\n,;|"))
    rows = []
    for number, line in islice(held, _ROWS):
        text = line.strip() if delimiter == " " else line
        try:
            cells = next(csv.reader([text], delimiter=delimiter, skipinitialspace=True))
        except csv.Error:
            return []
        if not line.startswith(("#", "```")) or any(map(str.strip, cells[1:])):
            rows.append(EarlyRow(number, delimiter, [cell.strip() for cell in cells]))
    return rows


def first_rows(source: Source) -> list[EarlyRow]:
    """The first rows from where most have one number of cells. Empty if the text is no table."""
    for delimiter in filter(source.text[:100_000].__contains__, _DELIMITERS):
        rows = split_rows(source, delimiter)
        widths = Counter(len(row.cells) for row in rows if len(row.cells) > 1)
        for width, uses in widths.most_common(1):
            if 2 * uses >= len(rows):
                return list(dropwhile(partial(_is_title, width), rows))
    return []


def _is_title(width: int, row: EarlyRow) -> bool:
    """Whether a row above a table is no part of it. A damaged first row is no title."""
    is_odd = len(row.cells) != width or sum(map(bool, row.cells)) < 2
    return is_odd and sum(map(is_number, row.cells)) < 2


def header_by_shape(source: Source) -> EarlyRow | None:
    """The first row if it holds no numbers, or else a header of empty cells above it."""
    rows = first_rows(source)
    if not rows:
        return None
    first = rows[0]
    if not any(map(is_number, first.cells)):
        return first
    return EarlyRow(first.line - 1, first.delimiter, [""] * len(first.cells))
