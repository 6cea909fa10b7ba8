"""labelme: one JSON file per image, with a list of shapes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from msgspec import Raw, Struct

from gcm_studio.formats.boxes.box_list import ROTATED, BoxList, FoundBox, bounds, sized_image
from gcm_studio.formats.boxes.extras.notation import JsonObject, json_extras, members, value_of
from gcm_studio.formats.contents import AnnotatorRepeat, Contents, ItemEntry
from gcm_studio.formats.format import Format
from gcm_studio.formats.images.names import image_of
from gcm_studio.formats.parsing.json_text import decode_json
from gcm_studio.formats.shapes.labelme_shapes import KINDS, Drawn, read_drawn
from gcm_studio.formats.source import Source
from gcm_studio.text import counted, listed, quoted

_UPRIGHT = "rectangle"
_IGNORED = "__ignore__"  # labelme's own label for a region that is to be left out
_BOX_KINDS = (_UPRIGHT, "oriented_rectangle", "rotation")
_READ_OF_SHAPE = ("label", "points", "shape_type", "flags", "attributes", "difficult", "direction")
_READ_OF_DRAWN = ("label", "points", "shape_type", "group_id")
_READ_OF_FILE = ("version", "shapes", "imagePath", "imageData", "imageWidth", "imageHeight")


class Shape(Struct):
    label: str | int
    points: list[tuple[float, float]]
    shape_type: str | None = None
    group_id: int | str | None = None
    flags: dict[str, bool | None] | None = None
    difficult: bool | None = None
    score: float | None = None

    @property
    def kind(self) -> str:
        return self.shape_type or "polygon"  # the first versions drew nothing else


class _RawShapes(Struct):
    shapes: list[Raw]


class _File(Struct, rename="camel"):
    shapes: list[Shape]
    image_path: str | None = None
    image_width: float | None = None
    image_height: float | None = None


@dataclass(frozen=True)
class LabelmeFile:
    """One file: an image, and all that is drawn on it."""

    source: Source
    image: ItemEntry
    shapes: Sequence[Shape]
    image_path: str  # as the file states it


def _recognises(source: Source) -> bool:
    has_shapes = re.search(r'"shapes"\s*:\s*\[', source.text) is not None
    return has_shapes and any(f'"{key}"' in source.text for key in ("imagePath", "shape_type"))


def _parse(source: Source) -> LabelmeFile:
    data = decode_json(source, _File, "labelme")
    name = image_of(source.path.stem, data.image_path or "")
    image = sized_image(name, data.image_width, data.image_height)
    return LabelmeFile(source, image, data.shapes, data.image_path or "")


def _others(entry: JsonObject, read: Sequence[str]) -> JsonObject:
    values = {key: value_of(entry, key) for key in entry if key not in read}
    return {key: value for key, value in values.items() if value not in (None, "", [], {})}


def _add_box(found: BoxList, file: LabelmeFile, shape: Shape, text: Raw, *, is_run: bool) -> None:
    label = str(shape.label).strip()
    if len(shape.points) not in (2, 4):
        points = counted(len(shape.points), "point")
        raise file.source.error(f"the rectangle {quoted(label)} has {points}, not 2 or 4")
    if shape.kind != _UPRIGHT:
        found.note(ROTATED, file.image.name)
    if shape.score is not None and not is_run:
        found.note("with a score taken as true, since others have none", file.image.name)
    entry, flags = members(text), dict(shape.flags or {})
    difficult = bool(flags.pop("difficult", None) or shape.difficult)
    given = value_of(entry, "attributes")
    attributes = _others(entry, _READ_OF_SHAPE) | flags | (given if isinstance(given, dict) else {})
    found.boxes.append(
        FoundBox(
            file.source,
            file.image.name,
            label,
            bounds(shape.points),  # they come in the order of the drag, from any corner
            difficult,
            score=shape.score if is_run else None,
            extras=json_extras("labelme", {"attributes": attributes}),
        )
    )


def _add_boxes(found: BoxList, file: LabelmeFile, *, is_run: bool) -> None:
    texts = decode_json(file.source, _RawShapes, "labelme").shapes
    pairs = [pair for pair in zip(file.shapes, texts, strict=True) if pair[0].kind in _BOX_KINDS]
    for shape, text in pairs:
        _add_box(found, file, shape, text, is_run=is_run)
    others = _others(decode_json(file.source, dict[str, Raw], "labelme"), _READ_OF_FILE)
    image = replace(file.image, extras=json_extras("labelme", others))
    if file.shapes and not pairs:
        found.leave_unmarked(image)
    else:
        found.add_image(image, AnnotatorRepeat())


def _unread_keys(file: LabelmeFile, is_for_boxes: bool) -> Iterator[str]:
    """What a file says of its points and curves besides labels and places. Boxes keep theirs."""
    texts = decode_json(file.source, _RawShapes, "labelme").shapes
    for shape, text in zip(file.shapes, texts, strict=True):
        if shape.kind in KINDS:
            yield from _others(members(text), _READ_OF_DRAWN)
    if not is_for_boxes:
        yield from _others(decode_json(file.source, dict[str, Raw], "labelme"), _READ_OF_FILE)


def _read(sources: Sequence[Source]) -> Iterator[Contents]:
    files = [_parse(source) for source in sources]
    rectangles = [shape for file in files for shape in file.shapes if shape.kind in _BOX_KINDS]
    is_for_boxes = bool(rectangles) or not any(file.shapes for file in files)
    is_run = bool(rectangles) and all(shape.score is not None for shape in rectangles)
    found, without_curves, mixed = BoxList(), [], []
    for file in files:
        if is_for_boxes:
            _add_boxes(found, file, is_run=is_run)
        drawn = []
        for shape in file.shapes:
            label = str(shape.label).strip()
            if shape.kind in KINDS and label != _IGNORED and not is_run:
                group = "" if shape.group_id is None else str(shape.group_id)
                drawn.append(Drawn(shape.kind, label, shape.points, group))
            elif shape.kind not in _BOX_KINDS:
                found.skip(_IGNORED if label == _IGNORED else shape.kind)
        if drawn:
            image = replace(file.image, image_name=file.image_path or file.image.name)
            yield read_drawn(file.source, image, drawn)
        elif not is_run:
            without_curves.append(file.image)
        if is_for_boxes and any(shape.kind == "polygon" for shape in drawn):
            mixed.append(file.image.name)
    path = sources[0].path.parent if sources[1:] else sources[0].path
    contents = found.contents(path) if is_for_boxes else Contents(path=path)
    warnings = found.warnings(path.absolute().name)
    if unread := dict.fromkeys(key for file in files for key in _unread_keys(file, is_for_boxes)):
        warnings.append(f"Not read of the points and curves in {path.name}: {listed(unread)}.")
    if mixed:
        warnings.append(f"Polygons are read as outlines, and not as boxes (on {listed(mixed)}).")
    yield replace(contents, items=without_curves, warnings=warnings)


LABELME = Format(
    name="labelme", title="labelme JSON", suffixes=(".json",), recognises=_recognises, read=_read
)
