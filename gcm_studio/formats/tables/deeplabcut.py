"""DeepLabCut's tables: a row for each frame, under header rows for scorer, body part and axis."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import takewhile

import numpy as np

from gcm_studio.formats.contents import Contents, ItemEntry, MarkEntry
from gcm_studio.formats.format import Format, one_by_one
from gcm_studio.formats.parsing.grid import split_rows
from gcm_studio.formats.parsing.table import ParsedTable, TableHeader, normalised
from gcm_studio.formats.shapes.point_rows import THREE_D, check_landmarks, point_or_none
from gcm_studio.formats.source import Source
from gcm_studio.model.name_matching import path_parts
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted

_LEVELS = ("scorer", "individuals", "bodyparts", "coords")
_AXES = ("x", "y", "z", "likelihood")
_BODY_PARTS = re.compile(r'^ *"?bodyparts"? *([,;\t|])', re.IGNORECASE | re.MULTILINE)
_COORDS = re.compile(r'^ *"?coords"? *[,;\t|]', re.IGNORECASE | re.MULTILINE)
_COPY_NUMBER = re.compile(r"\.[0-9]+$")  # that pandas adds to a repeated header


@dataclass(frozen=True)
class _Part:
    scorer: str
    individual: str
    name: str


def _start(source: Source) -> str:
    return source.text[:1_000_000].replace("\r", "\n")


def _recognises(source: Source) -> bool:
    start = _start(source)
    return bool(_BODY_PARTS.search(start) and _COORDS.search(start))


def _header(source: Source) -> tuple[TableHeader, dict[_Part, dict[str, int]]]:
    """The last header row, and the places of each body part's columns, by axis."""
    found = _BODY_PARTS.search(_start(source))
    rows = split_rows(source, found[1]) if found else []
    levels = {row.cells[0].lower(): row for row in rows if row.cells[0].lower() in _LEVELS}
    if not {"bodyparts", "coords"} <= levels.keys():
        raise source.error("it has no header rows for bodyparts and coords, as DeepLabCut writes")
    last = max(levels.values(), key=lambda row: row.line)

    def cell(level: str, place: int) -> str:
        cells = levels[level].cells if level in levels else []
        return normalised(cells[place]) if place < len(cells) else ""

    parts: defaultdict[_Part, dict[str, int]] = defaultdict(dict)
    titles, scorers = ["the frame"], {cell("scorer", at) for at in range(len(last.cells))}
    for place in range(1, len(last.cells)):
        scorer, individual, name, axis = (cell(level, place) for level in _LEVELS)
        titles.append(f"{individual} {name} {axis}".strip() or scorer)
        if axis.lower() not in _AXES:
            continue
        if (first := _COPY_NUMBER.sub("", scorer)) in scorers:
            scorer = first
        if parts[_Part(scorer, individual, name)].setdefault(axis.lower(), place) != place:
            raise source.error(f"two columns are named {quoted(titles[-1])}", last.line)
    for part, axes in parts.items():
        if "z" in axes:
            raise source.error(THREE_D, last.line)
        if not part.name or not {"x", "y"} <= axes.keys():
            raise source.error(f"{quoted(part.name)} needs a name, an x and a y column", last.line)
    if not parts:
        raise source.error("the header names no body parts", last.line)
    columns = {str(place): place for axes in parts.values() for place in axes.values()}
    # "y" is there so that a short row is refused.
    columns |= {"y": max(columns.values())}
    stated = dict.fromkeys(columns.values(), "coordinate")
    return TableHeader(last.line, last.delimiter, titles, columns, stated), dict(parts)


def _frames(table: ParsedTable) -> list[str]:
    """The image of each row. Newer files split its path over three columns."""
    count = 1 + sum(1 for _ in takewhile(lambda title: not title, table.header.cells[1:]))
    paths = zip(*(table.cells_at(place) for place in range(count)), strict=True)
    names = [normalised("/".join(filter(None, path))).replace("\\", "/") for path in paths]
    if "" in names:
        raise table.error(names.index(""), "the row names no image")
    stem = table.source.path.stem
    return [f"{stem} frame {name}" if name.isdecimal() else name for name in names]


def _read(source: Source) -> Contents:
    header, parts = _header(source)
    table = ParsedTable(source, header)
    if not len(table):
        raise table.header_error("there are no rows below the header")
    check_landmarks([len(parts)] * len(table), source.path)
    frames = _frames(table)
    placed: defaultdict[tuple[int, str, str], list[MarkEntry]] = defaultdict(list)
    items: dict[tuple[int, str], ItemEntry] = {}
    several = len({part.individual for part in parts}) > 1
    for part, axes in cancellable(parts.items()):
        points = table.numbers(str(axes["x"]), str(axes["y"]), optional=True)
        if "likelihood" in axes:  # a part that was not found is written 0,0,0
            missed = (points == 0).all(axis=1) & (table.values(str(axes["likelihood"]))[:, 0] == 0)
            points[missed] = np.nan
        for row, place in enumerate(points.tolist()):
            if (row, part.individual) not in items:
                items[row, part.individual] = _specimen(frames[row], part.individual, several)
            name, line = items[row, part.individual].name, table.lines[row]
            mark = MarkEntry(name, part.name, point_or_none(place), part.scorer, line=line)
            placed[row, part.individual, part.scorer].append(mark)
    kept = [key for key in placed if any(mark.point for mark in placed[key])]
    kept.sort(key=lambda key: key[0])
    warnings = []
    marked = {row for row, _, _ in kept}
    if bare := [frame for row, frame in enumerate(frames) if row not in marked]:
        warnings.append(
            f"{source.path.name}: skipped {counted(len(bare), 'frame')} with no point: "
            f"{listed(bare, 3)}."
        )
    is_predicted = any("likelihood" in axes for axes in parts.values())
    others = [title for at, title in enumerate(header.cells) if at and at not in header.roles]
    if others := [*filter(None, others), *["likelihood"] * is_predicted]:
        warnings.append(f"Columns of {source.path.name} that were not read: {listed(others)}.")
    return Contents(
        path=source.path,
        items=list(dict.fromkeys(items[row, individual] for row, individual, _ in kept)),
        marks=[mark for key in kept for mark in placed[key]],
        prediction_sign="it gives a likelihood for each point" if is_predicted else "",
        is_predicted=is_predicted,
        warnings=warnings,
    )


def _specimen(frame: str, individual: str, several: bool) -> ItemEntry:
    """A frame, or one of the animals on it."""
    image = frame if path_parts(frame)[-1] != frame.rpartition("/")[2] else ""
    fields = {"individual": individual} if individual else {}
    name = f"{frame} {individual}" if several else frame
    return ItemEntry(name, image_name=image, y_up=False, fields=fields)


DEEPLABCUT = Format(
    name="deeplabcut",
    title="DeepLabCut table",
    suffixes=(".csv", ".tsv", ".txt"),
    recognises=_recognises,
    read=one_by_one(_read),
)
