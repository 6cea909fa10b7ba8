"""The changes that settle a mirror image in Review."""

from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import MirrorCorrection, Orientation, Record
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.curve_sets import curve_set
from gcm_studio.project.correspondences.orienting import orientation_of, stored_orientation
from gcm_studio.project.orientation.y_direction import y_direction
from gcm_studio.project.review.landmark_corrections import ItemCorrections, Slot


def decide_mirroring(review: ItemCorrections, *, mirrored: bool) -> Change:
    """Say whether the specimen is a mirror image. Curves that were read otherwise follow."""
    study, item = review.study, review.item
    as_stored = mirrored != (item in y_direction(study).flipped)
    records: list[Record] = [MirrorCorrection(item, mirrored, review.reviewer, review.reason)]
    for name in study.data(item).curves:
        if (item in curve_set(study, name).mirrored) != as_stored:
            records.append(replace(orientation_of(study, item, name), mirrored=as_stored))
    label = "keep the mirror image" if mirrored else "count it as not mirrored"
    return Change(label, tuple(records), item=item)


def without_mirroring(study: Study, item: str) -> tuple[Orientation, ...]:
    """The item's orientations that fix its mirroring, with that left to the method again."""
    stored = (stored_orientation(study, item, name) for name in study.data(item).curves)
    return tuple(replace(one, mirrored=None) for one in stored if one and one.mirrored is not None)


def swap_sides(review: ItemCorrections, slots: list[Slot]) -> Change:
    """Swap every left-right pair among these marks."""
    landmarks = review.study.landmarks
    lefts = [slot for slot in slots if landmarks[slot.landmark].pair in landmarks]
    pairs = {
        (
            slot.annotator,
            slot.repeat,
            frozenset((slot.landmark, landmarks[slot.landmark].pair)),
        ): slot
        for slot in lefts
    }
    if not pairs:
        raise StudioError("The protocol has no left-right pairs. Set them with Mirror of.")
    swaps = (review.swap(slot, landmarks[slot.landmark].pair) for slot in pairs.values())
    return Change(
        "swap left and right", tuple(r for one in swaps for r in one.put), item=review.item
    )
