"""How much of the ground truth was accepted from the run that is scored against it."""

from collections.abc import Iterable
from dataclasses import dataclass

from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.truth import BoxTruth
from gcm_studio.text import counted


@dataclass(frozen=True)
class AcceptedCounts:
    """Of the true boxes that are scored."""

    true_boxes: int
    boxes: int  # that were accepted from the run
    unmoved: int  # of those, pre-labels that were accepted where they lay
    images: int  # that they are on

    def notes(self) -> list[str]:
        if not self.boxes:
            return []
        return [
            f"Accepted from this run: {self.boxes:,} of {counted(self.true_boxes, 'true box')}, on "
            f"{counted(self.images, 'image')} ({self.unmoved:,} as unmoved pre-labels). "
            "The score favours it."
        ]


def audit_reason(run: Detections) -> str:
    """The reason on a correction that accepts one of a run's detections."""
    return f"accepted from {run.name}"


def accepted_from(study: Study, run: Detections, truths: Iterable[BoxTruth]) -> AcceptedCounts:
    """A run that has replaced one of its name answers for that one too."""
    runs = {run.id} | {
        id_
        for id_, other in study.stored_runs.items()
        if isinstance(other, Detections) and other.name == run.name
    }
    reason = audit_reason(run)
    true_boxes = boxes = unmoved = images = 0
    for truth in truths:
        true_boxes += len(truth.boxes)
        if not (truth.accepted or truth.corrected):
            continue
        own = {box.id: box for box in truth.accepted if box.proposed_by in runs}
        before = boxes
        for true in truth.boxes:
            members = [own[member] for member in true.members if member in own]
            if true.correction:
                boxes += bool(members) or true.correction.reason == reason
            elif members:
                boxes += 1
                unmoved += any(box.origin == "proposal" for box in members)
        images += boxes > before
    return AcceptedCounts(true_boxes, boxes, unmoved, images)
