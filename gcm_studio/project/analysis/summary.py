"""All of a study's statistics, and who is behind them."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import msgspec

from gcm_studio.model.study import Study
from gcm_studio.project.analysis.boxes import BoxStatistics, box_statistics
from gcm_studio.project.analysis.landmarks import LandmarkStatistics, landmark_statistics
from gcm_studio.project.items.subsets import subset_notes, subsets_by


@dataclass(frozen=True)
class Member:
    annotator: str
    counted: bool
    items: int
    landmark_marks: int
    boxes: int
    repeated_items: int


@dataclass(frozen=True)
class Statistics:
    team: list[Member]
    landmarks: LandmarkStatistics | None
    boxes: BoxStatistics | None


def statistics_of(study: Study) -> Statistics:
    landmarks = landmark_statistics(study.for_task("landmarks"))
    return Statistics(_team(study), landmarks, box_statistics(study.for_task("boxes")))


def as_plain(statistics: Statistics) -> dict[str, Any]:
    """The object that `gcm-studio statistics --json` prints. What is undefined is None."""
    return msgspec.json.decode(msgspec.json.encode(statistics), type=dict[str, Any])


def plain_statistics(study: Study, by: str | None = None) -> dict[str, Any]:
    """`as_plain` of a study, with what a subset covers, and the same for each value of a field."""
    groups = {} if by is None else subsets_by(study, by)
    plain = as_plain(statistics_of(study))
    for note in subset_notes(study):
        plain["subset"] = note
    if groups:
        plain["by"] = {value: plain_statistics(group) for value, group in groups.items()}
    return plain


def _team(study: Study) -> list[Member]:
    items, marks, boxes, repeated = (Counter[str]() for _ in range(4))
    for data in map(study.data, study.items):
        items.update(data.annotators)
        marks.update(mark.annotator for mark in data.marks if mark.point is not None)
        boxes.update(box.annotator for box in data.boxes)
        again = {mark.annotator for mark in data.marks if mark.repeat > 1}
        repeated.update(again | {box.annotator for box in data.boxes if box.repeat > 1})
    left_out = study.catalogue.left_out
    return [
        Member(name, name not in left_out, items[name], marks[name], boxes[name], repeated[name])
        for name in study.annotators
    ]
