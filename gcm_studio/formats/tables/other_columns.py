"""The columns that a table's reader did not use. Each becomes a field, or is named as not read."""

import math
import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from gcm_studio.formats.contents import Contents, ItemEntry, TableColumn
from gcm_studio.formats.parsing.numbers import NumberError, read_numbers
from gcm_studio.formats.parsing.table import ParsedTable, normalised
from gcm_studio.formats.shapes.point_rows import landmark_name, numbered_marks
from gcm_studio.formats.tables.roles import FIELD, FIELD_PREFIX, IGNORE
from gcm_studio.tasks import cancellable
from gcm_studio.text import distinct, quoted

SCORE_WORD = re.compile(r"score|conf|prob|likelihood|certainty", re.IGNORECASE)
_CONFIDENCE = re.compile(
    r"[ _.-]*(scores?|conf(idence)?|prob(ability)?|likelihood|certainty)[ _.-]*", re.IGNORECASE
)
_HIGHEST_LIKELIHOOD = 1.5  # the peak of a heat map may pass 1
_SAMPLE = 2000  # rows


def with_other_columns(
    contents: Contents, table: ParsedTable, items: Sequence[str], never_fields: Collection[int] = ()
) -> Contents:
    """The contents with their fields, the use of each column and the table's warnings.

    Args:
        contents: What was read from the table.
        table: The table, once its reader has taken all that it needs.
        items: The item of each row. Empty for a run, which gives no fields.
        never_fields: The places of columns that describe something other than the item.
    """
    header = table.header
    titles = [header.title_at(place) for place in range(len(header.cells))]
    names = distinct(title.removeprefix(FIELD_PREFIX) for title in titles)
    roles = {place: column for column, place in header.columns.items() if column in table.used}
    fields: dict[str, dict[str, str]] = {}
    scores = []
    rated: dict[str, Sequence[str]] = {}
    for place in cancellable(sorted(set(range(len(titles))) - roles.keys())):
        cells, stated = table.cells_at(place), header.roles.get(place)
        if stated == IGNORE or not any(cells) or _numbers_rows(header.cells[place], cells):
            roles[place] = IGNORE
            continue
        may_be_field = items and (stated == FIELD or place not in never_fields)
        values = _by_item(items, cells) if may_be_field else None
        is_shared = values is not None and len(values) < len(cells)
        is_stated = header.columns.get("score") == place and stated == "score" and contents.marks
        is_confidence = is_stated or (
            titles[place] == "confidence" and not stated and contents.marks
        )
        may_be_scores = is_confidence or not (stated or is_shared)
        if is_stated or (may_be_scores and _holds_scores(titles[place], cells, contents)):
            scores.append(titles[place])
            if (landmark := _rated_landmark(titles[place], contents, len(cells))) is not None:
                rated[landmark], roles[place] = cells, "score"
                continue
        if values is not None:
            roles[place] = FIELD
            for item, value in values.items():
                fields.setdefault(item, {})[names[place]] = normalised(value)
    columns = [
        TableColumn(cell, titles[place], roles.get(place, ""))
        for place, cell in enumerate(header.cells)
    ]
    warnings = list(dict.fromkeys([*table.warnings, *contents.warnings]))
    contents = replace(_with_fields(contents, fields), columns=columns, warnings=warnings)
    contents = _with_confidences(contents, rated) if rated else contents
    if not scores or contents.prediction_sign:
        return contents
    sign = f"its column {quoted(scores[0])} seems to hold scores"
    is_sure = contents.boxes is None and not table.has("annotator")
    return replace(contents, prediction_sign=sign, is_predicted=is_sure)


def _rated_landmark(title: str, contents: Contents, rows: int) -> str | None:
    """The landmark whose confidences a column holds. Empty for all, with a row for each mark."""
    if len(contents.marks) == rows:
        return ""
    name = _CONFIDENCE.sub("", title)
    if contents.point_sets:
        names = list(map(landmark_name, range(len(contents.point_sets[0].points))))
    else:
        names = [mark.landmark for mark in contents.marks[: len(contents.marks) // rows]]
    if name in names:
        return name
    return f"#{int(name)}" if name.isdecimal() and landmark_name(0) in names else None


def _with_confidences(contents: Contents, rated: Mapping[str, Sequence[str]]) -> Contents:
    """`rated` has the cells of each landmark's column. Numbered ones go by their order."""
    if contents.point_sets:
        marks = numbered_marks(contents.point_sets, contents.path)
        contents = replace(contents, marks=marks, numbered=True, point_sets=())
    numbers = sorted(int(name[1:]) for name in rated if name.startswith("#"))
    first = 0 if 0 in numbers else 1
    names = {f"#{number}": landmark_name(number - first) for number in numbers}
    columns = {names.get(name, name): iter(map(_confidence, own)) for name, own in rated.items()}
    marks = [
        replace(mark, confidence=next(column)) if column else mark
        for mark in contents.marks
        for column in [columns.get(mark.landmark) or columns.get("")]
    ]
    return replace(contents, marks=marks)


def _confidence(cell: str) -> float | None:
    try:
        value = float(cell.replace(",", "."))
    except ValueError:
        return None
    return value if math.isfinite(value) else None


def _numbers_rows(header: str, cells: Sequence[str]) -> bool:
    """Whether a column is the index that pandas, R and ImageJ write, under no header."""
    if header not in ("", "Unnamed: 0") or cells[0] not in ("0", "1"):
        return False
    return all(cell == str(number) for number, cell in enumerate(cells, start=int(cells[0])))


def _by_item(items: Sequence[str], cells: Sequence[str]) -> dict[str, str] | None:
    """Each item's value, or None if the rows of some item differ."""
    values: dict[str, str] = {}
    for item, cell in zip(items, cells, strict=True):
        if values.setdefault(item, cell) != cell:
            return None
    return values


def _holds_scores(title: str, cells: Sequence[str], contents: Contents) -> bool:
    """Whether a column may be a model's scores. Beside boxes, any fractions may."""
    is_named = SCORE_WORD.search(title) is not None
    if contents.boxes is None and not (is_named and (contents.marks or contents.point_sets)):
        return False
    try:
        values = read_numbers(cells[:_SAMPLE], comma_is_decimal=True)
    except NumberError:
        return False
    values = values[np.isfinite(values)]
    if contents.boxes is not None and is_named:
        return bool(values.size)
    highest = _HIGHEST_LIKELIHOOD if is_named else 1
    return bool((values % 1).any() and values.min() >= 0 and values.max() <= highest)


def _with_fields(contents: Contents, fields: dict[str, dict[str, str]]) -> Contents:
    def filled(entry: ItemEntry) -> ItemEntry:
        return replace(entry, fields={**entry.fields, **fields.get(entry.name, {})})

    if not fields:
        return contents
    if contents.boxes is not None:
        images = list(map(filled, contents.boxes.images))
        return replace(contents, boxes=replace(contents.boxes, images=images))
    entries = {name: ItemEntry(name) for name in fields} | {e.name: e for e in contents.items}
    return replace(contents, items=list(map(filled, entries.values())))
