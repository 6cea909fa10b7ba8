"""Label Studio's JSON and JSON-MIN exports: tasks, with each annotator's and model's boxes."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any
from urllib.parse import unquote

import msgspec
from msgspec import Struct

from gcm_studio.formats.boxes.box_list import (
    ROTATED,
    BoxList,
    FoundBox,
    rotated_bounds,
    sized_image,
)
from gcm_studio.formats.contents import AnnotatorRepeat, Contents, ItemEntry
from gcm_studio.formats.format import Format
from gcm_studio.formats.parsing.json_text import decode_json
from gcm_studio.formats.source import Source
from gcm_studio.model.name_matching import IMAGE_SUFFIXES
from gcm_studio.model.records import DEFAULT_CLASS
from gcm_studio.tasks import cancellable
from gcm_studio.text import quoted

_TITLE = "Label Studio JSON"
_UPLOAD_PREFIX = re.compile(r"^[0-9a-f]{8}-(?![0-9a-f]{4}-[0-9a-f]{4}-)")


class _Value(Struct):
    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None
    rotation: float | None = None
    rectanglelabels: list[str] = []
    labels: list[str] = []


class _Region(Struct):
    type: str = ""
    id: str | int | None = None
    value: _Value = msgspec.field(default_factory=_Value)
    original_width: float | None = None
    original_height: float | None = None
    score: float | None = None


class _User(Struct):
    id: int | str = ""
    email: str | None = None


class _Answer(Struct):
    """An annotation or a prediction."""

    result: list[_Region] | None = None
    completed_by: int | str | _User | None = None
    was_cancelled: bool = False
    model_version: str | int | None = None
    score: float | None = None


class _Task(Struct):
    data: dict[str, Any]
    annotations: list[_Answer] = []
    completions: list[_Answer] = []  # their name before version 1
    predictions: list[_Answer | int] = []  # some exports give only their ids


def _recognises(source: Source) -> bool:
    return '"rectanglelabels"' in source.text or (
        '"original_width"' in source.text and '"from_name"' in source.text
    )


def _expanded(row: dict[str, Any]) -> dict[str, Any]:
    """A row of JSON-MIN, which is one annotation, in the form of a whole task."""
    values = [each for cell in row.values() if isinstance(cell, list) for each in cell]
    result = [
        {**value, "value": value, "type": "rectangle" if "rectanglelabels" in value else "other"}
        for value in values
        if isinstance(value, dict)
    ]
    answer = {"result": result, "completed_by": row.get("annotator")}
    is_done = result or row.get("annotation_id")
    return {"data": row, "annotations": [answer] if is_done else []}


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


def _add_answer(
    found: BoxList, source: Source, image: str, answer: _Answer, by: AnnotatorRepeat
) -> None:
    regions = answer.result or []
    sizes = (sized_image(image, each.original_width, each.original_height) for each in regions)
    found.add_image(next((each for each in sizes if each.width), ItemEntry(image)), by)
    # A plain rectangle has its class in a second region with the same id.
    classes = {each.id: each.value.labels for each in regions if each.type == "labels"}
    for region in regions:
        if region.type not in ("rectanglelabels", "rectangle"):
            if region.type != "labels":
                found.skip(region.type or "other")
            continue
        value, across, down = region.value, region.original_width, region.original_height
        if value.x is None or value.y is None or value.width is None or value.height is None:
            raise source.error(f"a box on {quoted(image)} lacks x, y, width or height")
        if not across or not down:
            raise source.error(f"a box on {quoted(image)} has no image size (original_width)")
        left, top = value.x * across / 100, value.y * down / 100
        corners = (left, top, left + value.width * across / 100, top + value.height * down / 100)
        if (angle := (value.rotation or 0) % 360) > 0:
            corners = rotated_bounds(corners, angle, about=(left, top))
            found.note(ROTATED, image)
        labels = value.rectanglelabels or classes.get(region.id) or [DEFAULT_CLASS]
        if labels[1:]:
            found.note("with several classes, of which the first was taken", image)
        score = answer.score if region.score is None else region.score
        found.boxes.append(FoundBox(source, image, labels[0].strip(), corners, score=score, by=by))


def _annotator(answer: _Answer) -> str:
    annotator = answer.completed_by
    if isinstance(annotator, _User):
        return annotator.email or str(annotator.id)
    return "" if annotator is None else str(annotator)


def _read_file(source: Source) -> Iterator[Contents]:
    tasks = _tasks(source)
    names = _image_names([_address(source, task, n) for n, task in enumerate(tasks, start=1)])
    truth, repeats = BoxList(), Counter[tuple[str, str]]()
    models: defaultdict[str, BoxList] = defaultdict(BoxList)
    for image, task in cancellable(zip(names, tasks, strict=True)):
        truth.add_image(ItemEntry(image))
        for answer in (*task.annotations, *task.completions):
            if answer.was_cancelled:
                truth.skip("cancelled annotation")
                continue
            annotator = _annotator(answer)
            repeats[image, annotator] += 1
            _add_answer(
                truth, source, image, answer, AnnotatorRepeat(annotator, repeats[image, annotator])
            )
        for prediction in task.predictions:
            if isinstance(prediction, _Answer):
                _add_answer(
                    models[str(prediction.model_version or "")],
                    source,
                    image,
                    prediction,
                    AnnotatorRepeat(),
                )
    # A box that an annotator accepted from a model keeps its score, but is truth.
    truth.boxes = [replace(box, score=None) for box in truth.boxes]
    yield truth.contents(source.path)
    for version, found in models.items():
        if found.boxes:
            warnings = found.warnings(source.path.name)
            run = found.table()
            yield Contents(path=source.path, detections=run, run_name=version, warnings=warnings)


def _read(sources: Sequence[Source]) -> Iterator[Contents]:
    for source in sources:
        yield from _read_file(source)


LABEL_STUDIO = Format(
    name="label-studio", title=_TITLE, suffixes=(".json",), recognises=_recognises, read=_read
)
