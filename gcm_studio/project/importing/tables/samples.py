"""The first rows of the tables in an import, for the user to say which column is which."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from gcm_studio.errors import InputError
from gcm_studio.formats.parsing.grid import header_by_shape, split_rows
from gcm_studio.formats.parsing.table import TableHeader, find_header
from gcm_studio.formats.pose.deeplabcut.reading import DEEPLABCUT
from gcm_studio.formats.source import Source
from gcm_studio.formats.tables.csv_tables import CSV
from gcm_studio.formats.tables.headers import find_columns
from gcm_studio.formats.tables.wide_tables import WIDE, wide_header

SAMPLE_ROWS = 3
_MOST_FILES = 40


@dataclass(frozen=True)
class TableSample:
    path: Path
    headers: list[str]  # empty where the file has none
    roles: list[str]  # as far as the headers show them
    rows: list[list[str]]

    def reference(self, place: int) -> str:
        """What names a column in `ColumnRole`: its header if that is its alone, or its number."""
        header = self.headers[place]
        is_own = header and not header.startswith("#") and self.headers.count(header) == 1
        return header if is_own else f"#{place + 1}"


def table_samples(paths: Sequence[Path]) -> list[TableSample]:
    """One sample for each distinct header. Files that are no tables are left out."""
    samples: dict[tuple[str, ...], TableSample] = {}
    tables = [path for path in dict.fromkeys(paths) if path.suffix.lower() in CSV.suffixes]
    for path in tables[:_MOST_FILES]:
        source = Source(path)
        try:
            header = _header(source)
        except InputError:
            continue  # the import itself says what is wrong
        if header and (rows := split_rows(source, header.delimiter, header.line)[:SAMPLE_ROWS]):
            roles = {place: role for role, place in header.columns.items()}
            shown = [roles.get(place, "") for place in range(len(header.cells))]
            sample = TableSample(path, header.cells, shown, [row.cells for row in rows])
            samples.setdefault(tuple(header.cells), sample)
    return list(samples.values())


def _header(source: Source) -> TableHeader | None:
    if DEEPLABCUT.recognises(source):  # whose header rows leave nothing to say
        return None
    if header := wide_header(source) if WIDE.recognises(source) else find_header(source):
        return header
    row = header_by_shape(source)
    if row is None or (row.delimiter == " " and source.suffix == ".txt"):  # as labels of boxes are
        return None
    return TableHeader(row.line, row.delimiter, row.cells, find_columns(row.cells))
