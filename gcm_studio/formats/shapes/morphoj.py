"""Writes MorphoJ's row and column text: one specimen per line, separated by tabs."""

import re
from dataclasses import replace

import numpy as np

from gcm_studio.formats.contents import Contents
from gcm_studio.formats.format import Written
from gcm_studio.formats.shapes.configurations import configurations_of, plain_number
from gcm_studio.formats.shapes.missing_codes import mistaken_for_absent, without_missing_codes
from gcm_studio.formats.tables.table_writing import as_text_cell
from gcm_studio.formats.tables.wide_tables import WIDE
from gcm_studio.text import Note, counted, distinct, listed

MISSING = 9999.0
_SPLITS_A_NAME = re.compile(r'[,;"\x00-\x1f\x85\u2028\u2029]')  # MorphoJ knows no quoting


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
    return Written("".join("\t".join(row) + "\r\n" for row in rows).encode(), warnings)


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
