"""The protocol that imported marks imply: which landmarks lie on a curve, and the guide."""

from collections import defaultdict

import numpy as np
from msgspec.structs import replace

from gcm_studio.model.records import Landmark
from gcm_studio.model.settings import setting
from gcm_studio.model.study import Study
from gcm_studio.project.importing.draft import Draft
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted

ON_CURVE = 0.03  # of the curve's diagonal: the median distance under which a landmark lies on it


def _distances(study: Study, landmarks: set[str]) -> dict[str, dict[str, float]]:
    """By landmark and curve name: the median distance of imported marks, over the diagonal."""
    found: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for data in cancellable(study.by_item.values() if landmarks else ()):
        own = [m for m in data.marks if m.landmark in landmarks and m.origin == "imported"]
        placed = [mark for mark in own if mark.point is not None]
        points = np.array([mark.point for mark in placed])
        for name, curve in data.curves.items() if placed else ():
            away = np.hypot(*(curve.at(curve.project(points)) - points).T) / curve.diagonal
            for mark, distance in zip(placed, away.tolist(), strict=True):
                found[mark.landmark][name].append(distance)
    return {
        landmark: {name: float(np.median(values)) for name, values in by_curve.items()}
        for landmark, by_curve in found.items()
    }


def assign_curves(draft: Draft, imported: set[str], stated: dict[str, str]) -> None:
    """Assign each landmark to a curve, once: when its imported marks first have one."""
    study, before = draft.study, draft.before
    open_to_change = {id for id, landmark in study.landmarks.items() if not landmark.curve}
    for data in before.by_item.values():
        for mark in data.marks:
            if mark.origin != "imported" or (data.curves and mark.point is not None):
                open_to_change.discard(mark.landmark)
    if before.curve_names:  # one that was made in the window, beside curves, is free on purpose
        marked = {mark.landmark for data in before.by_item.values() for mark in data.marks}
        open_to_change -= before.landmarks.keys() - marked
    distances = _distances(study, open_to_change)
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
    repeats = defaultdict(list)
    for item in cancellable(study.items):
        for mark in study.data(item).marks:
            if mark.point is not None and mark.landmark in study.landmarks:
                repeats[item, mark.annotator, mark.repeat].append(mark)
    if fullest := max(repeats.values(), key=len, default=None):
        draft.put(replace(study.landmarks[m.landmark], guide_x=m.x, guide_y=m.y) for m in fullest)
        draft.put([setting("guide_item", fullest[0].item)])
