"""Writing COCO JSON: truth as a data set, and detections as a list of results.

What came from a COCO file is written as it came, but for what has been edited since.
"""

import json
import math
import re
from collections import Counter
from collections.abc import Collection, Sequence

import msgspec
import numpy as np

from gcm_studio.formats.boxes.box_rules import sizes_from_corners
from gcm_studio.formats.boxes.coco.keypoint_writing import KeypointWriter
from gcm_studio.formats.boxes.coco.numbering import (
    CocoId,
    categories_of,
    id_text,
    number_annotations,
    number_classes,
    number_images,
    renumbered,
    set_id,
)
from gcm_studio.formats.boxes.extras.left_out import (
    drawn_parts,
    files_of,
    has_moved,
    left_out,
    stale,
)
from gcm_studio.formats.boxes.extras.notation import (
    JsonObject,
    attributes_of,
    members,
    under_coco_keys,
    value_of,
)
from gcm_studio.formats.contents import CONSENSUS, BoxTable, Contents, ItemEntry
from gcm_studio.formats.extras import Extras, FileExtras, of_format
from gcm_studio.formats.format import Written
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed

_Ids = dict[str, CocoId]
_UNNAMED = "imported"  # the annotator of a file that names none


def write_coco(contents: Contents) -> Written:
    """Write truth or results. `contents.items` lists every image, so both get the same ids."""
    boxes = contents.detections if contents.boxes is None else contents.boxes
    assert boxes is not None
    marked = [image for image in contents.items if image.name not in contents.unmarked]
    in_truth = boxes.images if boxes is contents.boxes else marked
    files = list(dict.fromkeys(e.file for image in in_truth for e in image.extras if e.file))
    images = number_images(contents.items, {image.name for image in in_truth})
    classes = number_classes(boxes.classes, files)
    changed = set(images.changed)
    names = [image.name for image in boxes.images if image.name in changed]
    notes = renumbered(len(names), "image", names)
    if boxes is contents.detections:
        keypoints = KeypointWriter(boxes, boxes.poses, files) if boxes.poses else None
        return _results(contents, boxes, images.ids, classes.ids, notes, keypoints)
    data_set = _DataSetWriter(boxes, images.ids, classes.ids)
    return Written(_as_ascii(data_set.whole()), notes + data_set.notes)


def _results(
    contents: Contents,
    boxes: BoxTable,
    image_ids: _Ids,
    class_ids: _Ids,
    notes: list[str],
    keypoints: KeypointWriter | None,
) -> Written:
    uses = Counter(image.source_id for image in contents.items)
    sizes, scores = sizes_from_corners(boxes.corners).tolist(), boxes.ranking_scores().tolist()
    results, unmarked = [], []
    for row in cancellable(range(len(boxes))):
        image, label = boxes.images[boxes.image_index[row]], boxes.classes[boxes.class_index[row]]
        if image.name in contents.unmarked:
            unmarked.append(image.name)
            continue
        image_id, class_id = image_ids[image.name], class_ids[label.name]
        result: JsonObject = {"image_id": image_id, "category_id": class_id}
        if not math.isnan(sizes[row][0]):
            result["bbox"] = sizes[row]
        if keypoints:
            result["keypoints"] = keypoints.triples(row).ravel().tolist()
        result["score"] = scores[row]
        # Where the project would not know the id again.
        if image.source_id != id_text(image_id) or uses[image.source_id] > 1:
            result["file_name"] = image.name
        if label.source_id != id_text(class_id):
            result["category_name"] = label.name
        results.append(result)
    if unmarked:
        notes.append(
            f"Left out {counted(len(unmarked), 'detection')} on images with no ground truth, "
            f"which pycocotools would refuse: {listed(dict.fromkeys(unmarked))}. CSV holds them."
        )
    return Written(_as_ascii(results), notes)


def _held_of_box(extras: Extras) -> Collection[str] | None:
    return attributes_of(extras) if extras.format == "voc" else None


def _held_of_image(extras: Extras) -> Collection[str] | None:
    return () if extras.format == "voc" else None


