"""One text file per image, with one line per box: `class [score] a b c d [difficult]`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.boxes.box_folders import (
    file_names,
    lost_flags,
    one_set,
    renamed_files,
    stems,
)
from gcm_studio.formats.boxes.box_lines import BoxLines, mostly
from gcm_studio.formats.boxes.box_rules import check_pixels, corners_from_sizes, sizes_from_corners
from gcm_studio.formats.boxes.yolo_lines import looks_like_yolo
from gcm_studio.formats.contents import ClassEntry, Contents, coded
from gcm_studio.formats.format import Format, Written
from gcm_studio.formats.parsing.numbers import LARGEST, NumberError, read_numbers
from gcm_studio.formats.source import Source, once_per_source
from gcm_studio.geometry.arrays import Floats
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, quoted

_NUMBER = re.compile(r"[+\-−]?(\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?|[+-]?(nan|inf)", re.IGNORECASE)
_DIFFICULT = "difficult"


@dataclass(frozen=True, slots=True)
class _Parts:
    label: str
    values: list[str]
    difficult: bool


def _split(text: str) -> _Parts:
    words = text.split()
    difficult = len(words) > 1 and words[-1].lower() == _DIFFICULT
    words = words[:-1] if difficult else words
    start = len(words)
    while start > 1 and _NUMBER.fullmatch(words[start - 1]):
        start -= 1
    return _Parts(" ".join(words[:start]).strip('"'), words[start:], difficult)


@once_per_source
def _recognises(source: Source) -> bool:
    def fits(line: str) -> bool:
        last_words = line.split()[1:][-5:]
        return sum(bool(_NUMBER.fullmatch(word)) for word in last_words) > 2

    return not looks_like_yolo(source) and mostly(fits, source)


def _values(lines: BoxLines, rows: list[_Parts]) -> Floats:
    """The numbers of the lines: (rows, 4), or (rows, 5) with the score first."""
    for row, parts in enumerate(rows):
        if len(parts.values) not in (4, 5):
            found = counted(len(parts.values), "number")
            cause = f"expected a class, perhaps a score, and 4 numbers; it ends in {found}"
            raise lines.error(row, cause)
    lines.require_alike(np.array([len(parts.values) == 5 for parts in rows], dtype=bool))
    width = len(rows[0].values) if rows else 4
    try:
        return read_numbers([cell for parts in rows for cell in parts.values]).reshape(-1, width)
    except NumberError as fault:
        raise lines.error(fault.index // width, f"a value {fault}") from fault


def _read(sources: Sequence[Source], *, sizes: bool) -> Iterator[Contents]:
    lines = BoxLines(sources)
    rows = [_split(text) for text in cancellable(lines.texts)]
    values = _values(lines, rows)
    boxes, is_run = values[:, -4:], values.shape[1] == 5
    check_pixels(boxes, lines.error)
    labels, class_index = coded(parts.label for parts in rows)
    corners = corners_from_sizes(boxes) if sizes else boxes
    table = lines.table(list(map(ClassEntry, labels)), class_index, corners)
    if not (usable := np.abs(values[:, 0]) < LARGEST).all():
        raise lines.error(int(usable.argmin()), "the score is not a usable number")
    difficult = np.array([parts.difficult for parts in rows], dtype=bool)
    table = replace(table, scores=values[:, 0] if is_run else None, difficult=difficult)
    yield lines.contents(table)


def _write(contents: Contents, *, sizes: bool) -> Written:
    boxes = one_set(contents, "Text files")
    for entry in boxes.classes:
        if _split(f"{entry.name} 0").label != entry.name or entry.name.startswith("#"):
            raise StudioError(f"Text files cannot hold the class name {quoted(entry.name)}.")
    values = sizes_from_corners(boxes.corners) if sizes else boxes.corners
    values = values if boxes.scores is None else np.column_stack([boxes.scores, values])
    texts: list[list[str]] = [[] for _ in boxes.images]
    for row, numbers in enumerate(values.tolist()):
        words = [boxes.classes[boxes.class_index[row]].name, *map(repr, numbers)]
        if boxes.difficult is not None and boxes.difficult[row]:
            words.append(_DIFFICULT)
        texts[boxes.image_index[row]].append(" ".join(words) + "\n")
    places = stems(boxes.images)
    files = zip(file_names(places, ".txt"), texts, strict=True)
    warnings = lost_flags(boxes, "Text files", "crowd")
    warnings += renamed_files(boxes.images, places, ".txt")
    return Written({name: "".join(text).encode() for name, text in files}, warnings)


def _format(name: str, title: str, *, sizes: bool) -> Format:
    return Format(
        name=name,
        title=title,
        suffixes=(".txt",),
        recognises=_recognises,
        read=partial(_read, sizes=sizes),
        write=partial(_write, sizes=sizes),
        subjects=("boxes",),
        file_per_image=True,
    )


XYXY = _format("text-xyxy", "Text files: left, top, right, bottom", sizes=False)
XYWH = _format("text-xywh", "Text files: left, top, width, height", sizes=True)
