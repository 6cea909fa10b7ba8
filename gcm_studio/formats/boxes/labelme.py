"""labelme: one JSON file per image, with a list of shapes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from msgspec import Struct

from gcm_studio.formats.boxes.box_list import ROTATED, BoxList, FoundBox, bounds, sized_image
from gcm_studio.formats.contents import AnnotatorRepeat, Contents, ItemEntry
from gcm_studio.formats.format import Format
from gcm_studio.formats.images.names import image_of
from gcm_studio.formats.parsing.json_text import decode_json
from gcm_studio.formats.shapes.labelme_shapes import KINDS, Drawn, read_drawn
from gcm_studio.formats.source import Source
from gcm_studio.text import counted, quoted

_UPRIGHT = "rectangle"
_IGNORED = "__ignore__"  # labelme's own label for a region that is to be left out
_BOX_KINDS = (_UPRIGHT, "oriented_rectangle", "rotation")


class Shape(Struct):
    label: str | int
    points: list[tuple[float, float]]
    shape_type: str | None = None
    group_id: int | str | None = None
    flags: dict[str, bool | None] | None = None
    difficult: bool | None = None

    @property
    def kind(self) -> str:
        return self.shape_type or "polygon"  # the first versions drew nothing else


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


def _add_box(found: BoxList, file: LabelmeFile, shape: Shape) -> None:
    label = str(shape.label).strip()
    if len(shape.points) not in (2, 4):
        points = counted(len(shape.points), "point")
        raise file.source.error(f"the rectangle {quoted(label)} has {points}, not 2 or 4")
    if shape.kind != _UPRIGHT:
        found.note(ROTATED, file.image.name)
    difficult = bool(shape.difficult or (shape.flags or {}).get("difficult"))
    # The points come in the order of the drag, which may start at any corner.
    found.boxes.append(
        FoundBox(file.source, file.image.name, label, bounds(shape.points), difficult)
    )


def _read(sources: Sequence[Source]) -> Iterator[Contents]:
    files = [_parse(source) for source in sources]
    found, without_curves = BoxList(), []
    for file in files:
        found.add_image(file.image, AnnotatorRepeat())
        drawn = []
        for shape in file.shapes:
            label = str(shape.label).strip()
            if shape.kind in _BOX_KINDS:
                _add_box(found, file, shape)
            elif shape.kind in KINDS and label != _IGNORED:
                group = "" if shape.group_id is None else str(shape.group_id)
                drawn.append(Drawn(shape.kind, label, shape.points, group))
            else:
                found.skip(_IGNORED if shape.kind in KINDS else shape.kind)
        if drawn:
            image = replace(file.image, image_name=file.image_path or file.image.name)
            yield read_drawn(file.source, image, drawn)
        else:
            without_curves.append(file.image)
    path = sources[0].path.parent if sources[1:] else sources[0].path
    is_for_boxes = found.boxes or not any(file.shapes for file in files)
    yield Contents(
        path=path,
        items=without_curves,
        boxes=found.table() if is_for_boxes else None,
        warnings=found.warnings(path.absolute().name),
    )


LABELME = Format(
    name="labelme", title="labelme JSON", suffixes=(".json",), recognises=_recognises, read=_read
)
