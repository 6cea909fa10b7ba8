"""Points measured in ImageJ and saved from its Results window."""

from collections import defaultdict
from itertools import pairwise
from pathlib import PurePath

import numpy as np

from gcm_studio.formats.contents import Contents, ItemEntry, PointSet
from gcm_studio.formats.parsing.table import ParsedTable, TableHeader
from gcm_studio.formats.tables.other_columns import with_other_columns
from gcm_studio.formats.tables.roles import FIELD, IGNORE
from gcm_studio.model.name_matching import IMAGE_SUFFIXES

_HEADERS = (
    "Area Mean StdDev Mode Min Max XM YM Perim. BX BY Width Height Major Minor Angle Circ. Feret "
    "IntDen Median Skew Kurt %Area RawIntDen Ch Slice Frame FeretX FeretY FeretAngle MinFeret AR "
    "Round Solidity MinThr MaxThr Length Counter Count Group"
)
_MEASUREMENTS = frozenset(_HEADERS.split())
_SPELLINGS = {each.casefold(): each for each in (*_MEASUREMENTS, "X", "Y", "Label")}
_PLANES = ("Slice", "Frame")


def is_imagej_results(table: ParsedTable) -> bool:
    """Whether ImageJ wrote the table. Users may have added columns, but none that has a role."""
    header, cells = table.header, _as_imagej_spells(table.header)
    if not {"X", "Y"} <= set(cells) or ("Width" in cells and "BX" not in cells):
        return False
    if any(cells[place] not in _SPELLINGS.values() for place in header.columns.values()):
        return False
    if any(role not in (FIELD, IGNORE) for role in header.roles.values()):
        return False
    is_measured = bool(set(cells) & _MEASUREMENTS - {"Frame"})
    if "Label" not in cells:
        return is_measured
    images = list(map(_image_in, table.cells_at(cells.index("Label"))))
    names_points = all(one != other for one, other in pairwise(images))
    return all(map(_is_image, images)) or (is_measured and not names_points)


def _as_imagej_spells(header: TableHeader) -> list[str]:
    """Under ImageJ's unnamed column of row numbers, headers count in any letter case."""
    if header.cells[0]:
        return header.cells
    return [_SPELLINGS.get(cell.casefold(), cell) for cell in header.cells]


def read_imagej_results(table: ParsedTable) -> Contents:
    cells, stated = _as_imagej_spells(table.header), table.header.roles
    wanted = {"x": "X", "y": "Y", "item": "Label", **{f"plane {each}": each for each in _PLANES}}
    places = {column: cells.index(title) for column, title in wanted.items() if title in cells}
    table = table.with_columns({key: at for key, at in places.items() if at not in stated})
    labels = table.names("item", table.source.path.stem)
    numbers = zip(*(table.names(f"plane {each}", "") for each in _PLANES), strict=True)
    planes = [" ".join(filter(None, own)) for own in numbers]
    images = list(map(_image_in, labels))
    planes_of = defaultdict(set)
    for image, plane in zip(images, planes, strict=True):
        planes_of[image].add(plane)
    slices = list(zip(images, planes, strict=True))
    titles = _slice_titles(labels, slices)
    items = [
        titles.get((image, plane), f"{image} slice {plane}") if len(planes_of[image]) > 1 else image
        for image, plane in slices
    ]
    rows_of = defaultdict(list)
    for row, item in enumerate(items):
        rows_of[item].append(row)
    points = table.numbers("x", "y", optional=True)
    contents = Contents(
        path=table.source.path,
        items=[
            ItemEntry(item, image_name=item if _is_image(item) else "", y_up=False)
            for item in rows_of
        ],
        point_sets=[
            PointSet(item, points[np.array(rows)], table.lines[rows[0]])
            for item, rows in rows_of.items()
        ],
    )
    measured = [place for place, title in enumerate(cells) if title in _MEASUREMENTS]
    return with_other_columns(contents, table, items, measured)


def _slice_titles(labels: list[str], slices: list[tuple[str, str]]) -> dict[tuple[str, str], str]:
    """The label of each slice of a stack, where every slice has one of its own."""
    titles = (":".join(p for p in label.split(":") if not _is_roi_name(p)) for label in labels)
    pairs = set(zip(slices, titles, strict=True))
    is_one_each = len(pairs) == len(set(slices)) == len({title for _, title in pairs})
    return dict(pairs) if is_one_each else {}


def _is_image(name: str) -> bool:
    return PurePath(name).suffix.lower() in IMAGE_SUFFIXES


def _image_in(label: str) -> str:
    """The image in a label, which joins the window's title, the ROI's name and the slice's label.

    >>> [_image_in(each) for each in ("a.jpg:0022-0014", "all:0001-0022-0014:b.tif", "all:c")]
    ['a.jpg', 'b.tif', 'all:c']
    """
    parts = [part for part in label.split(":") if not _is_roi_name(part)] or [label]
    return next(filter(_is_image, reversed(parts)), ":".join(parts))


def _is_roi_name(part: str) -> bool:
    """Whether the ROI Manager made the name, from a slice and a place."""
    numbers = part.split("-")
    return len(numbers) > 1 and all(map(str.isdecimal, numbers)) and len(numbers[0]) >= 4
