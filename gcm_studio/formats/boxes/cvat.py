"""CVAT's XML, for images or for video: all of a task in one file."""

import math
import re
from dataclasses import replace
from xml.etree.ElementTree import Element

from gcm_studio.formats.boxes.box_list import (
    ROTATED,
    BoxList,
    FoundBox,
    bounds,
    rotated_bounds,
    sized_image,
)
from gcm_studio.formats.boxes.cvat_writing import write_cvat
from gcm_studio.formats.boxes.extras.notation import Attribute, JsonObject, json_extras
from gcm_studio.formats.contents import AnnotatorRepeat, Contents, ItemEntry
from gcm_studio.formats.format import Format, one_by_one
from gcm_studio.formats.parsing.xml_text import is_set, number, parse_xml, root_name, text_of
from gcm_studio.formats.source import Source
from gcm_studio.geometry.boxes import Corners
from gcm_studio.model.records import SPLIT
from gcm_studio.text import distinct, quoted

_FLAGS = {"difficult": "difficult", "crowd": "crowd", "iscrowd": "crowd", "is_crowd": "crowd"}
_NUMBERS = {
    "box": ("xtl", "ytl", "xbr", "ybr"),
    "ellipse": ("cx", "cy", "rx", "ry"),
    "mask": ("left", "top", "width", "height"),
}
_READ = {"label", "rotation", "points", "rle", "frame", "outside", "name", "width", "height"}
_DEFAULTS = {("z_order", "0"), ("source", "manual")}


def _corners(source: Source, shape: Element, where: str) -> tuple[Corners, JsonObject] | None:
    """The box of a shape that encloses an object, and its outline under COCO's key."""
    if shape.tag == "polygon":
        cells = re.split("[,;]", shape.get("points", "").strip("; "))
        values = [number(source, cell, f"a point of {where}") for cell in cells]
        points = list(zip(values[::2], values[1::2], strict=False))
        return (bounds(points), {"segmentation": [values]}) if len(points) > 2 else None
    if shape.tag not in _NUMBERS:
        return None
    a, b, c, d = (
        number(source, shape.get(key), f"{key} of {where}") for key in _NUMBERS[shape.tag]
    )
    angle = number(source, shape.get("rotation", "0"), f"the rotation of {where}")
    if shape.tag == "mask":
        return (a, b, a + c, b + d), {}
    if shape.tag == "ellipse":
        cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
        x, y = round(math.hypot(c * cos, d * sin), 9), round(math.hypot(c * sin, d * cos), 9)
        return (a - x, b - y, a + x, b + y), {}
    centre = ((a + c) / 2, (b + d) / 2)
    return (rotated_bounds((a, b, c, d), angle, centre) if angle else (a, b, c, d)), {}


def _attributes(shape: Element) -> dict[str, Attribute]:
    """A shape's own attributes and its user's, typed as in CVAT's COCO export."""
    read = _READ.union(_NUMBERS.get(shape.tag, ()))
    pairs = (pair for pair in shape.attrib.items() if pair[0] not in read and pair not in _DEFAULTS)
    found: dict[str, Attribute] = dict(pairs)
    found |= {key: is_set(shape.get(key)) for key in ("occluded", "keyframe") if key in found}
    for each in shape.findall("attribute"):
        text = each.text or ""
        found[each.get("name", "")] = {"true": True, "false": False}.get(text, text)
    return found


def _add_shape(found: BoxList, source: Source, image: str, label: str, shape: Element) -> bool:
    """Returns whether the shape gave a box."""
    read = _corners(source, shape, f"a {shape.tag} on {quoted(image)}")
    if read is None:
        found.skip(shape.tag)
        return False
    if shape.tag == "polygon":
        found.note("drawn as polygons, so read as the box around each", image)
    elif shape.tag != "box":
        found.note(f"drawn as {shape.tag}s, of which only the box around each is read", image)
    elif number(source, shape.get("rotation", "0"), "a rotation"):
        found.note(ROTATED, image)
    (corners, outline), attributes = read, _attributes(shape)
    given = {name: attributes.pop(name) for name in list(attributes) if name.lower() in _FLAGS}
    flags = {_FLAGS[name.lower()] for name, value in given.items() if is_set(str(value))}
    found.boxes.append(
        FoundBox(
            source,
            image,
            label.strip(),
            corners,
            difficult="difficult" in flags,
            crowd="crowd" in flags,
            extras=json_extras("cvat", outline | {"attributes": attributes}),
        )
    )
    return True


def _add_image(found: BoxList, source: Source, name: str, element: Element) -> None:
    tags = [tag.get("label", "") for tag in element.findall("tag")]
    subset = element.get("subset", "").strip()
    image = replace(
        _image(source, name, element.get("width"), element.get("height")),
        fields={} if subset in ("", "default") else {SPLIT: subset},
        extras=json_extras("cvat", {"tags": tags}),
    )
    shapes = [shape for shape in element if shape.tag != "tag"]
    gave_box = [_add_shape(found, source, name, shape.get("label", ""), shape) for shape in shapes]
    if shapes and not any(gave_box):
        found.leave_unmarked(image)
    else:
        found.add_image(image, AnnotatorRepeat())


def _image(source: Source, name: str, width: str | None, height: str | None) -> ItemEntry:
    sides = (number(source, side or "0", f"the size of {quoted(name)}") for side in (width, height))
    return sized_image(name, *sides)


def _add_tracks(found: BoxList, source: Source, root: Element) -> None:
    """Add the boxes of video tracks. Frames get the names that CVAT gives their images."""
    tracks = root.findall("track")
    if len({track.get("task_id") for track in tracks}) > 1:
        raise source.error("it holds the tracks of several videos; export one task at a time")
    size = [root.findtext(f"meta//original_size/{side}") for side in ("width", "height")]
    for track in tracks:
        for shape in track:
            if "frame" in shape.attrib and not is_set(shape.get("outside")):
                name = f"frame_{int(number(source, shape.get('frame'), 'a frame number')):06}"
                if "id" in track.attrib:
                    shape.set("track_id", track.attrib["id"])
                gave_box = _add_shape(found, source, name, track.get("label", ""), shape)
                found.add_image(
                    _image(source, name, *size), AnnotatorRepeat() if gave_box else None
                )


def _read(source: Source) -> Contents:
    root = parse_xml(source, "annotations", "CVAT XML")
    found = BoxList()
    images = root.findall("image")
    names = [image.get("name", "").strip() for image in images]
    if "" in names:
        raise source.error(f"image {names.index('') + 1:,} has no name")
    for name, image in zip(distinct(names), images, strict=True):
        _add_image(found, source, name, image)
    _add_tracks(found, source, root)
    if not found.images:
        raise source.error("it lists no images and no tracks")
    declared = [
        name
        for label in root.findall("meta/*/labels/label")
        if (name := text_of(label, "name")) and text_of(label, "type") in ("", "any", "rectangle")
    ]
    contents = found.contents(source.path, declared)
    if root.find("meta/*") is None:
        return contents
    unread = f"{source.path.name}: of the task's settings (meta), only the labels' names are read."
    return replace(contents, warnings=[*contents.warnings, unread])


CVAT = Format(
    name="cvat",
    title="CVAT XML",
    suffixes=(".xml",),
    recognises=lambda source: root_name(source) == "annotations",
    read=one_by_one(_read),
    write=write_cvat,
    subjects=("boxes",),
)
