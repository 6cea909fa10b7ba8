"""Reading a COCO data set: images, categories and annotations, with all their extras."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import msgspec
import numpy as np
from msgspec import Raw

from gcm_studio.errors import InputError
from gcm_studio.formats import limits
from gcm_studio.formats.boxes.box_list import ROTATED, rotated_bounds
from gcm_studio.formats.boxes.box_rules import (
    check_corners,
    usable_detections,
)
from gcm_studio.formats.boxes.coco.entries import (
    CocoAnnotation,
    CocoBox,
    CocoCategory,
    CocoDataSet,
    CocoImage,
    box_error,
    corners_in,
    scores_in,
)
from gcm_studio.formats.boxes.coco.keypoints import read_poses
from gcm_studio.formats.boxes.coco.numbering import id_text
from gcm_studio.formats.boxes.coco.shapes import box_around
from gcm_studio.formats.boxes.extras.notation import (
    JsonObject,
    is_blank,
    members,
    value_of,
)
from gcm_studio.formats.contents import (
    AnnotatorRepeat,
    BoxTable,
    ClassEntry,
    Contents,
    ItemEntry,
)
from gcm_studio.formats.extras import Extras, FileExtras
from gcm_studio.formats.parsing.json_text import decode_json
from gcm_studio.formats.source import Source
from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, distinct, listed

_ROTATION = re.compile(r'"rotation":(?!0(\.0)?[,}])')


def _settle_shapes(
    boxes: Sequence[CocoAnnotation], texts: Sequence[str], corners: Floats
) -> dict[str, list[int]]:
    """Correct `corners` where a bbox is lacking or rotated. Returns the rows, by what was done."""
    derived, rotated = [], []
    for row in np.flatnonzero(~np.nan_to_num(corners).any(axis=1)).tolist():
        if around := box_around(texts[row]):
            corners[row] = around
            derived.append(row)
    for row, text in enumerate(texts):
        if _ROTATION.search(text) and boxes[row].bbox and (angle := _rotation(members(text))):
            xmin, ymin, xmax, ymax = own = tuple(corners[row].tolist())
            if xmin <= xmax and ymin <= ymax:
                corners[row] = rotated_bounds(own, angle, ((xmin + xmax) / 2, (ymin + ymax) / 2))
                rotated.append(row)
    return {"with no bbox, so read as the box around each shape": derived, ROTATED: rotated}


def _rotation(annotation: JsonObject) -> float:
    """CVAT leaves a rectangle's bbox unrotated. That of a shape with a mask is right already."""
    attributes = value_of(annotation, "attributes")
    angle = attributes.get("rotation") if isinstance(attributes, dict) else None
    try:
        degrees = msgspec.convert(angle, float, strict=False)  # which takes "90" too
    except msgspec.ValidationError:
        return 0.0  # an attribute of the user's own, such as "left"
    is_rectangle = is_blank(annotation.get("segmentation"))
    return degrees % 360 if is_rectangle and np.isfinite(degrees) else 0.0


def _places(source: Source, ids: Sequence[str], noun: str) -> dict[str, int]:
    places = {id: place for place, id in enumerate(ids)}
    if repeated := [id for place, id in enumerate(ids) if places[id] != place]:
        raise source.error(f"several {noun} share an id: {listed(repeated)}")
    return places


def _image_name(image: CocoImage) -> str:
    in_address = (image.coco_url or "").rpartition("/")[2]
    return id_text(image.file_name) or in_address or id_text(image.id)


def _texts(top: JsonObject, key: str) -> list[str]:
    """The JSON of each entry of a list, without its layout."""
    entries = msgspec.json.decode(top[key], type=list[Raw])
    return [msgspec.json.format(entry, indent=-1).decode() for entry in cancellable(entries)]


def _class_names(categories: Sequence[CocoCategory], used: set[str]) -> list[str]:
    """Each category's class. Where two share a name, one that has boxes keeps it.

    Roboflow's parent category makes no class if it has no boxes and a real class has its name.
    """
    labels = [id_text(each.name) or id_text(each.id) for each in categories]
    uses, parents = Counter(labels), {str(c.supercategory) for c in categories}
    places = sorted(range(len(labels)), key=lambda n: id_text(categories[n].id) not in used)
    first = labels[0] if labels else ""
    if uses[first] > 1 and first in parents and id_text(categories[0].id) not in used:
        places.remove(0)
    names = dict(zip(places, distinct(labels[place] for place in places), strict=True))
    return [names.get(place, "") for place in range(len(labels))]


def _images(source: Source, data: CocoDataSet, warnings: list[str]) -> list[ItemEntry]:
    names = [_image_name(image) for image in data.images]
    images = [
        ItemEntry(
            name, id_text(each.id), int(each.width or 0) or None, int(each.height or 0) or None
        )
        for name, each in zip(distinct(names), data.images, strict=True)
    ]
    if renamed := [new.name for new, old in zip(images, names, strict=True) if new.name != old]:
        warnings.append(f"{source.path.name} uses names twice. The later are {listed(renamed)}.")
    return images


