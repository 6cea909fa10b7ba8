"""DeepLabCut's CSV: a row for each frame, under header rows for scorer, body part and axis."""

import re
from dataclasses import replace
from itertools import takewhile

import numpy as np

from gcm_studio.formats.contents import Contents
from gcm_studio.formats.parsing.grid import split_rows
from gcm_studio.formats.parsing.table import ParsedTable, TableHeader, normalised
from gcm_studio.formats.pose.deeplabcut.frames import (
    LEVELS,
    PartColumns,
    frame_contents,
    frame_path,
    part_columns,
)
from gcm_studio.formats.source import Source
from gcm_studio.formats.tables.table_writing import unguarded
from gcm_studio.geometry.arrays import Floats
from gcm_studio.text import listed

_BODY_PARTS = re.compile(r'^ *"?bodyparts"? *([,;\t|])', re.IGNORECASE | re.MULTILINE)
_COORDS = re.compile(r'^ *"?coords"? *[,;\t|]', re.IGNORECASE | re.MULTILINE)
_COPY_NUMBER = re.compile(r"\.[0-9]+$")  # that pandas adds to a repeated header


def _start(source: Source) -> str:
    return source.text[:1_000_000].replace("\r", "\n")


def is_csv_table(source: Source) -> bool:
    start = _start(source)
    return bool(_BODY_PARTS.search(start) and _COORDS.search(start))


def _header(source: Source) -> tuple[TableHeader, PartColumns]:
    """The last header row, and the body parts' columns."""
    found = _BODY_PARTS.search(_start(source))
    rows = split_rows(source, found[1]) if found else []
    levels = {row.cells[0].lower(): row for row in rows if row.cells[0].lower() in LEVELS}
    if not {"bodyparts", "coords"} <= levels.keys():
        raise source.error("it has no header rows for bodyparts and coords, as DeepLabCut writes")
    last = max(levels.values(), key=lambda row: row.line)

    def cell(level: str, place: int) -> str:
        cells = levels[level].cells if level in levels else []
        return unguarded(normalised(cells[place])) if place < len(cells) else ""

    titles, scorers = ["the frame"], {cell("scorer", at) for at in range(len(last.cells))}
    headers = {}
    for place in range(1, len(last.cells)):
        scorer, individual, name, axis = (cell(level, place) for level in LEVELS)
        titles.append(f"{individual} {name} {axis}".strip() or scorer)
        first = _COPY_NUMBER.sub("", scorer)
        headers[place] = (first if first in scorers else scorer, individual, name, axis)
    parts = part_columns(source, headers, last.line)
    columns = {str(place): place for axes in parts.values() for place in axes.values()}
    # "y" is there so that a short row is refused.
    columns |= {"y": max(columns.values())}
    stated = dict.fromkeys(columns.values(), "coordinate")
    return TableHeader(last.line, last.delimiter, titles, columns, stated), parts


def _frames(table: ParsedTable) -> list[str]:
    count = 1 + sum(1 for _ in takewhile(lambda title: not title, table.header.cells[1:]))
    rows = zip(*(table.cells_at(place) for place in range(count)), strict=True)
    names = [frame_path(table.source, [unguarded(normalised(c)) for c in row]) for row in rows]
    if "" in names:
        raise table.error(names.index(""), "the row names no image")
    return names


def read_csv_table(source: Source) -> Contents:
    header, parts = _header(source)
    table = ParsedTable(source, header)
    if not len(table):
        raise table.header_error("there are no rows below the header")

    def read_part(axes: dict[str, int]) -> tuple[Floats, Floats]:
        points = table.numbers(str(axes["x"]), str(axes["y"]), optional=True)
        if "likelihood" not in axes:
            return points, np.full(len(table), np.nan)
        return points, table.values(str(axes["likelihood"]))[:, 0]

    contents = frame_contents(source, parts, _frames(table), read_part, table.lines)
    others = [title for at, title in enumerate(header.cells) if at and at not in header.roles]
    if not any(others):
        return contents
    unread = f"Columns of {source.path.name} that were not read: {listed(filter(None, others))}."
    return replace(contents, warnings=[*contents.warnings, unread])
