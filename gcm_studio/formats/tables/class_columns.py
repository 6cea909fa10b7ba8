"""A box's class, where a table gives it under an unknown header, or as a number and a name."""

import re
from pathlib import PurePath

from gcm_studio.formats.parsing.grid import is_number
from gcm_studio.formats.parsing.table import ParsedTable
from gcm_studio.formats.tables.headers import COORDINATES, class_name_columns, find_columns, plain
from gcm_studio.model.name_matching import IMAGE_SUFFIXES
from gcm_studio.text import quoted

_WHOLE_NUMBER = re.compile(r"(-?[0-9]+([.,]0+)?)?")
_CLASS_WORD = re.compile(r"class|label|categor|type|^cls")
_KIND_WORD = re.compile(r"kind|species|taxon|breed|animal|object|defect|tag|name")
_OTHER_WORD = re.compile(
    r"note|comment|remark|descr|split|set$|pose|date|time|source|path|file|folder|url|id$|by$|"
    r"user|author|image|region|shape|occlu|trunc|status"
)


def with_a_class(table: ParsedTable) -> ParsedTable:
    """A table with no known header for the class, with its likeliest other column as that."""
    header = table.header
    if table.has("class") or table.has("class_pred"):
        return table
    taken = {*header.columns.values(), *header.roles}
    ranks = {at: _rank(table, at) for at in range(len(header.cells)) if at not in taken}
    best = [place for place, rank in ranks.items() if rank == max(ranks.values()) > 0]
    if len(best) != 1:
        return table
    table.warnings.append(
        f"{table.source.path.name}: {quoted(header.title_at(best[0]))} was read as the class. "
        "If it is not, say so (--column ROLE=HEADER)."
    )
    return table.with_columns(header.columns | {"class": best[0]})


def _rank(table: ParsedTable, place: int) -> int:
    """How likely a column is to be the class: 0 if it is not, or up to 3."""
    word, cells = plain(table.header.cells[place]), table.cells_at(place)
    corner = next((each for each in sorted(COORDINATES) if table.has(each)), "")
    labels = [cell for cell, box in zip(cells, table.peek(corner), strict=True) if box]
    names = set(labels)
    if not names or "" in names or _are_files(names):
        return 0
    if _CLASS_WORD.search(word) and not re.search("image|file|shape|region|by$|er$|set", word):
        return 3 if all(_WHOLE_NUMBER.fullmatch(n) or not is_number(n) for n in names) else 0
    are_flags = {name.lower() for name in names} <= {"true", "false", "yes", "no"}
    if _OTHER_WORD.search(word) or are_flags or any(map(is_number, names)):
        return 0
    if _KIND_WORD.search(word):
        return 2
    images = table.peek("item") if table.has("item") else [""] * len(table)
    return int(len(set(zip(images, cells, strict=True))) > len(set(images)))


def _are_files(names: set[str]) -> bool:
    return any(PurePath(name).suffix.lower() in IMAGE_SUFFIXES for name in names)


def with_named_classes(table: ParsedTable) -> ParsedTable:
    """The table, with columns of names in place of those that number the classes."""
    header = table.header
    numbered = [each for each in ("class", "class_pred") if _is_numbered(table, each)]
    if {"class", "class_pred"} & set(header.roles.values()):
        return table
    places = {each: at for each in numbered if (at := _names_of(table, each)) is not None}
    if not places or len(places) < len(numbered):  # truth and prediction must stay comparable
        return table
    cells, notes = list(header.cells), []
    if header.columns.get("item") in places.values():
        title = quoted(table.title("item"))
        if not _is_laid_out_as_yolo(table):
            if len(set(table.peek("item"))) > 1:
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
    columns = find_columns(cells, header.roles)
    columns |= {f"{each} number": header.columns[each] for each in places} | places
    named = table.with_columns(columns)
    named.used.update(f"{each} number" for each in places)
    named.warnings += notes
    return named


def _is_numbered(table: ParsedTable, column: str) -> bool:
    return table.has(column) and all(map(_WHOLE_NUMBER.fullmatch, set(table.peek(column))))


def _names_of(table: ParsedTable, column: str) -> int | None:
    """The place of a column that has one name for each number, and names no image files."""
    item = table.header.columns.get("item")
    for place in sorted(
        class_name_columns(column, table.header.cells), key=lambda place: place == item
    ):
        if place in table.header.roles:
            continue
        if place == table.header.columns[column]:
            if table.title(column).casefold().endswith("name"):
                return None  # the numbers are the names, as in a set of digits
            continue
        pairs = set(zip(table.peek(column), table.cells_at(place), strict=True))
        numbers, names = map(set, zip(*pairs, strict=True))
        are_paired = all(bool(number) == bool(name) for number, name in pairs)
        if are_paired and len(pairs) == len(numbers) == len(names) and not _are_files(names):
            return place
    return None


def _is_laid_out_as_yolo(table: ParsedTable) -> bool:
    """Whether the table ends in class,name as YOLOv5's do. An image's name would come early."""
    columns = table.header.columns
    last = max(columns.get(column, 0) for column in (*COORDINATES, "class"))
    return columns["item"] > last
