"""File names and warnings for the formats that are written as one file per image."""

import re
from collections import Counter
from collections.abc import Sequence

from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import BoxTable, Contents, ItemEntry
from gcm_studio.model.name_matching import path_parts
from gcm_studio.text import counted, quoted

_NOT_IN_FILE_NAMES = re.compile(r'[<>:"|?*\x00-\x1f]|^\.')


def one_set(contents: Contents, title: str) -> BoxTable:
    """The boxes to write, if they are those of one annotator or run."""
    boxes = contents.detections if contents.boxes is None else contents.boxes
    assert boxes is not None
    if len({*(boxes.repeats or ()), *(done for _, done in boxes.finished)}) > 1:
        raise StudioError(
            f"{title} cannot tell annotators or repeats apart. "
            "Export the consensus, or the marks as CSV or COCO."
        )
    return boxes


def stems(images: Sequence[ItemEntry]) -> list[list[str]]:
    """The stem of each image, after its folders where another image has the same stem."""
    parts = [path_parts(image.name) for image in images]
    uses = Counter(own[-1].casefold() for own in parts)
    return [own if uses[own[-1].casefold()] > 1 else own[-1:] for own in parts]


def file_names(images: Sequence[ItemEntry], places: Sequence[list[str]], suffix: str) -> list[str]:
    """A relative path for each image, which cannot lead out of the export's folder."""
    names = ["/".join(_NOT_IN_FILE_NAMES.sub("_", part) for part in own) + suffix for own in places]
    owners: dict[str, ItemEntry] = {}
    for name, image in zip(names, images, strict=True):
        if (other := owners.setdefault(name.casefold(), image)) is not image:
            both = f"{quoted(other.name)} and {quoted(image.name)}"
            raise StudioError(f"The images {both} would share one file. Export CSV or COCO.")
    return names


def lost_flags(boxes: BoxTable, title: str, *flags: str) -> list[str]:
    counts = {flag: int(own.sum()) for flag in flags if (own := getattr(boxes, flag)) is not None}
    return [
        f"{title} have no {flag} flag: {counted(number, 'box')} lost it."
        for flag, number in counts.items()
        if number
    ]
