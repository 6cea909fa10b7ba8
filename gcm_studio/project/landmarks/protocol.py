"""The protocol's landmarks: the changes that make and edit them, and their guide image."""

from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.change import Change
from gcm_studio.model.records import Landmark, Record, new_id
from gcm_studio.model.settings import setting
from gcm_studio.model.study import Study
from gcm_studio.project.imported_marks.mark_sets import imported_sets
from gcm_studio.project.landmarks.marking import ItemMarking

_CANDIDATE_GUIDES = 50


@dataclass(frozen=True)
class Guide:
    """The item that shows annotators where each landmark goes."""

    item: str
    points: dict[str, Floats]  # by landmark id


def find_guide(study: Study) -> Guide | None:
    """The guide that was chosen or, for an imported protocol, the first fully marked item."""
    if study.settings.guide_item in study.items_and_guides:
        clicked = {
            landmark.id: np.array([landmark.guide_x, landmark.guide_y])
            for landmark in study.landmarks.values()
            if landmark.guide_x is not None and landmark.guide_y is not None
        }
        marked = guide_from_marks(study, study.settings.guide_item)
        return replace(marked, points={**marked.points, **clicked})
    best, tried = None, 0
    for item in (item for item in study.items if study.data(item).marks):
        guide, tried = guide_from_marks(study, item), tried + 1
        if best is None or len(guide.points) > len(best.points):
            best = guide
        if len(best.points) == len(study.landmarks) or tried == _CANDIDATE_GUIDES:
            break
    return best


def guide_from_marks(study: Study, item: str) -> Guide:
    """Takes for each landmark the mark nearest to the median, which no blunder can move."""
    clicks: dict[str, list[tuple[float, float]]] = {}
    for mark in study.data(item).marks:
        if mark.point is not None and mark.landmark in study.landmarks:
            clicks.setdefault(mark.landmark, []).append(mark.point)
    points = {}
    for landmark, some in clicks.items():
        distances = np.hypot(*(some - np.median(some, axis=0)).T)
        points[landmark] = np.array(some[distances.argmin()])
    return Guide(item, points)


def choose_guide(study: Study, item: str) -> Change:
    """Make an item the guide image, with the landmarks where it has been marked."""
    points = guide_from_marks(study, item).points
    landmarks = [_shown_at(one, points.get(one.id)) for one in study.landmarks.values()]
    return Change("change the guide image", (setting("guide_item", item), *landmarks), item=item)


def add_landmark(marking: ItemMarking, point: Floats, curve: str) -> Change:
    """A new last landmark, clicked on the guide item. On a specimen, the click is a mark too."""
    study = marking.study
    order = max((one.order for one in study.catalogue.all(Landmark)), default=-1) + 1
    names = {one.name for one in study.landmarks.values()}
    number = len(names) + 1
    while f"Landmark {number}" in names:
        number += 1
    landmark = Landmark(new_id(), f"Landmark {number}", order, curve)
    with_it = replace(marking, study=study.with_records({landmark.key: landmark}))
    return replace(move_on_guide(with_it, landmark.id, point), label="add a landmark")


def move_on_guide(marking: ItemMarking, landmark: str, point: Floats) -> Change:
    study = marking.study
    shown = _shown_at(study.landmarks[landmark], marking.snap(landmark, point))
    records: list[Record] = [shown]
    if marking.item in study.items and not _joins_imported(marking, landmark):
        records.append(marking.mark_at(landmark, point))
    if study.settings.guide_item != marking.item:
        records = [*choose_guide(study, marking.item).put, *records]
    return Change(f"move {shown.name}", tuple(records), item=marking.item, landmark=landmark)


def _joins_imported(marking: ItemMarking, landmark: str) -> bool:
    """Whether the user's mark would be a new one, to be averaged with an imported one."""
    imported = imported_sets(marking.study, marking.item, "landmarks")
    data = marking.study.data(marking.item)
    is_imported = any(landmark in data.marks_by(*one) for one in imported)
    return is_imported and landmark not in marking.marks


def edit_landmark(landmark: Landmark, label: str, **fields: object) -> Change:
    return Change(label, (structs.replace(landmark, **fields),), landmark=landmark.id)


def reorder(study: Study, landmark: str, step: int) -> Change:
    """Move a landmark earlier or later in the protocol."""
    ordered = list(study.landmarks.values())
    here = list(study.landmarks).index(landmark)
    ordered.insert(max(here + step, 0), ordered.pop(here))
    moved = [structs.replace(one, order=n) for n, one in enumerate(ordered) if one.order != n]
    return Change("reorder the landmarks", tuple(moved), landmark=landmark)


def set_pair(study: Study, landmark: str, partner: str) -> Change:
    """Make two landmarks a left-right pair or, with no partner, unpair one. Old partners part."""
    wanted = {landmark: partner, partner: landmark}
    changed = []
    for one in study.catalogue.all(Landmark):
        pair = wanted.get(one.id, "" if one.pair in wanted else one.pair)
        if pair != one.pair:
            changed.append(structs.replace(one, pair=pair))
    return Change("pair landmarks" if partner else "unpair", tuple(changed), landmark=landmark)


def _shown_at(landmark: Landmark, point: Floats | None) -> Landmark:
    x, y = (None, None) if point is None else point.tolist()
    return structs.replace(landmark, guide_x=x, guide_y=y)
