"""Writes edited attributes into a box's extras, so that every writer finds them there."""

from xml.etree.ElementTree import Element, SubElement, tostring

import msgspec
from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.formats.boxes.extras.notation import VOC_FLAGS, element_of, members, value_of
from gcm_studio.formats.extras import Extras
from gcm_studio.model.box_attributes import AttributeEdits, AttributeValue


def attribute_text(value: AttributeValue) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def with_attributes(extras: tuple[Extras, ...], edits: AttributeEdits) -> tuple[Extras, ...]:
    if not edits:
        return extras
    return tuple(
        replace(each, text=(_in_voc if each.format == "voc" else _in_json)(each, edits))
        for each in extras or (Extras("cvat", "{}"),)
    )


def _in_json(extras: Extras, edits: AttributeEdits) -> str:
    entry = members(extras.text)
    given = value_of(entry, "attributes")
    if given and not isinstance(given, dict):
        raise StudioError(
            "A box with edited attributes was imported with “attributes” that have no names, "
            "and a file cannot hold both. Take the edited ones off it."
        )
    both = {**(members(entry["attributes"]) if given else {}), **edits}
    entry["attributes"] = {name: value for name, value in both.items() if value is not None}
    return msgspec.json.encode(entry).decode()


def _in_voc(extras: Extras, edits: AttributeEdits) -> str:
    box = element_of(extras)
    for name, value in edits.items():
        for group in box.findall("attributes"):
            group[:] = [one for one in group if one.findtext("name") != name]
        own = next((child for child in box if child.tag == name and not len(child)), None)
        if value is None:
            box[:] = [child for child in box if child is not own]
        elif own is not None or name in ("pose", *VOC_FLAGS):
            own = SubElement(box, name) if own is None else own
            own.text = str(int(value) if isinstance(value, bool) else value)
        else:
            _add_listed(box, name, value)
    return tostring(box, encoding="unicode")


def _add_listed(box: Element, name: str, value: AttributeValue) -> None:
    group = box.find("attributes")
    entry = SubElement(SubElement(box, "attributes") if group is None else group, "attribute")
    SubElement(entry, "name").text = name
    SubElement(entry, "value").text = attribute_text(value)
