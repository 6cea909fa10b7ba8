"""Importing curves."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents, CurveEntry
from gcm_studio.model.records import DEFAULT_CURVE, ItemCurve
from gcm_studio.project.importing.annotators import conflict_error
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.shapes.open_or_closed import OpenOrClosed
from gcm_studio.tasks import cancellable
from gcm_studio.text import counted, listed, quoted


def add_curves(draft: Draft, files: Sequence[Contents]) -> None:
    read = [(file, entry) for file in files for entry in file.curves]
    if not read:
        return
    ids = draft.items_named(entry.item for _, entry in read)
    records: dict[tuple[str, str], tuple[Contents, ItemCurve]] = {}
    closure = OpenOrClosed(draft, [entry for _, entry in read])
    for file, entry in cancellable(read):
        item, name = ids[entry.item], entry.name
        curve = closure.curve(file.path, entry, item)
        first = records.get((item, name))
        present = first[1].curve if first else draft.study.data(item).curves.get(name)
        if present not in (None, curve) and _is_second_trace(draft, file, item, first and first[0]):
            name = f"{name} ({_curve_annotator(draft, file)})"
            draft.second_traces.add(name)
        other, same = records.setdefault((item, name), (file, ItemCurve(item, name, curve)))
        if same.curve != curve:
            if file.marks and other.marks:
                subject = f"the curve of {quoted(entry.item)}"
                raise conflict_error(subject, draft.options, (other.path, file.path), entry.line)
            cause = f"{quoted(entry.item)} has a different curve of the same name in {other.path}"
            raise InputError(cause, file=file.path, line=entry.line)
    if draft.second_traces:
        draft.summary.append(
            "Where annotators traced the same curve, landmarks lie on the first one's trace. "
            "The others are kept under their annotators' names."
        )
    _report(draft, [record for _, record in records.values()], closure.guessed)
    asked = draft.options.closed
    if asked is not None and any(entry.closed == (not asked) for _, entry in read):
        draft.warnings.append("Curves whose file says if they are closed were read as it says.")
    draft.put(
        r for _, r in records.values() if draft.study.data(r.item).curves.get(r.name) != r.curve
    )


def _curve_annotator(draft: Draft, file: Contents) -> str:
    """Who drew a file's curves: the annotator of its marks, if it has any."""
    return draft.options.annotator_for(file.marks[0].annotator) if file.marks else ""


def _is_second_trace(draft: Draft, file: Contents, item: str, first: Contents | None) -> bool:
    """Whether the curve that is there came with another annotator's marks."""
    if first is not None:
        others = {_curve_annotator(draft, first)} - {""}
    else:
        others = {mark.annotator for mark in draft.study.data(item).marks}
    return bool(file.marks and others - {_curve_annotator(draft, file)})


def _report(draft: Draft, records: list[ItemCurve], guessed: dict[str, bool]) -> None:
    kinds: Counter[tuple[str, bool]] = Counter()
    replaced, marked = [], []
    for record in records:
        data = draft.study.data(record.item)
        if data.curves.get(record.name) == record.curve:
            continue
        kinds[record.name, record.curve.closed] += 1
        if record.name in data.curves:
            replaced.append(draft.study.items[record.item].name)
            if any(mark.snapped for mark in data.marks):
                marked.append(replaced[-1])
    for (name, closed), number in kinds.items():
        how = f", as {'its' if number == 1 else 'their'} ends show" if name in guessed else ""
        kind = "closed curve" if closed else "open curve"
        draft.summary.append(f"{counted(number, kind)} named {quoted(name)}{how}.")
    if same := len(records) - kinds.total():
        draft.summary.append(f"Already in the project: {counted(same, 'curve')}.")
    if replaced:
        draft.summary.append(
            f"Replaces {counted(len(replaced), 'curve')}, so runs on them are out of date: "
            f"{listed(replaced)}."
        )
    if marked:
        draft.summary.append(f"Marks that snapped move to the new curves of {listed(marked)}.")


def numbered_points_as_curves(draft: Draft, file: Contents, others: Sequence[Contents]) -> Contents:
    """Read numbered x, y points as curves, unless there are curves for them to lie on."""
    entries = file.correspondence
    is_run = draft.options.run or draft.options.marks_are == "predictions"
    if not entries or is_run or any(other.curves for other in others):
        return file
    items = draft.items.match(entry.item for entry in entries)
    curves = []
    for entry in entries:
        if entry.points is None:
            return file
        present = draft.study.data(items[entry.item].id).curves if entry.item in items else {}
        if present and not any(np.array_equal(c.vertices, entry.points) for c in present.values()):
            return file
        name = entry.curve or DEFAULT_CURVE
        curves.append(CurveEntry(entry.item, entry.points, name, line=entry.line))
    return replace(file, curves=curves, correspondence=())
