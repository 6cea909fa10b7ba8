"""Extras under COCO's keys, which is how they pass from one format to another.

VOC's plain elements, such as `pose`, are `attributes` there, as they are in CVAT's exports.
"""

from collections.abc import Container, Iterable
from typing import Any
from xml.etree.ElementTree import Element

import msgspec
from defusedxml.ElementTree import fromstring

from gcm_studio.formats.extras import Extras

JsonObject = dict[str, Any]  # a value may be msgspec.Raw, so that no mask is ever built
Attribute = str | bool | int | float

VOC_FLAGS = ("truncated", "occluded")
# What the program holds itself, or what a format's writer works out afresh.
BOX_KEYS = ("image_id", "category_id", "bbox", "area", "iscrowd", "difficult", "rater_id", "repeat")
IMAGE_KEYS = ("file_name", "width", "height", "rater_list")
_OWN_TAGS = frozenset({"name", "bndbox", "difficult", "filename", "size"})
_SCORES = frozenset({"score", "confidence"})
_BLANK = (b"[]", b"{}", b'""', b"null", b"0", b"0.0", b"false", b"[[]]")
_VALUE = msgspec.json.Decoder(float_hook=float)  # so that 1e999 is no error
_MEMBERS = msgspec.json.Decoder(dict[str, msgspec.Raw])


def members(text: str | msgspec.Raw) -> JsonObject:
    """A JSON object's values by key, each still in its own spelling."""
    return _MEMBERS.decode(text)


def value_of(entry: JsonObject, key: str) -> Any:
    value = entry.get(key)
    return _VALUE.decode(value) if isinstance(value, msgspec.Raw) else value


def is_blank(value: Any) -> bool:
    """Whether a value says no more than its absence would."""
    if isinstance(value, msgspec.Raw):
        return len(value) < 6 and bytes(value) in _BLANK
    return not value or value == "Unspecified"


def json_extras(format: str, entry: JsonObject) -> tuple[Extras, ...]:
    """The extras of a reader that has put them under COCO's keys."""
    said = {key: value for key, value in entry.items() if value not in (None, "", [], {})}
    return (Extras(format, msgspec.json.encode(said).decode()),) if said else ()


def element_of(extras: Extras) -> Element:
    element: Element = fromstring(extras.text)
    return element


def attributes_of(extras: Extras) -> dict[str, Attribute]:
    """A box's named values, without any that are lists or objects."""
    if extras.format == "voc":
        return _voc_attributes(element_of(extras))
    given = value_of(members(extras.text), "attributes")
    pairs = given.items() if isinstance(given, dict) else ()
    return {name: value for name, value in pairs if isinstance(value, Attribute)}


def _voc_attributes(box: Element) -> dict[str, Attribute]:
    found: dict[str, Attribute] = {}
    for child in box:
        text = (child.text or "").strip()
        if child.tag == "attributes":
            found |= {one.findtext("name", ""): one.findtext("value", "") for one in child}
        elif child.tag in VOC_FLAGS and text in ("0", "1"):
            found[child.tag] = text == "1"
        elif not len(child) and child.tag not in _OWN_TAGS:
            found[child.tag] = text
    return found


def under_coco_keys(extras: Iterable[Extras], *, of_box: bool) -> JsonObject:
    """What a COCO file can hold of the extras of other formats."""
    entry: JsonObject = {}
    for each in extras:
        if each.format != "voc":
            entry |= members(each.text)
        elif of_box and not all(map(is_blank, (attributes := attributes_of(each)).values())):
            entry["attributes"] = attributes
    return entry


def names_in(extras: Extras, own_keys: Container[str]) -> list[str]:
    """The names of the extras that say something, with each attribute under its own."""
    if extras.format != "voc":
        return names_among(members(extras.text), own_keys)
    element = element_of(extras)
    names = [
        name
        for name, value in _voc_attributes(element).items()
        if value != "0" and not is_blank(value)
    ]
    nested = [child.tag for child in element if len(child)]
    return names + [tag for tag in nested if tag not in {*_OWN_TAGS, "attributes"}]


def names_among(entry: JsonObject, own_keys: Container[str]) -> list[str]:
    names = [key for key, value in entry.items() if key not in own_keys and not is_blank(value)]
    if "attributes" in names and isinstance(given := value_of(entry, "attributes"), dict):
        names.remove("attributes")
        names += [key for key, value in given.items() if not is_blank(value)]
    return names


def is_score(name: str) -> bool:
    return name in _SCORES
