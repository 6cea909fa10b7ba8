"""True boxes and detections as columns, from COCO dicts or from a dict of arrays for each image."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.metrics.detections.ranking import place_among_equals
from gcm_studio.project.arrays.arguments import as_list, as_numbers, from_tensor

BOX_FORMATS = ("xyxy", "xywh", "cxcywh")


@dataclass(frozen=True, eq=False)
class BoxColumns:
    """n boxes, in the order given."""

    image: Ints  # (n) numbered from 0
    label: Ints  # (n) likewise
    corners: Floats  # (n, 4)
    numbers: dict[str, Floats]  # (n) each: "score", or else "area", "iscrowd" and "difficult"


@dataclass(frozen=True, eq=False)
class GivenBoxes:
    truth: BoxColumns
    detections: BoxColumns
    images: int
    classes: list[Any]  # as the caller names them
    true_ids: NDArray[Any]  # what a match calls each true box
    per_image: bool  # whether results go by image, as the detections came


_OPTIONAL = {"area": np.nan, "iscrowd": 0.0, "difficult": 0.0}


def read_boxes(truth: Any, detections: Any, box_format: str) -> GivenBoxes:
    if box_format not in BOX_FORMATS:
        raise StudioError(f"box_format: give one of {', '.join(BOX_FORMATS)}, not {box_format}.")
    if isinstance(truth, Mapping):
        return _from_coco(truth, detections)
    if not isinstance(truth, list | tuple):
        raise StudioError(
            "truth: give a COCO dict, or a list with a dict for each image, "
            f"not {type(truth).__name__}."
        )
    return _from_images(truth, as_list("detections", detections), box_format)


def _from_coco(truth: Mapping[str, Any], detections: Any) -> GivenBoxes:
    for key in ("images", "annotations", "categories"):
        if key not in truth:
            raise StudioError(f'truth: a COCO dict needs "{key}".')
    if isinstance(detections, Mapping) and "annotations" in detections:
        detections = detections["annotations"]
    # By rising id, which is how pycocotools breaks ties of score.
    images, classes = (_sorted_ids(f'truth["{k}"]', truth[k]) for k in ("images", "categories"))

    def columns(name: str, rows: list[Any], numbers: dict[str, Floats]) -> BoxColumns:
        return BoxColumns(
            _numbered(name, rows, "image_id", images),
            _numbered(name, rows, "category_id", classes),
            _corners(name, _bboxes(name, _column(name, rows, "bbox")), "xywh"),
            numbers,
        )

    name, found = 'truth["annotations"]', as_list("detections", detections)
    true = as_list(name, truth["annotations"])
    given = columns(name, true, {})
    for key, default in _OPTIONAL.items():
        values = [row.get(key, default) for row in true]
        given.numbers[key] = _one_each(f'{name}, "{key}"', values, len(true))
    scores = _one_each('detections, "score"', _column("detections", found, "score"), len(found))
    return GivenBoxes(
        given,
        columns("detections", found, {"score": scores}),
        len(images),
        classes,
        np.arange(len(true)),
        per_image=False,
    )


def _column(name: str, rows: Sequence[Any], key: str) -> list[Any]:
    try:
        return list(map(itemgetter(key), rows))
    except (KeyError, TypeError, IndexError):
        at = next(n for n, row in enumerate(rows) if not (isinstance(row, Mapping) and key in row))
        raise StudioError(f'{name}[{at}]: it must be a dict with "{key}".') from None


def _sorted_ids(name: str, entries: Any) -> list[Any]:
    try:
        return sorted(set(_column(name, as_list(name, entries), "id")))
    except TypeError:
        raise StudioError(f"{name}: the ids must be all numbers, or all text.") from None


def _numbered(name: str, rows: list[Any], key: str, ids: list[Any]) -> Ints:
    numbers = {id_: number for number, id_ in enumerate(ids)}
    try:
        return np.fromiter(map(numbers.__getitem__, map(itemgetter(key), rows)), np.int64)
    except (KeyError, TypeError, IndexError):
        given = enumerate(_column(name, rows, key))
        at, id_ = next((n, v) for n, v in given if not np.isscalar(v) or v not in numbers)
        raise StudioError(f"{name}[{at}]: the truth has no {key} {id_!r:.40}.") from None


def _bboxes(name: str, boxes: list[Any]) -> Floats:
    try:
        if set(map(len, boxes)) <= {4} and str not in set(map(type, boxes)):
            return np.fromiter(chain.from_iterable(boxes), float, 4 * len(boxes)).reshape(-1, 4)
    except (TypeError, ValueError):
        pass
    raise StudioError(f'{name}: each "bbox" must be four numbers: x, y, width and height.')


def _one_each(name: str, values: Any, count: int) -> Floats:
    numbers = as_numbers(name, values)
    if numbers.shape != (count,):
        raise StudioError(f"{name}: its shape is {numbers.shape}, and must be ({count},).")
    return numbers


def _corners(name: str, boxes: Floats, box_format: str, image: Ints | None = None) -> Floats:
    """`boxes` is changed in place. With `image`, an error names that, and not the row."""
    if box_format == "cxcywh":
        boxes[:, :2] -= boxes[:, 2:] / 2
    if box_format != "xyxy":
        boxes[:, 2:] += boxes[:, :2]
    good: Bools = (boxes[:, 2] >= boxes[:, 0]) & (boxes[:, 3] >= boxes[:, 1])
    if not (good.all() and np.isfinite(boxes).all()):
        row = int((good & np.isfinite(boxes).all(axis=1)).argmin())
        raise StudioError(
            f"{name}[{row if image is None else image[row]}]: read as {box_format}, a box has a "
            "negative width or height, or a number that is not finite."
        )
    return boxes


def _from_images(truth: Sequence[Any], detections: list[Any], box_format: str) -> GivenBoxes:
    if len(truth) != len(detections):
        raise StudioError(
            f"detections: there are {len(detections):,} images, but {len(truth):,} in the truth."
        )
    true_image, true_labels, true_corners, extras = _stacked("truth", truth, box_format)
    image, labels, corners, scores = _stacked("detections", detections, box_format)
    if len({one.dtype.kind == "U" for one in (*true_labels, *labels)}) > 1:
        raise StudioError('detections, truth: "labels" must be all numbers, or all text.')
    every = np.concatenate([*true_labels, *labels] or [np.zeros(0, int)])
    if every.dtype.kind == "f":  # as when they were a column of a detector's output
        if not (np.isfinite(every) & (every == every.round())).all():
            raise StudioError('detections, truth: "labels" must be whole numbers, or text.')
        every = every.astype(np.int64)
    classes = np.unique(every)
    label = np.searchsorted(classes, every)
    return GivenBoxes(
        BoxColumns(true_image, label[: len(true_image)], true_corners, extras),
        BoxColumns(image, label[len(true_image) :], corners, scores),
        len(truth),
        classes.tolist(),
        place_among_equals(true_image),
        per_image=True,
    )


def _stacked(
    name: str, images: Sequence[Any], box_format: str
) -> tuple[Ints, list[NDArray[Any]], Floats, dict[str, Floats]]:
    """Each box's image, the labels of each image that has boxes, the corners, and the numbers."""
    boxes = [
        _shaped(f'{name}[{at}]["boxes"]', own, None)
        for at, own in enumerate(_column(name, images, "boxes"))
    ]
    counts = list(map(len, boxes))

    def arrays(key: str, values: list[Any]) -> list[NDArray[Any]]:
        each = enumerate(zip(values, counts, strict=True))
        made = [_shaped(f'{name}[{at}]["{key}"]', own, count) for at, (own, count) in each]
        return [own for own in made if len(own)]

    def joined(key: str, values: list[Any]) -> Floats:
        return np.concatenate([np.zeros(0), *arrays(key, values)], dtype=float)

    numbers = {}
    if name == "detections":
        numbers["score"] = joined("scores", _column(name, images, "scores"))
    for key, default in _OPTIONAL.items() if name == "truth" else ():
        numbers[key] = np.full(sum(counts), default)
        if any(key in own for own in images):
            each = zip(images, counts, strict=True)
            numbers[key] = joined(key, [own.get(key, [default] * count) for own, count in each])
    image = np.repeat(np.arange(len(images)), counts)
    corners = _corners(name, np.concatenate([np.zeros((0, 4)), *boxes]), box_format, image)
    return image, arrays("labels", _column(name, images, "labels")), corners, numbers


def _shaped(name: str, values: Any, count: int | None) -> NDArray[Any]:
    """An array (count), or with no count (boxes, 4). Only labels may be text."""
    try:
        array = np.asarray(from_tensor(values))
    except ValueError:
        raise StudioError(f"{name}: it is not a regular array.") from None
    if array.dtype.kind == "O":  # as from a table's column
        array = np.array(array.tolist())
    if array.dtype.kind not in ("biufU" if name.endswith('["labels"]') else "biuf"):
        raise StudioError(f"{name}: give an array of numbers.")
    if count is None and not array.size:
        return np.zeros((0, 4))
    if array.shape[1:] != (4,) if count is None else array.shape != (count,):
        wanted = "(boxes, 4)" if count is None else f"({count},), one for each box"
        raise StudioError(f"{name}: its shape is {array.shape}, and must be {wanted}.")
    return array
