"""Makes proposals, and keeps them up with the marks.

A stored run holds the seeds that the user chose, and the proposals of that moment. Proposals along
curves are worked out again whenever marks or curves have changed. Those from images take far
longer, so each is kept until its own image or marks change, or until there are enough new seeds to
learn again. A new run then holds the result.
"""

import json
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from gcm_studio.correspondence.proposals.curve_model import (
    DEFAULT_PROPOSAL_METHOD,
    PROPOSAL_METHODS,
)
from gcm_studio.errors import StudioError
from gcm_studio.model.runs import Correspondence, Proposals, Run
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.corresponding import mirror_remarks
from gcm_studio.project.correspondences.runs import SEMI_AUTOMATIC
from gcm_studio.project.images.fingerprints import same_image
from gcm_studio.project.images.loading import grouped_by_image
from gcm_studio.project.landmarks.truth import LandmarkTruth, counted_marks, landmark_truth
from gcm_studio.project.orientation.y_direction import flip_remarks, y_direction
from gcm_studio.project.proposals.image_learning import first_learnt, kept_up, proposer_of
from gcm_studio.project.proposals.image_proposer import ImageProposer, Question
from gcm_studio.project.proposals.proposal_set import ProposalSet, same_curves
from gcm_studio.project.proposals.proposals import (
    PROPOSALS,
    ItemProposals,
    by_item,
    combined,
    from_run,
    into_run,
    stored_proposals,
    urgency,
)
from gcm_studio.project.proposals.proposer import Placed, Proposer
from gcm_studio.project.proposals.run_basis import (
    basis_of,
    has_fallen_behind,
    is_current,
    made_by,
    part_within,
    renewed,
)
from gcm_studio.project.proposals.seed_choice import (
    LEAST_SEEDS,
    NOTHING_TO_FOLLOW,
    can_propose,
    check_seeds,
    decided,
    finished,
    marked_items,
    names_of,
)
from gcm_studio.project.proposals.seed_images import SavedSeeds
from gcm_studio.tasks import Progress, no_progress, part_of
from gcm_studio.text import counted, quoted

__all__ = [
    "ProposalSet",
    "current_proposals",
    "exported_proposals",
    "follow",
    "propagate",
    "remarks_on",
    "same_curves",
    "same_image",
    "stored_proposals",
]

Found = Callable[[str, ItemProposals], None]
"""Takes an item and its proposals, as soon as its image is finished."""

_MOST_JOINED = 40  # accepted specimens that are learnt from: more would only slow each update
_LEARNING = 20  # takes about as long as proposing on so many images
_MOST_FOR_EXPORT = 25  # images that an export proposes on: some seconds


