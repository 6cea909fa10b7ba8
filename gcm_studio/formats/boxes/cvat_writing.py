"""Writing CVAT's XML for images, version 1.1."""

from collections.abc import Collection
from xml.etree.ElementTree import Element, SubElement, indent, tostring

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.formats.boxes.box_folders import one_set
from gcm_studio.formats.boxes.extras.attributes import attribute_text
from gcm_studio.formats.boxes.extras.left_out import left_out
from gcm_studio.formats.boxes.extras.notation import attributes_of
from gcm_studio.formats.boxes.voc_writing import NOT_IN_XML
from gcm_studio.formats.contents import BoxTable, Contents
from gcm_studio.formats.extras import Extras
from gcm_studio.formats.format import Written
from gcm_studio.formats.parsing.xml_text import is_set
from gcm_studio.model.box_attributes import OCCLUDED
from gcm_studio.model.records import SPLIT
from gcm_studio.tasks import cancellable

_OF_THE_SHAPE = ("source", "z_order", "group_id")


def _held(extras: Extras) -> Collection[str]:
    """A box is written upright."""
    return attributes_of(extras).keys() - {"rotation"}


def _add_box(image: Element, boxes: BoxTable, row: int) -> dict[str, str]:
    """Returns the attributes that its label must declare."""
    extras = boxes.extras[row] if boxes.extras else ()
    values = {n: attribute_text(v) for each in extras for n, v in attributes_of(each).items()}
    values.pop("rotation", None)
    for name, flags in (("difficult", boxes.difficult), ("crowd", boxes.crowd)):
        if flags is not None and flags[row]:
            values[name] = "true"
    box = SubElement(image, "box", label=boxes.classes[boxes.class_index[row]].name)
    box.set(OCCLUDED, str(int(is_set(values.pop(OCCLUDED, "0")))))
    for key, edge in zip(("xtl", "ytl", "xbr", "ybr"), boxes.corners[row], strict=True):
        box.set(key, np.format_float_positional(edge, trim="-"))
    box.attrib |= {key: values.pop(key) for key in _OF_THE_SHAPE if key in values}
    for name, value in values.items():
        SubElement(box, "attribute", name=name).text = value
    return values


def _add_texts(parent: Element, tag: str, **children: str) -> Element:
    element = SubElement(parent, tag)
    for name, text in children.items():
        SubElement(element, name).text = text
    return element


def _add_label(labels: Element, name: str, used: dict[str, set[str]]) -> None:
    attributes = SubElement(_add_texts(labels, "label", name=name, type="any"), "attributes")
    for attribute, values in used.items():
        kind, default = ("checkbox", "false") if values <= {"true", "false"} else ("text", "")
        about = {"input_type": kind, "default_value": default, "values": default}
        _add_texts(attributes, "attribute", name=attribute, mutable="False", **about)


def write_cvat(contents: Contents) -> Written:
    boxes = one_set(contents, "CVAT files")
    if boxes is contents.detections:
        raise StudioError("CVAT XML has no scores. Export a run as COCO or CSV.")
    root = Element("annotations")
    SubElement(root, "version").text = "1.1"
    task = _add_texts(SubElement(root, "meta"), "task", size=str(len(boxes.images)))
    images = []
    for number, entry in enumerate(boxes.images):
        image = SubElement(root, "image", id=str(number), name=entry.file_name or entry.name)
        image.attrib |= {"width": str(entry.width or 0), "height": str(entry.height or 0)}
        if split := entry.fields.get(SPLIT):
            image.set("subset", split)
        images.append(image)
    used: list[dict[str, set[str]]] = [{} for _ in boxes.classes]
    for row in cancellable(range(len(boxes))):
        for name, value in _add_box(images[boxes.image_index[row]], boxes, row).items():
            used[boxes.class_index[row]].setdefault(name, set()).add(value)
    labels = SubElement(task, "labels")
    for label, own in zip(boxes.classes, used, strict=True):
        _add_label(labels, label.name, own)
    indent(root)
    text = f'<?xml version="1.0" encoding="utf-8"?>\n{tostring(root, encoding="unicode")}\n'
    if NOT_IN_XML.search(text):
        raise StudioError("XML cannot hold the control characters in a name or an attribute.")
    return Written(text.encode(), left_out(boxes, "CVAT", _held))
