"""Tables that give each box's class twice, as a number and as a name. The name is the one used."""

import re
from dataclasses import replace
from pathlib import PurePath

from gcm_studio.formats.parsing.table import ParsedTable
from gcm_studio.formats.tables.headers import COORDINATES, class_name_columns, find_columns
from gcm_studio.model.name_matching import IMAGE_SUFFIXES
from gcm_studio.text import quoted

_WHOLE_NUMBER = re.compile(r"(-?[0-9]+([.,]0+)?)?")


def with_named_classes(table: ParsedTable) -> ParsedTable:
    """The table, with columns of names in place of those that number the classes."""
    header = table.header
    numbered = [each for each in ("class", "class_pred") if _is_numbered(table, each)]
    places = {each: at for each in numbered if (at := _names_of(table, each)) is not None}
    if not places or len(places) < len(numbered):  # truth and prediction must stay comparable
        return table
    cells, notes = list(header.cells), []
    if header.columns.get("item") in places.values():
        title = quoted(table.title("item"))
        if not _is_laid_out_as_yolo(table):
            if len(set(table.names("item"))) > 1:
                table.warnings.append(
                    f"{table.source.path.name}: {title} was read as the image's name. "
                    "If it is the class's, rename it class_name."
                )
            return table
        cells[header.columns["item"]] = ""
        notes.append(
            f"{table.source.path.name}: {title} was read as the class's name. "
            "If it is the image's, rename it image."
        )
    columns = find_columns(cells)
    columns |= {f"{each} number": header.columns[each] for each in places} | places
    named = ParsedTable(table.source, replace(header, columns=columns))
    named.warnings += notes
    return named


def _is_numbered(table: ParsedTable, column: str) -> bool:
    return table.has(column) and all(map(_WHOLE_NUMBER.fullmatch, set(table.names(column, ""))))


def _names_of(table: ParsedTable, column: str) -> int | None:
    """The place of a column that has one name for each number, and names no image files."""
    item = table.header.columns.get("item")
    for place in sorted(
        class_name_columns(column, table.header.cells), key=lambda place: place == item
    ):
        if place == table.header.columns[column]:
            if table.title(column).casefold().endswith("name"):
                return None  # the numbers are the names, as in a set of digits
            continue
        pairs = set(zip(table.names(column, ""), table.cells_at(place), strict=True))
        numbers, names = map(set, zip(*pairs, strict=True))
        are_paired = all(bool(number) == bool(name) for number, name in pairs)
        are_files = any(PurePath(name).suffix.lower() in IMAGE_SUFFIXES for name in names)
        if are_paired and len(pairs) == len(numbers) == len(names) and not are_files:
            return place
    return None


def _is_laid_out_as_yolo(table: ParsedTable) -> bool:
    """Whether the table ends in class,name as YOLOv5's do. An image's name would come early."""
    columns = table.header.columns
    last = max(columns.get(column, 0) for column in (*COORDINATES, "class"))
    return columns["item"] > last
