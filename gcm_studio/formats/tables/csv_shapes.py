"""Reading the tables of curves, landmark marks and correspondences."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, groupby

import numpy as np

from gcm_studio.formats import limits
from gcm_studio.formats.contents import Contents, CurveEntry, MarkEntry, PointsEntry
from gcm_studio.formats.parsing.table import ParsedTable
from gcm_studio.formats.shapes.missing_codes import CODES, without_missing_codes
from gcm_studio.formats.shapes.point_rows import (
    THREE_D,
    landmark_name,
    point_or_none,
    renamed_warning,
)
from gcm_studio.formats.tables.other_columns import with_other_columns
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.records import DEFAULT_CURVE
from gcm_studio.tasks import cancellable
from gcm_studio.text import distinct, quoted

_LEAST_CODE = 99
_FLAGS = {"", "0", "1", "true", "false"}  # with other words, `occluded` is a field
_STATISTICS = ("n", "sd", "position", "uncertainty")  # of a landmark, so never fields

FREE = "(free)"
"""In the `curve` column of marks: the landmark lies on no curve."""


def read_shapes(table: ParsedTable) -> Contents:
    table = _with_labels_as_items(table)
    items = table.item_names("shape")
    if table.has("z"):
        depths = np.nan_to_num(table.numbers("z", optional=True)[:, 0])
        table.refuse(depths != 0, THREE_D)
    is_bare = not any(map(table.has, ("curve", "closed", "position")))
    if column := _landmark_column(table, items):
        contents, is_bare = _marks(table, items, table.names(column)), False
    elif is_bare and table.source.choices.are_landmarks:
        contents = _numbered_marks(table, items)
    elif table.has("point"):
        contents = _correspondence(table, items)
        items = [] if table.has("position") else items
    else:
        contents, items = _curves(table, items)
    if table.has("position", "curve") or table.has("position", "point"):
        table.used |= {"position", "x", "y"}  # an export gives both, and one follows from the other
    is_computed = table.has("sd") or table.has("uncertainty", "position")
    headers = enumerate(table.header.cells) if is_computed else ()
    statistics = [place for place, cell in headers if cell.strip().lower() in _STATISTICS]
    contents = replace(contents, open_options=frozenset({"points"} if is_bare else ()))
    return with_other_columns(contents, table, items, statistics)


def _with_labels_as_items(table: ParsedTable) -> ParsedTable:
    """Where nothing else names the specimens, a label that stays for several rows does."""
    if table.has("item") or not table.has("class") or "class" in table.header.roles.values():
        return table
    labels = table.peek("class")
    runs = [len(list(rows)) for _, rows in groupby(labels)]
    if "" in labels or min(runs) < 2:
        return table
    columns = dict(table.header.columns)
    columns["item"] = columns.pop("class")
    return table.with_columns(columns)


def _landmark_column(table: ParsedTable, items: list[str]) -> str | None:
    if table.has("landmark"):
        return "landmark"
    if table.has("point", "annotator") and not table.has("position"):
        return "point"
    if table.has("class"):  # a label names each point, or else it describes the specimen
        labelled = set(zip(items, table.peek("class"), strict=True))
        if table.has("item") or (len(labelled) == len(table) and all(table.peek("class"))):
            return "class" if len(labelled) > len(set(items)) else None
    return None


def _numbered_marks(table: ParsedTable, items: list[str]) -> Contents:
    """Landmarks that only a point's number, or the order of the rows, tells apart."""
    if table.has("point"):
        names = table.names("point")
        if not all(name.isascii() and name.isdigit() and len(name) < 7 for name in set(names)):
            return _marks(table, items, names)
        first = min(1, *map(int, set(names)))
        return _marks(table, items, [landmark_name(int(name) - first) for name in names])
    counters: defaultdict[object, Iterator[int]] = defaultdict(count)
    repeats = table.repeats()
    names = [landmark_name(next(counters[key])) for key in zip(items, repeats, strict=True)]
    return replace(_marks(table, items, names), numbered=True)


def _marks(table: ParsedTable, items: list[str], landmarks: list[str]) -> Contents:
    limits.MARKS.check(len(table), table.source.path)
    points = map(point_or_none, zip(*_without_codes(table, items).T.tolist(), strict=True))
    curves = table.names("curve", "")
    repeats = table.repeats()
    are_flags = table.has("occluded") and {*map(str.lower, table.peek("occluded"))} <= _FLAGS
    occluded = table.flags("occluded") if are_flags else [False] * len(table)
    stated = {name: "" if name == FREE else name or None for name in set(curves)}
    rows = zip(items, landmarks, points, repeats, curves, table.lines, occluded, strict=True)
    marks = [
        MarkEntry(item, name, at, by.annotator, by.repeat, stated[on], None, line, None, bool(flag))
        for item, name, at, by, on, line, flag in cancellable(rows)
    ]
    return Contents(path=table.source.path, marks=marks)


