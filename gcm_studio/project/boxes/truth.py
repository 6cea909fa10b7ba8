"""The ground truth of one image: the consensus of its boxes, after corrections."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from msgspec.structs import replace

from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.metrics.boxes.consensus import (
    TrueBox,
    alone,
    corners_of,
    fuse,
    group_boxes,
    votes_needed,
)
from gcm_studio.model.records import Box, BoxCorrection
from gcm_studio.model.study import ItemData, Study
from gcm_studio.project.item_cache import ItemCache

_CROWDED = 100  # boxes on one image


@dataclass(frozen=True)
class BoxTruth:
    boxes: tuple[TrueBox, ...] = ()
    disputed: tuple[TrueBox, ...] = ()  # groups that too few annotators drew; not part of the truth
    annotators: tuple[str, ...] = ()  # the annotators who count on this image
    scored: bool = False  # whether its truth exists, even if that is "no objects"
    rejected: tuple[TrueBox, ...] = ()  # what each correction that gives no box has set aside
    unfinished: int = 0  # boxes that wait for their annotator to finish the image
    accepted: tuple[Box, ...] = ()  # the boxes behind it that were pre-labels
    corrected: bool = False  # whether a reviewer gave any of its boxes


def box_truth(study: Study, item_id: str) -> BoxTruth:
    """The consensus of the first repeats of the annotators who count, after corrections.

    Boxes are grouped before any is set aside, so a correction on one object never regroups its
    neighbours, and a correction that gives a box also settles boxes of that object that come later.
    """
    data, settings = study.data(item_id), study.settings
    annotators = counting_annotators(data, study.catalogue.left_out)
    drawn = tuple([box for box in data.boxes if box.repeat == 1 and box.annotator in annotators])
    unfinished = 0
    if len(drawn) < len(data.boxes):
        waiting = {box.annotator for box in data.boxes} - annotators - study.catalogue.left_out
        unfinished = sum(box.repeat == 1 for box in data.boxes if box.annotator in waiting)
    accepted = tuple([box for box in drawn if box.proposed_by])
    if len(annotators) == 1 and not data.box_corrections:  # as on most images of a data set
        boxes = tuple(map(alone, drawn))
        return BoxTruth(boxes, (), tuple(annotators), True, (), unfinished, accepted)
    needed = 1 if study.keeps_disputed else votes_needed(len(annotators), settings.box_min_share)
    set_aside = {box for correction in data.box_corrections for box in correction.set_aside}
    given = {
        correction.id: _given_by(correction)
        for correction in data.box_corrections
        if correction.label
    }
    replacement = {member: box for box in given.values() for member in box.members}

    def class_rank(label: str) -> int:
        return study.classes[label].order if label in study.classes else len(study.classes)

    ranks = frozenset((label, class_rank(label)) for label in {box.label for box in drawn})
    consensus = _cached_consensus if len(drawn) > _CROWDED else _consensus

    true: dict[str, TrueBox] = {}
    disputed = []
    for group, fused in consensus(drawn, settings.box_group_iou, ranks):
        if set_aside.isdisjoint(fused.members):
            if len(group) >= needed:
                true[fused.id] = fused
            else:
                disputed.append(fused)
            continue
        corrected = [replacement[box.id] for box in group if box.id in replacement]
        remaining = [box for box in group if box.id not in set_aside]
        if corrected:
            true[corrected[0].id] = corrected[0]
        elif len(remaining) >= needed:
            true[remaining[0].id] = fuse(remaining, class_rank)
        elif remaining:
            disputed.append(fuse(remaining, class_rank))
    true.update(given)
    rejected = [
        replace(fuse(group, class_rank), id=correction.id, correction=correction)
        for correction in data.box_corrections
        if not correction.label
        and (group := [box for box in drawn if box.id in correction.set_aside])
    ]
    return BoxTruth(
        boxes=tuple(true.values()),
        disputed=tuple(disputed),
        annotators=tuple(sorted(annotators)),
        scored=bool(annotators or given),
        rejected=tuple(rejected),
        unfinished=unfinished,
        accepted=accepted,
        corrected=bool(given),
    )


def _consensus(
    drawn: tuple[Box, ...], min_iou: float, class_ranks: frozenset[tuple[str, int]]
) -> list[tuple[list[Box], TrueBox]]:
    """Each group, and what it adds up to before any correction."""
    rank = dict(class_ranks).__getitem__
    return [(group, fuse(group, rank)) for group in group_boxes(drawn, min_iou)]


# So that a correction on a crowded image does not have all its boxes grouped again.
_cached_consensus = lru_cache(maxsize=4)(_consensus)


def box_truths(study: Study) -> dict[str, BoxTruth]:
    return {item: box_truth(study, item) for item in yielding_to_gui(study.items)}


def revised_truths(study: Study, earlier: Study) -> dict[str, BoxTruth]:
    """The truth of each item on which it may differ from that of an `earlier` study."""
    if _consensus_rules(earlier) != _consensus_rules(study):
        return box_truths(study)
    items = study.touched_since(earlier)
    if study.catalogue is not earlier.catalogue:
        items |= study.items.keys() - earlier.items.keys()
    return {item: box_truth(study, item) for item in items if item in study.items}


class TruthCache(ItemCache[BoxTruth]):
    def __init__(self) -> None:
        super().__init__(box_truth)


def _consensus_rules(study: Study) -> tuple[object, ...]:
    return (study.settings, study.catalogue.left_out, study.classes, study.keeps_disputed)


def counting_annotators(data: ItemData, left_out: Collection[str]) -> set[str]:
    """Those who have finished the image or, where nobody has, those who have drawn on it."""
    boxes = [box for box in data.boxes if box.repeat == 1 and box.annotator not in left_out]
    finished = {done.annotator for done in data.finished if done.repeat == 1}
    finished.update(box.annotator for box in boxes if box.origin == "imported")
    return finished.difference(left_out) or {box.annotator for box in boxes}


def _given_by(correction: BoxCorrection) -> TrueBox:
    flags = (correction.difficult, correction.crowd)
    corners = corners_of(correction)
    return TrueBox(
        correction.id,
        correction.label,
        corners,
        *flags,
        members=correction.set_aside,
        correction=correction,
        attributes=correction.attributes,
    )
