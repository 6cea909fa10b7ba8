"""Reading the tables of boxes: truth, detections, or the two side by side."""

from dataclasses import replace

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats import limits
from gcm_studio.formats.boxes.box_rules import (
    check_corners,
    check_pixels,
    corners_from_sizes,
    usable_detections,
)
from gcm_studio.formats.contents import BoxTable, ClassEntry, Contents, ItemEntry, coded
from gcm_studio.formats.parsing.table import ParsedTable, TableHeader
from gcm_studio.formats.tables.headers import CENTRE, CORNERS, PREDICTED_CORNERS, plain
from gcm_studio.formats.tables.other_columns import with_other_columns
from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.model.records import DEFAULT_CLASS

_PAST_ANY_FRACTION = 2
_UNKNOWN = ("-1", "-1.0")  # as Open Images has it for IsGroupOf


def holds_boxes(table: ParsedTable) -> bool:
    if table.has("landmark"):
        return False
    has_corner = any(table.has(column) for column in (*CORNERS, *PREDICTED_CORNERS))
    if table.has("x", "y"):
        return table.has(*CORNERS) or table.has("width", "height", "class")
    return has_corner or table.has(*CENTRE)


def is_open_images(header: TableHeader) -> bool:
    return {"imageid", "labelname", *CORNERS} <= {plain(cell) for cell in header.cells}


def read_fractions(table: ParsedTable) -> Contents:
    """Read an Open Images table, in which every true box has a confidence of 1, or none."""
    corners, labels = table.numbers(*CORNERS, optional=True), table.names("class", "")
    table.refuse(np.abs(corners).max(axis=1) > 2, "the box is not in fractions of the image")
    is_run = _has_scores(table) and bool(
        plain(table.title("score")) != "confidence"
        or np.nanmin(table.numbers("score", optional=True)) < 1
    )
    boxes = (_detections if is_run else _truth)(table, corners, labels)
    contents = Contents(path=table.source.path)
    contents = contents.with_table(replace(boxes, in_fractions=True), is_run=is_run)
    return _with_the_rest(contents, table)


def read_boxes(table: ParsedTable) -> Contents:
    if is_open_images(table.header) and not (table.numbers(*CORNERS, optional=True) > 2).any():
        return read_fractions(table)
    return _with_the_rest(_read_pixels(table), table)


def _with_the_rest(contents: Contents, table: ParsedTable) -> Contents:
    images = table.item_names("image") if contents.boxes is not None else []
    statistics = range(len(table.header.cells)) if table.has("sd") else ()
    return with_other_columns(contents, table, images, statistics)


def _read_pixels(table: ParsedTable) -> Contents:
    contents = Contents(path=table.source.path)
    labels = table.names("class", "" if table.has("class") else DEFAULT_CLASS)
    if any(table.has(column) for column in PREDICTED_CORNERS):
        predicted = table.names("class_pred", "") if table.has("class_pred") else labels
        labels = labels if table.has("class") else predicted
        corners = table.numbers(*PREDICTED_CORNERS, optional=True)
        contents = replace(contents, detections=_detections(table, corners, predicted))
        if any(table.has(column) for column in (*CORNERS, *CENTRE)):
            contents = replace(contents, boxes=_truth(table, _corners(table), labels))
        return contents
    if not table.has("xmin") and table.has("x"):
        note = f"{table.source.path.name}: x and y were read as each box's top left corner."
        contents = replace(contents, warnings=[note])
    if table.has("class_pred") and not table.has("class"):
        return replace(
            contents, detections=_detections(table, _corners(table), table.names("class_pred", ""))
        )
    if _has_scores(table):
        return replace(contents, detections=_detections(table, _corners(table), labels))
    return replace(contents, boxes=_truth(table, _corners(table), labels))


def _gives_sizes(table: ParsedTable) -> bool:
    """Whether width and height are the box's. Beside four corners they are the image's."""
    return table.has("width", "height") and not (table.has("xmax") or table.has("ymax"))


def _corners(table: ParsedTable) -> Floats:
    if table.has(*CENTRE):
        return _corners_from_centres(table)
    if not _gives_sizes(table):
        return table.numbers(*CORNERS, optional=True)
    left_top = ("xmin", "ymin") if table.has("xmin") else ("x", "y")
    return corners_from_sizes(table.numbers(*left_top, "width", "height", optional=True))


