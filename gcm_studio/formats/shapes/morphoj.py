"""Writes MorphoJ's row and column text, and its classifiers: a specimen a line, with tabs."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import Contents, ItemEntry
from gcm_studio.formats.format import Written
from gcm_studio.formats.shapes.configurations import configurations_of, plain_number
from gcm_studio.formats.shapes.missing_codes import mistaken_for_absent, without_missing_codes
from gcm_studio.formats.tables.table_writing import as_text_cell
from gcm_studio.formats.tables.wide_tables import WIDE
from gcm_studio.text import Note, counted, distinct, listed

MISSING = 9999.0
_NO_VALUE = "NA"
_SPLITS_A_NAME = re.compile(r'[,;"\x00-\x1f\x85\u2028\u2029]')  # MorphoJ knows no quoting


def identified(items: Sequence[ItemEntry]) -> list[tuple[str, ItemEntry]]:
    """Each specimen with its identifier in row and column text."""
    names = distinct(_SPLITS_A_NAME.sub("_", item.name) for item in items)
    return list(zip(map(as_text_cell, names), items, strict=True))


def write_classifiers(specimens: Sequence[tuple[str, ItemEntry]], fields: Sequence[str]) -> Written:
    """For File > Import Classifier Variables, which joins rows to specimens by identifier."""
    if not fields:
        raise StudioError(
            "There are no fields to write as classifiers. Add some in Edit > Edit fields."
        )
    given = [["ID", *fields]]
    given += [
        [id, *(item.fields.get(name, _NO_VALUE) for name in fields)] for id, item in specimens
    ]
    warnings = []
    if odd := dict.fromkeys(c for row in given for c in row if _SPLITS_A_NAME.search(c)):
        warnings.append(
            f"MorphoJ splits classifiers at commas and semicolons, so _ stands in: {listed(odd)}."
        )
    if twice := [id for id, uses in Counter(id for id, _ in specimens).items() if uses > 1]:
        warnings.append(
            f"MorphoJ cannot join classifiers to identifiers that repeat: {listed(twice)}. "
            "Export the landmarks as MorphoJ text."
        )
    if gaps := sum(name not in item.fields for _, item in specimens for name in fields):
        warnings.append(Note(f"{counted(gaps, 'empty classifier')} written as {_NO_VALUE}."))
    rows = [[as_text_cell(_SPLITS_A_NAME.sub("_", cell)) for cell in row] for row in given]
    for row, (id, _) in zip(rows[1:], specimens, strict=True):
        row[0] = _SPLITS_A_NAME.sub("_", id)  # with no second apostrophe: it must match
    return Written(_text(rows), warnings)


def _text(rows: Sequence[Sequence[str]]) -> bytes:
    return "".join("\t".join(row) + "\r\n" for row in rows).encode()


def _write(contents: Contents) -> Written:
    table, warnings = configurations_of(contents), []
    given = [item.name for item in table.items]
    names = distinct(_SPLITS_A_NAME.sub("_", name) for name in given)
    if odd := [old for old, new in zip(given, names, strict=True) if old != new]:
        warnings.append(f"MorphoJ splits names at commas and semicolons. Changed: {listed(odd)}.")
    if missing := int(np.isnan(table.points[..., 0]).sum()):
        warnings.append(Note(f"{counted(missing, 'absent or unplaced landmark')} written as 9999."))
    read, _ = without_missing_codes(list(table.points), given, "")
    read = [np.where((abs(own) == MISSING).all(axis=1, keepdims=True), np.nan, own) for own in read]
    warnings += mistaken_for_absent(table.points, read, given)
    rows = [["ID", *(f"{axis}{k + 1}" for k in range(len(table.nodes)) for axis in "xy")]]
    for name, own in zip(names, np.nan_to_num(table.points, nan=MISSING), strict=True):
        rows.append([as_text_cell(name), *map(plain_number, own.ravel().tolist())])
    return Written(_text(rows), warnings, specimens=identified(table.items))


MORPHOJ = replace(
    WIDE,
    name="morphoj",
    title="MorphoJ text",
    suffixes=(".txt",),
    recognises=lambda _: False,  # it is recognised as the wide table that it is
    write=_write,
    subjects=("landmarks",),
    holds=(),
)
