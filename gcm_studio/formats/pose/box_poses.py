"""The keypoints that come with boxes as instances and their marks, and the reverse."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gcm_studio.formats import limits
from gcm_studio.formats.contents import (
    AnnotatorRepeat,
    BoxTable,
    Contents,
    Instance,
    ItemEntry,
    MarkEntry,
    Poses,
)
from gcm_studio.formats.shapes.point_rows import landmark_name
from gcm_studio.geometry.boxes import Corners
from gcm_studio.text import distinct

ABSENT, OCCLUDED, VISIBLE = 0, 1, 2  # the flags of COCO and YOLO

_MARGIN = 0.1  # of the longer side of the points' extent, where nothing gives a box
_LEAST_MARGIN = 5.0  # pixels


def instances_in(table: BoxTable, file: Contents, *, is_run: bool) -> Contents:
    """The file with an instance for each of `table.poses.rows`, last among its items."""
    poses = table.poses
    assert poses is not None
    names = distinct(image.name or image.source_id for image in table.images)
    images = [ItemEntry(n, e.source_id) for n, e in zip(names, table.images, strict=True)]
    numbers: Counter[int] = Counter()
    items, marks = [], []
    for row in poses.rows:
        place, by = int(table.image_index[row]), table.repeat_of(row)
        numbers[place] += 1
        name = f"{names[place]} #{numbers[place]}"
        items.append(ItemEntry(name, instance=_instance(table, row, names[place])))
        for landmark, (x, y, third) in zip(poses.names, poses.points[row].tolist(), strict=True):
            if math.isnan(x):
                continue
            is_placed = bool(x or y) if is_run else third != ABSENT
            marks.append(
                MarkEntry(
                    name,
                    landmark,
                    (x, y) if is_placed else None,
                    by.annotator,
                    by.repeat,
                    confidence=third if is_run and poses.has_thirds else None,
                    occluded=not is_run and third == OCCLUDED,
                )
            )
    return replace(
        file,
        items=[*images, *items],
        marks=marks,
        numbered=poses.numbered,
        links=poses.links,
        pairs=poses.pairs,
        joins_by_id=table.joins_by_id,
        is_predicted=file.is_predicted or is_run,
        prediction_sign=file.prediction_sign or ("its keypoints have scores" if is_run else ""),
    )


def _instance(table: BoxTable, row: int, image: str) -> Instance:
    xmin, ymin, xmax, ymax = table.corners[row].tolist()
    area = math.nan if table.area is None else float(table.area[row])
    return Instance(
        image,
        None if math.isnan(xmin) else (xmin, ymin, xmax, ymax),
        label=table.classes[table.class_index[row]].name,
        score=None if table.scores is None else float(table.scores[row]),
        area=None if math.isnan(area) else area,
        crowd=table.crowd is not None and bool(table.crowd[row]),
    )


def box_around_marks(
    marks: Iterable[MarkEntry], width: int | None, height: int | None
) -> Corners | None:
    """The box round the points, with a margin as far as the image goes. None with no points."""
    points = np.array([mark.point for mark in marks if mark.point])
    if not len(points):
        return None
    low, high = points.min(axis=0), points.max(axis=0)
    margin = max(_MARGIN * (high - low).max(), _LEAST_MARGIN)
    sides = np.array([width or np.inf, height or np.inf])
    xmin, ymin = np.maximum(low - margin, np.minimum(low, 0)).tolist()
    xmax, ymax = np.minimum(high + margin, np.maximum(high, sides)).tolist()
    return xmin, ymin, xmax, ymax


def by_annotator(marks: Iterable[MarkEntry]) -> dict[str, dict[AnnotatorRepeat, list[MarkEntry]]]:
    """By item, and then by annotator and repeat."""
    found: dict[str, dict[AnnotatorRepeat, list[MarkEntry]]] = {}
    for mark in marks:
        by = AnnotatorRepeat(mark.annotator, mark.repeat)
        found.setdefault(mark.item, {}).setdefault(by, []).append(mark)
    return found


def poses_of(contents: Contents, rows: Sequence[Sequence[MarkEntry] | None]) -> Poses:
    """The marks of each box, in the order of the protocol. A box with None has no keypoints."""
    names = list(contents.protocol)
    columns = {name: column for column, name in enumerate(names)}
    points = np.zeros((len(rows), len(names), 3))
    for row, marks in enumerate(rows):
        if marks is None:
            points[row] = np.nan
        for mark in marks or ():
            if mark.point:
                flag = 1 if contents.is_predicted else OCCLUDED if mark.occluded else VISIBLE
                third = flag if mark.confidence is None else mark.confidence
                points[row, columns[mark.landmark]] = (*mark.point, third)
    numbered = names == list(map(landmark_name, range(len(names))))
    return Poses(names, points, numbered, contents.links, contents.pairs)


def are_too_many(boxes: int, keypoints: int, path: Path, warnings: list[str]) -> bool:
    """Whether keypoints are past the limits of marks, and so stay the extras of their boxes."""
    if boxes * keypoints <= limits.MARKS.most and keypoints <= limits.LANDMARKS.most:
        return False
    warnings.append(
        f"{path.absolute().name} has more keypoints than one import takes as landmarks "
        f"({limits.MARKS.most:,}), so only its boxes are read. Import a part of it."
    )
    return True