def propagate(
    study: Study,
    seeds: Sequence[str] | None = None,
    method: str = DEFAULT_PROPOSAL_METHOD,
    progress: Progress = no_progress,
    *,
    started: Callable[[ProposalSet], None] | None = None,
    found: Found | None = None,
    saved: SavedSeeds | None = None,
    earlier: ProposalSet | None = None,
) -> tuple[ProposalSet, list[Run]]:
    """Proposals from seeds, by default the marked items, and the runs that are to be stored.

    A specimen that is fully marked by hand, and no seed, is held out: its marks are not read, so
    they can score the result. If images are used, `started` is given a set with no proposals once
    the seeds are learnt, and an `earlier` set with the same seeds is resumed.
    """
    method = method.lower()
    if method not in PROPOSAL_METHODS:
        raise StudioError(
            f"There is no method named {quoted(method)}. Use {' or '.join(PROPOSAL_METHODS)}."
        )
    study = study.for_task("landmarks")
    truth = landmark_truth(study)
    seeds = tuple(marked_items(truth) if seeds is None else seeds)
    check_seeds(study, truth, seeds, 0 if saved else LEAST_SEEDS)
    if not can_propose(study):
        raise StudioError(NOTHING_TO_FOLLOW)
    share = _LEARNING / (_LEARNING + len(study.items))
    images, remarks = first_learnt(
        study,
        truth,
        seeds,
        saved,
        earlier.images if earlier else None,
        part_of(progress, 0, 0.7 * share),
    )
    proposer = Proposer(study, truth, seeds, method, images.counts if images else None)
    accepted = ((truth.n > truth.sd_count) & ~truth.overridden).sum(axis=1)
    whole = finished(study, truth, seeds, images.taught if images else ())
    held_out = frozenset(item for item in whole if not accepted[truth.row[item]]) - set(seeds)
    on_curves = part_of(progress, 0.7 * share, 0.8 * share) if images else progress
    placed = proposer.place(truth.items, truth, held_out, on_curves)
    wanted = ~decided(truth) | np.array([[item in held_out] for item in truth.items])
    proposals = by_item(placed, truth.items, truth.landmarks, wanted)
    none, errors = np.empty(0), proposer.expected(seeds)
    blank = Proposals(
        name=PROPOSALS,
        method=method,
        seeds=seeds,
        held_out=tuple(item for item in truth.items if item in held_out),
        within=tuple(study.items) if len(study.items) < study.whole_size else (),
        basis=basis_of(study, truth),
        items=(),
        landmarks=truth.landmarks,
        item_index=none.astype(np.int64),
        landmark_index=none.astype(np.int64),
        points=none,
        positions=none,
        uncertainty=none,
        expected=np.nan_to_num(errors[0], nan=-1.0),
    )
    made = ProposalSet(blank, {}, proposer, seeds, (*remarks, *proposer.warnings), images)
    if images:
        left_out = images.leave_one_out(part_of(progress, 0.8 * share, share))
        fraction, px, mm = np.nan_to_num(np.where(images.free, left_out, errors), nan=-1.0)
        blank = replace(blank, expected=fraction, expected_px=px, expected_mm=mm)
        made = replace(made, run=into_run(made_by(images, blank), {}))
        if started:
            started(made)
        questions = images.questions(study, truth, held_out)
        rest = part_of(progress, share, 1)
        proposals = _with_images(study, proposals, images, questions, rest, found)
    run = into_run(made.run, proposals)
    return replace(made, run=run, proposals=proposals), [
        run,
        *_dense_runs(study, truth, run, placed),
    ]


def remarks_on(study: Study, proposal_set: ProposalSet) -> list[str]:
    """What the user should know about new proposals."""
    flips = flip_remarks(study, study.items) if study.curve_names else []
    mirrors = mirror_remarks(study, proposal_set.run.mirrored)
    return [*proposal_set.warnings, *flips, *mirrors, *_flag_remarks(study, proposal_set.proposals)]


def follow(
    study: Study,
    run: Proposals,
    earlier: ProposalSet | None = None,
    progress: Progress = no_progress,
    found: Found | None = None,
) -> ProposalSet:
    """The proposals as the marks now stand. Specimens finished since the run join its seeds.

    `earlier` is the last set. What it has learnt from images, and found in them, is used again.
    """
    return _followed(study, run, earlier, progress, found, exporting=False)


def current_proposals(study: Study) -> Mapping[str, ItemProposals]:
    """The proposals by item; empty if none were ever made."""
    return exported_proposals(study)[0]


def exported_proposals(study: Study) -> tuple[Mapping[str, ItemProposals], list[str]]:
    """The proposals as a review last showed them, and what the user should know about them."""
    run = stored_proposals(study)
    if run is None:
        return {}, []
    if is_current(part := part_within(study, run), landmark_truth(part), run):
        proposals, warnings = from_run(run), []
    else:
        followed = _followed(study, run, None, no_progress, None, exporting=True)
        proposals, warnings = dict(followed.proposals), list(followed.warnings)
    return proposals, [*warnings, *_flag_remarks(study, proposals)]


