"""Importing curves, and deciding whether they are open or closed."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from gcm_studio.errors import InputError
from gcm_studio.formats.contents import Contents, CurveEntry
from gcm_studio.formats.format import Choice, ChoiceNeeded
from gcm_studio.formats.naming import counted, listed, quoted
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import DEFAULT_CURVE, ItemCurve
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.matching import match_names


def add_curves(draft: Draft, files: Sequence[Contents]) -> None:
    read = [(file.path, entry) for file in files for entry in file.curves]
    if not read:
        return
    ids = draft.items_named(entry.item for _, entry in read)
    records: dict[tuple[str, str], tuple[Path, ItemCurve]] = {}
    guessed: dict[str, bool] = {}  # by curve name
    for path, entry in read:
        item = ids[entry.item]
        curve = _curve(path, entry, _closed(draft, path, entry, item, guessed))
        first, same = records.setdefault(
            (item, entry.name), (path, ItemCurve(item, entry.name, curve))
        )
        if same.curve != curve:
            cause = f"{quoted(entry.item)} has a different curve of the same name in {first}"
            raise InputError(cause, file=path, line=entry.line)
    _report(draft, [record for _, record in records.values()], guessed)
    asked = draft.options.closed
    if asked is not None and any(entry.closed == (not asked) for _, entry in read):
        draft.warnings.append("Curves whose file says if they are closed were read as it says.")
    draft.put(
        r for _, r in records.values() if draft.study.data(r.item).curves.get(r.name) != r.curve
    )


def _curve(path: Path, entry: CurveEntry, closed: bool) -> Curve:
    try:
        return Curve(entry.vertices, closed=closed)
    except ValueError as error:
        cause = f"the curve of {quoted(entry.item)} {error}"
        raise InputError(cause, file=path, line=entry.line) from error


def _closed(
    draft: Draft, path: Path, entry: CurveEntry, item: str, guessed: dict[str, bool]
) -> bool:
    for stated in (entry.closed, draft.options.closed):
        if stated is not None:
            return stated
    present = draft.study.data(item).curves.get(entry.name)
    if present is not None and np.array_equal(present.vertices, entry.vertices):
        return present.closed
    guess = looks_closed(_curve(path, entry, closed=False))
    if guess is None or guessed.setdefault(entry.name, guess) != guess:
        raise ChoiceNeeded(
            f"Are these curves open or closed? The ends of {quoted(entry.item)} leave it unclear.",
            option="closed",
            choices=[
                Choice("Closed outlines", True, "--closed"),
                Choice("Open curves with two ends", False, "--open"),
            ],
            file=path,
            line=entry.line,
        )
    return guess


def looks_closed(trace: Curve) -> bool | None:
    """Whether the ends of an open trace meet, or lie far apart. None if neither is clear."""
    steps = np.diff(trace.knots) * trace.length
    gap = float(np.hypot(*(trace.vertices[0] - trace.vertices[-1])))
    if gap <= 1.5 * steps.max() and gap <= 0.02 * trace.length:
        return True
    if len(steps) == 1 or (gap > 10 * steps.max() and gap > 0.25 * trace.diagonal):
        return False
    return None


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
            marked += replaced[-1:] if data.marks else []
    for (name, closed), number in kinds.items():
        how = ", as their ends show" if name in guessed else ""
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
        draft.summary.append(
            f"Marks move to their nearest places on the new curves of {listed(marked)}."
        )


def numbered_points_as_curves(draft: Draft, file: Contents, others: Sequence[Contents]) -> Contents:
    """A table of numbered x, y points is a correspondence only if it has curves to lie on."""
    entries = file.correspondence
    if not entries or draft.options.run or any(other.curves for other in others):
        return file
    items = match_names((entry.item for entry in entries), list(draft.study.items.values()))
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
