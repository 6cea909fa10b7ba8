"""labelme: a JSON file an image, with a list of shapes."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from msgspec import Struct

from gcm_studio.formats.boxes.box_list import ROTATED, BoxList, FoundBox, hull, sized_image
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


def _sheet(source: Source) -> LabelmeFile:
    file = decode_json(source, _File, "labelme")
    name = image_of(source.path.stem, file.image_path or "")
    image = sized_image(name, file.image_width, file.image_height)
    return LabelmeFile(source, image, file.shapes, file.image_path or "")


def _add_box(found: BoxList, sheet: LabelmeFile, shape: Shape) -> None:
    label = str(shape.label).strip()
    if len(shape.points) not in (2, 4):
        points = counted(len(shape.points), "point")
        raise sheet.source.error(f"the rectangle {quoted(label)} has {points}, not 2 or 4")
    if shape.kind != _UPRIGHT:
        found.note(ROTATED, sheet.image.name)
    difficult = bool(shape.difficult or (shape.flags or {}).get("difficult"))
    # The points come in the order of the drag, which may start at any corner.
    found.boxes.append(
        FoundBox(sheet.source, sheet.image.name, label, hull(shape.points), difficult)
    )


def _read(sources: Sequence[Source]) -> Iterator[Contents]:
    sheets = [_sheet(source) for source in sources]
    found, bare = BoxList(), []
    for sheet in sheets:
        found.add_image(sheet.image, AnnotatorRepeat())
        drawn = []
        for shape in sheet.shapes:
            label = str(shape.label).strip()
            if shape.kind in _BOX_KINDS:
                _add_box(found, sheet, shape)
            elif shape.kind in KINDS and label != _IGNORED:
                group = "" if shape.group_id is None else str(shape.group_id)
                drawn.append(Drawn(shape.kind, label, shape.points, group))
            else:
                found.skip(_IGNORED if shape.kind in KINDS else shape.kind)
        if drawn:
            image = replace(sheet.image, image_name=sheet.image_path or sheet.image.name)
            yield read_drawn(sheet.source, image, drawn)
        else:
            bare.append(sheet.image)
    path = sources[0].path.parent if sources[1:] else sources[0].path
    is_for_boxes = found.boxes or not any(sheet.shapes for sheet in sheets)
    yield Contents(
        path=path,
        items=bare,
        boxes=found.table() if is_for_boxes else None,
        warnings=found.warnings(path.absolute().name),
    )


LABELME = Format(
    name="labelme", title="labelme JSON", suffixes=(".json",), recognises=_recognises, read=_read
)
