"""Reading COCO keypoints: x, y and a flag or confidence for each name of a category."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
import numpy as np

from gcm_studio.formats.boxes.coco.entries import CocoBox, CocoCategory
from gcm_studio.formats.boxes.coco.numbering import CocoId, id_text
from gcm_studio.formats.contents import Poses
from gcm_studio.formats.pose.box_poses import are_too_many
from gcm_studio.formats.shapes.point_rows import landmark_name
from gcm_studio.formats.source import Source
from gcm_studio.geometry.arrays import Floats
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, distinct

_NUMBERS = msgspec.json.Decoder(list[float | list[float | None] | None] | None, strict=False)


@dataclass(frozen=True)
class Skeleton:
    """A category's keypoints in order, and the links between them."""

    names: Sequence[str]
    links: Sequence[tuple[str, str]] = ()


def skeleton_of(category: CocoCategory) -> Skeleton:
    """COCO numbers the ends of a link from 1. A file that has a 0 there numbers them from 0."""
    try:
        given = msgspec.convert(category.keypoints or [], list[CocoId])
    except msgspec.ValidationError:
        return Skeleton(())
    names = distinct(id_text(name) or landmark_name(n) for n, name in enumerate(given))
    try:
        ends = msgspec.convert(category.skeleton or [], list[tuple[int, int]], strict=False)
    except msgspec.ValidationError:
        return Skeleton(names)
    numbered = dict(enumerate(names, 0 if any(0 in both for both in ends) else 1))
    return Skeleton(names, [(numbered[a], numbered[b]) for a, b in ends if {a, b} <= {*numbered}])


def triples_in(keypoints: msgspec.Raw) -> Floats | None:
    """(k, 3), from a flat list or one of triples. None if the numbers make neither."""
    triples = _as_given(keypoints)
    if triples is not None:
        triples[~np.isfinite(triples).all(axis=1)] = 0
    return triples


def _as_given(keypoints: msgspec.Raw) -> Floats | None:
    try:
        values = np.array(_NUMBERS.decode(bytes(keypoints) or b"[]") or [], dtype=np.float64)
        if values.ndim > 1 and values.shape[1] != 3:
            return None
        return values.reshape(-1, 3)
    except (msgspec.DecodeError, ValueError):
        return None


def read_poses(
    source: Source,
    boxes: Sequence[CocoBox],
    categories: Sequence[CocoCategory],
    warnings: list[str],
) -> Poses | None:
    """None if no box has keypoints. A box with none, in a category that has, has all absent."""
    if not any(box.keypoints for box in boxes):
        return None
    triples = [_as_given(box.keypoints) for box in cancellable(boxes)]
    counts: defaultdict[str, list[int]] = defaultdict(list)
    for box, own in zip(boxes, triples, strict=True):
        if own is not None and len(own):
            counts[id_text(box.category_id)].append(len(own))
    stated = {id_text(each.id): skeleton_of(each) for each in categories}
    skeletons = {id: each for id, each in stated.items() if each.names and id in counts}
    numbered = not skeletons
    for id in counts.keys() - skeletons.keys():
        skeletons[id] = Skeleton(list(map(landmark_name, range(max(counts[id])))))
    names = list(dict.fromkeys(name for each in skeletons.values() for name in each.names))
    if are_too_many(len(boxes), len(names), source.path, warnings):
        return None
    places = {name: place for place, name in enumerate(names)}
    columns = {id: [places[name] for name in each.names] for id, each in skeletons.items()}
    points, unread = np.full((len(boxes), len(names), 3), np.nan), []
    nulls: list[CocoBox] = []  # a box for each keypoint
    for row, (box, own) in enumerate(zip(boxes, triples, strict=True)):
        at = columns.get(id_text(box.category_id), [])
        if own is None or len(own) not in ((0, len(at)) if categories else range(len(at) + 1)):
            unread.append(box)
        else:
            is_null = ~np.isfinite(own).all(axis=1)
            nulls += [box] * int((is_null & (own[:, 2] != 0)).sum())
            own[is_null] = 0
            points[row, at[: len(own) or None]] = own if len(own) else 0
    if unread:
        warnings.append(
            f"{source.path.name}: the keypoints of {counted(len(unread), 'box')} are not x, y and "
            "a third number for each keypoint of the category, so they make no landmarks (the "
            f"first has image_id {unread[0].image_id!r})."
        )
    if nulls:
        warnings.append(
            f"{source.path.name}: read as absent, for a null in place of a number: "
            f"{counted(len(nulls), 'keypoint')} (the first has image_id {nulls[0].image_id!r})."
        )
    links = list(dict.fromkeys(link for each in skeletons.values() for link in each.links))
    poses = Poses(names, points, numbered, links)
    return poses if poses.rows else None
