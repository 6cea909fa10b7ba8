"""Which specimens are mirror images, once y runs one way on all. Every feature asks here.

What a user has fixed comes first, then what the landmarks show, and then what the curves show.
"""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Ints
from gcm_studio.geometry.procrustes import Complexes
from gcm_studio.metrics.landmarks.handedness import handedness
from gcm_studio.metrics.landmarks.robust import NO_POINT
from gcm_studio.model.records import MirrorCorrection
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.curve_sets import curve_set, marked_curves
from gcm_studio.project.correspondences.orienting import stored_orientation
from gcm_studio.project.item_cache import ItemCache
from gcm_studio.project.landmarks.mark_grid import mark_grid
from gcm_studio.project.orientation.y_direction import y_direction
from gcm_studio.project.review.landmark_corrections import overrides
from gcm_studio.text import listed

MOST_NAMED = 40  # mirror images in one message
_CLOSE_MAJORITY = 2 / 3  # up to which a reviewer's choice of the mirrored side stands


@dataclass(frozen=True, eq=False)
class MarkedShape:
    """One repeat of one annotator on one specimen."""

    item: str
    annotator: str
    repeat: int
    points: Complexes  # by landmark; NaN is no mark


@dataclass(frozen=True)
class MirrorImages:
    items: frozenset[str]
    reviewed: frozenset[str]  # on which a user has decided, either way
    repeats: tuple[MarkedShape, ...]  # that mirror the other marks of their own specimen
    told: frozenset[str] = frozenset()  # whose marks show a side, either one


def read_shapes(study: Study, item: str) -> list[MarkedShape]:
    """The marks that count, with a reviewer's places where there are any."""
    data = study.data(item)
    grid, given = mark_grid(data, study.catalogue), overrides(data)
    points = grid.clicks.view(np.complex128)[..., 0].copy()
    for column, landmark in enumerate(study.landmarks if given else ()):
        if landmark in given:
            point, marked = given[landmark].point, ~np.isnan(points[:, column])
            points[marked | grid.absent[:, column], column] = complex(*point) if point else NO_POINT
    is_empty = np.asarray(np.isnan(points).all(axis=1))
    rows = (row for row in grid.counted_rows(study.catalogue) if not is_empty[row])
    return [MarkedShape(item, *grid.who[row], points[row]) for row in rows]


def mirror_correction(study: Study, item: str) -> MirrorCorrection | None:
    stored = study.data(item).records.get((MirrorCorrection.kind, item))
    return stored if isinstance(stored, MirrorCorrection) else None


def mirror_images(study: Study, cache: ItemCache[list[MarkedShape]] | None = None) -> MirrorImages:
    """`cache`, of `read_shapes`, spares reading again the items that no edit has touched."""
    shapes = [shape for own in (cache or ItemCache(read_shapes)).all(study) for shape in own]
    hands = _hands(study, shapes)
    votes: dict[str, int] = {}
    for shape, hand in zip(shapes, hands, strict=True):
        votes[shape.item] = votes.get(shape.item, 0) + hand
    by_curves, fixed = _by_curves(study)
    corrections = (mirror_correction(study, item) for item in study.items)
    corrected = {one.item: one.mirrored for one in corrections if one}

    # Landmarks tell two sides apart. Which is the mirrored one must agree with the other sources.
    confirmed = {item: True for item, mirrored in corrected.items() if mirrored}
    known = by_curves if any(by_curves.values()) else {}
    sides = [vote > 0 for vote in votes.values() if vote]
    is_close = sum(sides) <= _CLOSE_MAJORITY * len(sides)
    sign = (is_close and _agreement(votes, confirmed)) or _agreement(votes, known) or 1
    told = {shape.item for shape, hand in zip(shapes, hands, strict=True) if hand}
    by_landmarks = {item: sign * votes[item] < 0 for item in told}
    # A kept mirror image yields to its landmarks: they may have been redone, or all the rest of a
    # subset may be of its side.
    denied = {item: False for item, mirrored in corrected.items() if not mirrored}
    verdicts = by_curves | confirmed | by_landmarks | denied | fixed
    odd = (
        shape
        for shape, hand in zip(shapes, hands, strict=True)
        if hand and (sign * hand < 0) != by_landmarks[shape.item]
    )
    return MirrorImages(
        items=frozenset(item for item, mirrored in verdicts.items() if mirrored),
        reviewed=frozenset(corrected | fixed),
        repeats=tuple(odd),
        told=frozenset(verdicts),
    )


def _hands(study: Study, shapes: Sequence[MarkedShape]) -> list[int]:
    if not shapes:
        return []
    flipped = y_direction(study).flipped
    points = [shape.points.conj() if shape.item in flipped else shape.points for shape in shapes]
    hands: Ints = handedness(np.array(points))
    # Most specimens set the side, however often each was marked.
    _, item = np.unique([shape.item for shape in shapes], return_inverse=True)
    majority = int(np.sign(np.sign(np.bincount(item, weights=hands)).sum())) or 1
    return [majority * hand for hand in hands.tolist()]


def _agreement(votes: Mapping[str, int], mirrored: Mapping[str, bool]) -> int:
    """1 if the votes mostly agree with these verdicts, -1 if they are the opposite, or else 0."""
    shared = (item for item in mirrored if votes.get(item))
    return int(np.sign(sum(1 if (votes[item] < 0) == mirrored[item] else -1 for item in shared)))


def _by_curves(study: Study) -> tuple[dict[str, bool], dict[str, bool]]:
    """By item: whether all of its curves are taken as mirrored, and what a user has fixed."""
    found: dict[str, bool] = {}
    fixed: dict[str, bool] = {}
    flipped = y_direction(study).flipped
    for name in marked_curves(study) or study.curve_names:
        shapes = curve_set(study, name)
        mirrored = set(shapes.mirrored)
        for item in shapes.items:
            found[item] = found.get(item, True) and (item in mirrored) != (item in flipped)
        for index, _ in shapes.fixes:
            item = shapes.items[index]
            stored = stored_orientation(study, item, name)
            if stored and stored.mirrored is not None:
                fixed[item] = stored.mirrored != (item in flipped)
    return found, fixed


def repeat_remarks(study: Study, mirrors: MirrorImages, items: Collection[str]) -> list[str]:
    """Names the marks that mirror others on the same specimen: an error, not a side."""
    odd = (
        f"{study.items[one.item].name} ({one.annotator})"
        for one in mirrors.repeats
        if one.item in items
    )
    if names := listed(dict.fromkeys(odd)):
        return [f"Marks that mirror the others on their specimen are left as they are: {names}."]
    return []
