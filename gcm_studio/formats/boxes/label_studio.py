"""Label Studio's JSON and JSON-MIN exports: tasks, with each annotator's and model's boxes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import cycle
from typing import Any
from urllib.parse import unquote

import msgspec
import numpy as np
from msgspec import Struct

from gcm_studio.formats.boxes.box_list import ROTATED, BoxList, FoundBox, sized_image
from gcm_studio.formats.boxes.extras.notation import json_extras
from gcm_studio.formats.boxes.label_studio_regions import (
    BOXED,
    OTHER_SHAPES,
    LabelStudioRegion,
    PercentBox,
    percent_box,
    upright,
)
from gcm_studio.formats.boxes.yolo_shapes import extras_in_pixels
from gcm_studio.formats.contents import AnnotatorRepeat, BoxTable, Contents, ItemEntry
from gcm_studio.formats.format import Format
from gcm_studio.formats.limits import NAME_LENGTH
from gcm_studio.formats.parsing.json_text import decode_json
from gcm_studio.formats.source import Source
from gcm_studio.model.name_matching import IMAGE_SUFFIXES
from gcm_studio.model.records import DEFAULT_CLASS
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted

_TITLE = "Label Studio JSON"
_BOOKKEEPING = ("id", "annotator", "annotation_id", "created_at", "updated_at", "lead_time")
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-(?![0-9a-f]{4}-[0-9a-f]{4}-)")


class _User(Struct):
    id: int | str = ""
    email: str | None = None


class _Answer(Struct):
    """An annotation or a prediction."""

    result: list[LabelStudioRegion] | None = None
    completed_by: int | str | _User | None = None
    was_cancelled: bool = False
    model_version: str | int | None = None
    score: float | None = None


class _Task(Struct):
    data: dict[str, Any]
    annotations: list[_Answer] = []
    completions: list[_Answer] = []  # their name before version 1
    predictions: list[_Answer | int] = []  # some exports give only their ids
    drafts: list[Any] | None = None


def _recognises(source: Source) -> bool:
    return any(f'"{shape}labels"' in source.text for shape in BOXED) or (
        '"original_width"' in source.text and '"from_name"' in source.text
    )


def _expanded(row: dict[str, Any]) -> dict[str, Any]:
    """A row of JSON-MIN, which is one annotation, in the form of a whole task."""
    values = [each for cell in row.values() if isinstance(cell, list) for each in cell]
    result = [
        {**value, "value": value, "type": _shape_of(value)}
        for value in values
        if isinstance(value, dict)
    ]
    answer = {"result": result, "completed_by": row.get("annotator")}
    is_done = result or row.get("annotation_id")
    data = {key: cell for key, cell in row.items() if key not in _BOOKKEEPING}
    return {"data": data, "annotations": [answer] if is_done else []}


def _shape_of(value: dict[str, Any]) -> str:
    return next((shape for shape in BOXED if f"{shape}labels" in value), "other")


def _tasks(source: Source) -> list[_Task]:
    if source.text.lstrip().startswith("{"):
        return [decode_json(source, _Task, _TITLE)]
    if '"result"' in source.text:
        return decode_json(source, list[_Task], _TITLE)
    rows = decode_json(source, list[dict[str, Any]], _TITLE)
    try:
        return msgspec.convert([_expanded(row) for row in rows], list[_Task], strict=False)
    except msgspec.ValidationError as error:
        raise source.error(f"it is not valid {_TITLE}: {error}") from error


def _address(source: Source, task: _Task, number: int) -> str:
    """The path of a task's image, with no signature and no prefix that an upload gave it."""
    texts = {
        key: unquote(value.split("?d=")[-1].partition("?")[0])
        for key, value in task.data.items()
        if isinstance(value, str) and value.strip("/ ") and not value.startswith("data:")
    }
    images = (text for text in texts.values() if text.lower().endswith(tuple(IMAGE_SUFFIXES)))
    address = texts.get("image") or next(images, None) or next(iter(texts.values()), None)
    if address is None:
        raise source.error(f"task {number:,} names no image")
    folder, _, name = address.replace("\\", "/").rstrip("/").rpartition("/")
    return f"{folder}/{_UPLOAD_PREFIX.sub('', name) if 'upload' in folder else name}"


