"""Mirror images as outliers."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from gcm_studio.model.study import Study
from gcm_studio.project.orientation.mirror_images import MarkedShape, MirrorImages
from gcm_studio.project.orientation.y_direction import y_direction
from gcm_studio.project.review.landmark_corrections import Slot, corrections_in_force
from gcm_studio.project.review.outliers.item_marks import ItemMarks
from gcm_studio.project.review.outliers.outlier import Outlier
from gcm_studio.text import listed

_WHAT = "All landmarks"


def mirror_outliers(
    study: Study, mirrors: MirrorImages, items: Sequence[ItemMarks]
) -> Iterator[Outlier]:
    """Whole specimens, which have no slots, and then the repeats that mirror their fellows."""
    swapped = ", or has left and right swapped" if _pairs(study) else ""
    for marks in items:
        if marks.item in mirrors.items and marks.item not in mirrors.reviewed:
            who = listed(dict.fromkeys(annotator for annotator, _ in marks.who), 3)
            why = f"Mirrors the other specimens{swapped}"
            yield Outlier("mirror", 1.0, marks.item, who, _WHAT, why)
    for shape in mirrors.repeats:
        slots = _slots(study, shape)
        if not corrections_in_force(study.data(shape.item)).keys() >= set(slots):
            what = _WHAT if shape.repeat == 1 else f"{_WHAT} (repeat {shape.repeat})"
            why = f"Mirrors the other marks on this specimen{swapped}"
            yield Outlier("mirror", 1.0, shape.item, shape.annotator, what, why, slots)


def on_one_side(study: Study, mirrors: MirrorImages, items: Sequence[ItemMarks]) -> list[ItemMarks]:
    """The marks with y running one way and mirror images reflected, for the other tests.

    With only one left-right pair, a mirror image is also a swap until it has been reviewed.
    """
    mirrored = mirrors.items & mirrors.reviewed if _pairs(study) == 1 else mirrors.items
    reflected = mirrored ^ y_direction(study).flipped
    return [
        replace(one, points=one.points.conj(), centre=one.centre.conj())
        if one.item in reflected
        else one
        for one in items
    ]


def _pairs(study: Study) -> int:
    return sum(landmark.pair in study.landmarks for landmark in study.landmarks.values()) // 2


def _slots(study: Study, shape: MarkedShape) -> tuple[Slot, ...]:
    placed = zip(study.landmarks, ~np.isnan(shape.points), strict=True)
    return tuple(Slot(shape.annotator, landmark, shape.repeat) for landmark, has in placed if has)
