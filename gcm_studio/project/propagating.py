"""What `propagate` proposes besides landmarks: one line of a table each."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from gcm_studio.errors import StudioError
from gcm_studio.model.records import DEFAULT_CURVE, Record
from gcm_studio.model.runs import Run
from gcm_studio.model.study import Study
from gcm_studio.project.open_project import OpenProject
from gcm_studio.tasks import Progress, no_progress, part_of
from gcm_studio.text import quoted

LANDMARKS = "landmarks"


@dataclass(frozen=True)
class PropagateRequest:
    subset: Study  # the items to propose on; seeds may lie outside it
    seeds: Sequence[str] | None = None  # ids
    run: str | None = None  # the name of what is made
    models: bool = True  # whether to use the pretrained models, if they can be had


@dataclass(frozen=True)
class Propagated:
    records: Sequence[Record]
    runs: Sequence[Run]
    summary: str
    warnings: Sequence[str]
    errors: dict[str, float | None] | None = None  # leave-one-out, for the Python API


def _outlines(study: Study, request: PropagateRequest, progress: Progress) -> Propagated:
    from gcm_studio.project.models.availability import prepare
    from gcm_studio.project.models.catalogue import FEATURES, MASKS
    from gcm_studio.project.outlines.proposing import propose_outlines
    from gcm_studio.project.outlines.reviewing import records_of, seed_items

    curve = (request.run or "").strip() or DEFAULT_CURVE
    wanted = request.models and bool(seed_items(study, curve))  # no download for a refusal
    prepared = prepare([FEATURES, MASKS], wanted=wanted, progress=part_of(progress, 0, 0.1))
    made = propose_outlines(
        study,
        request.seeds,
        part_of(progress, 0.1, 1),
        curve=curve,
        models=prepared.usable,
        items=list(request.subset.items),
    )
    flags = sorted(f"{study.items[one.item].name}: {one.flag}" for one in made.found if one.flag)
    warnings = [line for line in (prepared.remark, *made.notes, *flags) if line]
    errors = {curve: None if made.left_out is None else 1 - made.left_out}
    return Propagated(records_of(study, made.found), (), made.summary, warnings, errors)


def _boxes(study: Study, request: PropagateRequest, progress: Progress) -> Propagated:
    from gcm_studio.project.items.subsets import lost_results
    from gcm_studio.project.learnt_boxes.finding import propagate_boxes
    from gcm_studio.project.learnt_boxes.run_summary import left_out_by_name, run_name, summary_of
    from gcm_studio.project.learnt_boxes.seeds import seed_boxes
    from gcm_studio.project.models.availability import prepare
    from gcm_studio.project.models.catalogue import FEATURES
    from gcm_studio.project.models.features import DinoFeatures
    from gcm_studio.vision.features import GradientFeatures

    study, subset = study.for_task("boxes"), request.subset.for_task("boxes")
    name = run_name(study, request.run)
    seed_boxes(study, request.seeds)  # no download for a refusal
    prepared = prepare([FEATURES], wanted=request.models, progress=part_of(progress, 0, 0.1))
    features = DinoFeatures() if prepared.usable else GradientFeatures()
    items, rest = list(subset.items), part_of(progress, 0.1, 1)
    run, notes = propagate_boxes(study, request.seeds, name, features, rest, items)
    lost = lost_results(study, subset, run)
    warnings = [line for line in (prepared.remark, *notes, *lost) if line]
    errors = {k: None if ap is None else 1 - ap for k, ap in left_out_by_name(study, run).items()}
    return Propagated((), (run,), summary_of(study, run), warnings, errors)


PROPAGATORS: dict[str, Callable[[Study, PropagateRequest, Progress], Propagated]] = {
    "outlines": _outlines,
    "boxes": _boxes,
}


def check_options(what: str, run: str | None, *, for_landmarks: bool) -> None:
    """`for_landmarks` says whether a method or a protocol was given."""
    if what != LANDMARKS and what not in PROPAGATORS:
        known = ", ".join([LANDMARKS, *PROPAGATORS])
        raise StudioError(f"{quoted(what)} cannot be proposed. Choose one of: {known}.")
    if what == LANDMARKS and run is not None:
        raise StudioError("Proposed landmarks take no run name. It is for outlines and boxes.")
    if what != LANDMARKS and for_landmarks:
        raise StudioError(f"A method and a saved protocol are for landmarks, not for {what}.")


def propagate_into(
    project: OpenProject, what: str, request: PropagateRequest, progress: Progress = no_progress
) -> Propagated:
    """Proposes, and stores the result."""
    made = PROPAGATORS[what](project.study, request, progress)
    if made.records or made.runs:
        project.add_import(made.records, made.runs)
    return made
