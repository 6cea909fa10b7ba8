"""Where copied boxes land on an image."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from gcm_studio.geometry.boxes import Corners
from gcm_studio.model.study import Study
from gcm_studio.project.boxes.box_changes import BoxState


def fitted(study: Study, copied: Iterable[BoxState], bounds: Corners | None) -> list[BoxState]:
    """The boxes cut to an image, without those that miss it or whose class is gone."""
    found = []
    for state in copied:
        left, top, right, bottom = state.corners
        if bounds:
            left, top = max(left, bounds[0]), max(top, bounds[1])
            right, bottom = min(right, bounds[2]), min(bottom, bounds[3])
        label = study.catalogue.class_merges.get(state.label, state.label)
        if left < right and top < bottom and label in study.classes:
            found.append(replace(state, label=label, corners=(left, top, right, bottom)))
    return found


def shifted(corners: Corners, dx: float, dy: float) -> Corners:
    left, top, right, bottom = corners
    return (left + dx, top + dy, right + dx, bottom + dy)


def clear_of(
    copied: Sequence[BoxState], there: Collection[Corners], step: float, bounds: Corners | None
) -> list[BoxState]:
    """The boxes, all moved by steps towards the middle until none hides exactly behind another."""
    ways = [1, 1]
    if bounds and copied:
        first = copied[0].corners
        ways = [1 if first[n] + first[n + 2] <= bounds[n + 2] else -1 for n in (0, 1)]
    dx, dy, moved = step * ways[0], step * ways[1], list(copied)
    for _ in there:
        if any(state.corners in there for state in moved):
            moved = [replace(state, corners=shifted(state.corners, dx, dy)) for state in moved]
    return moved
