"""NTSYS matrices: a header, perhaps labels, then a row of x1 y1 x2 y2 ... for each specimen.

A matrix of two columns is one specimen, with a row for each landmark.
"""

import re
from dataclasses import dataclass

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import Contents, MarkEntry, PointSet
from gcm_studio.formats.format import Format, Written, one_by_one
from gcm_studio.formats.parsing.numbers import NumberError, read_numbers
from gcm_studio.formats.shapes.configurations import configurations_of, plain_number, sliders
from gcm_studio.formats.shapes.missing_codes import (
    mistaken_for_absent,
    without_missing_codes,
    without_missing_codes_in,
)
from gcm_studio.formats.shapes.point_rows import (
    THREE_D,
    TextRow,
    check_landmarks,
    point_or_none,
    renamed_warning,
    rows_of,
    unusable,
)
from gcm_studio.formats.source import Source
from gcm_studio.formats.tables.table_writing import table_bytes
from gcm_studio.geometry.arrays import Floats
from gcm_studio.tasks import cancellable
from gcm_studio.text import Note, counted, distinct, listed, quoted

_HEADER = re.compile(
    r"(?P<kind>\d)\s+(?P<rows>\d{1,9})(?P<labels>[LBE]?)\s+(?P<columns>\d{1,9})(?P<titles>L?)"
    r"\s+(?P<has_code>[01])(\s+(?P<code>[-+.\d]\S*))?(\s+dim\s*=\s*(?P<dim>\d))?.*",
    re.IGNORECASE,
)
_RUN_TOGETHER = re.compile(r"(?<=[\d.])(?=-[\d.])")  # as fixed-width columns do: -0.50-0.16
_ENDS_A_LABEL = re.compile(r"^[#%]|[\s,;\"'\x00-\x1f]")  # quotes and # start comments


@dataclass(frozen=True)
class _MatrixLayout:
    rows: int
    columns: int
    labels: str  # L: all first; B: at the beginning of each row; E: at its end; or none
    titles: bool  # the columns have labels too
    missing: str  # the code for a missing value


def _layout(source: Source, row: TextRow) -> _MatrixLayout:
    found = _HEADER.fullmatch(row.text)
    if found is None:
        raise source.error("expected an NTS header, such as 1 20L 36 0 dim=2", row.line)
    columns = int(found["columns"])
    if found["dim"] == "3":
        raise source.error(THREE_D, row.line)
    if found["kind"] != "1" or columns < 2 or found["dim"] not in (None, "2"):
        raise source.error("it has no coordinates: its rows are not x y pairs", row.line)
    if not int(found["rows"]):
        raise source.error("it has no coordinates: its header counts no rows", row.line)
    if columns % 2:
        cause = f"rows of {columns} values are not x y pairs: it is 3D, or has no coordinates"
        raise source.error(cause, row.line)
    missing = (found["code"] or "") if found["has_code"] == "1" else ""
    return _MatrixLayout(
        int(found["rows"]), columns, found["labels"].upper(), bool(found["titles"]), missing
    )


def _split(
    source: Source, layout: _MatrixLayout, body: list[TextRow]
) -> tuple[list[str], list[TextRow]]:
    """The labels of the rows, and every value with its line."""
    words = [TextRow(row.line, word) for row in cancellable(body) for word in row.text.split()]
    first = layout.rows if layout.labels == "L" else 0
    labels = [word.text for word in words[:first]]
    values: list[TextRow] = []
    for word in cancellable(words[first + layout.columns * layout.titles :]):
        rows_before_label = len(labels) + (layout.labels == "E")
        if layout.labels in ("B", "E") and len(values) == rows_before_label * layout.columns:
            labels.append(word.text)
        else:
            values += [TextRow(word.line, part) for part in _RUN_TOGETHER.split(word.text)]
    wanted = layout.rows * layout.columns
    if len(values) != wanted or (layout.labels and len(labels) != layout.rows):
        cause = f"the header promises {counted(wanted, 'value')}, but there are {len(values):,}"
        if len(values) <= wanted:
            cause += f"; the file is truncated in row {len(values) // layout.columns + 1}"
        raise source.error(cause, body[-1].line if body else None)
    return labels, values


