"""Reading YOLO: one text file per image, with lines of `class x y width height [score]`.

The numbers are fractions of the image, and x, y is the box's centre.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats import limits
from gcm_studio.formats.boxes.box_lines import BoxLines, mostly
from gcm_studio.formats.boxes.class_names import keypoint_width
from gcm_studio.formats.contents import ClassEntry, Contents
from gcm_studio.formats.parsing.numbers import NumberError, read_numbers
from gcm_studio.formats.source import Source
from gcm_studio.geometry.arrays import Floats
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, quoted

_DECIMAL = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]+)?", re.IGNORECASE)
_FAR_OUTSIDE = 2.0  # a fraction over this is taken for pixels
_VISIBLE = 2.0  # a keypoint's flag, which no outline has
_OVERHANG = 0.02  # how far rounding may put a box past the image's edge


def _words(line: str) -> list[str]:
    return line.partition("#")[0].split()


def _value(word: str) -> float:
    """The word as a number, or NaN if it is none."""
    return float(word.replace(",", ".")) if _DECIMAL.fullmatch(word) else math.nan


def _is_class(word: str) -> bool:
    """Whether a word is a class number, which `numpy.savetxt` writes with an exponent.

    >>> [_is_class(word) for word in ("12", "1.2e+01", "1.2", "-1", "cat")]
    [True, True, False, False, False]
    """
    number = _value(word)
    return number.is_integer() and 0 <= number < limits.CLASSES.most


def looks_like_yolo(source: Source) -> bool:
    def fits(line: str) -> bool:
        label, *box = _words(line)[:5]
        are_fractions = len(box) > 2 and all(abs(_value(word)) < _FAR_OUTSIDE for word in box)
        return _is_class(label) and are_fractions and any(len(word) > 1 for word in box)

    return mostly(fits, source)


def _corners(boxes: Floats) -> Floats:
    return np.hstack([boxes[:, :2] - boxes[:, 2:4] / 2, boxes[:, :2] + boxes[:, 2:4] / 2])


def _share_outside(boxes: Floats) -> float:
    return float((np.abs(_corners(boxes) - 0.5) > 0.5 + _OVERHANG).any(axis=1).mean())


def _score_comes_first(values: Floats) -> bool:
    """Whether the score precedes the box: the wrong reading puts boxes outside the image."""
    return _share_outside(values[:, :4]) > 0.1 + 2 * _share_outside(values[:, 1:])


def _box_and_score(values: Floats, keypoint: int) -> list[float]:
    """x, y, width, height and score (NaN if none) from a line of any of YOLO's tasks.

    `keypoint` is how many numbers each point of a pose has, or 0 if longer lines are outlines.
    """
    if len(values) <= 5 or keypoint:
        has_score = len(values) == 5 or (keypoint and (len(values) - 4) % keypoint == 1)
        return [*values[:4], values[-1] if has_score else np.nan]
    points = values[: len(values) // 2 * 2].reshape(-1, 2)
    low, high = points.min(axis=0), points.max(axis=0)
    return [*(low + high) / 2, *(high - low), values[-1] if len(values) % 2 else np.nan]


def _fractions(lines: BoxLines, rows: list[list[str]]) -> list[Floats]:
    """The numbers after each row's class."""
    for row, words in enumerate(cancellable(rows)):
        if not _is_class(words[0]):
            cause = f"the class is {quoted(words[0])}, but must be a number from 0"
            raise lines.error(row, cause)
        if len(words) < 5:
            found = counted(len(words) - 1, "number")
            raise lines.error(row, f"expected a class and 4 numbers; it has {found}")
    cells = [word for words in rows for word in words[1:]]
    ends = np.cumsum([len(words) - 1 for words in rows], dtype=np.int64)

    def error(cell: int, cause: str) -> InputError:
        return lines.error(int(ends.searchsorted(cell, "right")), cause)

    try:
        flat = read_numbers(cells, comma_is_decimal=True)
    except NumberError as fault:
        raise error(fault.index, f"a value {fault}") from fault
    if not (usable := np.abs(flat) <= _FAR_OUTSIDE).all():
        cell = int(usable.argmin())
        raise error(cell, f"{quoted(cells[cell])} is not a fraction of the image")
    return np.split(flat, ends)[:-1]


def _keypoint_width(folder: Path, longer: list[Floats]) -> int:
    return keypoint_width(folder) or (3 if any(_VISIBLE in values for values in longer) else 0)


def read_yolo(sources: Sequence[Source]) -> Iterator[Contents]:
    lines = BoxLines(sources)
    name, rows = lines.folder.absolute().name, [_words(text) for text in lines.texts]
    fractions = _fractions(lines, rows)
    warnings, keypoint = [], 0
    if longer := [values for values in fractions if len(values) > 5]:
        keypoint = _keypoint_width(lines.folder, longer)
        outcome = "their keypoints were skipped" if keypoint else "each was read as its upright box"
        kind = "pose" if keypoint else "outline"
        warnings.append(f"{name} holds {counted(len(longer), kind)}: {outcome}.")
    values = np.array([_box_and_score(own, keypoint) for own in fractions]).reshape(-1, 5)
    scored = ~np.isnan(values[:, 4])
    lines.require_alike(scored)
    is_run = bool(scored.any())
    if is_run and not longer and _score_comes_first(values):
        values = np.roll(values, -1, axis=1)
        warnings.append(
            f"{name}: the score was taken to come before each box, "
            "because the boxes would otherwise leave their images."
        )
    numbers = np.array([int(_value(words[0])) for words in rows], dtype=np.int64)
    used, class_index = np.unique(numbers, return_inverse=True)
    classes = [ClassEntry(str(number), str(number)) for number in used.tolist()]
    table = lines.table(classes, class_index, _corners(values))
    table = replace(table, scores=values[:, 4] if is_run else None, in_fractions=True)
    yield Contents(path=lines.folder, warnings=warnings).with_table(table, is_run=is_run)