def _image_names(addresses: list[str]) -> list[str]:
    """File names, or whole paths where two images share a file name."""
    names = {address: address.rpartition("/")[2] for address in addresses}
    uses = Counter(names.values())
    return [names[each] if uses[names[each]] == 1 else each.lstrip("/") for each in addresses]


class _Answers:
    """The boxes of all annotators, or of one model. They are in percent until `contents`."""

    def __init__(self, source: Source, images: Mapping[str, ItemEntry]) -> None:
        self.source, self.images, self.found = source, images, BoxList()
        self.shapes: list[PercentBox] = []  # one for each box
        self.unfinished: list[str] = []

    def add(self, image: str, answer: _Answer, by: AnnotatorRepeat, *, scored: bool) -> None:
        regions, entry = answer.result or [], self.images[image]
        size = (entry.width, entry.height) if entry.width and entry.height else None
        # A plain shape has its class in a second region with the same id.
        classes = {each.id: each.classes for each in regions if each.type == "labels"}
        rectangles = {each.id for each in regions if each.shape == "rectangle"} - {None}
        before, unread = len(self.shapes), False
        for region in regions:
            has_own_box = region.shape != "rectangle" and {region.id, region.parent} & rectangles
            shape = percent_box(region, size) if region.shape in BOXED else None
            if shape is None and region.shape == "rectangle":
                raise self.source.error(f"a box on {quoted(image)} lacks x, y, width or height")
            if shape is None or has_own_box:
                unread |= region.shape in (*BOXED, *OTHER_SHAPES)
                if region.type != "labels":
                    self.found.skip(region.type or "other")
                continue
            labels = region.classes or classes.get(region.id) or [DEFAULT_CLASS]
            self._note(image, region, shape, labels)
            score = answer.score if region.score is None else region.score
            box = FoundBox(self.source, image, labels[0].strip(), shape.corners, by=by)
            polygon = [percent / 100 for point in region.value.points for percent in point]
            extras = json_extras("label-studio", {"segmentation": [polygon]}) if polygon else ()
            self.found.boxes.append(
                replace(box, score=score) if scored else replace(box, extras=extras)
            )
            self.shapes.append(shape)
        is_finished = len(self.shapes) > before or not unread
        self.found.add_image(entry, by if is_finished else None)
        if not is_finished:
            self.unfinished.append(image)

    def _note(
        self, image: str, region: LabelStudioRegion, shape: PercentBox, labels: list[str]
    ) -> None:
        if region.shape != "rectangle":
            fate = "" if region.shape == "polygon" else ", which are not kept"
            self.found.note(f"taken from around {region.shape} regions{fate}", image)
        if shape.degrees:
            self.found.note(ROTATED, image)
        if labels[1:]:
            self.found.note("with several classes, of which the first was taken", image)

    def contents(self) -> tuple[BoxTable, list[str]]:
        """The boxes and the warnings. If an image's size is not stated, all stay as fractions."""
        name, found = self.source.path.name, self.found
        warnings = found.warnings(name)
        if self.unfinished:
            warnings.append(
                f"{name}: annotations with no shape that gives a box do not count as empty "
                f"images (on {listed(dict.fromkeys(self.unfinished))})."
            )
        if all(self.images[box.image].width for box in found.boxes):
            found.boxes = list(map(self._in_pixels, found.boxes, self.shapes))
            return found.table(), warnings
        table = found.table()
        rotations = np.array([(*s.pivot, s.degrees, s.is_ellipse) for s in self.shapes], np.float64)
        rotations[:, :2] /= 100
        corners = table.corners / 100
        return replace(table, corners=corners, rotations=rotations, in_fractions=True), warnings

    def _in_pixels(self, box: FoundBox, shape: PercentBox) -> FoundBox:
        image = self.images[box.image]
        percents = zip((*shape.corners, *shape.pivot), cycle((image.width, image.height)))
        left, top, right, bottom, x, y = (round(p * (side or 0) / 100, 9) for p, side in percents)
        corners = (left, top, right, bottom)
        if shape.degrees:
            corners = upright(corners, shape.degrees, (x, y), is_ellipse=shape.is_ellipse)
        sides = (image.width or 0, image.height or 0)
        extras = tuple(extras_in_pixels(each, sides) for each in box.extras)
        return replace(box, corners=corners, extras=extras)


