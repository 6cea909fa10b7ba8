"""A list of classes that the user has chosen as such: text, data.yaml, COCO or a table."""

import csv
import io
from dataclasses import dataclass
from pathlib import Path

from msgspec import Struct

from gcm_studio.formats import limits
from gcm_studio.formats.boxes.class_names import CLASS_NAMES, read_names
from gcm_studio.formats.parsing.json_text import decode_json
from gcm_studio.formats.source import Source
from gcm_studio.text import plain_name

SUFFIXES = (".txt", ".names", ".labels", ".yaml", ".yml", ".json", ".csv", ".tsv")

# Headers, in lower case and with letters alone. The first that a table has is used.
_NAME = ("classname", "categoryname", "displayname", "class", "name", "label", "category")
_NAME_OR_PLURAL = (*_NAME, "labelname", "classes", "names", "labels", "categories")
_ID = ("id", "classid", "categoryid", "labelid", "index", "number")
_INSTRUCTION = ("instruction", "instructions", "description", "definition")


@dataclass(frozen=True)
class ListedClass:
    name: str
    id: str = ""
    instruction: str = ""


class _ListedCategory(Struct):
    name: str | int
    id: int | float | str = ""


class _CategoryList(Struct):
    categories: list[_ListedCategory]


def read_class_list(path: Path) -> list[ListedClass]:
    """In the file's order, each name once. Raises InputError."""
    source = Source(path)
    if source.suffix == ".json":
        entries = _from_json(source)
    elif source.suffix in (".csv", ".tsv") and not CLASS_NAMES.recognises(source):
        entries = _from_table(source)
    elif source.suffix in SUFFIXES:
        entries = _from_lines(source)
    else:
        raise source.error("a list of classes is a .txt, .yaml, .json or .csv file")
    by_name: dict[str, ListedClass] = {}
    for entry in entries:
        if name := plain_name(entry.name):
            by_name.setdefault(name, ListedClass(name, entry.id.strip(), entry.instruction.strip()))
    if not by_name:
        raise source.error("it names no classes")
    limits.CLASSES.check(len(by_name), path)
    limits.check_names(by_name, path)
    return list(by_name.values())


def _from_lines(source: Source) -> list[ListedClass]:
    names = read_names(source).class_names
    words = [name.split() for name in names.values()]
    if all(sum(word.replace(".", "", 1).isdecimal() for word in one) >= 4 for one in words):
        raise source.error("it holds boxes, not the names of classes")
    if len(words) > 1 and all(len(one) > 1 and one[0].rstrip(":,.").isdecimal() for one in words):
        return [ListedClass(" ".join(one[1:]), one[0].rstrip(":,.")) for one in words]
    return [ListedClass(name, id) for id, name in names.items()]


def _from_json(source: Source) -> list[ListedClass]:
    title = "as COCO's categories"
    found: list[_ListedCategory | str]
    if source.text.lstrip().startswith("["):
        found = decode_json(source, list[_ListedCategory | str], title)
    else:
        found = [*decode_json(source, _CategoryList, title).categories]
    return [
        ListedClass(one, str(place))
        if isinstance(one, str)
        else ListedClass(str(one.name), str(one.id).removesuffix(".0"))
        for place, one in enumerate(found)
    ]


def _from_table(source: Source) -> list[ListedClass]:
    text = source.text.lstrip("\r\n")
    first, _, rest = text.partition("\n")
    delimiter = max(",;\t", key=first.count)
    if first.lower().startswith("sep="):  # Excel's hint
        text = rest
    try:
        reader = csv.reader(
            io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True
        )
        rows = [[cell.strip() for cell in row] for row in reader if any(map(str.strip, row))]
    except csv.Error as error:
        raise source.error(f"the table is damaged: {error}") from error
    if not rows:
        return []
    header = ["".join(filter(str.isalpha, cell.casefold())) for cell in rows[0]]
    name, id, instruction = (
        next((header.index(title) for title in titles if title in header), -1)
        for titles in (_NAME_OR_PLURAL, _ID, _INSTRUCTION)
    )
    if name < 0:
        return _without_header(source, rows)
    if len(header) > 1 and not any(rows[0][:1]) and id < 0:  # the index that pandas writes
        id = 0
    cells = [dict(enumerate(row)) for row in rows[1:]]
    return [ListedClass(c.get(name, ""), c.get(id, ""), c.get(instruction, "")) for c in cells]


def _without_header(source: Source, rows: list[list[str]]) -> list[ListedClass]:
    """Names in one column or one row, or a column of names beside one of numbers."""
    rows = [list(filter(None, row)) for row in rows]
    if all(len(row) == 2 for row in rows):
        for id in (0, 1):
            if all(row[id].isdecimal() for row in rows):
                return [ListedClass(row[1 - id], row[id]) for row in rows]
    if len(rows) == 1 or all(len(row) == 1 for row in rows):
        return [ListedClass(name) for row in rows for name in row]
    raise source.error("it is not clear which column holds the classes; head it “class” or “name”")
