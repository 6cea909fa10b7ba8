"""Tables with a row for each specimen: id, x1, y1, x2, y2 and so on. MorphoJ's text is one."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gcm_studio.formats.contents import AnnotatorRepeat, Contents, MarkEntry, PointSet
from gcm_studio.formats.format import Format, one_by_one
from gcm_studio.formats.parsing.table import EarlyRow, ParsedTable, TableHeader, early_rows
from gcm_studio.formats.shapes.point_rows import (
    THREE_D,
    check_landmarks,
    landmark_name,
    point_or_none,
    renamed_warning,
    unusable,
)
from gcm_studio.formats.source import Source
from gcm_studio.formats.tables.headers import CENTRE, COORDINATES, find_columns, plain
from gcm_studio.geometry.arrays import Floats
from gcm_studio.text import distinct, quoted

_ABSENT = 9999  # in both x and y, as MorphoJ has it
_SPELLINGS = [
    re.compile(spelling, re.IGNORECASE)
    for spelling in (
        r"(?P<axis>[xyz])[ _.-]*(?P<point>[0-9]{1,6})",
        r"x?(?P<point>[0-9]{1,6})[ _.-]*(?P<axis>[xyz])",  # R puts an X before geomorph's 1.X
        r"(?P<point>.*[^ _.-])(?:[ _.-]+|(?<=[0-9]))(?P<axis>[xyz])",
        r"(?P<axis>[xyz])[ _.-]+(?P<point>.+)",
    )
]
_UNIT = re.compile(r"[(\[][^()\[\]]*[)\]]$")


@dataclass(frozen=True)
class _WideLayout:
    header: TableHeader  # with the columns that are not coordinates
    points: dict[str, dict[str, list[int]]]  # the places of each point's x, y and z columns
    axes_unnamed: int  # how many columns are only numbered, as RawCoord1 is

    @property
    def pairs(self) -> int:
        return sum({"x", "y"} <= axes.keys() for axes in self.points.values())

    @property
    def is_numbered(self) -> bool:
        return all(point.isascii() and point.isdigit() for point in self.points)

    @property
    def is_morphoj(self) -> bool:
        bare = [f"{axis}{n + 1}" for n in range(self.pairs) for axis in "xy"]
        is_plain = self.header.delimiter == "\t" and self.header.cells == ["ID", *bare]
        return is_plain or bool(self.axes_unnamed)


def _layout_of(row: EarlyRow) -> _WideLayout:
    cells = row.cells
    points: defaultdict[str, defaultdict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for place, cell in enumerate(cells):
        matches = (spelling.fullmatch(_UNIT.sub("", cell).rstrip()) for spelling in _SPELLINGS)
        if found := next(filter(None, matches), None):
            points[found["point"]][found["axis"].lower()].append(place)
    unnamed: list[int] = []
    for prefix in ("rawcoord", "proccoord") if not points else ():
        unnamed = unnamed or [n for n, cell in enumerate(cells) if plain(cell).startswith(prefix)]
    for number, place in enumerate(unnamed):
        points[str(number // 2 + 1)]["xy"[number % 2]].append(place)
    # A lone "species_x" is not a point, but a lone x7 is one that has lost its y.
    kept = {name: dict(axes) for name, axes in points.items() if len(axes) > 1 or name.isdigit()}
    taken = {place for axes in kept.values() for places in axes.values() for place in places}
    known = find_columns(["" if place in taken else cell for place, cell in enumerate(cells)])
    columns = {name: at for name, at in known.items() if name in ("item", "annotator", "repeat")}
    if cells and 0 not in taken and 0 not in columns.values():
        columns.setdefault("item", 0)
    return _WideLayout(TableHeader(row.line, row.delimiter, cells, columns), kept, len(unnamed))


def _layout(source: Source) -> _WideLayout | None:
    layouts = [_layout_of(row) for row in early_rows(source) if _may_be_a_header(row.cells)]
    paired = [layout for layout in layouts if layout.pairs]
    return max(paired, key=lambda each: (each.header.delimiter != " ", each.pairs), default=None)


def _may_be_a_header(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and re.search("[yY]|oord", "".join(cells)) is not None


def _recognises(source: Source) -> bool:
    """Whether the file is a wide table. x1, y1, x2, y2 alone are the corners of a box."""
    layout = _layout(source)
    if layout is None:
        return False
    if layout.is_numbered:
        return layout.pairs > 2 or "x" in layout.points.get("3", ()) or layout.is_morphoj
    known = find_columns(layout.header.cells).keys() - set(CENTRE)  # a landmark may be "centre"
    return layout.pairs > 1 and not COORDINATES & known


def _table(source: Source, layout: _WideLayout, names: list[str]) -> ParsedTable:
    header, count = layout.header, layout.axes_unnamed
    if count and count % 3 == 0:
        cause = f"its {count} coordinates may be 3D. If they are 2D, name them x1, y1, x2, y2…"
        raise source.error(THREE_D if count % 2 else cause, header.line)
    columns, cells = dict(header.columns), list(header.cells)
    for name in names:
        axes = layout.points[name]
        if any(len(axes.get(axis, ())) != 1 for axis in "xy"):
            raise source.error(f"point {quoted(name)} needs one x and one y column", header.line)
        columns |= {f"{axis} {name}": places[0] for axis, places in axes.items()}
    columns["y"] = max(columns[f"y {name}"] for name in names)  # so that a short row is refused
    if "item" in columns:  # MorphoJ writes both Id and ID, and R leaves the names' header empty
        cells[columns["item"]] = "the specimen's name"
    return ParsedTable(source, replace(header, cells=cells, columns=columns))


def _points(table: ParsedTable, names: list[str]) -> Floats:
    """The coordinates as (rows, points, 2), with NaN for an absent landmark."""
    depths = table.values(*(f"z {name}" for name in names if table.has(f"z {name}")))
    table.refuse(np.count_nonzero(np.nan_to_num(depths), axis=1) > 0, THREE_D)
    points = table.values(*(f"{axis} {name}" for name in names for axis in "xy")).reshape(-1, 2)
    points[(np.abs(points) == _ABSENT).all(axis=1)] = np.nan
    if (faulty := unusable(points)).size:
        row, point = divmod(int(faulty[0]), len(names))
        raise table.error(row, f"point {quoted(names[point])} needs a usable x and y, or neither")
    return points.reshape(len(table), len(names), 2)


def _read(source: Source) -> Contents:
    layout = _layout(source)
    if layout is None:
        raise source.error("it has no coordinates: no header names columns such as id,x1,y1,x2,y2")
    columns = sorted(layout.points, key=int) if layout.is_numbered else list(layout.points)
    table = _table(source, layout, columns)
    if not len(table):
        raise table.header_error("there are no rows below the header")
    points, rows = _points(table, columns), range(len(table))
    given = table.names("item") if table.has("item") else [f"specimen {row + 1}" for row in rows]
    repeats = table.repeats()
    items = _distinct_within(given, repeats)
    warnings = [*table.warnings, *renamed_warning(source, given, items)]
    contents = Contents(path=source.path, warnings=warnings)
    numbered = layout.is_numbered and int(columns[-1]) - int(columns[0]) == len(columns) - 1
    if numbered and not table.has("annotator") and not table.has("repeat"):
        sets = [PointSet(items[r], points[r], table.lines[r], layout.is_morphoj) for r in rows]
        return replace(contents, point_sets=sets)
    check_landmarks([len(columns)] * len(table), source.path)
    names = columns
    if layout.is_numbered:
        names = [landmark_name(n if numbered else int(c) - 1) for n, c in enumerate(columns)]
    marks = [
        MarkEntry(item, name, point_or_none(place), by.annotator, by.repeat, line=line)
        for item, by, line, own in zip(items, repeats, table.lines, points, strict=True)
        for name, place in zip(names, own.tolist(), strict=True)
    ]
    return replace(contents, marks=marks, numbered=numbered)


def _distinct_within(names: list[str], repeats: list[AnnotatorRepeat]) -> list[str]:
    """Specimen names, made distinct within each annotator's repeat."""
    groups = defaultdict(list)
    for name, key in zip(names, repeats, strict=True):
        groups[key].append(name)
    kept = {key: iter(distinct(own)) for key, own in groups.items()}
    return [next(kept[key]) for key in repeats]


WIDE = Format(
    name="wide",
    title="Wide table: id, x1, y1, …",
    suffixes=(".csv", ".tsv", ".txt"),
    recognises=_recognises,
    read=one_by_one(_read),
)
