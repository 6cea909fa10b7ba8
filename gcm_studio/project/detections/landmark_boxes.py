"""The boxes that come with predicted landmarks, as detections that mAP can score."""

from functools import lru_cache

import numpy as np

from gcm_studio.formats.contents import coded
from gcm_studio.model.runs import Detections, LandmarkPredictions
from gcm_studio.model.study import Study
from gcm_studio.text import quoted


def runs_with_boxes(study: Study) -> dict[str, Detections]:
    """The runs of detections, and the boxes of runs of landmarks. Of two namesakes, the newer."""
    runs = study.runs(Detections)
    for name, run in study.runs(LandmarkPredictions).items():
        is_newest = name not in runs or runs[name].created < run.created
        if run.corners.shape[1:] == (4,) and is_newest:
            runs[name] = _boxes_of(run)
    return runs


def boxes_only_notes(study: Study, run: Detections) -> list[str]:
    if not isinstance(study.stored_runs.get(run.id), LandmarkPredictions):
        return []
    return [
        f"The run {quoted(run.name)} holds landmarks, and this scores its boxes only. "
        "To score its landmarks, use landmark-error."
    ]


@lru_cache(maxsize=8)
def _boxes_of(run: LandmarkPredictions) -> Detections:
    count = len(run.item_index)
    labels, label_index = coded(run.labels or [""] * count)
    return Detections(
        name=run.name,
        id=run.id,
        created=run.created,
        items=run.items,
        labels=tuple(labels),
        item_index=run.item_index,
        label_index=label_index,
        corners=run.corners,
        scores=run.scores if run.scores.size else np.linspace(1.0, 0.0, count, endpoint=False),
        scored=bool(run.scores.size),
        where_fields=run.where_fields,
        where_values=run.where_values,
    )
