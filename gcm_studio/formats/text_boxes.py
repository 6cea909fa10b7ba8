"""One text file an image, with a line a box: `class [score] a b c d [difficult]`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from gcm_studio.errors import InputError, StudioError
from gcm_studio.formats.box_folders import file_names, lost_flags, one_set, stems
from gcm_studio.formats.box_rules import (
    check_corners,
    check_pixels,
    corners_from_sizes,
    sizes_from_corners,
)
from gcm_studio.formats.contents import BoxTable, ClassEntry, Contents, ItemEntry, Pass, coded
from gcm_studio.formats.format import Format, Written
from gcm_studio.formats.naming import counted, quoted
from gcm_studio.formats.numbers import LARGEST, NumberError, read_numbers
from gcm_studio.formats.source import Source
from gcm_studio.formats.stopping import stoppable
from gcm_studio.formats.yolo_lines import looks_like_yolo

_NUMBER = re.compile(r"[+\-−]?(\d[\d.,]*|[.,]\d+)(e[+-]?\d+)?|[+-]?(nan|inf)", re.IGNORECASE)
_DIFFICULT = "difficult"


@dataclass(frozen=True, slots=True)
class _Line:
    image: int
    number: int
    label: str
    values: list[str]
    difficult: bool


def _split(image: int, number: int, text: str) -> _Line:
    words = text.split()
    difficult = len(words) > 1 and words[-1].lower() == _DIFFICULT
    words = words[:-1] if difficult else words
    start = len(words)
    while start > 1 and _NUMBER.fullmatch(words[start - 1]):
        start -= 1
    return _Line(image, number, " ".join(words[:start]).strip('"'), words[start:], difficult)


def _lines(source: Source, image: int = 0) -> Iterator[_Line]:
    for number, text in enumerate(stoppable(source.text.splitlines()), start=1):
        if text.strip() and not text.lstrip().startswith("#"):
            yield _split(image, number, text)


def _recognises(source: Source) -> bool:
    lines = (line.split() for line in source.text[:4000].splitlines())
    early = [words for words in lines if words and not words[0].startswith("#")][:6]
    fitting = sum(sum(bool(_NUMBER.fullmatch(w)) for w in words[1:][-5:]) > 2 for words in early)
    return fitting > 0 and 2 * fitting >= len(early) and not looks_like_yolo(source)


def _read(sources: Sequence[Source], *, sizes: bool) -> Iterator[Contents]:
    lines = [line for image, source in enumerate(sources) for line in _lines(source, image)]

    def error(row: int, cause: str) -> InputError:
        return sources[lines[row].image].error(cause, lines[row].number)

    width = len(lines[0].values) if lines else 4
    for row, line in enumerate(lines):
        if len(line.values) not in (4, 5):
            found = counted(len(line.values), "number")
            raise error(
                row, f"expected a class, perhaps a score, and 4 numbers; it ends in {found}"
            )
        if len(line.values) != width:
            first = sources[lines[0].image].path.name
            has = "has a score" if width == 4 else "has no score"
            raise error(row, f"this box {has}, unlike the first in {first}")
    try:
        cells = [cell for line in lines for cell in line.values]
        values = read_numbers(cells).reshape(-1, width)
    except NumberError as fault:
        raise error(fault.index // width, f"a value {fault}") from fault
    check_pixels(values[:, -4:], error)
    corners = corners_from_sizes(values[:, -4:]) if sizes else values[:, -4:]
    check_corners(corners, error)
    if not (usable := np.abs(values[:, 0]) < LARGEST).all():
        raise error(int(usable.argmin()), "the score is not a usable number")
    classes, class_index = coded(line.label for line in lines)
    boxes = BoxTable(
        images=[ItemEntry(source.path.stem) for source in sources],
        classes=[ClassEntry(name) for name in classes],
        image_index=np.array([line.image for line in lines], dtype=np.int64),
        class_index=class_index,
        corners=corners,
        difficult=np.array([line.difficult for line in lines], dtype=bool),
        finished=[(image, Pass()) for image in range(len(sources))],
    )
    folder = sources[0].path.parent
    if width == 5:
        yield Contents(path=folder, detections=replace(boxes, scores=values[:, 0]))
    else:
        yield Contents(path=folder, boxes=boxes)


def _write(contents: Contents, *, sizes: bool) -> Written:
    boxes = one_set(contents, "Text files")
    for entry in boxes.classes:
        line = _split(0, 0, f"{entry.name} 0")
        if line.label != entry.name or entry.name.startswith("#"):
            raise StudioError(f"Text files cannot hold the class name {quoted(entry.name)}.")
    values = sizes_from_corners(boxes.corners) if sizes else boxes.corners
    values = values if boxes.scores is None else np.column_stack([boxes.scores, values])
    texts: list[list[str]] = [[] for _ in boxes.images]
    for row, numbers in enumerate(values.tolist()):
        words = [boxes.classes[boxes.class_index[row]].name, *map(repr, numbers)]
        words += [_DIFFICULT] if boxes.difficult is not None and boxes.difficult[row] else []
        texts[boxes.image_index[row]].append(" ".join(words) + "\n")
    files = zip(file_names(boxes.images, stems(boxes.images), ".txt"), texts, strict=True)
    warnings = lost_flags(boxes, "Text files", "crowd")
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
