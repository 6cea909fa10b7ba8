"""The study as one annotator marked it, to export in place of the consensus."""

from gcm_studio.errors import StudioError
from gcm_studio.model.records import (
    Annotator,
    AnnotatorRecord,
    BoxCorrection,
    Key,
    LandmarkCorrection,
    Record,
)
from gcm_studio.model.study import Study
from gcm_studio.tasks import cancellable
from gcm_studio.text import listed, quoted


def marked_by(study: Study, annotator: str | None) -> Study:
    """For reading. Their landmarks stay excluded or swapped, but no reviewer's own place counts."""
    if annotator is None:
        return study
    if annotator not in study.annotators:
        names = listed(study.annotators, 40) or "none"
        raise StudioError(
            f"The annotator {quoted(str(annotator))} has no marks here. These do: {names}."
        )
    updates: dict[Key, Record | None] = {
        key: None
        for item in cancellable(study.items)
        for key, record in study.data(item).records.items()
        if isinstance(record, BoxCorrection)
        or (
            isinstance(record, AnnotatorRecord | LandmarkCorrection)
            and record.annotator != annotator
        )
    }
    counted = Annotator(annotator)
    return study.with_records({**updates, counted.key: counted})
