"""The limits that hold for what any reader returns."""

from collections.abc import Iterator
from operator import attrgetter

from gcm_studio.formats import limits
from gcm_studio.formats.contents import Contents
from gcm_studio.text import quoted


def validated(file: Contents) -> Contents:
    """The contents, once checked against the limits. Raises InputError."""
    for curve in file.curves:
        what = f"the curve of {quoted(curve.item)}"
        limits.VERTICES.check(len(curve.vertices), file.path, curve.line, what)
    limits.MARKS.check(len(file.marks), file.path)
    limits.LANDMARKS.check(len({mark.landmark for mark in file.marks}), file.path)
    limits.TRUE_BOXES.check(len(file.boxes or ()), file.path)
    for table in (file.boxes, file.detections):
        limits.CLASSES.check(0 if table is None else len(table.classes), file.path)
    limits.check_names(_names(file), file.path)
    return file


def _names(file: Contents) -> Iterator[str]:
    yield file.run_name
    for item in file.items:
        yield from (item.name, item.source_id, item.image_name)
    for curve in file.curves:
        yield from (curve.item, curve.name)
    for field in ("item", "landmark", "annotator", "curve"):
        yield from filter(None, dict.fromkeys(map(attrgetter(field), file.marks)))
    yield from (points.item for points in file.point_sets)
    for points in file.correspondence:
        yield from (points.item, points.curve or "")
    for table in (file.boxes, file.detections):
        if table is not None:
            yield from (text for e in table.images for text in (e.name, e.source_id))
            yield from (text for e in table.classes for text in (e.name, e.source_id))
            yield from (by.annotator for by in table.repeats or ())
            yield from (by.annotator for _, by in table.finished)
