"""Writing delimited text that a spreadsheet can open safely."""

import csv
import io
import re
from collections.abc import Mapping, Sequence

Cell = str | int | float | None
Columns = Mapping[str, Sequence[Cell]]

# A spreadsheet runs a cell that starts with one of these signs, unless an apostrophe leads.
_FORMULA = re.compile(r"'*[=+\-@\t\r]")


def unguarded(cell: str) -> str:
    """The inverse of `as_text_cell`."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell) else cell


def as_text_cell(text: str) -> str:
    return f"'{text}" if _FORMULA.match(text) else text


def _cell(value: Cell) -> Cell:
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
