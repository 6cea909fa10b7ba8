"""Boxes that no detector can match: those of no area, and the second of two identical ones."""

from collections.abc import Iterable, Iterator

from gcm_studio.model.records import Box


def has_no_area(box: Box) -> bool:
    return box.xmin == box.xmax or box.ymin == box.ymax


def duplicates(boxes: Iterable[Box]) -> Iterator[Box]:
    """The boxes with the class and corners of an earlier one in the same repeat of an image."""
    seen = set()
    for box in boxes:
        key = (
            box.item,
            box.annotator,
            box.repeat,
            box.label,
            box.xmin,
            box.ymin,
            box.xmax,
            box.ymax,
        )
        if key in seen:
            yield box
        seen.add(key)
