"""Importing landmark marks."""

import math
from collections import Counter, defaultdict
from collections.abc import Sequence
from statistics import median

import numpy as np
from msgspec.structs import replace

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents, MarkEntry
from gcm_studio.model.records import Key, LandmarkCorrection, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.imported_marks.reimporting import is_original
from gcm_studio.project.importing.annotators import conflict_error
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.options import DEFAULT_ANNOTATOR
from gcm_studio.project.importing.shapes.numbered_names import add_landmarks
from gcm_studio.project.importing.shapes.point_sets import (
    commonest_count,
    in_protocol_names,
    landmark_counts,
)
from gcm_studio.project.importing.shapes.protocol import ON_CURVE, assign_curves, choose_guide
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted


def add_marks(draft: Draft, files: Sequence[Contents]) -> None:
    """Add the marks. Call it after curves, even with none: earlier marks may lie on those."""
    marked = sorted((file for file in files if file.marks), key=lambda file: file.numbered)
    marks, stated = _gather(draft, marked)
    has_flags = any(m.occluded for m in marks) or any(f.boxes and f.boxes.poses for f in marked)
    new_marks = [
        m for m in cancellable(marks) if not _is_present(draft.study, m, has_flags=has_flags)
    ]
    _report(draft, marks, new_marks)
    draft.put(new_marks)
    assign_curves(draft, {mark.landmark for mark in marks}, stated)
    placed = {mark.key: mark for mark in _with_positions(draft.study, new_marks)}
    draft.put(placed.values())
    _warn_of_misfits(draft, [placed.get(mark.key, mark) for mark in new_marks])
    _exclude_miscounted(draft, marked, new_marks)
    choose_guide(draft)


def _gather(draft: Draft, files: list[Contents]) -> tuple[list[LandmarkMark], dict[str, str]]:
    """The marks, and the curve of each landmark whose file names one."""
    marks: dict[Key, LandmarkMark] = {}
    places: dict[Key, tuple[Contents, MarkEntry]] = {}
    stated = {}
    count = commonest_count(files)
    if named := [_protocol_order(file.marks) for file in files if not file.numbered]:
        add_landmarks(draft, named)
    for read in files:
        file = in_protocol_names(draft, read, count)
        items = draft.items_named(entry.item for entry in file.marks)
        landmarks = draft.landmarks_named(_protocol_order(file.marks))
        for entry in cancellable(file.marks):
            x, y = entry.point or (None, None)
            item, landmark = items[entry.item], landmarks[entry.landmark]
            annotator = draft.options.annotator_for(entry.annotator)
            mark = LandmarkMark(
                item,
                annotator,
                landmark,
                x,
                y,
                repeat=entry.repeat,
                origin="imported",
                occluded=entry.occluded,
            )
            first = places.setdefault(mark.key, (file, entry))
            if marks.setdefault(mark.key, mark) != mark:
                raise _placed_twice(draft, file, entry, *first)
            if entry.curve is not None:
                stated[mark.landmark] = entry.curve
    return list(marks.values()), stated


def _placed_twice(
    draft: Draft, file: Contents, entry: MarkEntry, other: Contents, first: MarkEntry
) -> InputError:
    place = f"line {first.line}" if other is file else f"{other.path}, line {first.line}"
    cause = f"{quoted(entry.landmark)} on {quoted(entry.item)} was placed elsewhere in {place}"
    if other is not file and not (entry.annotator and draft.options.annotator_from is None):
        subject = f"{quoted(entry.landmark)} of {quoted(entry.item)}"
        return conflict_error(subject, draft.options, (other.path, file.path), entry.line)
    advice = "Tell the two apart with an annotator or repeat column"
    return InputError(f"{cause}. {advice}", file=file.path, line=entry.line)


def _exclude_miscounted(draft: Draft, files: list[Contents], new_marks: list[LandmarkMark]) -> None:
    """Exclude a specimen's numbered landmarks if their count differs: all are then ambiguous."""
    expected, odd, names = commonest_count(files), {}, []
    for file in files:
        counts = landmark_counts(file) if file.numbered else {}
        for (name, annotator, repeat), count in counts.items():
            if count != expected:
                item = draft.items_named([name])[name]
                odd[item, draft.options.annotator_for(annotator), repeat] = count
                names.append(f"{name} ({count})")
    draft.put(
        LandmarkCorrection(
            item=m.item,
            landmark=m.landmark,
            action="exclude",
            reviewer=DEFAULT_ANNOTATOR,
            annotator=m.annotator,
            repeat=m.repeat,
            x=m.x,
            y=m.y,
            reason=f"Its file numbers {counted(found, 'landmark')} here, and {expected} elsewhere",
        )
        for m in new_marks
        if (found := odd.get((m.item, m.annotator, m.repeat)))
    )
    if names:
        draft.warnings.append(
            f"Most specimens have {counted(expected, 'landmark')}, but not {listed(names)}. "
            "Nothing shows which are missing, so those marks are imported in their order, and "
            "excluded until you keep them in Review."
        )


