"""The settings that everyone on a project shares."""

from collections.abc import Iterable
from contextlib import suppress
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from gcm_studio.model.records import Setting

Share = Annotated[float, Meta(ge=0.0, le=1.0)]


class Settings(Struct, frozen=True):
    sigma_floor: Annotated[float, Meta(gt=0.0, le=1.0)] = 0.0005  # of the curve's length
    pooled_sigma: bool = False  # one σ for each landmark, pooled over specimens
    box_group_iou: Share = 0.3  # different annotators' boxes above this overlap are one object
    box_min_share: Share = 0.3  # of an image's annotators, for a group to be true
    guide_item: str = ""
    blind: bool = False  # others' marks, proposals and scores are hidden while marking
    reflected_side: Literal["left", "right"] = "right"  # its specimens are reflected
    classes_locked: bool = False  # the list of classes cannot be changed


def setting(name: str, value: object) -> Setting:
    """The record that gives the field `name` of `Settings` a value."""
    return Setting(name, msgspec.json.encode(value).decode())


def read_settings(records: Iterable[Setting]) -> Settings:
    """Names and values that this version does not know leave the default in force."""
    types = {field.name: field.type for field in msgspec.structs.fields(Settings)}
    values = {}
    for record in records:
        if record.name in types:
            with suppress(msgspec.DecodeError, UnicodeError):
                values[record.name] = msgspec.json.decode(record.value, type=types[record.name])
    return Settings(**values)