def _annotator(answer: _Answer) -> str:
    annotator = answer.completed_by
    if isinstance(annotator, _User):
        return annotator.email or str(annotator.id)
    return "" if annotator is None else str(annotator)


def _answers(task: _Task) -> list[_Answer]:
    return [*task.annotations, *task.completions, *_predictions(task)]


def _predictions(task: _Task) -> list[_Answer]:
    return [each for each in task.predictions if isinstance(each, _Answer)]


def _images(names: Sequence[str], tasks: Sequence[_Task]) -> dict[str, ItemEntry]:
    """Each image, with the first size that any of its regions states, and its task's data."""
    images: dict[str, ItemEntry] = {}
    for name, task in zip(names, tasks, strict=True):
        image = images.get(name, ItemEntry(name))
        for region in (region for answer in _answers(task) for region in answer.result or ()):
            if not image.width:
                image = sized_image(name, region.original_width, region.original_height)
        fields = {
            key: str(value).strip()
            for key, value in task.data.items()
            if isinstance(value, str | int | float) and _is_field(key, str(value), name)
        }
        images[name] = replace(image, fields=fields)
    return images


def _is_field(key: str, value: str, image: str) -> bool:
    is_address = key == "image" or image.rpartition("/")[2] in unquote(value)
    return not is_address and 0 < len(value.strip()) <= NAME_LENGTH.most


def _read_file(source: Source) -> Iterator[Contents]:
    tasks = _tasks(source)
    names = _image_names([_address(source, task, n) for n, task in enumerate(tasks, start=1)])
    images = _images(names, tasks)
    truth, repeats = _Answers(source, images), Counter[tuple[str, str]]()
    models: defaultdict[str, _Answers] = defaultdict(lambda: _Answers(source, images))
    for image, task in cancellable(zip(names, tasks, strict=True)):
        truth.found.add_image(images[image])
        for answer in (*task.annotations, *task.completions):
            if answer.was_cancelled:
                truth.found.skip("cancelled annotation")
                continue
            annotator = _annotator(answer)
            repeats[image, annotator] += 1
            # A box that an annotator accepted from a model keeps its score, but is truth.
            by = AnnotatorRepeat(annotator, repeats[image, annotator])
            truth.add(image, answer, by, scored=False)
        for prediction in _predictions(task):
            model = models[str(prediction.model_version or "")]
            model.add(image, prediction, AnnotatorRepeat(), scored=True)
    table, warnings = truth.contents()
    unread = {
        "draft": sum(len(task.drafts or ()) for task in tasks),
        "prediction id": sum(len(task.predictions) - len(_predictions(task)) for task in tasks),
    }
    if kinds := [counted(number, kind) for kind, number in unread.items() if number]:
        warnings.append(f"{source.path.name}: did not read {' and '.join(kinds)}.")
    yield Contents(path=source.path, boxes=table, warnings=warnings)
    for version, model in models.items():
        table, warnings = model.contents()
        run = table if len(table) else None
        yield Contents(path=source.path, detections=run, run_name=version, warnings=warnings)


def _read(sources: Sequence[Source]) -> Iterator[Contents]:
    for source in sources:
        yield from _read_file(source)


LABEL_STUDIO = Format(
    name="label-studio", title=_TITLE, suffixes=(".json",), recognises=_recognises, read=_read
)
