"""Tables with a row for each specimen: id, x1, y1, x2, y2 and so on. MorphoJ's text is one."""

import re
from collections import defaultdict
from collections.abc import Container, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from gcm_studio.formats.boxes.yolo_lines import looks_like_yolo
from gcm_studio.formats.contents import AnnotatorRepeat, Contents, MarkEntry, PointSet
from gcm_studio.formats.format import Choice, ChoiceNeeded, Format, one_by_one
from gcm_studio.formats.parsing.grid import EarlyRow, first_rows, is_number
from gcm_studio.formats.parsing.numbers import MISSING
from gcm_studio.formats.parsing.table import ParsedTable, TableHeader, early_rows, find_header
from gcm_studio.formats.shapes.missing_codes import without_missing_codes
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
from gcm_studio.formats.tables.other_columns import with_other_columns
from gcm_studio.geometry.arrays import Floats
from gcm_studio.text import counted, distinct, listed, quoted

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
_FEWEST_WITHOUT_HEADER = 6  # coordinates; a box and its score are five
_LONG_ROW = re.compile(r"^(?:[^ \t,;|\n]*+[ \t,;|]){6}", re.MULTILINE)
_IDENTIFIER = re.compile(r"(id|identifier|label|code|name)$")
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


def _layout_of(row: EarlyRow, source: Source) -> _WideLayout:
    roles = source.choices.roles_in(row.cells)
    cells = ["" if place in roles else cell for place, cell in enumerate(row.cells)]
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
    return _WideLayout(_header(row, taken, roles), kept, len(unnamed))


def _header(row: EarlyRow, taken: Container[int], roles: dict[int, str]) -> TableHeader:
    """The header with its columns that are not coordinates."""
    others = ["" if place in taken else cell for place, cell in enumerate(row.cells)]
    known = find_columns(others, roles)
    columns = {name: at for name, at in known.items() if name in ("item", "annotator", "repeat")}
    if others and 0 not in taken and 0 not in roles and 0 not in columns.values():
        columns.setdefault("item", 0)
    return TableHeader(row.line, row.delimiter, row.cells, columns, roles)


