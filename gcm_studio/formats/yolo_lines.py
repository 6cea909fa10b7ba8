"""Reading YOLO: a text file an image, with lines of `class x y width height [score]`.

The numbers are fractions of the image, and x, y is the box's centre.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.box_rules import check_corners
from gcm_studio.formats.class_names import has_keypoints
from gcm_studio.formats.contents import BoxTable, ClassEntry, Contents, ItemEntry, Pass
from gcm_studio.formats.naming import counted, quoted
from gcm_studio.formats.numbers import NumberError, read_numbers
from gcm_studio.formats.source import Source
from gcm_studio.formats.stopping import stoppable
from gcm_studio.geometry.arrays import Floats

_CLASS = re.compile(r"([0-9]{1,5})(\.0*)?")
_FRACTION = re.compile(r"[+-]?([01]?[.,][0-9]+(e-[0-9]+)?|[01]|[0-9][.0-9]*e-[0-9]+)", re.I)
_FAR_OUTSIDE = 2.0  # a fraction over this is taken for pixels
_OVERHANG = 0.02  # how far rounding may put a box past the image's edge


@dataclass(frozen=True, slots=True)
class _Line:
    image: int
    number: int
    words: list[str]


def _lines(text: str, image: int = 0) -> Iterator[_Line]:
    for number, line in enumerate(stoppable(text.splitlines()), start=1):
        if words := line.partition("#")[0].split():
            yield _Line(image, number, words)


def looks_like_yolo(source: Source) -> bool:
    def fits(words: list[str]) -> bool:
        fractions = [word for word in words[1:5] if _FRACTION.fullmatch(word)]
        has_decimals = any(len(word) > 1 for word in fractions)
        are_all = len(fractions) == len(words[1:5]) > 2
        return bool(_CLASS.fullmatch(words[0])) and are_all and has_decimals

    early = [fits(line.words) for line in _lines(source.text[:2000])][:6]
    return any(early) and 2 * sum(early) >= len(early)


def _corners(boxes: Floats) -> Floats:
    return np.hstack([boxes[:, :2] - boxes[:, 2:4] / 2, boxes[:, :2] + boxes[:, 2:4] / 2])


def _share_outside(boxes: Floats) -> float:
    return float((np.abs(_corners(boxes) - 0.5) > 0.5 + _OVERHANG).any(axis=1).mean())


def _score_comes_first(values: Floats) -> bool:
    """YOLO puts it last and some tools first. The wrong reading throws boxes off the image."""
    return _share_outside(values[:, :4]) > 0.1 + 2 * _share_outside(values[:, 1:])


def _box_and_score(values: Floats, *, keypoints: bool) -> list[float]:
    """x, y, width, height and score (NaN if none) from a line of any of YOLO's tasks."""
    if len(values) == 5:
        return list(values)
    if len(values) == 4 or keypoints:
        return [*values[:4], np.nan]
    points = values[: len(values) // 2 * 2].reshape(-1, 2)
    low, high = points.min(axis=0), points.max(axis=0)
    return [*(low + high) / 2, *(high - low), values[-1] if len(values) % 2 else np.nan]


def read_yolo(sources: Sequence[Source]) -> Iterator[Contents]:
    folder = sources[0].path.parent
    lines = [line for image, source in enumerate(sources) for line in _lines(source.text, image)]

    def error(row: int, cause: str) -> InputError:
        return sources[lines[row].image].error(cause, lines[row].number)

    for row, line in enumerate(lines):
        if not _CLASS.fullmatch(line.words[0]):
            raise error(row, f"the class is {quoted(line.words[0])}, but must be a number from 0")
        if len(line.words) < 5:
            found = counted(len(line.words) - 1, "number")
            raise error(row, f"expected a class and 4 numbers; it has {found}")
    ends = np.cumsum([len(line.words) - 1 for line in lines], dtype=np.int64)
    try:
        cells = [word for line in lines for word in line.words[1:]]
        flat = read_numbers(cells, comma_is_decimal=True)
    except NumberError as fault:
        raise error(int(ends.searchsorted(fault.index, "right")), f"a value {fault}") from fault
    if not (usable := np.abs(flat) <= _FAR_OUTSIDE).all():
        cause = f"{quoted(cells[int(usable.argmin())])} is not a fraction of the image"
        raise error(int(ends.searchsorted(usable.argmin(), "right")), cause)

    warnings = []
    longer = sum(len(line.words) > 6 for line in lines)
    keypoints = longer > 0 and (has_keypoints(folder) or bool((flat == 2).any()))  # 2: visible
    if longer:
        fate = "their keypoints were skipped" if keypoints else "each was read as its upright box"
        kind = "pose" if keypoints else "outline"
        warnings.append(f"{folder.absolute().name} holds {counted(longer, kind)}: {fate}.")
    rows = [_box_and_score(own, keypoints=keypoints) for own in np.split(flat, ends)[:-1]]
    values = np.array(rows, dtype=np.float64).reshape(-1, 5)
    scored = ~np.isnan(values[:, 4])
    if (odd := scored != scored[:1]).any():
        has = "has no score" if scored[0] else "has a score"
        first = sources[lines[0].image].path.name
        raise error(int(odd.argmax()), f"this box {has}, unlike the first in {first}")
    if scored.any() and not longer and _score_comes_first(values):
        values = np.roll(values, -1, axis=1)
        warnings.append(
            f"{folder.absolute().name}: the score was taken to come before each box, "
            "because the boxes would otherwise leave their images."
        )
    corners = _corners(values)
    check_corners(corners, error)
    numbers = np.array([int(float(line.words[0])) for line in lines], dtype=np.int64)
    used, class_index = np.unique(numbers, return_inverse=True)
    boxes = BoxTable(
        images=[ItemEntry(source.path.stem) for source in sources],
        classes=[ClassEntry(str(number), str(number)) for number in used.tolist()],
        image_index=np.array([line.image for line in lines], dtype=np.int64),
        class_index=class_index,
        corners=corners,
        finished=[(image, Pass()) for image in range(len(sources))],
        in_fractions=True,
    )
    if scored.any():
        run = replace(boxes, scores=values[:, 4])
        yield Contents(path=folder, detections=run, warnings=warnings)
    else:
        yield Contents(path=folder, boxes=boxes, warnings=warnings)
