"""The attributes of boxes: those that were imported, under those that were set since."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache

from gcm_studio.errors import StudioError
from gcm_studio.formats.boxes.extras.notation import attributes_of
from gcm_studio.formats.extras import Extras
from gcm_studio.metrics.boxes.consensus import TrueBox
from gcm_studio.model.box_attributes import (
    OCCLUDED,
    AttributeEdits,
    AttributeValue,
    decode_attributes,
    encode_attributes,
)
from gcm_studio.model.records import ImageExtras
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.box_changes import EditableBox
from gcm_studio.text import quoted

Attributes = dict[str, AttributeValue]

# Formats read these as a box's class, place, flags or score.
_RESERVED = frozenset(
    {"name", "bndbox", "rotation", "difficult", "crowd", "iscrowd", "is_crowd", "score"}
    | {"confidence", "attributes"}
)


class ImageAttributes:
    """The attributes of one image's boxes."""

    def __init__(self, study: Study, item: str) -> None:
        records = sorted(study.data(item).all(ImageExtras), key=lambda record: record.format)
        self._texts = [(r.format, dict(zip(r.boxes, r.box_texts, strict=False))) for r in records]

    def of(self, box: EditableBox) -> Attributes:
        both = {**self._imported(box), **decode_attributes(box.attributes)}
        return {name: value for name, value in both.items() if value is not None}

    def edited(self, box: EditableBox, edits: AttributeEdits) -> str:
        """What a box's record holds after `edits`: only what differs from its import."""
        imported, both = self._imported(box), {**decode_attributes(box.attributes), **edits}
        if both.get(OCCLUDED) is False and OCCLUDED not in imported:
            del both[OCCLUDED]
        return encode_attributes(
            {n: v for n, v in both.items() if repr(v) != repr(imported.get(n))}
        )

    def _imported(self, box: EditableBox) -> Attributes:
        """As in an export, a true box has those of the first box behind it that has extras."""
        for id in box.members if isinstance(box, TrueBox) else (box.id,):
            if found := [_read(format, texts[id]) for format, texts in self._texts if id in texts]:
                return {name: value for each in found for name, value in each.items()}
        return {}


@lru_cache(maxsize=4096)
def _read(format: str, text: str) -> Attributes:
    found = attributes_of(Extras(format, text))
    return {name: value for name, value in found.items() if name.lower() not in _RESERVED}


def is_occluded(attributes: Mapping[str, AttributeValue]) -> bool:
    return str(attributes.get(OCCLUDED)).lower() in ("true", "1")


def values_in_use(study: Study, shown: Iterable[Attributes]) -> dict[str, list[AttributeValue]]:
    """By name, the values that were set anywhere in the project, and those that are `shown`."""
    every = list(map(study.data, study.items))
    texts = {box.attributes for data in every for box in data.boxes}
    texts |= {box.attributes for data in every for box in data.box_corrections}
    found: dict[str, dict[str, AttributeValue]] = {}
    for attributes in (*shown, *map(decode_attributes, texts)):
        for name, value in attributes.items():
            if value is not None:
                found.setdefault(name, {})[str(value)] = value
    return {name: [found[name][key] for key in sorted(found[name])] for name in sorted(found)}


def typed_attribute(name: str, text: str) -> AttributeValue | None:
    """A value as it was typed, and None for a blank. Raises StudioError if files cannot hold it.

    >>> [typed_attribute("a", text) for text in ("True", "12", "0.5", "007", "1.50", " ")]
    [True, 12, 0.5, '007', '1.50', None]
    """
    text = text.strip()
    if name.lower() in _RESERVED:
        raise StudioError(f"Box files use {quoted(name)} themselves. Choose another name.")
    if re.search("[\x00-\x1f\ufffe\uffff]", name + text):
        raise StudioError("An attribute cannot hold control characters.")
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    if re.fullmatch(r"-?[0-9]{1,15}(\.[0-9]+)?", text):
        number = float(text) if "." in text else int(text)
        return number if str(number) == text else text
    return text or None
