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
from gcm_studio.project.importing.annotators import clash
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.options import DEFAULT_ANNOTATOR
from gcm_studio.project.importing.shapes.point_sets import (
    in_protocol_names,
    landmark_counts,
    usual_count,
)
from gcm_studio.project.importing.shapes.protocol import ON_CURVE, choose_guide, settle_landmarks
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted


def add_marks(draft: Draft, files: Sequence[Contents]) -> None:
    """Call it after adding curves, even with no marks: earlier marks may have waited for those."""
    marked = sorted((file for file in files if file.marks), key=lambda file: file.numbered)
    marks, stated = _gather(draft, marked)
    fresh = [mark for mark in cancellable(marks) if not _is_present(draft.study, mark)]
    _report(draft, marks, fresh)
    draft.put(fresh)
    settle_landmarks(draft, {mark.landmark for mark in marks}, stated)
    placed = {mark.key: mark for mark in _with_positions(draft.study, fresh)}
    draft.put(placed.values())
    _warn_of_misfits(draft, [placed.get(mark.key, mark) for mark in fresh])
    _set_aside_miscounted(draft, marked, fresh)
    choose_guide(draft)


def _gather(draft: Draft, files: list[Contents]) -> tuple[list[LandmarkMark], dict[str, str]]:
    """The marks, and the curve of each landmark whose file names one."""
    marks: dict[Key, LandmarkMark] = {}
    places: dict[Key, tuple[Contents, MarkEntry]] = {}
    stated = {}
    count = usual_count(files)
    for read in files:
        file = in_protocol_names(draft, read, count)
        items = draft.items_named(entry.item for entry in file.marks)
        landmarks = draft.landmarks_named(_protocol_order(file.marks))
        for entry in cancellable(file.marks):
            x, y = entry.point or (None, None)
            item, landmark = items[entry.item], landmarks[entry.landmark]
            person = draft.options.annotator_for(entry.annotator)
            mark = LandmarkMark(
                item, person, landmark, x, y, repeat=entry.repeat, origin="imported"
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
        return clash(subject, draft.options, (other.path, file.path), entry.line)
    advice = "Tell the two apart with an annotator or repeat column"
    return InputError(f"{cause}. {advice}", file=file.path, line=entry.line)


def _set_aside_miscounted(draft: Draft, files: list[Contents], fresh: list[LandmarkMark]) -> None:
    """Where only order names the landmarks, one too few leaves all of a specimen's in doubt."""
    usual, odd, names = usual_count(files), {}, []
    for file in files:
        counts = landmark_counts(file) if file.numbered else {}
        for (name, annotator, repeat), count in counts.items():
            if count != usual:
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
            reason=f"Its file numbers {counted(found, 'landmark')} here, and {usual} elsewhere",
        )
        for m in fresh
        if (found := odd.get((m.item, m.annotator, m.repeat)))
    )
    if names:
        draft.warnings.append(
            f"Most specimens have {counted(usual, 'landmark')}, but not {listed(names)}. Nothing "
            "shows which are missing, so those marks are imported in their order, and excluded "
            "until you keep them in Review."
        )


def _protocol_order(entries: Sequence[MarkEntry]) -> list[str]:
    """The order of the fullest pass, since the first specimen may lack a landmark."""
    repeats = defaultdict(list)
    for entry in entries:
        repeats[entry.item, entry.annotator, entry.repeat].append(entry.landmark)
    fullest = max(repeats.values(), key=len)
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
    """Marks that lack their curve, or lie far from it, hint at a slip in names or coordinates."""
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
        draft.warnings.append(f"These items have marks, but no curve for them yet: {listed(bare)}.")
    if far := [study.items[id].name for id, own in distances.items() if median(own) >= ON_CURVE]:
        draft.warnings.append(f"Most marks lie far from the curve on {listed(far)}.")
