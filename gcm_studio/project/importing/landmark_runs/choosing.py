"""Which files of landmarks hold a model's predictions, and which of those make one run."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from gcm_studio.formats.contents import Contents, PointSet
from gcm_studio.formats.shapes.point_rows import numbered_marks
from gcm_studio.project.importing.draft import Draft
from gcm_studio.project.importing.predictions import sign_of_predictions
from gcm_studio.project.importing.runs import holds_run
from gcm_studio.text import listed, quoted


def with_predicted_points(draft: Draft, files: Sequence[Contents]) -> list[Contents]:
    """A run's bare points are landmarks, however close together, if the protocol has as many."""
    options, study = draft.options, draft.before
    is_run = options.run or options.marks_are == "predictions"
    if not is_run or options.points == "curves" or options.closed is not None:
        return list(files)
    has_curves = study.curve_names or any(file.curves for file in files)
    result = []
    for file in files:
        sets = file.point_sets
        if not has_curves and file.correspondence:  # as a table of shape, point, x, y is read
            numbered = ((e, e.points) for e in file.correspondence if e.points is not None)
            sets = [PointSet(entry.item, points, entry.line) for entry, points in numbered]
        if {len(each.points) for each in sets} == {len(study.landmarks)}:
            marks = numbered_marks(sets, file.path)
            file = replace(file, marks=marks, numbered=True, point_sets=(), correspondence=())
        result.append(file)
    return result


def with_landmark_runs(draft: Draft, files: Sequence[Contents]) -> list[Contents]:
    """The files, with predicted landmarks set apart so that nothing takes them for marks."""
    predicted = _predicted(draft, files)
    if not predicted:
        return list(files)
    apart = set(predicted)
    rest = [file for file in files if file not in apart]
    if truth := [file.path.name for file in rest if file.marks]:
        draft.summary.append(
            f"Read as predictions: {listed(file.path.name for file in predicted)}. "
            f"Read as an annotator's marks: {listed(truth)}."
        )
    elif draft.options.annotator:
        name = quoted(draft.options.annotator)
        draft.warnings.append(f"Predictions have no annotator, so the name {name} is not theirs.")
    runs: defaultdict[Path | None, list[Contents]] = defaultdict(list)
    for file in predicted:
        runs[None if draft.options.run else _place(file)].append(file)
    for own in runs.values():
        path = own[0].path.absolute().parent if own[1:] else own[0].path
        rest.append(Contents(path=path, run_name=own[0].run_name, predictions=own))
    return rest


def _predicted(draft: Draft, files: Sequence[Contents]) -> list[Contents]:
    """Where the user says that there is a run, it is in the files that look like one, or all."""
    options, marked = draft.options, [file for file in files if file.marks]
    if options.marks_are == "truth":
        return [file for file in marked if file.joins_by_id]
    likely = [file for file in marked if sign_of_predictions(file)]
    has_other_run = any(map(holds_run, files))
    if options.marks_are == "predictions":
        return likely if likely or has_other_run else marked
    if options.run and not has_other_run:
        return likely or marked
    return [file for file in marked if _is_a_detectors(file)]


def _is_a_detectors(file: Contents) -> bool:
    """Whether it has scored specimens, which are a run as scored boxes are."""
    instances = (entry.instance for entry in file.items if entry.instance)
    return file.joins_by_id or any(each.score is not None for each in instances)


def _place(file: Contents) -> Path:
    """Files of one specimen each make one run with the others in their folder."""
    return file.path.parent if file.item_names == [file.path.stem] else file.path