class _DataSetWriter:
    def __init__(self, boxes: BoxTable, image_ids: _Ids, class_ids: _Ids) -> None:
        self._boxes, self._image_ids, self._class_ids = boxes, image_ids, class_ids
        self._files = files_of(boxes)
        self._ranks: dict[FileExtras | None, int] = {f: n for n, f in enumerate(self._files)}
        self._images = [of_format(image.extras, "coco") for image in boxes.images]
        self._extras = boxes.extras or [()] * len(boxes)
        self._all_imported = bool(self._files) and all(self._images)
        annotators = {by.annotator for by in boxes.repeats or ()}
        annotators.update(by.annotator for _, by in boxes.finished)
        is_anonymous = self._all_imported and annotators <= {_UNNAMED}
        is_anonymous |= boxes.poses is not None and annotators == {CONSENSUS.annotator}
        self._with_raters = not boxes.statistics and not is_anonymous
        agreed = "n" in boxes.statistics and bool((boxes.statistics["n"] > 1).any())
        self._statistics = boxes.statistics if agreed or not self._all_imported else {}
        self._keypoints = KeypointWriter(boxes, boxes.poses, self._files) if boxes.poses else None
        self.notes = left_out(
            boxes, "COCO", _held_of_box, _held_of_image, holds_files=True, holds_area=True
        )

    def whole(self) -> JsonObject:
        images, annotations = self._image_entries(), self._annotations()
        self.notes[:0] = self._stale()
        if not self._with_raters:
            _drop_several_raters(images, annotations)
        self.notes += number_annotations(annotations)
        top = self._top() | {"images": images}
        if (categories := self._categories()) or not self._files:
            top["categories"] = categories
        return top | {"annotations": annotations}

    def _stale(self) -> list[str]:
        rows = self._keypoints.edited if self._keypoints else ()
        edited = {id(each) for row in rows for each in self._extras[row]}
        return stale(
            self._boxes,
            lambda e: [key for key in drawn_parts(e) if key != "keypoints" or id(e) not in edited],
        )

    def _in_file_order(
        self, entries: list[JsonObject], given: Sequence[Extras | None]
    ) -> list[JsonObject]:
        """File by file as they came, and then the new ones."""
        last = len(self._files)
        keys = [(self._ranks.get(own.file, last), own.place) if own else (last, 0) for own in given]
        return [entries[row] for row in sorted(range(len(entries)), key=keys.__getitem__)]

    def _top(self) -> JsonObject:
        if not self._files:
            return {"info": {}, "licenses": []}
        top, *others = (members(file.text) for file in self._files)
        differing: dict[str, None] = {}
        for other in others:
            for key in other.keys() - {"categories"}:
                first, later = value_of(top, key), value_of(other, key)
                if key not in top:
                    top[key] = other[key]
                elif key == "licenses" and (joined := _joined(first, later)) is not None:
                    top[key] = joined
                elif first != later:
                    differing[key] = None
        if differing:
            keys = listed(sorted(differing))
            self.notes.append(f"The imported files differ in {keys}. The first file's is written.")
        return top

    def _categories(self) -> list[JsonObject]:
        boxes, found = self._boxes, dict[str, JsonObject]()
        changed: dict[str, None] = {}
        for file in self._files:
            for name, category in categories_of(file):
                if name not in self._class_ids or name in file.merged:
                    continue
                if set_id(category, "id", self._class_ids[name]):
                    changed[str(value_of(category, "name"))] = None
                if name in file.renamed:
                    category["name"] = name
                found[name] = category | found.get(name, {})
        self.notes += renumbered(len(changed), "class", list(changed))
        used = set(boxes.class_index.tolist())
        for place, entry in enumerate(boxes.classes):
            if entry.name not in found and (place in used or not self._all_imported):
                found[entry.name] = {"id": self._class_ids[entry.name], "name": entry.name}
        if self._keypoints:
            for name, category in found.items():
                self._keypoints.describe(name, category)
        return list(found.values())

    def _image_entries(self) -> list[JsonObject]:
        boxes = self._boxes
        raters: list[dict[str, None]] = [{} for _ in boxes.images]
        for place, done in boxes.finished:
            raters[place][done.annotator] = None
        entries = list(map(self._image, boxes.images, self._images))
        names = [id_text(value_of(entry, "file_name")) for entry in entries]
        sources = {(name, own and own.file) for name, own in zip(names, self._images, strict=True)}
        uses, renamed = Counter(name for name, _ in sources), []
        for entry, image, name, own in zip(entries, boxes.images, names, raters, strict=True):
            if name and uses[name] > 1 and name != image.name and not image.file_name:
                entry["file_name"] = image.name
                renamed.append(image.name)
            stated = value_of(entry, "rater_list")
            if self._with_raters and (stated is None or set(map(id_text, stated)) != set(own)):
                entry["rater_list"] = list(own)
        if renamed:
            self.notes.append(
                "File names repeat across the imported files, so these images have their names "
                f"in the project: {listed(renamed)}."
            )
        return self._in_file_order(entries, self._images)

    def _image(self, image: ItemEntry, given: Extras | None) -> JsonObject:
        others = (each for each in image.extras if each is not given)
        entry, id = under_coco_keys(others, of_box=False), self._image_ids[image.name]
        if given is None:
            sides = {"width": image.width, "height": image.height}
            sides = sides if image.width and image.height else {}
            return entry | {"id": id, "file_name": image.file_name or image.name} | sides
        entry |= members(given.text)
        set_id(entry, "id", id)
        # A folder before the name only tells it from another split's image.
        if image.file_name or not f"/{image.name}".endswith(f"/{given.name}"):
            entry["file_name"] = image.file_name or image.name
        return entry

    def _annotations(self) -> list[JsonObject]:
        boxes = self._boxes
        sizes, corners = sizes_from_corners(boxes.corners).tolist(), boxes.corners.tolist()
        areas = np.prod(boxes.corners[:, 2:] - boxes.corners[:, :2], axis=1)
        areas = areas if boxes.area is None else np.where(np.isnan(boxes.area), areas, boxes.area)
        given = [of_format(own, "coco") for own in self._extras]
        entries = []
        for row, own in enumerate(cancellable(given)):
            entry = under_coco_keys((e for e in self._extras[row] if e is not own), of_box=True)
            entry |= members(own.text) if own else {"iscrowd": 0}
            set_id(entry, "image_id", self._image_ids[boxes.images[boxes.image_index[row]].name])
            set_id(
                entry, "category_id", self._class_ids[boxes.classes[boxes.class_index[row]].name]
            )
            if own is None or has_moved(own, corners[row]):
                entry |= {"bbox": sizes[row], "area": float(areas[row])}
                _set_upright(entry)
            self._set_flags(entry, row)
            if self._keypoints:
                self._keypoints.update(row, entry, is_imported=own is not None)
            entries.append(entry)
        return self._in_file_order(entries, given)

    def _set_flags(self, entry: JsonObject, row: int) -> None:
        boxes, by = self._boxes, self._boxes.repeat_of(row)
        for key, flags in (("iscrowd", boxes.crowd), ("difficult", boxes.difficult)):
            flag = flags is not None and bool(flags[row])
            if flag != (id_text(value_of(entry, key)).lower() not in ("", "0", "false")):
                entry[key] = int(flag)
        if self._with_raters:
            set_id(entry, "rater_id", by.annotator)
        if by.repeat > 1:
            entry["repeat"] = by.repeat
        statistics = {name: values[row].item() for name, values in self._statistics.items()}
        entry |= {name: value for name, value in statistics.items() if math.isfinite(value)}


