"""Makes one run of predicted landmarks from its files."""

from collections.abc import Mapping, Sequence

import numpy as np

from gcm_studio.formats.contents import Contents, coded
from gcm_studio.formats.shapes.point_rows import commonest
from gcm_studio.model.runs import LandmarkPredictions
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.landmark_runs.coordinates import (
    in_item_coordinates,
    warn_if_upside_down,
)
from gcm_studio.project.importing.landmark_runs.landmarks import join_landmarks
from gcm_studio.project.importing.landmark_runs.specimens import (
    PredictedSpecimen,
    has_boxes,
    join_items,
    specimens_in,
)
from gcm_studio.project.importing.matching import by_source_id, match_names
from gcm_studio.project.items.subsets import conditions_in
from gcm_studio.tasks import cancellable
from gcm_studio.text import as_text, counted, listed, quoted


def add_landmark_run(draft: Draft, files: Sequence[Contents], name: str) -> None:
    specimens = join_items(draft, [each for file in files for each in specimens_in(file)], name)
    miscounted = _miscounted(draft, specimens)
    ids = _landmark_ids(draft, [each for each in specimens if each not in miscounted])
    landmarks = tuple(dict.fromkeys(id for own in ids.values() for id in own.values()))
    columns = {id: column for column, id in enumerate(landmarks)}
    points = np.full((len(specimens), len(landmarks) + 2, 2), np.nan)
    confidences = np.full((len(specimens), len(landmarks)), -1.0)
    for row, each in enumerate(cancellable(specimens)):
        for mark in () if each in miscounted else each.marks:
            if (id := ids[each.file].get(mark.landmark)) is not None:
                points[row, columns[id]] = mark.point or np.nan
                if mark.confidence is not None and np.isfinite(mark.confidence):
                    confidences[row, columns[id]] = max(mark.confidence, 0.0)
        if each.instance.corners:
            points[row, -2:] = np.reshape(each.instance.corners, (2, 2))
    points = in_item_coordinates(draft, specimens, landmarks, points)
    points, corners = points[:, :-2], np.sort(points[:, -2:], axis=1).reshape(-1, 4)
    warn_if_upside_down(draft, name, [each.item for each in specimens], landmarks, points)
    items, item_index = coded(each.item for each in specimens)
    scores = [each.instance.score for each in specimens]
    tracks = tuple(as_text(each.instance.track) for each in specimens)
    conditions = conditions_in(draft.study, draft.options.where)
    run = LandmarkPredictions(
        name=name,
        items=tuple(items),
        landmarks=landmarks,
        item_index=item_index,
        xy=np.nan_to_num(points).reshape(len(specimens), -1),
        found=(~np.isnan(points[..., 0])).astype(np.int64),
        confidences=confidences if (confidences >= 0).any() else np.empty(0),
        scores=np.array([score or 0.0 for score in scores] if set(scores) != {None} else []),
        corners=np.empty(0) if np.isnan(corners).any() else corners,
        labels=_labels(draft, [each.instance.label for each in specimens]),
        tracks=tracks if any(tracks) else (),
        unit="px" if all(file.in_pixels for file in files) else "",
        where_fields=tuple(field for field, _ in conditions),
        where_values=tuple(value for _, value in conditions),
    )
    draft.add_run(run, _description(run))
    lost_boxes = not run.corners.size and bool(np.isfinite(corners).any())
    _warn_of_unread(draft, files, run, lost_boxes=lost_boxes)


def _miscounted(draft: Draft, specimens: Sequence[PredictedSpecimen]) -> set[PredictedSpecimen]:
    """The specimens whose numbered landmarks are ambiguous, since their count differs."""
    numbered = [each for each in specimens if each.file.numbered and each.marks]
    expected = commonest(len(each.marks) for each in numbered)
    odd = [each for each in numbered if len(each.marks) != expected]
    if odd:
        names = listed(f"{each.entry.name} ({len(each.marks)})" for each in odd)
        draft.warnings.append(
            f"Most specimens have {counted(expected, 'predicted landmark')}, but not {names}. "
            "Nothing shows which those are, so all of theirs count as missing."
        )
    return set(odd)


def _landmark_ids(
    draft: Draft, specimens: Sequence[PredictedSpecimen]
) -> Mapping[Contents, Mapping[str, str]]:
    """For each file, by its own names. Files with the same names are joined once."""
    names: dict[Contents, dict[str, None]] = {}
    for each in sorted(specimens, key=lambda each: -len(each.marks)):
        names.setdefault(each.file, {}).update(dict.fromkeys(m.landmark for m in each.marks))
    firsts = {tuple(own): file for file, own in reversed(names.items())}
    boxed = has_boxes(specimens)
    ids = {own: join_landmarks(draft, file, own, has_boxes=boxed) for own, file in firsts.items()}
    return {file: ids[tuple(own)] for file, own in names.items()}


def _labels(draft: Draft, names: Sequence[str]) -> tuple[str, ...]:
    classes = list(draft.study.catalogue.every_class.values())
    ids = by_source_id(classes) | {n: c.id for n, c in match_names(set(names), classes).items()}
    return tuple(ids.get(name) or as_text(name) for name in names) if any(names) else ()


def _description(run: LandmarkPredictions) -> str:
    found, rows = int(run.found.sum()), len(run.item_index)
    text = f"{counted(found, 'predicted landmark')} on {counted(rows, 'specimen')}"
    if rows > len(run.items):
        text += f" in {counted(len(run.items), 'image')}"
    if found < run.found.size:
        text += f", and {run.found.size - found:,} missing"
    columns = {"confidences": run.confidences, "scores": run.scores, "boxes": run.corners}
    kept = [name for name, column in columns.items() if column.size]
    kept += ["tracks"] if run.tracks else []
    return f"{text}. It keeps their {listed(kept)}" if kept else text


def _warn_of_unread(
    draft: Draft, files: Sequence[Contents], run: LandmarkPredictions, *, lost_boxes: bool
) -> None:
    unread = ["boxes, which only some specimens have"] if lost_boxes else []
    unread += ["curves"] if any(file.curves for file in files) else []
    if draft.before.items:  # or else the items were made with their fields
        entries = (e for file in files for e in file.items if not (e.instance and e.instance.track))
        fields = (name for entry in entries for name in entry.fields)
        unread += [f"the field {name}" for name in dict.fromkeys(fields)]
    if unread:
        draft.warnings.append(f"Not kept in the run {quoted(run.name)}: {listed(unread)}.")
    if not run.found.any():
        draft.warnings.append(f"Every landmark of the run {quoted(run.name)} is missing.")
