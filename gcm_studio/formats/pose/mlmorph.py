"""ML-morph's CSV. It trains on a wide table with y upward, and predicts into one with boxes."""

import re
from dataclasses import replace
from pathlib import PurePosixPath

import numpy as np

from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Format, Written, one_by_one
from gcm_studio.formats.parsing.grid import EarlyRow
from gcm_studio.formats.parsing.table import ParsedTable, TableHeader, early_rows
from gcm_studio.formats.pose.dlib import boxed_contents, image_names
from gcm_studio.formats.pose.posed_images import boxes_left_out, confidences_left_out, posed_images
from gcm_studio.formats.pose.poses import SpecimenPose
from gcm_studio.formats.shapes.point_rows import check_landmarks, landmark_name
from gcm_studio.formats.source import Source
from gcm_studio.formats.tables.table_writing import table_bytes
from gcm_studio.text import counted, listed

_TITLE = "ML-morph's CSV"
_BOX = ("box_left", "box_top", "box_width", "box_height")
_COORDINATE = re.compile(r"[xy](0|[1-9][0-9]{0,5})")


def _header_row(source: Source) -> EarlyRow | None:
    if "box_id" not in source.text[:10_000].lower():
        return None
    for row in early_rows(source):
        cells = {cell.lower() for cell in row.cells}
        if {"id", "box_id", *_BOX} <= cells and any(map(_COORDINATE.fullmatch, cells)):
            return row
    return None


def _read(source: Source) -> Contents:
    row = _header_row(source)
    if row is None:
        raise source.error(f"it has no columns id, box_id, {', '.join(_BOX)}, X0 and Y0")
    cells = [cell.lower() for cell in row.cells]
    columns = {c: at for at, c in enumerate(cells) if c in _BOX or _COORDINATE.fullmatch(c)}
    numbers = sorted({int(cell[1:]) for cell in columns if cell not in _BOX})
    columns |= {"item": cells.index("id"), "y": max(columns.values())}  # "y" refuses a short row
    table = ParsedTable(source, TableHeader(row.line, row.delimiter, row.cells, columns, {}))
    if not len(table):
        raise table.header_error("there are no rows below the header")
    check_landmarks([numbers[-1] + 1] * len(table), source.path)
    points = np.full((len(table), numbers[-1] + 1, 2), np.nan)
    for number in numbers:
        points[:, number] = table.numbers(f"x{number}", f"y{number}", optional=True)
    boxes, paths = table.numbers(*_BOX), table.names("item")
    table.refuse(boxes[:, 2:].min(axis=1) < 0, "the box has a negative width or height")
    landmarks = [landmark_name(number) for number in range(points.shape[1])]
    poses = [
        SpecimenPose(
            image, landmarks, own, corners=(x, y, x + width, y + height), path=path, line=line
        )
        for image, path, own, (x, y, width, height), line in zip(
            image_names(paths), paths, points, boxes.tolist(), table.lines, strict=True
        )
    ]
    contents = replace(boxed_contents(source, poses), numbered=True)
    contents = replace(contents, warnings=[*table.warnings, *contents.warnings])
    read = {*columns.values(), cells.index("box_id")}
    if others := [cell for at, cell in enumerate(row.cells) if cell and at not in read]:
        unread = f"Columns of {source.path.name} that were not read: {listed(others)}."
        return replace(contents, warnings=[*contents.warnings, unread])
    return contents


def _write(contents: Contents) -> Written:
    posed = posed_images(contents, _TITLE)
    whole, lacking = [], []
    for image in posed.images:
        for pose in image.poses:
            if np.isnan(pose.points).any():
                lacking.append(pose.image)
            else:
                whole.append((PurePosixPath(image.path).name, pose.points.ravel().tolist()))
    headers = [f"{axis}{number}" for number in range(len(posed.landmarks)) for axis in "XY"]
    columns = {header: [row[at] for _, row in whole] for at, header in enumerate(headers)}
    warnings = [*posed.warnings, *boxes_left_out(posed, _TITLE)]
    warnings += confidences_left_out(posed, _TITLE)
    if lacking:
        warnings.append(
            f"ML-morph needs every landmark, so {counted(len(lacking), 'specimen')} with absent "
            f"ones are left out: {listed(lacking)}."
        )
    if commas := [name for name, _ in whole if "," in name]:
        warnings.append(f"ML-morph cannot read a name with a comma: {listed(commas)}.")
    return Written(table_bytes({"id": [name for name, _ in whole], **columns}), warnings)


ML_MORPH = Format(
    name="mlmorph",
    title="ML-morph CSV",
    suffixes=(".csv", ".tsv", ".txt"),
    recognises=lambda source: _header_row(source) is not None,
    read=one_by_one(_read),
    write=_write,
    subjects=("landmarks",),
    holds=("instances",),
)
