"""Writing COCO JSON: truth as a data set, and detections as a list of results."""

import math
import re
from collections.abc import Sequence
from typing import Any

import msgspec
import numpy as np

from gcm_studio.formats.boxes.box_rules import sizes_from_corners
from gcm_studio.formats.contents import BoxTable, ClassEntry, Contents, ItemEntry
from gcm_studio.formats.format import Written

_Object = dict[str, Any]


def write_coco(contents: Contents) -> Written:
    """Write truth or results. `contents.items` lists every image, so both get the same ids."""
    image_ids = coco_ids(contents.items)
    if contents.boxes is not None:
        return Written(msgspec.json.encode(_data_set(contents.boxes, image_ids)))
    assert contents.detections is not None
    return Written(msgspec.json.encode(_results(contents.detections, image_ids)))


def coco_ids(entries: Sequence[ItemEntry | ClassEntry]) -> dict[str, int]:
    """COCO ids by name: an entry's imported id if it is a free integer, or else a new one."""
    owners: dict[int, str] = {}
    for entry in entries:
        if re.fullmatch(r"-?[0-9]{1,18}", entry.source_id):
            owners.setdefault(int(entry.source_id), entry.name)
    ids = {name: id for id, name in owners.items()}
    # In the order of their names, by which tied scores were ranked before they had ids.
    rest = sorted(entry.name for entry in entries if entry.name not in ids)
    return ids | {name: id for id, name in enumerate(rest, start=max([0, *owners]) + 1)}


def _boxes(boxes: BoxTable, image_ids: dict[str, int]) -> list[_Object]:
    class_ids = coco_ids(boxes.classes)
    images = [image_ids[image.name] for image in boxes.images]
    classes = [class_ids[entry.name] for entry in boxes.classes]
    sizes = sizes_from_corners(boxes.corners).tolist()
    return [
        {"image_id": images[image], "category_id": classes[label], "bbox": bbox}
        for image, label, bbox in zip(
            boxes.image_index.tolist(), boxes.class_index.tolist(), sizes, strict=True
        )
    ]


def _results(boxes: BoxTable, image_ids: dict[str, int]) -> list[_Object]:
    results = _boxes(boxes, image_ids)
    scores = boxes.ranking_scores().tolist()
    for row, result in enumerate(results):
        result["score"] = scores[row]
        image, label = boxes.images[boxes.image_index[row]], boxes.classes[boxes.class_index[row]]
        if image.source_id != str(result["image_id"]):  # the project does not know this id
            result["file_name"] = image.name
        if label.source_id != str(result["category_id"]):
            result["category_name"] = label.name
    return results


def _data_set(boxes: BoxTable, image_ids: dict[str, int]) -> _Object:
    with_raters = not boxes.statistics
    raters: list[dict[str, None]] = [{} for _ in boxes.images]
    for image, done in boxes.finished:
        raters[image][done.annotator] = None
    areas = np.prod(boxes.corners[:, 2:] - boxes.corners[:, :2], axis=1)
    areas = areas if boxes.area is None else np.where(np.isnan(boxes.area), areas, boxes.area)
    annotations = _boxes(boxes, image_ids)
    for row, annotation in enumerate(annotations):
        annotation["id"] = row + 1  # pycocotools takes an id of 0 for "no match"
        annotation["area"] = float(areas[row])
        annotation["iscrowd"] = int(boxes.crowd is not None and boxes.crowd[row])
        if boxes.difficult is not None and boxes.difficult[row]:
            annotation["difficult"] = 1
        if with_raters:
            annotation["rater_id"] = boxes.repeat_of(row).annotator
        if boxes.repeat_of(row).repeat > 1:
            annotation["repeat"] = boxes.repeat_of(row).repeat
        statistics = {name: values[row].item() for name, values in boxes.statistics.items()}
        annotation |= {name: value for name, value in statistics.items() if math.isfinite(value)}
    images = []
    for entry, names in zip(boxes.images, raters, strict=True):
        image_object: _Object = {"id": image_ids[entry.name], "file_name": entry.name}
        if entry.width and entry.height:
            image_object |= {"width": entry.width, "height": entry.height}
        images.append(image_object | ({"rater_list": list(names)} if with_raters else {}))
    class_ids = coco_ids(boxes.classes)
    return {
        "info": {},
        "licenses": [],
        "images": images,
        "categories": [{"id": class_ids[each.name], "name": each.name} for each in boxes.classes],
        "annotations": annotations,
    }
