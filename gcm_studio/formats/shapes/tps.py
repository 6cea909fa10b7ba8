"""Reading TPS, the format of tpsDig. It counts y upward from the image's bottom edge."""

import math
import re
from dataclasses import dataclass, field

import numpy as np

from gcm_studio.formats.contents import Contents, CurveEntry, ItemEntry, PointSet, TpsEntry
from gcm_studio.formats.format import Format, one_by_one
from gcm_studio.formats.parsing.numbers import LARGEST, NumberError, read_numbers
from gcm_studio.formats.shapes.missing_codes import (
    TPS_CODES,
    is_undigitised,
    without_missing_codes_in,
    without_skipped,
)
from gcm_studio.formats.shapes.point_rows import (
    THREE_D,
    TextRow,
    numbered_marks,
    odd_counts,
    read_points,
    renamed_warning,
    rows_of,
)
from gcm_studio.formats.shapes.tps_writing import curve_name, specimen_name, write_tps
from gcm_studio.formats.source import Source
from gcm_studio.geometry.arrays import Floats
from gcm_studio.text import counted, distinct, listed, quoted

_KEYWORD = re.compile(r"([A-Za-z][A-Za-z0-9]{0,40})\s*=\s*(.*)")
_COUNT = re.compile(r"([0-9]{1,9})(?:\s+(.*))?")
_OPENING = re.compile(r"^[ \t]*LM3?[ \t]*=[ \t]*[0-9]", re.IGNORECASE | re.MULTILINE)
_ONCE = ("ID", "IMAGE", "SCALE")


@dataclass
class _Block:
    keyword: str  # LM, or the CURVES or OUTLINES that its POINTS belong to
    declared: int
    line: int
    rows: list[TextRow] = field(default_factory=list)


@dataclass
class _Specimen:
    landmarks: _Block
    traces: list[_Block] = field(default_factory=list)
    declared_traces: int = 0
    fields: dict[str, TextRow] = field(default_factory=dict)  # those of _ONCE
    other_lines: list[str] = field(default_factory=list)

    def text(self, keyword: str) -> str:
        return self.fields[keyword].text if keyword in self.fields else ""


def _count(source: Source, keyword: str, value: TextRow) -> tuple[int, str]:
    """The number after a keyword, and any name that follows it."""
    found = _COUNT.fullmatch(value.text)
    if found is None:
        raise source.error(f"{keyword}= needs a count, not {quoted(value.text)}", value.line)
    return int(found[1]), found[2] or ""


def _specimens(source: Source) -> tuple[list[_Specimen], list[str]]:
    """The specimens, and the lines that were not read."""
    specimens: list[_Specimen] = []
    unread: list[str] = []
    block: _Block | None = None
    kind = "CURVES"
    for row in rows_of(source):
        is_quoted = row.text[0] == row.text[-1] == '"'  # as ML-morph writes a line with a space
        found = _KEYWORD.fullmatch(row.text[1:-1] if is_quoted else row.text)
        if found is None:
            if block is not None:
                block.rows.append(row)
            elif specimens:
                raise source.error(f"{quoted(row.text)} follows no LM= or POINTS=", row.line)
            else:
                unread.append(quoted(row.text))
            continue
        keyword, value, block = found[1].upper(), TextRow(row.line, found[2]), None
        if keyword == "LM3":
            raise source.error(THREE_D, row.line)
        if keyword in ("CHAIN", "RADII", "RADIIXY"):
            raise source.error(f"outlines as {keyword} cannot be read; save x and y", row.line)
        if keyword == "LM":
            number, name = _count(source, keyword, value)
            block, kind = _Block(keyword, number, row.line), "CURVES"
            specimens.append(_Specimen(block, fields={"ID": TextRow(row.line, name)}))
        elif not specimens:
            if keyword != "COMMENT":
                raise source.error(f"{keyword}= comes before the first LM=", row.line)
            unread.append(quoted(row.text))
        elif keyword in ("CURVES", "OUTLINES"):
            kind = keyword
            if keyword == "OUTLINES":
                specimens[-1].other_lines.append(f"{keyword}={value.text}")
            specimens[-1].declared_traces += _count(source, keyword, value)[0]
        elif keyword == "POINTS":
            block = _Block(kind, _count(source, keyword, value)[0], row.line)
            specimens[-1].traces.append(block)
        elif keyword in _ONCE:
            if (earlier := specimens[-1].text(keyword)) not in ("", value.text):
                unread.append(f"{quoted(f'{keyword}={earlier}')} (line {row.line} gives another)")
            specimens[-1].fields[keyword] = value
        else:
            specimens[-1].other_lines.append(f"{keyword}={value.text}")
    if not specimens:
        raise source.error("it has no coordinates: no line starts with LM=")
    return specimens, unread


def _points(source: Source, block: _Block, item: str) -> Floats:
    points = read_points(source, block.rows, item)
    if len(points) != block.declared:
        keyword = "LM" if block.keyword == "LM" else "POINTS"
        cause = f"{keyword}={block.declared} is followed by {counted(len(points), 'row')}"
        cut = "; the file may be truncated" if len(points) < block.declared else ""
        raise source.error(f"{cause} (in {quoted(item)}){cut}", block.line)
    return points