def _read(source: Source) -> Contents:
    rows = [row for row in rows_of(source) if not row.text.startswith(('"', "'"))]
    if not rows:
        raise source.error("the file is empty")
    layout = _layout(source, rows[0])
    labels, cells = _split(source, layout, rows[1:])
    cells.insert(0, TextRow(rows[0].line, layout.missing))
    try:
        numbers = read_numbers([cell.text for cell in cells], comma_is_decimal=True)
    except NumberError as error:
        raise source.error(f"a value {error}", cells[error.index].line) from error
    points = numbers[1:].reshape(-1, 2)
    points[(points == numbers[0]).any(axis=1)] = np.nan
    if (faulty := unusable(points)).size:
        x, y = cells[1 + 2 * faulty[0] :][:2]
        raise source.error(f"{quoted(f'{x.text} {y.text}')} is not a usable point", x.line)
    file, is_one = source.path, layout.columns == 2
    if is_one or (layout.rows == 1 and not labels):
        given, shapes = [file.stem], points[None]
    else:
        given = labels or [f"specimen {number + 1}" for number in range(layout.rows)]
        shapes = points.reshape(layout.rows, layout.columns // 2, 2)
    names = distinct(given)
    sets = [
        PointSet(name, shapes[row], cells[1 + row * layout.columns].line)
        for row, name in enumerate(names)
    ]
    sets, warnings = without_missing_codes_in(sets, file.name)
    warnings += renamed_warning(source, given, names)
    if layout.titles and not is_one:
        warnings.append(f"Not read in {file.name}: the labels of its columns.")
    if is_one and labels:
        check_landmarks([len(labels)], file)
        named = zip(distinct(labels), sets[0].points.tolist(), strict=True)
        marks = [MarkEntry(file.stem, name, point_or_none(place)) for name, place in named]
        return Contents(path=file, marks=marks, warnings=warnings)
    return Contents(path=file, point_sets=sets, warnings=warnings)


def _missing_code(points: Floats) -> str:
    """geomorph takes any value whose whole part holds the code's digits for a missing one.

    >>> _missing_code(np.array([-9990.5, 3.0]))
    '-9999'
    """
    below, code = [str(int(value)) for value in points[points <= -999].tolist()], "-999"
    while any(code in whole for whole in below):
        code += "9"
    return code


def _write(contents: Contents) -> Written:
    table, warnings = configurations_of(contents), []
    if len(table.nodes) < 2:
        raise StudioError("An NTS matrix of one landmark would be read as one specimen. Use CSV.")
    given = [item.name for item in table.items]
    unique = distinct(_ENDS_A_LABEL.sub("_", name) for name in given)
    labels = [name.replace(" ", "_") for name in unique]
    if odd := [old for old, new in zip(given, labels, strict=True) if old != new]:
        warnings.append(
            f"An NTS name holds no space, comma, quote or leading #, so _ stands in: {listed(odd)}."
        )
    missing, code = int(np.isnan(table.points[..., 0]).sum()), _missing_code(table.points)
    if missing:
        warnings.append(
            Note(f"{counted(missing, 'absent or unplaced landmark')} written as {code}.")
        )
    read, _ = without_missing_codes(list(table.points), given, "")
    warnings += mistaken_for_absent(table.points, read, given)
    header = f"1 {len(labels)}L {2 * len(table.nodes)} {f'1 {code}' if missing else 0} DIM=2"
    rows = np.nan_to_num(table.points, nan=float(code)).reshape(len(labels), -1).tolist()
    lines = [header, *labels, *(" ".join(map(plain_number, row)) for row in rows)]
    sliding = sliders(table.nodes)
    return Written(
        "".join(f"{line}\r\n" for line in lines).encode(),
        warnings,
        {".sliders.csv": table_bytes(sliding)} if sliding["slide"] else {},
        specimens=list(zip(labels, table.items, strict=True)),
    )


NTS = Format(
    name="nts",
    title="NTS matrix",
    suffixes=(".nts", ".dta"),
    recognises=lambda source: source.suffix == ".nts" or bool(_HEADER.search(source.text[:9999])),
    read=one_by_one(_read),
    write=_write,
    subjects=("landmarks",),
    holds=(),
)
