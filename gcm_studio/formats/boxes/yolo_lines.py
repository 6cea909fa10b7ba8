"""Reading YOLO: one text file per image, with lines of `class x y width height [score] [id]`.

The numbers are fractions of the image, and x, y is the box's centre.
"""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats import limits
from gcm_studio.formats.boxes.box_lines import BoxLines, mostly
from gcm_studio.formats.boxes.yolo_layout import (
    LineLayout,
    corners_of_centres,
    layout_of,
    run_folders,
    share_outside,
)
from gcm_studio.formats.boxes.yolo_shapes import shape_extras
from gcm_studio.formats.contents import ClassEntry, Contents
from gcm_studio.formats.parsing.numbers import NumberError, read_numbers
from gcm_studio.formats.pose.box_poses import are_too_many
from gcm_studio.formats.pose.yolo_keypoints import KeypointDescription, keypoints_near, read_poses
from gcm_studio.formats.source import Source, once_per_source
from gcm_studio.geometry.arrays import Floats
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, quoted

_DECIMAL = re.compile(r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)(e[+-]?[0-9]+)?", re.IGNORECASE)
_FAR_OUTSIDE = 2.0  # a fraction over this is taken for pixels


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


@once_per_source
def looks_like_yolo(source: Source) -> bool:
    def fits(line: str) -> bool:
        label, *box = _words(line)[:5]
        are_fractions = len(box) > 2 and all(abs(_value(word)) < _FAR_OUTSIDE for word in box)
        return _is_class(label) and are_fractions and any(len(word) > 1 for word in box)

    return mostly(fits, source)


def _score_comes_first(values: Floats) -> bool:
    """Whether the score precedes the box: the wrong reading puts boxes outside the image."""
    return share_outside(values[:, :4]) > 0.1 + 2 * share_outside(values[:, 1:])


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
    usable = np.abs(flat) <= _FAR_OUTSIDE
    lasts = ends[np.diff(ends, prepend=0) > 4] - 1
    usable[lasts] |= np.isfinite(flat[lasts]) & (flat[lasts] == flat[lasts].round())  # a track's id
    if not usable.all():
        cell = int(usable.argmin())
        raise error(cell, f"{quoted(cells[cell])} is not a fraction of the image")
    return np.split(flat, ends)[:-1]


def _remarks(name: str, layout: LineLayout, shapes: int, *, is_run: bool) -> list[str]:
    remarks = []
    if shapes and not layout.keypoint:
        kind = counted(shapes, "polygon")
        rest = "A run keeps only the box." if is_run else "Only the box is shown and edited."
        remarks.append(f"{name} holds {kind}, each read with its upright box. {rest}")
    if layout.tracked:
        remarks.append(
            f"{name}: the number that ends a line was taken for a track's id, and is not kept."
        )
    return remarks


def read_yolo(sources: Sequence[Source]) -> Iterator[Contents]:
    lines = BoxLines(sources)
    name, rows = lines.folder.absolute().name, [_words(text) for text in lines.texts]
    fractions = _fractions(lines, rows)
    is_long = any(len(values) > 5 for values in fractions)
    stated = keypoints_near(lines.folder) if is_long else KeypointDescription()
    layout = layout_of(lines.folder, fractions, stated)
    parts = [layout.parts(own) for own in cancellable(fractions)]
    for row, (_, shape, score) in enumerate(parts):
        if len(shape) % (layout.keypoint or 2) or (np.abs([*shape, score]) > _FAR_OUTSIDE).any():
            raise lines.error(row, "its numbers make no box, polygon or pose like the others")
    values = np.array([(*box, score) for box, _, score in parts]).reshape(-1, 5)
    shapes = sum(len(shape) > 0 for _, shape, _ in parts)
    scored = ~np.isnan(values[:, 4])
    lines.require_alike(scored)
    is_run = bool(scored.any())
    warnings = _remarks(name, layout, shapes, is_run=is_run)
    if is_run and not shapes and _score_comes_first(values):
        values = np.roll(values, -1, axis=1)
        warnings.append(
            f"{name}: the score was taken to come before each box, "
            "because the boxes would otherwise leave their images."
        )
    numbers = np.array([int(_value(words[0])) for words in rows], dtype=np.int64)
    used, class_index = np.unique(numbers, return_inverse=True)
    classes = [ClassEntry(str(number), str(number)) for number in used.tolist()]
    table = lines.table(classes, class_index, corners_of_centres(values))
    table = replace(table, scores=values[:, 4] if is_run else None, in_fractions=True)
    if shapes and not is_run:
        table = replace(table, extras=[shape_extras(own, layout.keypoint) for _, own, _ in parts])
    count = max(len(own) for _, own, _ in parts) // layout.keypoint if layout.keypoint else 0
    if count and not are_too_many(len(parts), count, lines.folder, warnings):
        poses = read_poses([own for _, own, _ in parts], layout.keypoint, stated, warnings)
        table = replace(table, poses=poses)
        if not stated.names and not is_run:
            warnings.append(
                f"Nothing names the keypoints of {name}, so they go by their order. Names can "
                "come from kpt_names in data.yaml, or from keypoints.txt."
            )
    # With no scores, only these show that a model drew the boxes.
    saved_in = "/".join(run_folders(lines.folder))
    sign = f"it lies in {saved_in}" if saved_in else "its lines have track ids" * layout.tracked
    is_rated = table.poses is not None and bool((table.poses.points[..., 2] % 1 > 0).any())
    sign = sign or ("its keypoints have confidences" if is_rated else "")
    yield replace(lines.contents(table, warnings), prediction_sign=sign, is_predicted=is_rated)
