"""The changes that fix an outlier of shape space."""

from collections.abc import Collection, Sequence
from dataclasses import replace

import numpy as np

from gcm_studio.model.change import Change
from gcm_studio.model.records import Record
from gcm_studio.model.study import Study
from gcm_studio.project.orientation.mirror_images import MarkedShape
from gcm_studio.project.orientation.side_changes import set_sides
from gcm_studio.project.orientation.sides import OTHER_SIDE
from gcm_studio.project.review.landmark_corrections import (
    ItemCorrections,
    Slot,
    corrections_in_force,
    overrides,
)
from gcm_studio.project.shape_space.space import ESTIMATED


def is_overridden(study: Study, item: str, landmarks: Collection[str]) -> bool:
    return not overrides(study.data(item)).keys().isdisjoint(landmarks)


def swap(
    review: ItemCorrections, faulty: Sequence[MarkedShape], pairs: Sequence[tuple[str, str]]
) -> Change:
    """Where an earlier correction stands in the way of a swap, the two places are given instead."""
    study, item = review.study, review.item
    in_force, ids = corrections_in_force(study.data(item)), list(study.landmarks)
    put: list[Record] = []
    for pair in pairs:
        slots = [Slot(one.annotator, id_, one.repeat) for one in faulty for id_ in pair]
        is_swapped = any(in_force[slot].partner for slot in slots if slot in in_force)
        if is_swapped or is_overridden(study, item, pair):
            for landmark, other in (pair, pair[::-1]):
                place = np.mean([one.points[ids.index(other)] for one in faulty])
                put += review.override(landmark, np.array([place.real, place.imag])).put
        else:
            put += (record for slot in slots[::2] for record in review.swap(slot, pair[1]).put)
    names = " and ".join(study.landmarks[id_].name for id_ in pairs[0])
    label = f"swap {names if len(pairs) == 1 else 'left and right'}"
    return Change(label, tuple(put), item=item, landmark=pairs[0][0])


def exclude(
    review: ItemCorrections, faulty: Sequence[MarkedShape], landmarks: Collection[str]
) -> Change:
    """The marks that count for these landmarks, in the faulty repeats."""
    in_force = corrections_in_force(review.study.data(review.item))
    slots = (slot for one in faulty for slot in review.slots_of(one.annotator, one.repeat))
    return review.exclude(
        slot
        for slot in slots
        if ((in_force[slot].partner if slot in in_force else "") or slot.landmark) in landmarks
    )


def estimate(review: ItemCorrections, landmark: str, place: complex) -> Change:
    return replace(review, reason=ESTIMATED).override(landmark, np.array([place.real, place.imag]))


def other_side(review: ItemCorrections) -> Change:
    return set_sides(review.study, {review.item: OTHER_SIDE[review.study.data(review.item).side]})
