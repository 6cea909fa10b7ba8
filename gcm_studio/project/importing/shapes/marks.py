"""Importing landmark marks."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import compress
from operator import attrgetter
from statistics import median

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
from gcm_studio.project.importing.shapes.protocol import (
    ON_CURVE,
    Projections,
    assign_curves,
    choose_guide,
)
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted


def add_marks(draft: Draft, files: Sequence[Contents]) -> None:
    """Add the marks. Call it after curves, even with none: earlier marks may lie on those."""
    marked = sorted((file for file in files if file.marks), key=lambda file: file.numbered)
    marks, stated = _gather(draft, marked)
    has_flags = any(f.boxes and f.boxes.poses for f in marked) or any(
        mark.occluded for mark in marks.values()
    )
    study = draft.study
    earlier = {item for item, data in study.by_item.items() if data.marks or data.originals}
    new = dict(marks)
    for key, mark in cancellable(marks.items() if earlier else ()):
        if mark.item in earlier and _is_present(study, mark, has_flags=has_flags):
            del new[key]
    new_marks = list(new.values())
    _report(draft, len(marks), new_marks, earlier)
    projections = Projections(new_marks)
    assign_curves(draft, {mark.landmark for mark in marks.values()}, stated, projections, new)
    draft.put_marks(new | _with_positions(draft, projections))
    _exclude_miscounted(draft, marked, new_marks)
    choose_guide(draft)


def _gather(draft: Draft, files: list[Contents]) -> tuple[dict[Key, LandmarkMark], dict[str, str]]:
    """The marks, and the curve of each landmark whose file names one."""
    marks: dict[Key, LandmarkMark] = {}
    sources: list[tuple[Contents, list[LandmarkMark]]] = []
    stated = {}
    count = commonest_count(files)
    orders = {id(file): _protocol_order(file.marks) for file in files if not file.numbered}
    if orders:
        add_landmarks(draft, list(orders.values()))
    for read in files:
        file = in_protocol_names(draft, read, count)
        items = draft.items_named(map(attrgetter("item"), file.marks))
        landmarks = draft.landmarks_named(orders.get(id(file)) or _protocol_order(file.marks))
        annotator_for, own = cache(draft.options.annotator_for), list[LandmarkMark]()
        sources.append((file, own))
        for entry in cancellable(file.marks):
            x, y = entry.point or (None, None)
            mark = LandmarkMark(
                items[entry.item],
                annotator_for(entry.annotator),
                landmarks[entry.landmark],
                x,
                y,
                repeat=entry.repeat,
                origin="imported",
                occluded=entry.occluded,
            )
            own.append(mark)
            if (first := marks.setdefault(mark.key, mark)) is not mark and first != mark:
                other, its_marks = next(both for both in sources if first in both[1])
                raise _placed_twice(draft, file, entry, other, other.marks[its_marks.index(first)])
            if entry.curve is not None:
                stated[mark.landmark] = entry.curve
    return marks, stated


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
    if not odd:
        return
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
    draft.warnings.append(
        f"Most specimens have {counted(expected, 'landmark')}, but not {listed(names)}. "
        "Nothing shows which are missing, so those marks are imported in their order, and "
        "excluded until you keep them in Review."
    )


def _protocol_order(entries: Sequence[MarkEntry]) -> list[str]:
    """The landmark order of the fullest repeat, since the first specimen may lack a landmark."""
    repeats = list(map(attrgetter("item", "annotator", "repeat"), entries))
    ((fullest, _),) = Counter(repeats).most_common(1)
    names = list(map(attrgetter("landmark"), entries))
    return list(dict.fromkeys([*compress(names, map(fullest.__eq__, repeats)), *names]))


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


def _report(draft: Draft, count: int, new_marks: list[LandmarkMark], earlier: set[str]) -> None:
    """`earlier` are the items that had marks before."""
    if new_marks:
        annotators = sorted({mark.annotator for mark in new_marks})
        absent = [mark.x for mark in new_marks].count(None)
        draft.summary.append(
            f"{counted(len(new_marks), 'landmark mark')}"
            f"{f' ({absent:,} absent)' if absent else ''} on "
            f"{counted(len({mark.item for mark in new_marks}), 'specimen')}, "
            f"by {counted(len(annotators), 'annotator')}: {listed(annotators)}."
        )
    if same := count - len(new_marks):
        draft.summary.append(f"Already in the project: {counted(same, 'landmark mark')}.")
    again = (mark for mark in new_marks if mark.item in earlier)
    replaced = Counter(m.annotator for m in again if m.key in draft.study.data(m.item).records)
    for annotator, number in sorted(replaced.items()):
        draft.summary.append(f"Replaces {counted(number, 'mark')} by {quoted(annotator)}.")
    if retired := sorted({mark.landmark for mark in new_marks} - draft.study.landmarks.keys()):
        draft.warnings.append(f"Marks of retired landmarks will not show: {listed(retired)}.")


def _with_positions(draft: Draft, projections: Projections) -> dict[Key, LandmarkMark]:
    """The marks that lie on curves, with their positions.

    It warns of marks that lack their curve or lie far from it: a slip in names or coordinates.
    """
    study, placed, bare, far = draft.study, {}, [], []
    on_curve: defaultdict[str, set[str]] = defaultdict(set)
    for landmark in (landmark for landmark in study.landmarks.values() if landmark.curve):
        on_curve[landmark.curve].add(landmark.id)
    for item, marks in cancellable(projections.by_item.items() if on_curve else ()):
        curves, distances = study.data(item).curves, list[float]()
        for name, landmarks in on_curve.items():
            own = [mark.landmark in landmarks for mark in marks]
            if any(own) and name not in curves:
                bare.append(study.items[item].name)
            elif any(own):
                positions, away = projections.on(item, curves[name])
                distances += compress(away, own)
                version = curves[name].version
                for mark, position in compress(zip(marks, positions, strict=True), own):
                    placed[mark.key] = replace(mark, position=position, curve_version=version)
        if distances and median(distances) >= ON_CURVE:
            far.append(study.items[item].name)
    if bare:
        names = listed(dict.fromkeys(bare))
        draft.warnings.append(f"These specimens have marks, but no curve for them yet: {names}.")
    if far:
        draft.warnings.append(f"Most marks lie far from the curve on {listed(far)}.")
    return placed