def _without_codes(table: ParsedTable, items: list[str]) -> Floats:
    """The x and y of marks, with NaN for a missing-value code such as -999."""
    points = table.numbers("x", "y", optional=True)
    is_code = (points[:, 0] == points[:, 1]) & np.isin(points[:, 0], CODES)
    # A row can be left out, so small numbers are no codes. Nor are any in our own exports.
    if table.has("position") or not (np.abs(points[is_code]) >= _LEAST_CODE).any():
        return points
    rows = _rows_by_curve(items, [""] * len(items))
    own, names = [points[each] for each in rows.values()], [item for item, _ in rows]
    cleaned, warnings = without_missing_codes(own, names, table.source.path.name)
    points[np.concatenate(list(rows.values()))] = np.vstack(cleaned)
    table.warnings += warnings
    return points


def _rows_by_curve(items: list[str], curves: list[str]) -> dict[tuple[str, str], list[int]]:
    groups: dict[tuple[str, str], list[int]] = {}
    end = 0
    for key, run in cancellable(groupby(zip(items, curves, strict=True))):
        start, end = end, end + len(list(run))
        groups.setdefault(key, []).extend(range(start, end))
    return groups


def _curves(table: ParsedTable, items: list[str]) -> tuple[Contents, list[str]]:
    """The curves, and each row's specimen as they name it."""
    vertices, closed = table.numbers("x", "y"), table.flags("closed")
    repeats = table.repeats()
    table.used -= {"annotator", "repeat"}  # a curve has neither
    traces: dict[str, list[list[int]]] = {}
    for (_, name), rows in _rows_by_curve(items, table.names("curve", DEFAULT_CURVE)).items():
        for row in cancellable(rows if table.has("annotator") or table.has("repeat") else ()):
            if repeats[row] is not repeats[rows[0]]:
                cause = (
                    "several annotators' or repeats' rows would join into one curve; give each "
                    "trace its own name in a curve column or, for marks, add a landmark column"
                )
                raise table.error(row, cause)
        traces.setdefault(name, []).extend(_traces(table, rows))
    curves, given, kept = [], [], list(items)
    for name, blocks in traces.items():
        names = distinct(items[rows[0]] for rows in blocks)
        for item, rows in cancellable(zip(names, blocks, strict=True)):
            stated = {closed[row] for row in rows} - {None}
            if len(stated) > 1:
                raise table.error(rows[0], "the curve is given as both open and closed")
            line = table.lines[rows[0]]
            curves.append(CurveEntry(item, vertices[rows], name, next(iter(stated), None), line))
            given.append(items[rows[0]])
            for row in rows if item != given[-1] else ():
                kept[row] = item
    warnings = renamed_warning(table.source, given, [curve.item for curve in curves])
    curves.sort(key=lambda curve: curve.line or 0)
    return Contents(path=table.source.path, curves=curves, warnings=warnings), kept


def _traces(table: ParsedTable, rows: list[int]) -> list[list[int]]:
    """Rows of one name: one trace, perhaps interleaved with others, or several whole ones."""
    runs = groupby(enumerate(rows), key=lambda pair: pair[1] - pair[0])
    blocks = [[row for _, row in run] for _, run in runs]
    if len(blocks) == 1 or all(len(block) == 1 for block in blocks[:-1]):
        return [rows]
    if all(len(block) > 2 for block in blocks):
        return blocks
    raise table.error(
        blocks[1][0], "the specimen's rows resume after another's; keep them together"
    )


def _correspondence(table: ParsedTable, items: list[str]) -> Contents:
    positions = points = None
    if table.has("position"):
        given = table.numbers("position", optional=table.has("x", "y"))[:, 0]
        table.refuse(np.abs(given - 0.5) > 0.5 + 1e-9, "position must lie between 0 and 1")
        positions = None if np.isnan(given).any() else given.clip(0.0, 1.0)
    if positions is None:
        points = table.numbers("x", "y")
    numbers = table.numbers("point")[:, 0].tolist()
    entries = []
    first_of_curve: dict[str, tuple[str, list[float]]] = {}
    for (item, curve), rows in _rows_by_curve(items, table.names("curve", "")).items():
        rows.sort(key=numbers.__getitem__)
        own = [numbers[row] for row in rows]
        number, times = Counter(own).most_common(1)[0]
        if times > 1:
            raise table.error(rows[own.index(number) + 1], f"point {number:g} is given twice")
        other, theirs = first_of_curve.setdefault(curve, (item, own))
        if len(own) == len(theirs) and own != theirs and positions is not None:
            raise table.error(rows[0], f"the points are not numbered as in {quoted(other)}")
        entries.append(
            PointsEntry(
                item,
                curve or None,
                None if positions is None else positions[rows],
                None if points is None else points[rows],
                table.lines[rows[0]],
            )
        )
    return Contents(path=table.source.path, correspondence=entries)
