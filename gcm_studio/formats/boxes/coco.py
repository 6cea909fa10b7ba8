"""COCO JSON: a data set of images, categories and annotations, or a list of results."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import chain
from typing import Annotated

import numpy as np
from msgspec import Meta, Struct

from gcm_studio.errors import InputError
from gcm_studio.formats import limits
from gcm_studio.formats.boxes.box_rules import check_corners, check_pixels, corners_from_sizes
from gcm_studio.formats.boxes.coco_writing import write_coco
from gcm_studio.formats.contents import (
    AnnotatorRepeat,
    BoxTable,
    ClassEntry,
    Contents,
    ItemEntry,
    coded,
)
from gcm_studio.formats.format import Format, one_by_one
from gcm_studio.formats.parsing.json_text import decode_json
from gcm_studio.formats.parsing.table import MAX_REPEAT
from gcm_studio.formats.source import Source
from gcm_studio.geometry.arrays import Floats
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, distinct, listed

_Id = int | float | str
_Side = Annotated[float, Meta(ge=0, le=1e9)]


class _Box(Struct, gc=False):
    image_id: _Id
    category_id: _Id
    bbox: tuple[float, float, float, float]
    score: float | None = None


class _Result(_Box, gc=False):
    file_name: str = ""
    category_name: str = ""


class _Annotation(_Box, gc=False):
    area: float | None = None
    iscrowd: bool | float | None = None
    difficult: bool | float | None = None
    rater_id: _Id | None = None
    repeat: Annotated[int, Meta(ge=1, le=MAX_REPEAT)] = 1


class _Image(Struct):
    id: _Id
    file_name: str | None = None
    coco_url: str | None = None
    width: _Side | None = None
    height: _Side | None = None
    rater_list: list[_Id] | None = None


class _Category(Struct):
    id: _Id
    name: _Id | None = None


class _DataSet(Struct):
    images: list[_Image]
    annotations: list[_Annotation] | None = None
    categories: list[_Category] = []


def _recognises(source: Source) -> bool:
    def has_list(key: str) -> bool:
        return re.search(rf'"{key}"\s*:\s*\[', source.text) is not None

    if _is_list(source):
        return has_list("bbox") and '"image_id"' in source.text
    return has_list("images") and (has_list("annotations") or has_list("categories"))


def _is_list(source: Source) -> bool:
    return re.match(r"\s*\[", source.text) is not None


def _read(source: Source) -> Contents:
    if _is_list(source):
        results = decode_json(source, list[_Result], "COCO results")
        return Contents(path=source.path, detections=_results(source, results))
    return _data_set(source, decode_json(source, _DataSet, "COCO"))


def _text(value: _Id | None) -> str:
    """An id as text, so that 7, 7.0 and "7" are the same."""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return "" if value is None else str(value).strip()


def _box_error(source: Source, boxes: Sequence[_Box], row: int, cause: str) -> InputError:
    return source.error(f"{cause} (box {row + 1:,}, with image_id {boxes[row].image_id!r})")


def _corners(source: Source, boxes: Sequence[_Box]) -> Floats:
    numbers = chain.from_iterable(box.bbox for box in boxes)
    values = np.fromiter(numbers, dtype=np.float64).reshape(-1, 4)
    with np.errstate(over="ignore", invalid="ignore"):
        corners = corners_from_sizes(values)
    check_corners(corners, lambda row, cause: _box_error(source, boxes, row, cause))
    check_pixels(values, lambda row, cause: _box_error(source, boxes, row, cause))
    return corners


def _scores(source: Source, boxes: Sequence[_Box]) -> Floats | None:
    scores = np.array([box.score for box in boxes], dtype=np.float64)
    usable = np.isfinite(scores)
    if usable.all():
        return scores
    if usable.any():
        raise _box_error(source, boxes, int(usable.argmin()), "a box has no score, as others do")
    return None


def _results(source: Source, results: list[_Result]) -> BoxTable:
    image_ids, image_index = coded(result.image_id for result in results)
    class_ids, class_index = coded(result.category_id for result in results)
    files = {result.image_id: result.file_name for result in results}
    labels = {result.category_id: result.category_name for result in results}
    return BoxTable(
        images=[ItemEntry(files[id], source_id=_text(id)) for id in image_ids],
        classes=[ClassEntry(labels[id], source_id=_text(id)) for id in class_ids],
        image_index=image_index,
        class_index=class_index,
        corners=_corners(source, results),
        scores=_scores(source, results),
        joins_by_id=True,
    )


def _places(source: Source, ids: Sequence[str], noun: str) -> dict[str, int]:
    places = {id: place for place, id in enumerate(ids)}
    if repeated := [id for place, id in enumerate(ids) if places[id] != place]:
        raise source.error(f"several {noun} share an id: {listed(repeated)}")
    return places


def _image_name(image: _Image) -> str:
    in_address = (image.coco_url or "").rpartition("/")[2]
    return _text(image.file_name) or in_address or _text(image.id)


def _data_set(source: Source, data: _DataSet) -> Contents:
    warnings = []
    names = [_image_name(image) for image in data.images]
    images = [
        ItemEntry(name, _text(each.id), int(each.width or 0) or None, int(each.height or 0) or None)
        for name, each in zip(distinct(names), data.images, strict=True)
    ]
    if renamed := [new.name for new, old in zip(images, names, strict=True) if new.name != old]:
        warnings.append(f"{source.path.name} uses names twice. The later are {listed(renamed)}.")
    if data.annotations is None:
        return Contents(path=source.path, items=images, warnings=warnings)

    limits.CLASSES.check(len(data.categories), source.path)
    image_places = _places(source, [image.source_id for image in images], "images")
    corners, scores = _corners(source, data.annotations), _scores(source, data.annotations)
    places = [image_places.get(_text(box.image_id), -1) for box in data.annotations]
    image_index = np.array(places, dtype=np.int64)
    kept = image_index >= 0
    boxes = [box for box, place in zip(data.annotations, places, strict=True) if place >= 0]
    if not kept.all():
        lost = counted(int((~kept).sum()), "box")
        warnings.append(f"{source.path.name}: skipped {lost} on images that it does not list.")

    class_ids = [_text(category.id) for category in data.categories]
    used_ids = [_text(box.category_id) for box in boxes]
    if unnamed := sorted(set(used_ids) - set(class_ids)):
        warnings.append(f"{source.path.name} does not name the categories {listed(unnamed)}.")
    labels = [_text(category.name) or _text(category.id) for category in data.categories]
    class_places = _places(source, class_ids + unnamed, "categories")
    table = BoxTable(
        images=images,
        classes=list(map(ClassEntry, distinct(labels + unnamed), class_places)),
        image_index=image_index[kept],
        class_index=np.array([class_places[id] for id in used_ids], dtype=np.int64),
        corners=corners[kept],
    )
    if boxes and scores is not None:
        detections = replace(table, scores=scores[kept])
        return Contents(path=source.path, detections=detections, warnings=warnings)
    return Contents(path=source.path, boxes=_truth(table, data.images, boxes), warnings=warnings)


def _truth(table: BoxTable, images: list[_Image], boxes: list[_Annotation]) -> BoxTable:
    drawn_on = set(table.image_index.tolist())
    finished: list[tuple[int, AnnotatorRepeat]] = []
    for place, image in enumerate(images):
        if image.rater_list is not None:
            finished += [(place, AnnotatorRepeat(_text(rater))) for rater in image.rater_list]
        elif place not in drawn_on:
            finished.append((place, AnnotatorRepeat()))
    return replace(
        table,
        difficult=np.array([box.difficult for box in boxes], dtype=bool),
        crowd=np.array([box.iscrowd for box in boxes], dtype=bool),
        area=np.array([box.area for box in boxes], dtype=np.float64),
        repeats=[AnnotatorRepeat(_text(box.rater_id), box.repeat) for box in cancellable(boxes)],
        finished=finished,
    )


COCO = Format(
    name="coco",
    title="COCO JSON",
    suffixes=(".json",),
    recognises=_recognises,
    read=one_by_one(_read),
    write=write_coco,
    subjects=("boxes",),
)
