"""Corrections of many true boxes, on any images, as one step of undo."""

from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from gcm_studio.metrics.boxes.consensus import TrueBox
from gcm_studio.model.change import Change
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.box_changes import BoxState, correct_true_box, reject_true_box
from gcm_studio.project.boxes.truth import BoxTruth
from gcm_studio.text import counted


class ImageBox(NamedTuple):
    item: str
    box: TrueBox


def as_it_stands(box: TrueBox, truth: BoxTruth) -> TrueBox | None:
    """The same object in a later truth, where a correction may have given it another id."""
    members = set(box.members)
    same = (now for now in truth.boxes if now.id == box.id or not members.isdisjoint(now.members))
    return next(same, None)


def relabel_true_boxes(
    study: Study, reviewer: str, boxes: Sequence[ImageBox], label: str
) -> Change:
    changes = [
        correct_true_box(study, item, reviewer, box, replace(BoxState.of(box), label=label))
        for item, box in boxes
    ]
    return _together("relabel", changes)


def reject_true_boxes(study: Study, reviewer: str, boxes: Sequence[ImageBox]) -> Change:
    return _together("delete", [reject_true_box(study, item, reviewer, box) for item, box in boxes])


def _together(verb: str, changes: Sequence[Change]) -> Change:
    return Change(
        f"{verb} {counted(len(changes), 'box')}",
        put=tuple(record for change in changes for record in change.put),
        delete=tuple(record for change in changes for record in change.delete),
    )
