"""Disputed boxes across a study, and settling many of them in one step."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from gcm_studio.metrics.boxes.consensus import TrueBox
from gcm_studio.model.change import Change
from gcm_studio.model.records import BoxCorrection
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.box_changes import BoxState, correct_true_box, reject_true_box
from gcm_studio.project.boxes.truth import BoxTruth
from gcm_studio.text import counted


@dataclass(frozen=True)
class Dispute:
    item: str
    box: TrueBox
    drawn_by: tuple[str, ...]
    annotators: int  # who count on its image


def find_disputes(study: Study, truth_of: Callable[[str], BoxTruth]) -> list[Dispute]:
    found = []
    for item in study.items:
        if (truth := truth_of(item)).disputed:
            who = {box.id: box.annotator for box in study.data(item).boxes}
            for box in truth.disputed:
                names = tuple(sorted(who[member] for member in box.members))
                found.append(Dispute(item, box, names, len(truth.annotators)))
    return found


def settle_disputes(
    study: Study, disputes: Sequence[Dispute], reviewer: str, *, keep: bool, reason: str = ""
) -> Change:
    """The corrections that settling each in turn would make."""
    corrections: list[BoxCorrection] = []
    earlier: dict[str, int] = {}  # how many of them each image has so far
    for one in disputes:
        if keep:
            change = correct_true_box(study, one.item, reviewer, one.box, BoxState.of(one.box))
        else:
            change = reject_true_box(study, one.item, reviewer, one.box)
        (made,) = change.put
        assert isinstance(made, BoxCorrection)
        earlier[one.item] = place = earlier.get(one.item, -1) + 1
        corrections.append(replace(made, order=made.order + place, reason=reason))
    label = f"{'keep' if keep else 'exclude'} {counted(len(disputes), 'disputed box')}"
    return Change(label, put=tuple(corrections), item=disputes[0].item if disputes else "")