def _set_upright(annotation: JsonObject) -> None:
    """A box that is written afresh is upright, whatever rotation CVAT gave it."""
    attributes = value_of(annotation, "attributes")
    if isinstance(attributes, dict) and attributes.get("rotation"):
        annotation["attributes"] = attributes | {"rotation": 0.0}


def _drop_several_raters(images: list[JsonObject], annotations: list[JsonObject]) -> None:
    """A consensus of several raters is none of theirs."""
    if any(len(value_of(image, "rater_list") or ()) > 1 for image in images) or (
        len({(id_text(value_of(e, "image_id")), value_of(e, "rater_id")) for e in annotations})
        > len({id_text(value_of(entry, "image_id")) for entry in annotations})
    ):
        for entry in (*images, *annotations):
            entry.pop("rater_id", None)
            entry.pop("rater_list", None)


def _joined(first: object, later: object) -> list[object] | None:
    """Two lists of licences as one, unless they give one id to different licences."""
    if not isinstance(first, list) or not isinstance(later, list):
        return None
    both = first + [each for each in later if each not in first]
    ids = [str(each.get("id")) for each in both if isinstance(each, dict)]
    return both if both == first or len(set(ids)) == len(ids) else None


def _as_ascii(value: object) -> bytes:
    """JSON with escapes, since pycocotools on Windows does not read files as UTF-8."""
    text = msgspec.json.encode(value).decode()
    return re.sub(r"[^\x00-\x7f]+", lambda found: json.dumps(found[0])[1:-1], text).encode()