def _protocol_order(entries: Sequence[MarkEntry]) -> list[str]:
    """The landmark order of the fullest repeat, since the first specimen may lack a landmark."""
    repeats = defaultdict(list)
    for entry in entries:
        repeats[entry.item, entry.annotator, entry.repeat].append(entry.landmark)
    fullest = max(repeats.values(), key=len)
    return list(dict.fromkeys([*fullest, *(entry.landmark for entry in entries)]))


def _is_present(study: Study, mark: LandmarkMark, *, has_flags: bool) -> bool:
    """Without `has_flags`, the file cannot say which points are occluded."""
    data = study.data(mark.item)
    present = data.records.get(mark.key)
    landmark = study.landmarks.get(mark.landmark)
    curve = data.curves.get(landmark.curve) if landmark else None
    is_same = (
        isinstance(present, LandmarkMark)
        and mark.point in (present.point, present.place(curve))
        and (present.occluded == mark.occluded or not has_flags)
    )
    return is_same or is_original(data, mark)


def _report(draft: Draft, marks: list[LandmarkMark], new_marks: list[LandmarkMark]) -> None:
    if new_marks:
        annotators = sorted({mark.annotator for mark in new_marks})
        absent = sum(mark.point is None for mark in new_marks)
        draft.summary.append(
            f"{counted(len(new_marks), 'landmark mark')}"
            f"{f' ({absent:,} absent)' if absent else ''} on "
            f"{counted(len({mark.item for mark in new_marks}), 'specimen')}, "
            f"by {counted(len(annotators), 'annotator')}: {listed(annotators)}."
        )
    if same := len(marks) - len(new_marks):
        draft.summary.append(f"Already in the project: {counted(same, 'landmark mark')}.")
    replaced = Counter(m.annotator for m in new_marks if m.key in draft.study.data(m.item).records)
    for annotator, number in sorted(replaced.items()):
        draft.summary.append(f"Replaces {counted(number, 'mark')} by {quoted(annotator)}.")
    if retired := sorted({mark.landmark for mark in new_marks} - draft.study.landmarks.keys()):
        draft.warnings.append(f"Marks of retired landmarks will not show: {listed(retired)}.")


def _with_positions(study: Study, marks: list[LandmarkMark]) -> list[LandmarkMark]:
    groups = defaultdict(list)
    for mark in marks:
        if mark.point is not None and mark.landmark in study.landmarks:
            groups[mark.item, study.landmarks[mark.landmark].curve].append(mark)
    placed = []
    for (item, name), group in cancellable(groups.items()):
        if (curve := study.data(item).curves.get(name)) is not None:
            positions = curve.project(np.array([mark.point for mark in group])).tolist()
            for mark, position in zip(group, positions, strict=True):
                placed.append(replace(mark, position=position, curve_version=curve.version))
    return placed


def _warn_of_misfits(draft: Draft, marks: list[LandmarkMark]) -> None:
    """Warn of marks that lack their curve or lie far from it: a slip in names or coordinates."""
    study = draft.study
    bare: dict[str, None] = {}
    distances = defaultdict(list)
    for mark in cancellable(marks):
        landmark = study.landmarks.get(mark.landmark)
        if landmark is None or not landmark.curve or mark.point is None:
            continue
        if mark.position is None:
            bare[study.items[mark.item].name] = None
        else:
            curve = study.data(mark.item).curves[landmark.curve]
            away = math.dist(curve.at(mark.position), mark.point) / curve.diagonal
            distances[mark.item].append(away)
    if bare:
        draft.warnings.append(
            f"These specimens have marks, but no curve for them yet: {listed(bare)}."
        )
    if far := [study.items[id].name for id, own in distances.items() if median(own) >= ON_CURVE]:
        draft.warnings.append(f"Most marks lie far from the curve on {listed(far)}.")