def _followed(
    study: Study,
    run: Proposals,
    earlier: ProposalSet | None,
    progress: Progress,
    found: Found | None,
    *,
    exporting: bool,
) -> ProposalSet:
    """An export learns from no more images than the run did, and its warnings are only its own."""
    if run.method not in PROPOSAL_METHODS:
        raise StudioError(f"The proposals need the method {quoted(run.method)}. Propose again.")
    study = part_within(study, run)
    truth = landmark_truth(study)
    chosen = [item for item in run.seeds if item in truth.row and truth.n[truth.row[item]].any()]
    older = {*run.seeds, *run.held_out}
    known = earlier.images if earlier else None
    images = proposer_of(study, run, known) if run.from_images else None
    whole = finished(study, truth, chosen, images.taught if images else ())
    joined = [item for item in whole if item not in older]
    # Specimens that needed corrections are the most informative.
    joined.sort(key=lambda item: -int(truth.sd_count[truth.row[item]].sum()))
    seeds = (*chosen, *joined[:_MOST_JOINED])
    check_seeds(study, truth, seeds, 0 if run.from_images else LEAST_SEEDS)
    current = is_current(study, truth, run)
    if images and not current and not exporting:
        images = kept_up(study, run, images, joined)
    proposer = Proposer(study, truth, seeds, run.method, images.counts if images else None)
    warnings = [] if exporting else list(proposer.warnings)
    if current:
        proposals = from_run(run)
    else:
        wanted = ~decided(truth)
        rows = np.flatnonzero(wanted.any(axis=1))
        items = [truth.items[row] for row in rows]
        proposals = by_item(proposer.place(items, truth), items, truth.landmarks, wanted[rows])
    if images is None:
        return ProposalSet(run, proposals, proposer, seeds, tuple(warnings))

    questions = images.questions(study, truth)
    due = [] if current else [one for one in questions if images.remembered(one) is None]
    problem = "Propose again." if exporting and len(due) > _MOST_FOR_EXPORT else ""
    if not problem and (due if exporting else questions):
        try:
            images.learn()  # even with nothing due, so that the first correction need not wait
        except StudioError as error:
            problem = str(error)
    if problem:
        lead = f"The proposals of {names_of(study, [one.item for one in due])} are out of date."
        warnings.append(f"{lead if due else 'Proposals cannot be refitted.'} {problem}")
    made = ProposalSet(run, proposals, proposer, seeds, (*warnings, *images.warnings), images)
    if current:
        return made
    for one in questions:
        if own := images.remembered(one, any_marks=bool(problem)):
            on_curves = proposals.get(one.item, ItemProposals())
            proposals[one.item] = combined(on_curves, own, truth.landmarks)
    shown = (earlier.proposals if earlier else from_run(run)) if due else {}
    due.sort(key=lambda one: urgency(shown.get(one.item, ItemProposals(flag="new"))))
    proposals = _with_images(study, proposals, images, [] if problem else due, progress, found)
    made = replace(made, proposals=proposals)
    if exporting or problem or not has_fallen_behind(run, images, proposals):
        return made
    return replace(made, run=renewed(study, truth, run, images, proposals), unsaved=True)


def _with_images(
    study: Study,
    proposals: Mapping[str, ItemProposals],
    images: ImageProposer,
    questions: Sequence[Question],
    progress: Progress,
    found: Found | None,
) -> dict[str, ItemProposals]:
    both, order = dict(proposals), list(study.landmarks)
    asked = {one.item: one for one in questions}
    in_turn = [asked[item] for item in grouped_by_image(study, asked)]
    for item, own in images.answers(study, in_turn, progress):
        both[item] = combined(both.get(item, ItemProposals()), own, order)
        if found:
            found(item, both[item])
    given = ((item, both[item]) for item in study.items if item in both)
    return {item: own for item, own in given if own.count or own.flag}


def _flag_remarks(study: Study, proposals: Mapping[str, ItemProposals]) -> list[str]:
    flagged: dict[str, list[str]] = {}
    for item, own in proposals.items():
        if own.flag:
            flagged.setdefault(own.flag, []).append(item)
    return [
        f"Flagged {counted(len(items), 'specimen')}, as {why}: {names_of(study, items)}."
        for why, items in flagged.items()
    ]


def _dense_runs(study: Study, truth: LandmarkTruth, run: Proposals, placed: Placed) -> list[Run]:
    read = [item for item in truth.items if truth.n[truth.row[item]].any()]
    used = tuple(item for item in read if item not in run.held_out)
    marks = (counted_marks(study.data(item), study.catalogue) for item in used)
    annotators = {mark.annotator for own in marks for mark in own}
    mirrored = y_direction(study).flipped ^ set(compress(truth.items, placed.mirrored))
    title = (
        SEMI_AUTOMATIC
        if run.method == DEFAULT_PROPOSAL_METHOD
        else f"{SEMI_AUTOMATIC} ({run.method})"
    )
    return [
        Correspondence(
            name=title if len(placed.dense) == 1 else f"{title}: {name}",
            method=SEMI_AUTOMATIC,
            options=json.dumps({"method": run.method, "seeds": len(run.seeds)}),
            curve=name,
            items=tuple(dense),
            curve_versions=tuple(study.data(item).curves[name].version for item in dense),
            positions=np.array(list(dense.values())),
            mirrored=tuple(item for item in dense if item in mirrored),
            used_items=used,
            used_annotators=tuple(sorted(annotators)),
        )
        for name, dense in placed.dense.items()
    ]