def _classes(
    source: Source, data: CocoDataSet, used: set[str], warnings: list[str]
) -> tuple[list[ClassEntry], list[str]]:
    """The classes, and the name of each category's."""
    limits.CLASSES.check(len(data.categories), source.path)
    ids = list(_places(source, [id_text(each.id) for each in data.categories], "categories"))
    if unnamed := sorted(used - set(ids)):
        warnings.append(f"{source.path.name} does not name the categories {listed(unnamed)}.")
    names = _class_names(data.categories, used)
    pairs = zip(names, data.categories, strict=True)
    if twice := [
        name for name, each in pairs if name not in ("", id_text(each.name), id_text(each.id))
    ]:
        warnings.append(
            f"{source.path.name} has categories of one name, kept apart as {listed(twice)}."
        )
    own_ids = [id for id, name in zip(ids, names, strict=True) if name] + unnamed
    return list(map(ClassEntry, distinct([*filter(None, names), *unnamed]), own_ids)), names


def read_data_set(source: Source, data: CocoDataSet) -> Contents:
    warnings: list[str] = []
    images = _images(source, data, warnings)
    if data.annotations is None:
        name = source.path.name
        warnings.append(
            f"{name} has no annotations. Only its images' names, ids and sizes are read."
        )
        return Contents(path=source.path, items=images, warnings=warnings)

    boxes, top = data.annotations, decode_json(source, dict[str, Raw], "COCO")
    image_places = _places(source, [image.source_id for image in images], "images")
    image_index = np.array([image_places.get(id_text(b.image_id), -1) for b in boxes], np.int64)
    texts = _texts(top, "annotations")
    corners, scores = corners_in(source, boxes), scores_in(source, boxes)
    notes = _settle_shapes(boxes, texts, corners)
    has_box, is_listed = ~np.isnan(corners[:, 0]), image_index >= 0
    if not is_listed.all():
        lost = counted(int((~is_listed).sum()), "box")
        warnings.append(f"{source.path.name}: skipped {lost} on images that it does not list.")
    notes["skipped, with no bbox and no shape"] = np.flatnonzero(~has_box).tolist()
    for what, noted in notes.items():
        if names := [images[image_index[row]].name for row in noted if is_listed[row]]:
            where = listed(dict.fromkeys(names))
            warnings.append(
                f"{source.path.name}: {counted(len(names), 'box')} {what} (on {where})."
            )
    is_run = scores is not None and bool(is_listed.any())
    rows = np.flatnonzero(has_box & is_listed)
    rows = rows[_usable(source, boxes, corners, rows, warnings, is_run=is_run)]

    kept = [boxes[row] for row in rows.tolist()]
    used_ids = [id_text(box.category_id) for box in kept]
    classes, class_names = _classes(source, data, set(used_ids), warnings)
    class_places = {entry.source_id: place for place, entry in enumerate(classes)}
    rest = msgspec.json.encode(top | {"images": [], "annotations": []})
    file = FileExtras(msgspec.json.format(rest, indent=-1).decode(), tuple(class_names))
    table = BoxTable(
        images=[
            replace(image, extras=(Extras("coco", text, place, file),))
            for place, (image, text) in enumerate(zip(images, _texts(top, "images"), strict=True))
        ],
        classes=classes,
        image_index=image_index[rows],
        class_index=np.array([class_places[id] for id in used_ids], dtype=np.int64),
        corners=corners[rows],
        extras=[(Extras("coco", texts[row], row),) for row in rows.tolist()],
        poses=read_poses(source, kept, data.categories, warnings),
    )
    if is_run and scores is not None:
        detections = replace(table, scores=scores[rows])
        return Contents(path=source.path, detections=detections, warnings=warnings)
    truth = _truth(table, data.images, kept, set(image_index.tolist()))
    return Contents(path=source.path, boxes=truth, warnings=warnings)


def _usable(
    source: Source,
    boxes: Sequence[CocoBox],
    corners: Floats,
    rows: Ints,
    warnings: list[str],
    *,
    is_run: bool,
) -> Bools:
    """Which of `rows` are valid. Only a run may lose any."""

    def error(row: int, cause: str) -> InputError:
        return box_error(source, boxes, int(rows[row]), cause)

    if not is_run:
        check_corners(corners[rows], error)
    usable, skipped = usable_detections(corners[rows], error)
    warnings += skipped
    return usable


def _truth(
    table: BoxTable, images: list[CocoImage], boxes: list[CocoAnnotation], annotated: set[int]
) -> BoxTable:
    finished: list[tuple[int, AnnotatorRepeat]] = []
    for place, image in enumerate(images):
        if image.rater_list is not None:
            finished += [(place, AnnotatorRepeat(id_text(rater))) for rater in image.rater_list]
        elif place not in annotated:
            finished.append((place, AnnotatorRepeat()))
    return replace(
        table,
        difficult=np.array([box.difficult for box in boxes], dtype=bool),
        crowd=np.array([box.iscrowd for box in boxes], dtype=bool),
        area=np.array([box.area for box in boxes], dtype=np.float64),
        repeats=[AnnotatorRepeat(id_text(box.rater_id), box.repeat) for box in cancellable(boxes)],
        finished=finished,
    )