def _scale(source: Source, specimen: _Specimen) -> float | None:
    try:
        scale = float(read_numbers([specimen.text("SCALE")], comma_is_decimal=True)[0])
    except NumberError as error:
        raise source.error(f"SCALE {error}", specimen.fields["SCALE"].line) from error
    if scale < 0 or scale > LARGEST:
        raise source.error("SCALE must be a length over 0", specimen.fields["SCALE"].line)
    return None if math.isnan(scale) or scale == 0 else scale


def _curve_names(specimen: _Specimen, keyword: str, several: bool) -> list[str]:
    count = sum(block.keyword == keyword for block in specimen.traces)
    return [curve_name(keyword, index, several=several) for index in range(count)]


def _entry(source: Source, specimen: _Specimen, name: str, several: bool) -> ItemEntry:
    id, image, scale = specimen.text("ID"), specimen.text("IMAGE"), _scale(source, specimen)
    lines = [f"{keyword}={text}" for keyword, text in (("ID", id), ("IMAGE", image)) if text]
    curves = _curve_names(specimen, "CURVES", several)
    given = TpsEntry((*lines, *specimen.other_lines), tuple(curves))
    return ItemEntry(name, id, image_name=image, scale=scale, y_up=True, tps=given)


def _curves(source: Source, specimen: _Specimen, item: str, several: bool) -> list[CurveEntry]:
    curves = []
    for keyword in ("OUTLINES", "CURVES"):
        blocks = [block for block in specimen.traces if block.keyword == keyword]
        for name, block in zip(_curve_names(specimen, keyword, several), blocks, strict=True):
            points = _points(source, block, item)
            if np.isnan(points).all() or (points == -1).all() or not points.any():
                continue
            closed = True if keyword == "OUTLINES" else None
            curves.append(CurveEntry(item, points, name, closed, block.line, usually_open=True))
    return curves


def _read(source: Source) -> Contents:
    (specimens, unread), file = _specimens(source), source.path
    given = [
        specimen_name(each.text("ID"), each.text("IMAGE"))
        or (f"specimen {number}" if len(specimens) > 1 else file.stem)
        for number, each in enumerate(specimens, start=1)
    ]
    named = dict(zip(distinct(given), specimens, strict=True))
    several = any(max(len(each.traces), each.declared_traces) > 1 for each in specimens)
    items, sets, curves, undigitised = [], [], [], []
    for name, each in named.items():
        points = _points(source, each.landmarks, name)
        points = without_skipped(points, has_image=bool(each.text("IMAGE")))
        if is_undigitised(points):
            undigitised.append(name)
        else:
            sets.append(PointSet(name, points, each.landmarks.line))
        traced = _curves(source, each, name, several)
        if empty := sum(bool(block.rows) for block in each.traces) - len(traced):
            unread.append(f"{counted(empty, 'curve')} of missing points on {name}")
        curves += traced
        items.append(_entry(source, each, name, several))
    sets, warnings = without_missing_codes_in(sets, file.name, TPS_CODES)
    if undigitised:
        warnings.append(f"All zeros in {file.name}, so not yet marked: {listed(undigitised)}.")
    if unread:
        warnings.append(f"Not read in {file.name}: {listed(unread)}.")
    warnings += _warnings(file.name, named, sets)
    return Contents(
        path=file,
        items=items,
        curves=curves,
        marks=numbered_marks(sets, file),
        numbered=True,
        scales_lack_unit=any(item.scale for item in items),
        warnings=[*renamed_warning(source, given, list(named)), *warnings],
    )


def _warnings(file: str, named: dict[str, _Specimen], sets: list[PointSet]) -> list[str]:
    warnings = []
    if miscounted := [
        f"{name} ({len(each.traces)} of {each.declared_traces})"
        for name, each in named.items()
        if len(each.traces) != each.declared_traces
    ]:
        warnings.append(
            f"{file} holds other numbers of curves than it declares: {listed(miscounted)}."
        )
    traced = {name: len(each.traces) for name, each in named.items() if each.traces}
    if odd := odd_counts(traced, "curve"):
        warnings.append(f"{odd} Curves are numbered in the order of {file}.")
    if real := [each.item for each in sets if (each.points == -1).all(axis=1).any()]:
        warnings.append(
            f"-1 -1 was read as a place, beside other negative values, on {listed(real)}."
        )
    return warnings


def is_tps(source: Source) -> bool:
    """Whether LM= opens a specimen near the top, whatever the file's suffix."""
    return bool(_OPENING.search(source.text[:2000]))


TPS = Format(
    name="tps",
    title="TPS",
    suffixes=(".tps", ".txt"),
    recognises=lambda source: source.suffix == ".tps" or is_tps(source),
    read=one_by_one(_read),
    write=write_tps,
    subjects=("curves", "landmarks"),
    holds=("scales", "curves", "TPS lines"),
)
