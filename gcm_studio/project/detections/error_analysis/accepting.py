"""Making the truth agree with a detection that a reviewer finds right."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from gcm_studio.errors import StudioError
from gcm_studio.geometry.boxes import Corners
from gcm_studio.metrics.boxes.consensus import TrueBox
from gcm_studio.metrics.detections.error_kinds import Outcome, judge
from gcm_studio.metrics.detections.matching import match
from gcm_studio.model.change import Change
from gcm_studio.model.records import BoxCorrection
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.box_changes import BoxState, add_true_box, correct_true_box
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.detections.provenance import audit_reason
from gcm_studio.project.detections.scores import BoxScores, truth_table


@dataclass(frozen=True)
class Acceptance:
    change: Change
    effect: str  # completes "Enter ..."


def accept_detection(study: Study, scores: BoxScores, detection: int, reviewer: str) -> Acceptance:
    """Make the truth agree with a detection. Raises StudioError if there is nothing to accept.

    Its image is judged afresh against `study`, since `scores` may lag behind the last edit.
    """
    joined, ranking, scoring = scores.joined, scores.joined.ranking, scores.scoring
    item = joined.items[ranking.image[detection]]
    label = list(scores.per_class)[ranking.label[detection]]
    if item in scores.left_out:
        raise StudioError("The run is not scored on this image. Choose a subset that holds it.")
    truth = box_truth(study, item)
    if not truth.scored:
        raise StudioError("This image has no truth yet. Mark it first.")
    table, entered = truth_table({item: truth}, joined), np.zeros(len(ranking.score), dtype=bool)
    entered[detection] = True
    judged = judge(ranking, table, [match(ranking, table, scoring)], entered, scoring)
    outcome, row = judged.outcome[detection], judged.box[detection]
    boxes = [box for box in truth.boxes if box.label in joined.class_numbers]
    box: TrueBox | None = boxes[row] if row >= 0 else None
    if outcome == Outcome.UNCOUNTED:
        raise StudioError("This detection lies on a crowd or a difficult box.")
    if outcome == Outcome.TRUE or (outcome == Outcome.DUPLICATE and box and box.correction):
        raise StudioError("The truth already has this object.")
    corners = _inside(study, item, tuple(ranking.corners[detection].tolist()))
    name = study.classes[label].name
    is_found = row in judged.box[judged.outcome == Outcome.TRUE]
    if box and outcome == Outcome.WRONG_CLASS:
        state = replace(BoxState.of(box), label=label)
        change = correct_true_box(study, item, reviewer, box, state)
        effect = f"relabels the true {study.classes[box.label].name} as {name}"
    elif box and outcome == Outcome.POOR_FIT and not is_found:
        state = replace(BoxState.of(box), corners=corners)
        change = correct_true_box(study, item, reviewer, box, state)
        effect = f"moves the true {name} here"
    else:
        change = add_true_box(study, item, reviewer, BoxState(label, corners))
        effect = f"adds a true {name}"
    (correction,) = change.put
    assert isinstance(correction, BoxCorrection)
    correction = structs.replace(correction, reason=audit_reason(joined.run))
    return Acceptance(Change("accept the detection", put=(correction,), item=item), effect)


def _inside(study: Study, item: str, corners: Corners) -> Corners:
    """Detectors often overshoot the image's edge, which a label must not."""
    width, height = study.items[item].width, study.items[item].height
    if width and height:
        corners = tuple(np.clip(corners, 0, [width, height] * 2).tolist())
    if corners[0] >= corners[2] or corners[1] >= corners[3]:
        raise StudioError("This detection covers none of the image.")
    return corners
