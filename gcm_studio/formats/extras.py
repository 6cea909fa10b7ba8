"""Extras: what a file says of a box, an image or itself, and the program does not edit.

They are kept as text in the notation of their file, so that a writer gives them back exactly.
"""

from collections.abc import Iterable
from dataclasses import dataclass

from msgspec import Struct

from gcm_studio.geometry.boxes import Corners


@dataclass(frozen=True, eq=False)
class FileExtras:
    """A COCO file without its images and annotations."""

    text: str  # JSON
    classes: tuple[str, ...]  # the name of each category's class; empty if it made none
    renamed: frozenset[str] = frozenset()  # the classes that had another name at the import
    merged: frozenset[str] = frozenset()  # those of `classes` that now count as another


class Extras(Struct, frozen=True, gc=False):
    """One box or image, as one file gave it."""

    format: str
    text: str  # an XML element for VOC, and otherwise a JSON object with COCO's keys
    place: int = 0  # among its file's boxes or images
    file: FileExtras | None = None
    corners: Corners | None = None  # of a box, as imported
    name: str = ""  # of an image, in the project at the import; written, never read


def of_format(extras: Iterable[Extras], format: str) -> Extras | None:
    return next((each for each in extras if each.format == format), None)
