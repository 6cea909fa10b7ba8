"""Writing Pascal VOC. What came from a VOC file is written as it came, but for later edits."""

import re
from collections.abc import Collection, Sequence
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.boxes.box_folders import (
    file_names,
    lost_flags,
    one_set,
    renamed_files,
    stems,
)
from gcm_studio.formats.boxes.extras.left_out import has_moved, left_out, stale
from gcm_studio.formats.boxes.extras.notation import VOC_FLAGS, attributes_of, element_of
from gcm_studio.formats.contents import BoxTable, Contents, ItemEntry
from gcm_studio.formats.extras import Extras, of_format
from gcm_studio.formats.format import Written
from gcm_studio.formats.parsing.xml_text import is_set, text_of
from gcm_studio.formats.tables.headers import CORNERS
from gcm_studio.geometry.arrays import Floats
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, plain_name, quoted

_TITLE = "VOC files"
NOT_IN_XML = re.compile("[\x00-\x08\x0b-\x1f\ufffe\uffff]")


def _child(parent: Element, tag: str) -> Element:
    found = parent.find(tag)
    return SubElement(parent, tag) if found is None else found


def _set(parent: Element, **children: str | float) -> None:
    for tag, value in children.items():
        if not isinstance(value, str):
            value = np.format_float_positional(value, trim="-")
        if NOT_IN_XML.search(value):
            raise StudioError(f"XML cannot hold the name {quoted(value)}.")
        _child(parent, tag).text = value


def _document(image: ItemEntry, place: list[str]) -> Element:
    name = image.file_name or image.name
    name = name if place[1:] else re.split(r"[/\\]", name)[-1]
    given = of_format(image.extras, "voc")
    root = element_of(given) if given else Element("annotation")
    is_renamed = given is None or not f"/{image.name}".endswith(f"/{given.name}")
    if is_renamed or place[1:] or image.file_name:
        _set(root, filename=name)
    if given is None:
        _set(_child(root, "size"), width=image.width or 0, height=image.height or 0, depth=3)
        _set(root, segmented=0)
    elif image.width and image.height and text_of(root, "size/width") in ("", "0"):
        _set(_child(root, "size"), width=image.width, height=image.height)
    return root


def _attributes(extras: Extras) -> dict[str, str | float]:
    """Those of another format that VOC holds. Its boxes have no rotation."""
    return {
        name: str(value).lower() if isinstance(value, bool) else value
        for name, value in attributes_of(extras).items()
        if name != "rotation" and not NOT_IN_XML.search(f"{name}{value}")
    }


def _add_attributes(box: Element, extras: Extras, *, replacing: bool) -> None:
    """As CVAT writes them: VOC's own as elements, and others in a list."""
    for name, value in _attributes(extras).items():
        if name in ("pose", *VOC_FLAGS):
            if replacing or box.find(name) is None:
                _set(box, **{name: {"true": "1", "false": "0"}.get(str(value), value)})
        elif replacing or name not in [one.text for one in box.findall("attributes/*/name")]:
            _set(SubElement(_child(box, "attributes"), "attribute"), name=name, value=str(value))


def _object(boxes: BoxTable, row: int, corners: Floats, *, rounded: bool) -> Element:
    extras = boxes.extras[row] if boxes.extras else ()
    given, name = of_format(extras, "voc"), boxes.classes[boxes.class_index[row]].name
    difficult = boxes.difficult is not None and bool(boxes.difficult[row])
    box = element_of(given) if given else Element("object")
    if given is None:
        _set(box, name=name, pose="Unspecified", truncated=0, difficult=0)
    if plain_name(text_of(box, "name")) != name:
        _set(box, name=name)
    if is_set(box.findtext("difficult")) != difficult:
        _set(box, difficult=int(difficult))
    if boxes.scores is not None:
        _set(box, confidence=boxes.scores[row])
    if given is None or rounded or has_moved(given, corners.tolist()):
        _set(_child(box, "bndbox"), **dict(zip(CORNERS, corners, strict=True)))
    for each in extras:
        if each is not given:
            _add_attributes(box, each, replacing=given is None)
    return box


def _place_objects(root: Element, objects: Sequence[Element]) -> None:
    """An empty `object` holds the place of a box among the other elements of an imported file."""
    waiting, children = list(reversed(objects)), []
    for child in root:
        if child.tag != "object" or len(child):
            children.append(child)
        elif waiting:
            children.append(waiting.pop())
    root[:] = [*children, *reversed(waiting)]


def _drawn_parts(extras: Extras) -> list[str]:
    if extras.format != "voc":
        return []
    box = element_of(extras)
    return [f"{tag}s" for tag in ("part", "point", "polygon") if box.find(tag) is not None]


def _held_of_box(extras: Extras) -> Collection[str] | None:
    return None if extras.format == "voc" else _attributes(extras)


def _held_of_image(extras: Extras) -> Collection[str] | None:
    return None if extras.format == "voc" else ()


def _on_decimals(boxes: BoxTable, *, rounded: bool) -> list[str]:
    number = int((boxes.corners % 1).any(axis=1).sum())
    if rounded:
        note = f"Rounded the corners of {counted(number, 'box')} to whole pixels."
    else:
        note = (
            f"The corners of {counted(number, 'box')} have decimals, which some readers of VOC "
            "refuse or cut off. To avoid that, round them to whole pixels (--round)."
        )
    return [note] if number else []


def write_voc(contents: Contents) -> Written:
    boxes = one_set(contents, _TITLE)
    places = stems(boxes.images)
    corners = np.floor(boxes.corners + 0.5) if contents.whole_pixels else boxes.corners
    objects: list[list[Element]] = [[] for _ in boxes.images]
    for row in cancellable(range(len(boxes))):
        box = _object(boxes, row, corners[row], rounded=contents.whole_pixels)
        objects[boxes.image_index[row]].append(box)
    files = {}
    for at, name in enumerate(cancellable(file_names(places, ".xml"))):
        root = _document(boxes.images[at], places[at])
        _place_objects(root, objects[at])
        indent(root)
        # With character references, since trainers on Windows do not read files as UTF-8.
        files[name] = tostring(root, encoding="us-ascii") + b"\n"
    warnings = renamed_files(boxes.images, places, ".xml") + lost_flags(boxes, _TITLE, "crowd")
    if unsized := [image.name for image in boxes.images if not image.width]:
        warnings.append(
            f"The size of {counted(len(unsized), 'image')} is not known, "
            f"and is written as 0: {listed(unsized)}."
        )
    warnings += _on_decimals(boxes, rounded=contents.whole_pixels)
    warnings += stale(boxes, _drawn_parts) + left_out(boxes, "VOC", _held_of_box, _held_of_image)
    return Written(files, warnings)
