"""The keypoints that come with boxes, as instances and their marks."""

import math
from collections import Counter
from dataclasses import replace

from gcm_studio.formats.contents import BoxTable, Contents, Instance, ItemEntry, MarkEntry
from gcm_studio.text import distinct

ABSENT, OCCLUDED, VISIBLE = 0, 1, 2  # the flags of COCO and YOLO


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