def _layout_without_header(source: Source) -> _WideLayout | None:
    """MorphoJ's rows of a name, perhaps classifiers in words, and then coordinates."""
    if not _LONG_ROW.search(source.text[:4000]):  # every file in a folder of labels comes here
        return None
    rows = first_rows(source)
    if not rows or sum(map(is_number, rows[0].cells)) < _FEWEST_WITHOUT_HEADER - 2:
        return None
    first = rows[0]
    if first.cells[0].count('"') % 2:  # a name that began on the line above
        return None
    whole = [row.cells for row in rows if len(row.cells) == len(first.cells)]
    columns = list(zip(*whole, strict=True))
    while not any(columns[-1]):
        columns.pop()
    roles = source.choices.roles_in([""] * len(first.cells))
    start = len(columns)
    while start > 1 and (start - 1 in roles or _is_numeric(columns[start - 1])):
        start -= 1
    places = [place for place in range(start, len(columns)) if place not in roles]
    if len(places) < _FEWEST_WITHOUT_HEADER or (len(places) % 2 and len(places) % 3):
        return None
    # Files of boxes have such rows too, but each starts with a class or a frame, which recurs.
    labels = columns[0]
    is_loose = first.delimiter == " " or all(map(is_number, labels))
    if (
        not roles
        and is_loose
        and (len(set(labels)) < max(len(labels), 2) or _has_fractions(labels))
    ):
        return None
    if first.delimiter == " " and looks_like_yolo(source):
        return None
    points: defaultdict[str, dict[str, list[int]]] = defaultdict(dict)
    for number, place in enumerate(places):
        points[str(number // 2 + 1)]["xy"[number % 2]] = [place]
    above = EarlyRow(first.line - 1, first.delimiter, [""] * len(first.cells))
    return _WideLayout(_header(above, set(places), roles), dict(points), len(places))


def _is_numeric(cells: Sequence[str]) -> bool:
    """Whether a column is mostly numbers or gaps. One damaged cell makes it no classifier."""
    return 2 * sum(is_number(cell) or cell.lower() in MISSING for cell in cells) >= len(cells)


def _has_fractions(labels: Sequence[str]) -> bool:
    return all(map(is_number, labels)) and not all(map(str.isdecimal, labels))


def _layout(source: Source) -> _WideLayout | None:
    rows = (row for row in early_rows(source) if _may_be_a_header(row.cells))
    paired = [layout for row in rows if (layout := _layout_of(row, source)).pairs]
    if not paired:
        return None if find_header(source) else _layout_without_header(source)
    return max(paired, key=lambda each: (each.header.delimiter != " ", each.pairs))


def wide_header(source: Source) -> TableHeader | None:
    """The header of a wide table, with its coordinates among its columns."""
    if (layout := _layout(source)) is None:
        return None
    points = layout.points.items()
    columns = {f"{axis} {name}": at[0] for name, axes in points for axis, at in axes.items()}
    return replace(layout.header, columns=layout.header.columns | columns)


def _may_be_a_header(cells: Sequence[str]) -> bool:
    return len(cells) > 1 and re.search("[yY]|oord", "".join(cells)) is not None


def _recognises(source: Source) -> bool:
    """Whether the file is a wide table. x1, y1, x2, y2 alone are the corners of a box."""
    layout = _layout(source)
    if layout is None or COORDINATES & set(layout.header.roles.values()):
        return False
    if layout.is_numbered:
        return layout.pairs > 2 or "x" in layout.points.get("3", ()) or layout.is_morphoj
    known = find_columns(layout.header.cells).keys() - set(CENTRE)  # a landmark may be "centre"
    return layout.pairs > 1 and not COORDINATES & known


def _table(source: Source, layout: _WideLayout, names: list[str]) -> ParsedTable:
    header, count = layout.header, layout.axes_unnamed
    if count % 6 == 3:
        raise source.error(THREE_D, header.line or None)
    if count and count % 6 == 0 and not source.choices.are_2d:
        raise ChoiceNeeded(
            f"Its {count} coordinates may be 3D, which cannot be read. Are they 2D?",
            option="dimensions",
            choices=[Choice(f"2D: {counted(count // 2, 'landmark')}", 2, "--dimensions 2")],
            file=source.path,
        )
    columns = dict(header.columns)
    for name in names:
        axes = layout.points[name]
        if any(len(axes.get(axis, ())) != 1 for axis in "xy"):
            raise source.error(f"point {quoted(name)} needs one x and one y column", header.line)
        columns |= {f"{axis} {name}": places[0] for axis, places in axes.items()}
    columns["y"] = max(columns[f"y {name}"] for name in names)  # so that a short row is refused
    # MorphoJ writes both Id and ID, and an empty header is no second name of a column.
    unique = {
        at: "" for at in columns.values() if at == columns.get("item") or not header.cells[at]
    }
    table = ParsedTable(source, replace(header, columns=columns, roles=unique | header.roles))
    if "item" not in header.roles.values() and _is_named_first(table, layout):
        return table.with_columns(columns | {"item": 0})
    return table


def _is_named_first(table: ParsedTable, layout: _WideLayout) -> bool:
    """Whether the first column names the specimens, and one like `individual` classifies them."""
    header = table.header
    if not table.has("item") or 0 in header.columns.values() or 0 in header.roles:
        return False
    first, other = table.cells_at(0), table.peek("item")
    counts_rows = first == [str(row + 1) for row in range(len(first))] and not layout.is_morphoj
    if not _IDENTIFIER.search(plain(header.cells[0])) or "" in first or counts_rows:
        return False
    repeats = [table.peek(each) for each in ("annotator", "repeat") if table.has(each)]
    by_first, by_other = (len(set(zip(own, *repeats, strict=True))) for own in (first, other))
    if by_first != by_other or "" in other:
        return by_first >= by_other
    is_identifier = header.cells[0] == "Id" and (layout.is_morphoj or header.delimiter == "\t")
    return is_identifier and len(set(first)) <= len(set(other))


def _points(table: ParsedTable, names: list[str]) -> Floats:
    """The coordinates as (rows, points, 2), with NaN for an absent landmark."""
    depths = table.values(*(f"z {name}" for name in names if table.has(f"z {name}")))
    table.refuse(np.count_nonzero(np.nan_to_num(depths), axis=1) > 0, THREE_D)
    points = table.values(*(f"{axis} {name}" for name in names for axis in "xy")).reshape(-1, 2)
    if (faulty := unusable(points)).size:
        row, point = divmod(int(faulty[0]), len(names))
        raise table.error(row, f"point {quoted(names[point])} needs a usable x and y, or neither")
    return points.reshape(len(table), len(names), 2)


def _without_codes(points: Floats, items: list[str], source: Source) -> tuple[Floats, list[str]]:
    """The points with NaN for missing-value codes. MorphoJ's is one however large the image."""
    cleaned, warnings = without_missing_codes(list(points), items, source.path.name)
    points = np.array(cleaned)
    if (coded := (np.abs(points) == _ABSENT).all(axis=2)).any():
        points[coded] = np.nan
        where = listed(compress(items, coded.any(axis=1)))
        warnings.append(f"In {source.path.name}, 9999 9999 was read as absent, on {where}.")
    return points, warnings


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
    points, warnings = _without_codes(points, items, source)
    warnings += renamed_warning(source, given, items)
    if not any(layout.header.cells):
        warnings.append(
            f"{source.path.name} has no header. Each row was read as a name, then x and y of "
            f"{counted(len(columns), 'point')}."
        )
    asked = {"dimensions"} if layout.axes_unnamed and layout.axes_unnamed % 6 == 0 else ()
    contents = Contents(path=source.path, warnings=warnings, open_options=frozenset(asked))
    numbered = layout.is_numbered and int(columns[-1]) - int(columns[0]) == len(columns) - 1
    if numbered and not table.has("annotator") and not table.has("repeat"):
        sets = [PointSet(items[r], points[r], table.lines[r], layout.is_morphoj) for r in rows]
        return with_other_columns(replace(contents, point_sets=sets), table, items)
    check_landmarks([len(columns)] * len(table), source.path)
    names = columns
    if layout.is_numbered:
        names = [landmark_name(n if numbered else int(c) - 1) for n, c in enumerate(columns)]
    marks = [
        MarkEntry(item, name, point_or_none(place), by.annotator, by.repeat, line=line)
        for item, by, line, own in zip(items, repeats, table.lines, points, strict=True)
        for name, place in zip(names, own.tolist(), strict=True)
    ]
    return with_other_columns(replace(contents, marks=marks, numbered=numbered), table, items)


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
