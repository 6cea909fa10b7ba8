"""Finds the likely cause when a run has next to nothing in common with the true boxes."""

from collections import Counter

import numpy as np

from gcm_studio.geometry.boxes import iou
from gcm_studio.metrics.boxes.consensus import corners_of
from gcm_studio.model.study import Study
from gcm_studio.project.detections.joining import JoinedRun
from gcm_studio.text import counted, quoted

SAMPLE = 200  # detections, the most confident first
FIT_IOU = 0.5
RARE = 0.1  # a working detector's best boxes do better than this share


def misfit(study: Study, joined: JoinedRun) -> str:
    """A sentence that names the cause. Empty if there is none, or if no name matches."""
    ranking, labels = joined.ranking, list(joined.class_numbers)
    if not len(ranking.image):
        return ""
    drawn = [study.data(item).boxes for item in joined.items]
    has_boxes = np.array([bool(boxes) for boxes in drawn])
    rows = ranking.by_score[has_boxes[ranking.image][ranking.by_score]][:SAMPLE]
    if not len(rows):
        return "None of the run's images has a true box."
    right, wrong = 0, Counter[tuple[str, str]]()
    for row in rows.tolist():
        boxes, label = drawn[ranking.image[row]], labels[ranking.label[row]]
        overlaps = iou(np.array([corners_of(box) for box in boxes]), ranking.corners[row])
        under = [boxes[place].label for place in np.flatnonzero(overlaps >= FIT_IOU).tolist()]
        if label in under:
            right += 1
        elif under:
            wrong[label, under[0]] += 1
    fitting = right + wrong.total()
    if fitting < RARE * len(rows):
        return (
            f"Of the run's {counted(len(rows), 'most confident detection')}, {fitting} fit a true "
            "box. Are corners and sizes mixed up, or were the images resized?"
        )
    if right < RARE * fitting:
        pair = wrong.most_common(1)[0][0]
        said, true = (study.classes[id].name if id in study.classes else id for id in pair)
        return (
            f"The run's boxes fit, but their classes do not: {quoted(said)} lies on "
            f"{quoted(true)}. Does it name or number its classes as the truth does?"
        )
    return ""
