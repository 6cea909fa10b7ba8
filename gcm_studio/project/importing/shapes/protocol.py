"""The protocol that imported marks imply: which landmarks lie on a curve, and the guide."""

from collections import defaultdict
from collections.abc import Container, Iterable, Sequence

import numpy as np
from msgspec.structs import replace

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Key, Landmark, LandmarkMark
from gcm_studio.model.settings import setting
from gcm_studio.model.study import Study
from gcm_studio.project.importing.draft import Draft
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted

ON_CURVE = 0.03  # of the curve's diagonal: the median distance under which a landmark lies on it


class Projections:
    """Where an import's new marks fall on their items' curves. Each is worked out once."""

    def __init__(self, marks: Iterable[LandmarkMark]) -> None:
        self.by_item: defaultdict[str, list[LandmarkMark]] = defaultdict(list)  # the placed ones
        for mark in marks:
            if mark.x is not None:
                self.by_item[mark.item].append(mark)
        self._known: dict[tuple[str, Curve], tuple[list[float], list[float]]] = {}

    def on(self, item: str, curve: Curve) -> tuple[list[float], list[float]]:
        """`_project` of the item's marks."""
        if (item, curve) not in self._known:
            self._known[item, curve] = _project(self.by_item[item], curve)
        return self._known[item, curve]


def _project(marks: Sequence[LandmarkMark], curve: Curve) -> tuple[list[float], list[float]]:
    """The position of each mark, and its distance from the curve over the diagonal."""
    points = np.array([[mark.x for mark in marks], [mark.y for mark in marks]]).T
    positions = curve.project(points)
    away = np.hypot(*(curve.at(positions) - points).T) / curve.diagonal
    return positions.tolist(), away.tolist()


def _distances(
    study: Study, landmarks: set[str], new: Projections, replaced: Container[Key]
) -> dict[str, dict[str, float]]:
    """By landmark and curve name: the median distance of imported marks, over the diagonal."""
    found: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for item, data in cancellable(study.by_item.items() if landmarks else ()):
        own = [m for m in data.marks if m.landmark in landmarks and m.origin == "imported"]
        earlier = [mark for mark in own if mark.point is not None and mark.key not in replaced]
        added = new.by_item.get(item, [])
        for name, curve in data.curves.items():
            away = _project(earlier, curve)[1] if earlier else []
            away += new.on(item, curve)[1] if added else []
            by_landmark = found[name]
            for mark, distance in zip(earlier + added, away, strict=True):
                by_landmark[mark.landmark].append(distance)
    medians: defaultdict[str, dict[str, float]] = defaultdict(dict)
    for name, by_landmark in found.items():
        for landmark in landmarks & by_landmark.keys():
            medians[landmark][name] = float(np.median(by_landmark[landmark]))
    return medians


def assign_curves(
    draft: Draft,
    imported: set[str],
    stated: dict[str, str],
    new: Projections,
    new_keys: Container[Key],
) -> None:
    """Assign each landmark to a curve, once: when its imported marks first have one.

    The new marks are not yet in the draft.
    """
    study, before = draft.study, draft.before
    open_to_change = {id for id, landmark in study.landmarks.items() if not landmark.curve}
    for data in before.by_item.values():
        for mark in data.marks:
            if mark.origin != "imported" or (data.curves and mark.point is not None):
                open_to_change.discard(mark.landmark)
    if before.curve_names:  # one that was made in the window, beside curves, is free on purpose
        marked = {mark.landmark for data in before.by_item.values() for mark in data.marks}
        open_to_change -= before.landmarks.keys() - marked
    distances = _distances(study, open_to_change, new, new_keys)
    assigned = []
    for id in open_to_change:
        near = {name: away for name, away in distances.get(id, {}).items() if away < ON_CURVE}
        near = {name: away for name, away in near.items() if name not in draft.second_traces}
        curve = min(near, key=near.__getitem__, default="")
        if id in stated and stated[id] in ("", *study.curve_names):
            curve = stated[id]
        if curve:
            assigned.append(replace(study.landmarks[id], curve=curve))
    draft.put(sorted(assigned, key=lambda landmark: landmark.order))
    shown = imported | distances.keys()
    _report_landmarks(draft, [each for each in draft.study.landmarks.values() if each.id in shown])


def _report_landmarks(draft: Draft, landmarks: list[Landmark]) -> None:
    by_curve = defaultdict(list)
    for landmark in landmarks:
        by_curve[landmark.curve].append(landmark.name)
    for curve, names in sorted(by_curve.items(), key=lambda pair: (not pair[0], pair[0])):
        where = f"on the curve {quoted(curve)}" if curve else "free, so outside gcm"
        if not draft.study.curve_names:
            where = "free, as there are no curves"
        draft.summary.append(f"{counted(len(names), 'landmark')} {where}: {listed(names, 40)}.")


def choose_guide(draft: Draft) -> None:
    """Give an imported protocol a guide: the first repeat with the most landmarks placed."""
    study = draft.study
    if study.settings.guide_item or draft.before.landmarks or not study.landmarks:
        return
    fullest: list[LandmarkMark] = []
    for item in cancellable(study.items):
        repeats = defaultdict(list)
        for mark in study.data(item).marks:
            if mark.point is not None and mark.landmark in study.landmarks:
                repeats[mark.annotator, mark.repeat].append(mark)
        fullest = max([fullest, *repeats.values()], key=len)
        if len(fullest) == len(study.landmarks):
            break
    if fullest:
        draft.put(replace(study.landmarks[m.landmark], guide_x=m.x, guide_y=m.y) for m in fullest)
        draft.put([setting("guide_item", fullest[0].item)])
