"""Importing landmark marks, and deciding which landmarks lie on a curve."""

from collections import Counter, defaultdict
from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents, MarkEntry
from gcm_studio.formats.naming import counted, listed, quoted
from gcm_studio.model.records import Key, Landmark, LandmarkMark
from gcm_studio.model.settings import setting
from gcm_studio.model.study import Study
from gcm_studio.project.importing.draft import MAX_MARKS, Draft

ON_CURVE = 0.03  # of the curve's diagonal: the median distance under which a landmark lies on it


def add_marks(draft: Draft, files: Sequence[Contents]) -> None:
    """Call it after adding curves, even with no marks: earlier marks may have waited for those."""
    marks, stated = _gather(draft, [file for file in files if file.marks])
    fresh = [mark for mark in marks if not _is_present(draft.study, mark)]
    _report(draft, marks, fresh)
    draft.put(fresh)
    _settle_landmarks(draft, {mark.landmark for mark in marks}, stated)
    draft.put(_with_positions(draft.study, fresh))
    _choose_guide(draft)


def _gather(draft: Draft, files: list[Contents]) -> tuple[list[LandmarkMark], dict[str, str]]:
    """The marks, and the curve of each landmark whose file names one."""
    marks: dict[Key, LandmarkMark] = {}
    places: dict[Key, tuple[Contents, MarkEntry]] = {}
    stated = {}
    for file in files:
        if len(file.marks) > MAX_MARKS:
            raise InputError(f"it is over the limit of {MAX_MARKS:,} marks", file=file.path)
        items = draft.items_named(entry.item for entry in file.marks)
        landmarks = draft.landmarks_named(_protocol_order(file.marks))
        for entry in file.marks:
            x, y = entry.point or (None, None)
            who = (items[entry.item], draft.options.annotator_for(entry.annotator))
            mark = LandmarkMark(
                *who, landmarks[entry.landmark], x, y, repeat=entry.repeat, origin="imported"
            )
            first = places.setdefault(mark.key, (file, entry))
            if marks.setdefault(mark.key, mark) != mark:
                raise _placed_twice(file, entry, *first)
            if entry.curve is not None:
                stated[mark.landmark] = entry.curve
    return list(marks.values()), stated


def _placed_twice(
    file: Contents, entry: MarkEntry, other: Contents, first: MarkEntry
) -> InputError:
    place = f"line {first.line}" if other is file else f"{other.path}, line {first.line}"
    advice = "Tell the two apart with an annotator or repeat column"
    if other is not file:
        advice += ", or import one file at a time, naming its --annotator"
    cause = f"{quoted(entry.landmark)} on {quoted(entry.item)} was placed elsewhere in {place}"
    return InputError(f"{cause}. {advice}", file=file.path, line=entry.line)


def _protocol_order(entries: Sequence[MarkEntry]) -> list[str]:
    """The order of the fullest pass, since the first specimen may lack a landmark."""
    passes = defaultdict(list)
    for entry in entries:
        passes[entry.item, entry.annotator, entry.repeat].append(entry.landmark)
    fullest = max(passes.values(), key=len)
    return list(dict.fromkeys([*fullest, *(entry.landmark for entry in entries)]))


def _is_present(study: Study, mark: LandmarkMark) -> bool:
    present = study.data(mark.item).records.get(mark.key)
    return isinstance(present, LandmarkMark) and present.point == mark.point


def _report(draft: Draft, marks: list[LandmarkMark], fresh: list[LandmarkMark]) -> None:
    if fresh:
        people = sorted({mark.annotator for mark in fresh})
        absent = sum(mark.point is None for mark in fresh)
        draft.summary.append(
            f"{counted(len(fresh), 'landmark mark')}{f' ({absent:,} absent)' if absent else ''} on "
            f"{counted(len({mark.item for mark in fresh}), 'item')}, "
            f"by {counted(len(people), 'annotator')}: {listed(people)}."
        )
    if same := len(marks) - len(fresh):
        draft.summary.append(f"Already in the project: {counted(same, 'landmark mark')}.")
    replaced = Counter(m.annotator for m in fresh if m.key in draft.study.data(m.item).records)
    for person, number in sorted(replaced.items()):
        draft.summary.append(f"Replaces {counted(number, 'mark')} by {quoted(person)}.")
    if retired := sorted({mark.landmark for mark in fresh} - draft.study.landmarks.keys()):
        draft.warnings.append(f"Marks of retired landmarks will not show: {listed(retired)}.")


def _distances(study: Study, landmarks: set[str]) -> dict[str, dict[str, float]]:
    """By landmark and curve name: the median distance of imported marks, over the diagonal."""
    found: defaultdict[str, defaultdict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    for data in study.by_item.values() if landmarks else ():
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


def _settle_landmarks(draft: Draft, imported: set[str], stated: dict[str, str]) -> None:
    """A landmark is settled once: when its imported marks first meet a curve."""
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
    settled = []
    for id in open_to_change:
        near = {name: away for name, away in distances.get(id, {}).items() if away < ON_CURVE}
        curve = min(near, key=near.__getitem__, default="")
        if id in stated and stated[id] in ("", *study.curve_names):
            curve = stated[id]
        settled += [replace(study.landmarks[id], curve=curve)] if curve else []
    draft.put(sorted(settled, key=lambda landmark: landmark.order))
    shown = imported | distances.keys()
    _report_landmarks(draft, [each for each in draft.study.landmarks.values() if each.id in shown])


def _report_landmarks(draft: Draft, landmarks: list[Landmark]) -> None:
    by_curve = defaultdict(list)
    for landmark in landmarks:
        by_curve[landmark.curve].append(landmark.name)
    for curve, names in sorted(by_curve.items(), reverse=True):
        where = f"on the curve {quoted(curve)}" if curve else "free, so outside gcm"
        if not draft.study.curve_names:
            where = "free, as there are no curves"
        draft.summary.append(f"{counted(len(names), 'landmark')} {where}: {listed(names, 40)}.")


def _with_positions(study: Study, marks: list[LandmarkMark]) -> list[LandmarkMark]:
    groups = defaultdict(list)
    for mark in marks:
        if mark.point is not None and mark.landmark in study.landmarks:
            groups[mark.item, study.landmarks[mark.landmark].curve].append(mark)
    placed = []
    for (item, name), group in groups.items():
        if (curve := study.data(item).curves.get(name)) is not None:
            positions = curve.project(np.array([mark.point for mark in group])).tolist()
            for mark, position in zip(group, positions, strict=True):
                placed.append(replace(mark, position=position, curve_version=curve.version))
    return placed


def _choose_guide(draft: Draft) -> None:
    """A protocol that comes from a file takes its guide picture from its fullest first pass."""
    study = draft.study
    if study.settings.guide_item or draft.before.landmarks or not study.landmarks:
        return
    passes = defaultdict(list)
    for item in study.items:
        for mark in study.data(item).marks:
            if mark.point is not None and mark.landmark in study.landmarks:
                passes[item, mark.annotator, mark.repeat].append(mark)
    if fullest := max(passes.values(), key=len, default=None):
        draft.put(replace(study.landmarks[m.landmark], guide_x=m.x, guide_y=m.y) for m in fullest)
        draft.put([setting("guide_item", fullest[0].item)])
