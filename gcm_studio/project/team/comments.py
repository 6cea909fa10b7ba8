"""A reviewer's comments: whom they reach, and which are still open."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import (
    Assignment,
    Box,
    Comment,
    CommentDone,
    Finished,
    LandmarkMark,
    Record,
    Trace,
    new_id,
)
from gcm_studio.model.study import ItemData, Study
from gcm_studio.project.team.assignments import WorkItem, assignments_of

LONGEST = 2000  # characters


class Addressee(NamedTuple):
    annotator: str = ""  # empty for everyone who has the item
    repeat: int = 1
    box: str = ""  # the id of their own box


@dataclass(frozen=True)
class CommentSubject:
    """What the reviewer has chosen. With no landmark and no boxes, it is the item."""

    landmark: str = ""
    boxes: tuple[str, ...] = ()  # ids of annotators' boxes
    chosen: Addressee | None = None  # whose mark, if one is singled out


def addressees(data: ItemData, task: str, subject: CommentSubject) -> list[Addressee]:
    """Those who made the chosen marks or, with none chosen, who have worked on the item."""
    if subject.boxes:
        own = (box for box in data.boxes if box.id in subject.boxes)
        return [Addressee(box.annotator, box.repeat, box.id) for box in own]
    work: list[Box | Finished | LandmarkMark | Trace]
    work = [*data.boxes, *data.finished] if task == "boxes" else [*data.marks, *data.traces]
    return sorted({Addressee(one.annotator, one.repeat) for one in work})


def leave_comment(
    study: Study,
    item: str,
    task: str,
    author: str,
    text: str,
    to: Iterable[Addressee],
    landmark: str = "",
) -> Change:
    """A comment for each addressee. It puts the item on the list of one who lacks it."""
    if not 0 < len(text := text.strip()) <= LONGEST:
        raise StudioError(f"A comment has from 1 to {LONGEST:,} characters.")
    records: list[Record] = []
    for name, repeat, box in to:
        records.append(
            Comment(item, new_id(), author, text, task, name, repeat, landmark, box, time.time())
        )
        own = assignments_of(study, name)
        if own and not any((one.item, one.repeat) == (item, repeat) for one in own):
            records.append(Assignment(item, name, repeat, own[-1].order + 1))
    return Change("comment", put=tuple(records), item=item, landmark=landmark)


def reaches(comment: Comment, annotator: str) -> bool:
    return comment.to in ("", annotator)


def done_by(data: ItemData, comment: Comment) -> list[str]:
    return sorted(one.annotator for one in data.all(CommentDone) if one.comment == comment.id)


def set_done(comment: Comment, annotator: str, done: bool) -> Change:
    record = (CommentDone(comment.item, annotator, comment.id, comment.repeat),)
    if done:
        return Change("mark comment done", put=record, item=comment.item)
    return Change("reopen comment", delete=record, item=comment.item)


def comments_on(data: ItemData, task: str, work_item: WorkItem, reader: str) -> list[Comment]:
    """Those for one annotator's repeat or, with no `reader`, all. The oldest comes first."""
    own = (one for one in data.comments if one.task == task)
    return [c for c in own if not reader or (reaches(c, reader) and c.repeat == work_item.repeat)]


def open_comments(data: ItemData, task: str, work_item: WorkItem, reader: str) -> list[Comment]:
    """Those that `reader` has not marked done or, with no `reader`, that nobody has."""
    found = comments_on(data, task, work_item, reader)
    if reader:
        return [one for one in found if reader not in done_by(data, one)]
    return [one for one in found if not done_by(data, one)]


def about(study: Study, comment: Comment) -> str:
    """The name of its landmark, or the class of its box. Empty for the item itself."""
    if comment.box:
        boxes: Mapping[str, str] = {box.id: box.label for box in study.data(comment.item).boxes}
        if comment.box not in boxes:
            return "a deleted box"
        known = study.classes.get(boxes[comment.box])
        return f"{known.name} box" if known else "box"
    return study.landmarks[comment.landmark].name if comment.landmark in study.landmarks else ""