def _corners_from_centres(table: ParsedTable) -> Floats:
    if table.has("xcentre_pred"):
        raise table.header_error("predicted boxes beside true ones need corners, such as xmin_pred")
    if table.has("angle"):
        is_rotated = np.nan_to_num(table.values("angle")[:, 0]) != 0
        table.refuse(is_rotated, "the box is rotated, and a table does not say in what unit or way")
    centres, sizes = np.hsplit(table.numbers(*CENTRE, "width", "height", optional=True), 2)
    return np.hstack([centres - sizes / 2, centres + sizes / 2])


def _are_centred_fractions(table: ParsedTable, corners: Floats) -> bool:
    """Whether centred boxes are fractions. One past the image's edge may exceed 1 a little."""
    return table.has(*CENTRE) and 0 < np.abs(corners).max(initial=0) < _PAST_ANY_FRACTION


def _has_scores(table: ParsedTable) -> bool:
    return table.has("score") and not np.isnan(table.numbers("score", optional=True)).all()


def _boxes(
    table: ParsedTable, corners: Floats, labels: list[str], *, is_run: bool = False
) -> tuple[BoxTable, Ints, Ints]:
    """The columns that truth and detections share, the rows with a box, and each row's image."""
    rows = np.flatnonzero(~np.isnan(corners[:, 0]))

    def error(index: int, cause: str) -> InputError:
        return table.error(int(rows[index]), cause)

    if is_run:
        usable, skipped = usable_detections(corners[rows], error)
        rows = rows[usable]
        table.warnings += skipped
    check_corners(corners[rows], error)
    in_fractions = _are_centred_fractions(table, corners[rows])
    if not in_fractions and not is_open_images(table.header):
        check_pixels(corners[rows], error)
    images, image_of_row = coded(table.item_names("image"))
    classes, class_index = coded(labels[row] for row in rows.tolist())
    if "" in classes:
        raise error(int((class_index == classes.index("")).argmax()), "the box has no class")
    boxes = BoxTable(
        images=_with_sizes(table, [ItemEntry(name) for name in images], image_of_row),
        classes=[ClassEntry(name) for name in classes],
        image_index=image_of_row[rows],
        class_index=class_index,
        corners=corners[rows],
        in_fractions=in_fractions,
    )
    return boxes, rows, image_of_row


def _detections(table: ParsedTable, corners: Floats, labels: list[str]) -> BoxTable:
    boxes, rows, _ = _boxes(table, corners, labels, is_run=True)
    if not table.has("xmin_pred"):
        annotators = np.array(table.names("annotator", ""), dtype=object)
        cause = "boxes with scores are one run, but these name several annotators; split the file"
        table.refuse(annotators != annotators[:1], cause)
    if not _has_scores(table):
        return boxes
    scores = table.numbers("score", optional=True)[:, 0]
    table.refuse(np.isnan(scores) & ~np.isnan(corners[:, 0]), "the box has no score, as others do")
    return replace(boxes, scores=scores[rows])


def _truth(table: ParsedTable, corners: Floats, labels: list[str]) -> BoxTable:
    boxes, rows, image_of_row = _boxes(table, corners, labels)
    limits.TRUE_BOXES.check(len(boxes), table.source.path)
    repeats = table.repeats()
    has_areas = table.has("area") and not boxes.in_fractions
    return replace(
        boxes,
        difficult=np.array(table.flags("difficult"), dtype=bool)[rows],
        crowd=np.array(table.flags("crowd", _UNKNOWN), dtype=bool)[rows],
        area=table.numbers("area", optional=True)[rows, 0] if has_areas else None,
        repeats=[repeats[row] for row in rows.tolist()],
        finished=list(dict.fromkeys(zip(image_of_row.tolist(), repeats, strict=True))),
    )


def _with_sizes(table: ParsedTable, images: list[ItemEntry], image_of_row: Ints) -> list[ItemEntry]:
    if table.has("image_width", "image_height"):
        sizes = table.numbers("image_width", "image_height", optional=True)
    elif table.has("width", "height", *CORNERS):
        sizes = table.numbers("width", "height", optional=True)
        corners = table.numbers(*CORNERS, optional=True)
        if np.allclose(sizes, corners[:, 2:] - corners[:, :2], atol=1, equal_nan=True):
            return images  # they are the boxes' own
    else:
        return images
    of_image = np.full((len(images), 2), np.nan)
    of_image[image_of_row] = sizes
    if not np.array_equal(of_image[image_of_row], sizes, equal_nan=True):
        table.used -= {"image_width", "image_height"}
        table.used -= {"width", "height"} if table.has(*CORNERS) else set()
        return images
    return [
        replace(image, width=int(width), height=int(height)) if min(width, height) >= 1 else image
        for image, (width, height) in zip(images, of_image.tolist(), strict=True)
    ]
