"""StereoMorph's shape files: one specimen in tags that look like XML, but are not."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from gcm_studio.formats import limits
from gcm_studio.formats.contents import Contents, CurveEntry, ItemEntry, MarkEntry
from gcm_studio.formats.format import Format
from gcm_studio.formats.parsing.numbers import LARGEST, MILLIMETRES_IN, NumberError, read_numbers
from gcm_studio.formats.shapes.point_rows import (
    THREE_D,
    TextRow,
    point_or_none,
    read_points,
    rows_of,
)
from gcm_studio.formats.source import Source
from gcm_studio.geometry.arrays import Floats
from gcm_studio.text import counted, listed, quoted

_OPENING = re.compile(
    r"<(?>(?P<name>[^/<>][^<>]*?)(?<!\s)(?:\s+(?P<attributes>[\w.]++=[^<>]*+))?\s*+>)"
    r"(?P<text>[^<]*)(?P<closing></.*>)?"
)
_READ = ("landmarks.pixel", "curves.pixel", "scaling", "scaling.units", "image.name")
_REDUNDANT = ("landmarks.scaled", "curves.scaled", "image.id", "class")


@dataclass
class _Tag:
    name: str
    line: int = 0
    attributes: str = ""
    rows: list[TextRow] = field(default_factory=list)
    children: dict[str, "_Tag"] = field(default_factory=dict)

    def child(self, name: str) -> "_Tag":
        return self.children.get(name) or _Tag(name)

    @property
    def text(self) -> str:
        return self.rows[0].text if self.rows else ""


def _parse(source: Source) -> _Tag:
    stack = [_Tag("")]
    for row in rows_of(source):
        if found := _OPENING.fullmatch(row.text):
            tag = _Tag(found["name"], row.line, found["attributes"] or "")
            if stack[-1].children.setdefault(tag.name, tag) is not tag:
                raise source.error(f"{quoted(tag.name)} is given twice", row.line)
            if text := found["text"].strip():
                tag.rows.append(TextRow(row.line, text))
            if not found["closing"]:
                stack.append(tag)
            limits.NESTING.check(len(stack) - 1, source.path, row.line)
        elif row.text.startswith("</") and len(stack) > 1:
            stack.pop()
        else:
            stack[-1].rows.append(row)
    if stack[1:]:
        cause = f"{quoted(stack[-1].name)} is never closed; the file may be truncated"
        raise source.error(cause, stack[-1].line)
    return stack[0].child("shapes")


def _matrix(source: Source, tag: _Tag) -> tuple[list[str], Floats]:
    """The names of the rows, if they have any, and their points."""
    if "type=array" in tag.attributes or "ncol=3" in tag.attributes:
        raise source.error(f"{THREE_D}; this file holds several views, or depths", tag.line)
    declared = re.search(r"nrow=([0-9]{1,9})", tag.attributes)
    if declared and int(declared[1]) != len(tag.rows):
        cause = f"nrow={declared[1]} is followed by {counted(len(tag.rows), 'row')}"
        raise source.error(cause, tag.line)
    names, rows = [], tag.rows
    if "rownames=TRUE" in tag.attributes:
        parts = [row.text.rsplit(maxsplit=2) for row in rows]
        names = [own[0] for own in parts]
        rows = [TextRow(row.line, " ".join(own[1:])) for row, own in zip(rows, parts, strict=True)]
    return names, read_points(source, rows, tag.name)


def _scale(source: Source, shapes: _Tag) -> tuple[float | None, list[str]]:
    try:
        scale = float(read_numbers([shapes.child("scaling").text])[0])
    except NumberError as error:
        raise source.error(f"scaling {error}", shapes.child("scaling").line) from error
    unit = shapes.child("scaling.units").text.casefold().replace("μ", "u") or "mm"
    if not 0 < scale < LARGEST:
        return None, []
    if unit not in MILLIMETRES_IN:
        return None, [f"The scale of {source.path.name} is in an unknown unit, {quoted(unit)}."]
    return scale * MILLIMETRES_IN[unit], []


def _read(sources: Sequence[Source]) -> Iterator[Contents]:
    unread: dict[str, None] = {}
    for source in sources:
        shapes = _parse(source)
        given = (name for name, tag in shapes.children.items() if tag.rows or tag.children)
        unread |= dict.fromkeys(name for name in given if name not in (*_READ, *_REDUNDANT))
        yield _specimen(source, shapes)
    if unread:
        path = sources[0].path.absolute().parent if sources[1:] else sources[0].path
        yield Contents(path=path, warnings=[f"Not read in {path.name}: {listed(unread)}."])


def _specimen(source: Source, shapes: _Tag) -> Contents:
    item = source.path.stem
    for reconstructed in ("landmarks", "curves"):
        if reconstructed in shapes.children:
            raise source.error(THREE_D, shapes.child(reconstructed).line)
    block = shapes.child("landmarks.pixel")
    names, points = _matrix(source, block)
    if len(names) != len(points):
        raise source.error("the landmarks have no names", block.line)
    marks = [
        MarkEntry(item, name, point_or_none(place), line=row.line)
        for name, place, row in zip(names, points.tolist(), block.rows, strict=True)
    ]
    curves = [
        CurveEntry(item, _matrix(source, tag)[1], name, line=tag.line, usually_open=True)
        for name, tag in shapes.child("curves.pixel").children.items()
        if tag.rows
    ]
    if not marks and not curves:  # a study's folder has such files for the specimens not done
        return Contents(path=source.path, warnings=[f"{source.path.name} has no coordinates."])
    scale, warnings = _scale(source, shapes)
    entry = ItemEntry(
        item, image_name=shapes.child("image.name").text or item, scale=scale, y_up=False
    )
    return Contents(path=source.path, items=[entry], curves=curves, marks=marks, warnings=warnings)


STEREOMORPH = Format(
    name="stereomorph",
    title="StereoMorph shapes",
    suffixes=(".txt",),
    recognises=lambda source: bool(re.search(r"<shapes( type=|>)", source.text[:1000])),
    read=_read,
)
