"""Contents laid out as the columns of one table, for CSV and flat HDF5 alike."""

import math
from collections.abc import Sequence
from dataclasses import astuple

import numpy as np

from gcm_studio.formats.contents import (
    BoxTable,
    Configurations,
    Contents,
    CurveEntry,
    MarkEntry,
    MeanEntry,
    PointsEntry,
)
from gcm_studio.formats.tables.csv_shapes import FREE
from gcm_studio.formats.tables.headers import CORNERS, class_name_columns, find_columns, plain
from gcm_studio.formats.tables.other_columns import SCORE_WORD
from gcm_studio.formats.tables.roles import FIELD_PREFIX
from gcm_studio.formats.tables.table_writing import Cell, Columns, as_text_cell


def columns_of(contents: Contents) -> Columns:
    """The table of the one kind of thing that `contents` holds."""
    if contents.boxes is not None:
        return _true_boxes(contents.boxes)
    if contents.detections is not None:
        scores = contents.detections.scores
        return _boxes(contents.detections) | ({} if scores is None else {"score": scores.tolist()})
    if contents.curves:
        return _curves(contents.curves)
    if contents.marks and contents.is_predicted:
        return _predictions(contents.marks)
    if contents.marks:
        return _marks(contents.marks)
    if contents.correspondence:
        return _correspondence(contents.correspondence)
    if contents.configurations is not None:
        return _configurations(contents.configurations)
    if contents.proposals:
        rows = [astuple(proposal) for proposal in contents.proposals]
        return _transposed("shape landmark x y position uncertainty", rows)
    rows = [(m.item, m.landmark, m.n, m.x, m.y, m.position, m.sd) for m in contents.means]
    return _transposed("shape landmark n x y position sd", rows) | _occluded(contents.means)


def _occluded(entries: Sequence[MarkEntry | MeanEntry]) -> dict[str, list[Cell]]:
    flags: list[Cell] = [int(entry.occluded) for entry in entries]
    return {"occluded": flags} if any(flags) else {}


def field_columns(contents: Contents, columns: Columns) -> Columns:
    """The fields of each row's item, to follow `columns`. A run's table has none."""
    if contents.detections is not None or contents.correspondence:
        return {}
    entries = [*contents.items, *(contents.boxes.images if contents.boxes is not None else ())]
    entries += contents.configurations.items if contents.configurations else ()
    fields = {entry.name: entry.fields for entry in entries if entry.fields}
    rows = [fields.get(str(item), {}) for item in next(iter(columns.values()))] if fields else []
    names = dict.fromkeys(name for own in rows for name in own)
    return {_field_header(name, columns): [own.get(name) for own in rows] for name in names}


def _field_header(name: str, columns: Columns) -> str:
    """A field's name, marked as one wherever importing could give it another meaning."""
    headers = [*columns, name]
    is_plain = (
        find_columns(headers) == find_columns(headers[:-1])
        and plain(name) not in map(plain, columns)
        and not class_name_columns("class", [name])
        and not name.startswith(FIELD_PREFIX)
        and as_text_cell(name) == name
        and not SCORE_WORD.search(name)
    )
    return name if is_plain else FIELD_PREFIX + name


def _transposed(header: str, rows: Sequence[Sequence[Cell]]) -> dict[str, list[Cell]]:
    return {name: [row[place] for row in rows] for place, name in enumerate(header.split())}


def _curves(curves: Sequence[CurveEntry]) -> Columns:
    rows = [
        (curve.item, x, y, curve.name, int(bool(curve.closed)))
        for curve in curves
        for x, y in curve.vertices.tolist()
    ]
    return _transposed("shape x y curve closed", rows)


def _marks(marks: Sequence[MarkEntry]) -> Columns:
    rows = []
    for mark in marks:
        x, y = mark.point or (None, None)
        curve = FREE if mark.curve == "" else mark.curve or ""
        who = (mark.item, mark.annotator, mark.landmark)
        rows.append((*who, x, y, mark.repeat, curve, mark.position))
    return _transposed("shape annotator landmark x y repeat curve position", rows) | _occluded(
        marks
    )


def _predictions(marks: Sequence[MarkEntry]) -> Columns:
    rows = [(m.item, m.landmark, *(m.point or (None, None)), m.confidence) for m in marks]
    is_rated = any(mark.confidence is not None for mark in marks)
    return _transposed(f"shape landmark x y{' confidence' * is_rated}", rows)


def _correspondence(entries: Sequence[PointsEntry]) -> Columns:
    rows = []
    for entry in entries:
        assert entry.points is not None
        assert entry.positions is not None
        values = np.column_stack([entry.points, entry.positions]).tolist()
        rows += [(entry.item, point, *row, entry.curve) for point, row in enumerate(values)]
    return _transposed("shape point x y position curve", rows)


def _configurations(table: Configurations) -> Columns:
    rows = []
    for item, own in zip(table.items, np.dstack([table.points, table.positions]), strict=True):
        places = [[None if math.isnan(value) else value for value in row] for row in own.tolist()]
        for point, (node, place) in enumerate(zip(table.nodes, places, strict=True)):
            rows.append((item.name, point, *place, node.curve or FREE, node.landmark))
    return _transposed("shape point x y position curve at_landmark", rows)


def _boxes(boxes: BoxTable) -> dict[str, list[Cell]]:
    return {
        "image": [boxes.images[index].name for index in boxes.image_index.tolist()],
        "annotator": [boxes.repeat_of(row).annotator for row in range(len(boxes))],
        "class": [boxes.classes[index].name for index in boxes.class_index.tolist()],
        **dict(zip(CORNERS, boxes.corners.T.tolist(), strict=True)),
    }


def _true_boxes(boxes: BoxTable) -> Columns:
    columns = _boxes(boxes) | {name: values.tolist() for name, values in boxes.statistics.items()}
    repeats = [boxes.repeat_of(row) for row in range(len(boxes))]
    if not boxes.statistics:
        columns["repeat"] = [each.repeat for each in repeats]
    for name, flags in (("difficult", boxes.difficult), ("crowd", boxes.crowd)):
        columns[name] = [0] * len(boxes) if flags is None else flags.astype(int).tolist()
    if boxes.area is not None:
        columns["area"] = boxes.area.tolist()
    drawn = set(zip(boxes.image_index.tolist(), repeats, strict=True))
    images = boxes.image_index.tolist()
    for image, done in boxes.finished:
        if (image, done) not in drawn:  # a row with no box says "no objects"
            row: dict[str, Cell] = {"image": boxes.images[image].name, "class": ""}
            row |= {"annotator": done.annotator, "repeat": done.repeat}
            row |= {"n": 0, "difficult": 0, "crowd": 0}
            images.append(image)
            for name, cells in columns.items():
                cells.append(row.get(name))
    order = sorted(range(len(images)), key=images.__getitem__)
    return {name: [cells[row] for row in order] for name, cells in columns.items()}
