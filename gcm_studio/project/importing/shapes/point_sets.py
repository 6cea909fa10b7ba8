"""Points that have only an order: whether they are curves or landmarks, and which landmarks."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gcm_studio.formats.contents import Contents, CurveEntry, PointSet
from gcm_studio.formats.shapes.point_rows import commonest, landmark_name, numbered_marks
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.matching import match_names
from gcm_studio.project.importing.validation import validated
from gcm_studio.text import counted, listed

_FEWEST_IN_A_TRACE = 30
_LONGEST_STEP = 0.2  # of the bounding box's diagonal
_ROLES = {"curves": "out|outlines?|contours?|curves?", "landmarks": "land|landmarks?|lms?"}


def settle_point_sets(draft: Draft, files: Sequence[Contents]) -> list[Contents]:
    kinds = {file: _kind(file.point_sets) for file in files if file.point_sets}
    has_curves = "curves" in kinds.values() or any(file.curves for file in files)
    asked = draft.options.points
    if asked is None and draft.options.closed is not None and not has_curves:
        asked = "curves"
    if asked is None:
        for kind, other in (("curves", "landmarks"), ("landmarks", "curves")):
            if names := [file.path.name for file in kinds if kinds[file] == kind]:
                draft.summary.append(
                    f"The points of {listed(names, 3)} are taken as {kind}. "
                    f"If they are {other}, say so (--points-are {other})."
                )
    return [_read_as(file, asked or kinds[file]) if file in kinds else file for file in files]


def _kind(sets: Sequence[PointSet]) -> str:
    traces = sum(map(_is_trace, sets))
    return "curves" if 2 * traces > len(sets) else "landmarks"


def _is_trace(each: PointSet) -> bool:
    if each.usually_landmarks:
        return False
    points = _unpadded(each)
    if len(points) < _FEWEST_IN_A_TRACE or np.isnan(points).any():
        return False
    longest = np.hypot(*np.diff(points, axis=0).T).max()
    return bool(longest < _LONGEST_STEP * np.hypot(*np.ptp(points, axis=0)))


def _read_as(file: Contents, kind: str) -> Contents:
    sets = file.point_sets
    if kind == "curves":
        curves = [CurveEntry(s.item, _unpadded(s), line=s.line) for s in sets]
        file = validated(replace(file, point_sets=(), curves=[*file.curves, *curves]))
    else:
        file = replace(file, point_sets=(), marks=numbered_marks(sets, file.path), numbered=True)
    # So that out_leaf.txt and land_leaf.txt are one leaf.
    stem, role = file.path.stem, _ROLES[kind]
    bare = re.sub(rf"^({role})[_ -]|[_ .-]({role})$", "", stem, count=1, flags=re.IGNORECASE)
    return file.with_items_renamed({stem: bare or stem}) if len(sets) == 1 else file


def _unpadded(each: PointSet) -> np.ndarray:
    """The points without the empty cells with which a table pads its shorter curves."""
    given = np.flatnonzero(~np.isnan(each.points).all(axis=1))
    return each.points[: given.max(initial=0) + 1]


def landmark_counts(file: Contents) -> dict[tuple[str, str, int], int]:
    """The number of landmarks, by specimen, annotator and repeat."""
    return Counter((mark.item, mark.annotator, mark.repeat) for mark in file.marks)


def commonest_count(files: Sequence[Contents]) -> int:
    """How many landmarks most specimens have, in the files that only number them."""
    return commonest(n for file in files if file.numbered for n in landmark_counts(file).values())


def in_protocol_names(draft: Draft, file: Contents, count: int) -> Contents:
    """Name numbered landmarks after the protocol's, in its order, if there are as many."""
    if not file.numbered:
        return file
    protocol = [each for each in draft.landmarks.records.values() if not each.retired]
    numbered = [landmark_name(index) for index in range(count)]
    protocol.sort(key=lambda landmark: landmark.order)
    if not protocol or match_names(numbered, protocol):
        return file
    if len(protocol) != count:
        draft.warnings.append(
            f"{file.path.name} numbers {counted(count, 'landmark')}, but the protocol has "
            f"{len(protocol)}. They are added as new ones."
        )
        return file
    line = "Numbered landmarks are taken as those of the protocol, in its order."
    if line not in draft.summary:
        draft.summary.append(line)
    names = {old: landmark.name for old, landmark in zip(numbered, protocol, strict=True)}
    marks = [replace(m, landmark=names.get(m.landmark, m.landmark)) for m in file.marks]
    return replace(file, marks=marks)
