"""A table with a column of names and no coordinates. Its other columns are fields."""

import csv
import io
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from gcm_studio.formats.contents import Contents, FieldTable, TableColumn
from gcm_studio.formats.format import Format, Written, one_by_one
from gcm_studio.formats.source import Source
from gcm_studio.formats.tables.headers import find_columns
from gcm_studio.formats.tables.roles import FIELD, IGNORE
from gcm_studio.formats.tables.table_writing import Cell, table_bytes, unguarded
from gcm_studio.tasks import cancellable
from gcm_studio.text import distinct

_DELIMITERS = "\t;|,"  # of two that fit equally well, the earlier counts
_EARLY = 50  # rows
_TITLE_LINES = 3  # above the header of a .txt file, which may be anything
_DECIMAL_COMMA = re.compile(r"[-+]?[0-9]+,[0-9]+")


def _rows(text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    for cells in reader:
        row = [
            unicodedata.normalize("NFC", unguarded(c.replace("\xa0", " ").strip())) for c in cells
        ]
        if any(row):
            yield reader.line_num, row


def _layout(source: Source) -> tuple[str, int, list[str]] | None:
    """The delimiter that gives the most rows of one width, and the header's line and cells."""
    layouts = []
    for delimiter in _DELIMITERS:
        early = list(islice(_rows(source.text[:100_000], delimiter), _EARLY))
        widths = Counter(len(row) for _, row in early if len(row) > 1)
        for width, rows in widths.most_common(1):
            # A title has one cell, even if a spreadsheet has padded it.
            headers = [(n, row) for n, row in early if len(row) >= width and any(row[1:])]
            if len(headers) > 2 and _groups_columns(headers[0][1], headers[1][1]):
                del headers[0]
            layouts += [(rows, (delimiter, *header)) for header in headers[:1]]
    return max(layouts, key=lambda layout: layout[0])[1] if layouts else None


def _groups_columns(row: list[str], below: list[str]) -> bool:
    """Whether a row is a spreadsheet's merged cells, above the real header."""
    return "" in row and "item" not in find_columns(row) and "item" in find_columns(below)


def _recognises(source: Source) -> bool:
    if source.suffix == ".txt" and not re.search(r"[^\W\d].*[\t;|,]", source.text[:1000]):
        return False  # every file in a folder of labels comes through here
    layout = _layout(source)
    if layout is None:
        return False
    _, line, header = layout
    has_names = "item" in find_columns(header, source.choices.roles_in(header))
    if source.suffix == ".txt":
        return has_names and line <= _TITLE_LINES + 1
    return has_names or any(letter.isalpha() for cell in header[1:] for letter in cell)


def _read(source: Source) -> Contents:
    layout = _layout(source)
    if layout is None:
        raise source.error("a table of fields needs a header, a column of names and one of values")
    delimiter, line, header = layout
    try:
        rows = {n: row for n, row in cancellable(_rows(source.text, delimiter)) if n > line}
    except csv.Error as error:
        raise source.error(f"a quote may be left open ({error})") from error
    rows = {n: row + [""] * (len(header) - len(row)) for n, row in rows.items() if row != header}
    roles = source.choices.roles_in(header)
    names = find_columns(header, roles).get("item")
    ignored = {place for place, role in roles.items() if role == IGNORE}
    columns = [
        TableColumn(cell, cell, IGNORE if at in ignored else "item" if at == names else FIELD)
        for at, cell in enumerate(header)
    ]
    for row in (header, *rows.values()):
        for place in ignored:
            row[place] = ""
    table = FieldTable(header, rows, names, delimiter == ";")
    return Contents(path=source.path, field_table=table, columns=columns)


def value_in(table: FieldTable, cell: str) -> str:
    """A cell as a field's value: a number is the same whichever decimal mark the file has."""
    is_number = table.has_decimal_commas and _DECIMAL_COMMA.fullmatch(cell)
    return cell.replace(",", ".") if is_number else cell


def write_fields(contents: Contents, fields: list[str]) -> Written:
    """A row for each item: its name, and then its value of each field."""
    columns: list[list[Cell]] = [[entry.name for entry in contents.items]]
    columns += [[entry.fields.get(name) for entry in contents.items] for name in fields]
    delimiter = "\t" if contents.path.suffix.lower() == ".tsv" else ","
    titles = distinct(["item", *fields])
    return Written(table_bytes(dict(zip(titles, columns, strict=True)), delimiter))


FIELDS = Format(
    name="fields",
    title="Table of fields",
    suffixes=(".csv", ".tsv", ".txt"),
    recognises=_recognises,
    read=one_by_one(_read),
)
