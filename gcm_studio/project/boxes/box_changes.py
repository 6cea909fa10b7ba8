"""The changes that box tools make: to an annotator's own boxes, and to the truth."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from dataclasses import replace as with_fields
from typing import TypeVar

from msgspec.structs import replace

from gcm_studio.geometry.boxes import Corners
from gcm_studio.metrics.boxes.consensus import TrueBox, corners_of
from gcm_studio.model.change import Change
from gcm_studio.model.records import (
    DEFAULT_CLASS,
    Box,
    BoxCorrection,
    Finished,
    PreLabel,
    Record,
    new_id,
)
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.class_changes import class_named, offered_classes
from gcm_studio.text import counted

EditableBox = Box | TrueBox | PreLabel
Stored = TypeVar("Stored", Box, BoxCorrection, PreLabel)


@dataclass(frozen=True)
class BoxState:
    """What a tool can set on a box."""

    label: str
    corners: Corners
    difficult: bool = False
    crowd: bool = False
    attributes: str = ""

    @classmethod
    def of(cls, box: EditableBox) -> "BoxState":
        corners = corners_of(box) if isinstance(box, Box) else box.corners
        return cls(box.label, corners, box.difficult, box.crowd, box.attributes)


class BoxStates(Mapping[str, BoxState]):
    """Box states by id, each made on demand, since an image may have thousands."""

    def __init__(self, boxes: Mapping[str, EditableBox]) -> None:
        self._boxes = boxes

    def __getitem__(self, box: str) -> BoxState:
        return BoxState.of(self._boxes[box])

    def __iter__(self) -> Iterator[str]:
        return iter(self._boxes)

    def __len__(self) -> int:
        return len(self._boxes)


def own_boxes(study: Study, item: str, annotator: str, repeat: int = 1) -> list[Box]:
    return [b for b in study.data(item).boxes if b.annotator == annotator and b.repeat == repeat]


def is_finished(study: Study, item: str, annotator: str, repeat: int = 1) -> bool:
    return Finished(item, annotator, repeat).key in study.data(item).records


def draw_box(study: Study, item: str, annotator: str, state: BoxState, repeat: int = 1) -> Change:
    """A new box. If it has no class, it takes the first, which is made if there is none."""
    state, made = _with_class(study, state)
    order = max((box.order for box in own_boxes(study, item, annotator, repeat)), default=-1) + 1
    flags = (state.difficult, state.crowd)
    box = Box(item, annotator, new_id(), state.label, *state.corners, *flags, order=order)
    box = replace(box, repeat=repeat, attributes=state.attributes)
    return Change("draw box", put=(box, *made), item=item)


def edit_box(box: Box, state: BoxState) -> Change:
    edited = _with_state(box, state)
    if replace(edited, attributes=box.attributes) != box:
        edited = replace(edited, area=None)
    if box.origin == "proposal" and state.corners != corners_of(box):
        edited = replace(edited, origin="clicked")
    return Change(_verb(BoxState.of(box), state) + " box", put=(edited,), item=box.item)


def delete_box(box: Box) -> Change:
    return Change("delete box", delete=(box,), item=box.item)


def draw_pre_label(study: Study, item: str, annotator: str, state: BoxState, repeat: int) -> Change:
    """A box that waits to be accepted with the proposals around it."""
    state, made = _with_class(study, state)
    added = PreLabel(item, annotator, new_id(), state.label, *state.corners, repeat=repeat)
    return Change("add proposal", put=(_with_state(added, state), *made), item=item)


def edit_pre_label(proposal: PreLabel, state: BoxState) -> Change:
    label = _verb(BoxState.of(proposal), state) + " proposal"
    return Change(label, put=(_with_state(proposal, state),), item=proposal.item)


def set_finished(item: str, annotator: str, finished: bool, repeat: int = 1) -> Change:
    record = (Finished(item, annotator, repeat),)
    if finished:
        return Change("finish image", put=record, item=item)
    return Change("reopen image", delete=record, item=item)


def add_true_box(study: Study, item: str, reviewer: str, state: BoxState) -> Change:
    state, made = _with_class(study, state)
    correction = _with_state(new_correction(study, item, reviewer, ()), state)
    return Change("add true box", put=(correction, *made), item=item)


def correct_true_box(
    study: Study, item: str, reviewer: str, box: TrueBox, state: BoxState
) -> Change:
    """Put `state` in the place of a true or disputed box. With its own state, this accepts it."""
    correction = box.correction or new_correction(study, item, reviewer, box.members)
    correction = _with_state(replace(correction, reviewer=reviewer), state)
    return Change(_verb(BoxState.of(box), state) + " true box", put=(correction,), item=item)


def reject_true_box(study: Study, item: str, reviewer: str, box: TrueBox) -> Change:
    if box.correction and not box.correction.set_aside:
        return Change("reject box", delete=(box.correction,), item=item)
    correction = box.correction or new_correction(study, item, reviewer, box.members)
    return Change("reject box", put=(replace(correction, reviewer=reviewer, label=""),), item=item)


def withdraw_corrections(item: str, *corrections: BoxCorrection) -> Change:
    return Change("withdraw correction", delete=corrections, item=item)


def as_one_step(verb: str, changes: Sequence[Change]) -> Change:
    """Changes to different boxes of one image, each made from the same study."""
    if len(changes) == 1:
        return changes[0]
    return Change(
        f"{verb} {counted(len(changes), 'box')}",
        tuple(record for change in changes for record in change.put),
        tuple(record for change in changes for record in change.delete),
        changes[0].item,
    )


def in_turn(additions: Sequence[Change]) -> list[Change]:
    """Boxes that were each added as the image's last, numbered one after another."""
    return [
        with_fields(change, put=(replace(box, order=box.order + place), *change.put[1:]))
        if isinstance(box := change.put[0], Box | BoxCorrection)
        else change
        for place, change in enumerate(additions)
    ]


def _with_class(study: Study, state: BoxState) -> tuple[BoxState, tuple[Record, ...]]:
    if state.label in study.classes:
        return state, ()
    if offered := offered_classes(study):
        return with_fields(state, label=offered[0].id), ()
    made = class_named(study, DEFAULT_CLASS)
    return with_fields(state, label=made.id), (made,)


def new_correction(
    study: Study, item: str, reviewer: str, set_aside: tuple[str, ...]
) -> BoxCorrection:
    order = max((one.order for one in study.data(item).box_corrections), default=-1) + 1
    return BoxCorrection(item, new_id(), reviewer, set_aside, order=order)


def _with_state(box: Stored, state: BoxState) -> Stored:
    xmin, ymin, xmax, ymax = state.corners
    box = replace(box, label=state.label, difficult=state.difficult, crowd=state.crowd)
    return replace(box, xmin=xmin, ymin=ymin, xmax=xmax, ymax=ymax, attributes=state.attributes)


def _verb(before: BoxState, after: BoxState) -> str:
    if before.corners != after.corners:
        return "move"
    if before.label != after.label:
        return "relabel"
    if before.attributes != after.attributes:
        return "set attributes of"
    return "accept" if before == after else "flag"
