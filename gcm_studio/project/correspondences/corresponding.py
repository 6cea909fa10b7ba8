"""Runs a correspondence method on a study. Any thread may call it, and it writes nothing."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress

import numpy as np

from gcm_studio.correspondence.method import LIMITS, Method, Options, Problem, Step
from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.metrics.gcm.parameterisation import unwrap
from gcm_studio.model.records import Annotator
from gcm_studio.model.runs import Correspondence
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.curve_sets import (
    choose_curve,
    columns_on,
    curve_set,
    curves_named,
)
from gcm_studio.project.correspondences.runs import ARCLENGTH, coverage, find_run
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.orientation.y_direction import flip_remarks, y_direction
from gcm_studio.project.review.landmark_corrections import overrides
from gcm_studio.text import listed


@dataclass(frozen=True)
class Request:
    method: Method
    name: str = ""  # of the run; the method's if empty
    curve: str | None = None
    options: Options = field(default_factory=Options)
    annotator: str | None = None  # whose marks a method that reads marks gets; None: the truth
    start_from: str | None = None  # a run, for a method that refines


Watcher = Callable[[float, Correspondence | None], None]
"""Told the share done and, after each iteration, the run so far. It may raise to stop the work."""


def correspond(study: Study, request: Request, watch: Watcher | None = None) -> Correspondence:
    """The run, which is not stored yet."""
    method, curve = request.method, choose_curve(study, request.curve)
    shapes = curve_set(study, curve)
    items = shapes.items
    if len(items) < 2:
        raise StudioError(f"A correspondence needs two specimens with the curve “{curve}”.")
    if request.annotator is not None and not method.reads_marks:
        raise StudioError(f"The method “{method.name}” reads no marks, so it takes no annotator.")
    if request.start_from is not None and not method.refines:
        raise StudioError(f"The method “{method.name}” cannot start from another run.")
    problem = Problem(shapes.curves, shapes.alignment, request.options)
    used: dict[str, object] = {name: getattr(request.options, name) for name in method.options}
    run = Correspondence(
        name=request.name.strip() or method.name,
        method=method.name,
        curve=curve,
        items=items,
        curve_versions=shapes.versions,
        positions=np.empty((len(items), 0)),
        mirrored=shapes.mirrored,
    )
    if method.reads_marks:
        marks = marked_positions(study, curve, items, request.annotator)
        problem = replace(problem, landmarks=marks)
        marked = tuple(compress(items, (~np.isnan(marks)).sum(axis=1)))
        annotators = () if request.annotator is None else (request.annotator,)
        run = replace(run, used_items=marked, used_annotators=annotators)
    if request.start_from is not None:
        start = find_run(study, request.start_from, curve)
        problem = replace(problem, start=positions_on(study, start, items))
        run = replace(run, used_items=start.used_items, used_annotators=start.used_annotators)
        used["start_from"] = start.name

    def report(step: Step) -> None:
        if watch is not None:
            so_far = None if step.positions is None else replace(run, positions=step.positions)
            watch(step.share, so_far)

    positions = _checked(study, items, problem, method.solve(replace(problem, report=report)))
    return replace(run, positions=positions, options=json.dumps(used))


def check_run_name(name: str) -> None:
    """Refuse a name under which no run can be stored."""
    if name.strip() == ARCLENGTH:
        raise StudioError(f"“{ARCLENGTH}” names the run that is always there. Choose another name.")


def unused_options(request: Request) -> list[str]:
    """A warning for each option that was set, and makes no difference to the method."""
    return [
        f"The method “{request.method.name}” does not use the number of {name}."
        for name in LIMITS
        if name not in request.method.options
        and getattr(request.options, name) != getattr(Options, name)
    ]


def remarks_on(study: Study, run: Correspondence) -> list[str]:
    """What the user should know about a run that is about to be stored in `study`."""
    remarks = []
    if left_out := len(curves_named(study, run.curve)) - len(run.items):
        remarks.append(
            f"Open and closed curves cannot correspond. Specimens left out: {left_out:,}."
        )
    remarks += flip_remarks(study, run.items)
    remarks += mirror_remarks(study, mirror_images_of(study, run))
    earlier = study.runs(Correspondence).get(run.name)
    if earlier is not None and earlier.curve != run.curve:
        remarks.append(f"This replaces the run “{run.name}” on the curve “{earlier.curve}”.")
    return remarks


def mirror_images_of(study: Study, run: Correspondence) -> list[str]:
    """The items that a run took for mirror images, over and above their direction of y."""
    mirrored = y_direction(study).flipped.symmetric_difference(run.mirrored)
    # The run may have been made when most specimens counted y the other way.
    inverted = 2 * len(mirrored.intersection(run.items)) > len(run.items)
    return [item for item in run.items if (item in mirrored) != inverted]


def mirror_remarks(study: Study, mirrored: Sequence[str]) -> list[str]:
    names = listed(study.items[item].name for item in mirrored)
    return [f"Taken for mirror images: {names}."] if mirrored else []


def marked_positions(
    study: Study, curve: str, items: tuple[str, ...], annotator: str | None = None
) -> Floats:
    """Positions (items, landmarks on the curve) of the ground truth or of one annotator, or NaN."""
    if annotator is not None:
        if annotator not in study.annotators:
            annotators = ", ".join(study.annotators) or "none yet"
            raise StudioError(f"“{annotator}” has marked nothing. The annotators: {annotators}.")
        study = as_marked_by(study, annotator)
    truth = landmark_truth(study)
    return truth.position[[truth.row[item] for item in items]][:, columns_on(study, curve)]


def as_marked_by(study: Study, annotator: str) -> Study:
    """The study with only one annotator counted, and no reviewer's places in place of theirs."""
    annotators = [Annotator(name, counted=name == annotator) for name in study.annotators]
    corrected = (
        correction for data in study.by_item.values() for correction in overrides(data).values()
    )
    return study.with_records(
        {one.key: one for one in annotators} | {one.key: None for one in corrected}
    )


def positions_on(study: Study, run: Correspondence, items: tuple[str, ...]) -> Floats:
    if lacking := set(items) - set(coverage(study, run).current):
        name = study.items[min(lacking)].name
        raise StudioError(f"The run “{run.name}” lacks “{name}”, or its curve has changed.")
    rows = {item: row for row, item in enumerate(run.items)}
    return run.positions[[rows[item] for item in items]]


def as_numbers(result: object) -> Floats:
    """The result as floats; empty unless it is a regular array of real numbers."""
    try:
        array = np.asarray(result)
    except (TypeError, ValueError):
        return np.empty(0)
    return array.astype(np.float64) if array.dtype.kind in "fiu" else np.empty(0)


def _checked(study: Study, items: tuple[str, ...], problem: Problem, result: Floats) -> Floats:
    """A method's result, validated: the method may be a user's own function."""
    positions = as_numbers(result)
    if positions.ndim != 2 or len(positions) != len(items):
        raise StudioError(f"The method must give {len(items)} rows of positions, all as long.")
    if not problem.closed and (np.abs(positions - 0.5) > 0.5 + 1e-9).any():
        raise StudioError("Positions on open curves must lie from 0 to 1.")
    for item, row in zip(items, positions, strict=True):
        try:
            unwrap(row % 1.0 if problem.closed and np.isfinite(row).all() else row, problem.closed)
        except ValueError as error:
            raise StudioError(f"On “{study.items[item].name}” the result {error}.") from None
    return problem.curves[0].wrap(positions)
