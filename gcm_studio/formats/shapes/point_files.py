"""Text files of one specimen each: iBUG's .pts, and bare rows of x and y."""

import re
from itertools import islice

from gcm_studio.formats.contents import Contents, ItemEntry, PointSet
from gcm_studio.formats.format import Format, one_by_one
from gcm_studio.formats.parsing.numbers import MISSING
from gcm_studio.formats.shapes.missing_codes import CODES, without_missing_codes_in
from gcm_studio.formats.shapes.point_rows import (
    SPREADSHEET_ERROR,
    TextRow,
    numbered_marks,
    read_points,
    rows_of,
)
from gcm_studio.formats.shapes.tps import is_tps
from gcm_studio.formats.source import Source
from gcm_studio.text import counted, quoted

_NUMBER = re.compile(r"[+\-−]?(\d[\d.,\s]*|[.,]\d+)(e[+-]?\d+)?|[+-]?inf", re.IGNORECASE)
_LONGEST_TITLE = 3  # lines


def _read_pts(source: Source) -> Contents:
    rows, item = list(rows_of(source)), source.path.stem
    texts = [row.text for row in rows]
    opening = texts.index("{") if "{" in texts else 0
    declared = re.search(r"n_points\s*:\s*([0-9]{1,9})", " ".join(texts[:opening]), re.IGNORECASE)
    if declared is None:  # other programs use the suffix for bare rows, often in 3D
        return _read_xy(source)
    closing = texts.index("}") if "}" in texts else len(rows)
    points = read_points(source, rows[opening + 1 : closing], item)
    if len(points) != int(declared[1]) or closing == len(rows):
        cause = f"n_points: {declared[1]} is followed by {counted(len(points), 'row')}"
        cut = " and no closing brace; the file is truncated" if closing == len(rows) else ""
        raise source.error(cause + cut, rows[opening].line)
    given, file = PointSet(item, points, rows[opening].line), source.path.name
    sets, warnings = without_missing_codes_in([given], file)
    if after := rows[closing + 1 :]:
        warnings.append(
            f"Not read in {file}: {counted(len(after), 'line')} after the closing brace."
        )
    return Contents(
        path=source.path,
        items=[ItemEntry(item, image_name=item, y_up=False)],
        marks=numbered_marks(sets, source.path),
        numbered=True,
        warnings=warnings,
    )


def _is_point(row: TextRow) -> bool:
    cells = row.cells
    return len(cells) in (2, 3) and all(_NUMBER.fullmatch(c) or c.lower() in MISSING for c in cells)


def _recognises_xy(source: Source) -> bool:
    are_points = map(_is_point, islice(rows_of(source), 20))
    early = list(islice(are_points, _LONGEST_TITLE + 1))
    if not any(early):
        return False
    early += are_points
    return sum(early) > max(1, len(early) / 2) and not is_tps(source)


def _read_xy(source: Source) -> Contents:
    rows, item = list(rows_of(source)), source.path.stem
    first = next((place for place, row in enumerate(rows) if _is_point(row)), len(rows))
    if first > _LONGEST_TITLE or first == len(rows):
        raise source.error("it has no coordinates: expected an x and a y on each line")
    # A damaged first point must not pass for a title: every landmark would move up by one.
    titles = [row for row in rows[:first] if row.text != str(len(rows) - first)]  # not their count
    rows = [row for row in titles if _is_damaged_point(row)] + rows[first:]
    warnings = [
        f"Line {row.line} of {source.path.name} was skipped as a title: {quoted(row.text)}."
        for row in titles
        if any(map(_NUMBER.fullmatch, row.cells))
    ]
    if all(len(row.cells) == 3 and row.cells[0] == str(n) for n, row in enumerate(rows, start=1)):
        rows = [TextRow(row.line, " ".join(row.cells[1:])) for row in rows]
    points = PointSet(item, read_points(source, rows, item), rows[0].line)
    far_codes = [code for code in CODES if abs(code) >= 999]  # an outline may pass through -1 -1
    sets, absent = without_missing_codes_in([points], source.path.name, far_codes)
    return Contents(path=source.path, point_sets=sets, warnings=warnings + absent)


def _is_damaged_point(row: TextRow) -> bool:
    """
    >>> [_is_damaged_point(TextRow(1, text)) for text in ("1 2x", "about 1 2", "1.5", "Leaf 12")]
    [True, True, True, False]
    """
    numeric = [bool(re.match(r"-?\d", cell) or SPREADSHEET_ERROR.match(cell)) for cell in row.cells]
    return len(numeric) <= 3 and 2 * sum(numeric) > len(numeric)


PTS = Format(
    name="pts",
    title=".pts landmarks",
    suffixes=(".pts",),
    recognises=lambda source: bool(source.text),
    read=one_by_one(_read_pts),
)
XY = Format(
    name="xy",
    title="Rows of x and y",
    suffixes=(".txt", ".xy", ".csv", ".tsv", ".dat"),
    recognises=_recognises_xy,
    read=one_by_one(_read_xy),
)
