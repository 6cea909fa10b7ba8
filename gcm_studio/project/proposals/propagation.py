"""Makes proposals, and keeps them up with the marks.

A stored run holds the seeds that the user chose, and the proposals of that moment. When marks or
curves have changed since, the proposals are worked out again, so a review needs no further runs.
"""

import hashlib
import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from gcm_studio.correspondence.proposals.curve_model import (
    DEFAULT_PROPOSAL_METHOD,
    PROPOSAL_METHODS,
)
from gcm_studio.errors import StudioError
from gcm_studio.model.records import Orientation
from gcm_studio.model.runs import Correspondence, Proposals, Run
from gcm_studio.model.study import ItemData, Study
from gcm_studio.project.correspondences.corresponding import mirror_remarks
from gcm_studio.project.correspondences.runs import SEMI_AUTOMATIC
from gcm_studio.project.landmarks.truth import LandmarkTruth, counted_marks, landmark_truth
from gcm_studio.project.orientation.y_direction import flip_remarks, y_direction
from gcm_studio.project.proposals.proposals import ItemProposals, by_item, from_run, into_run
from gcm_studio.project.proposals.proposer import Placed, Proposer
from gcm_studio.project.proposals.seed_choice import check_seeds, decided, finished, marked_items
from gcm_studio.tasks import Progress, no_progress
from gcm_studio.text import quoted

PROPOSALS = "proposals"
_MOST_JOINED = 40  # accepted specimens that are learnt from: more would only slow each update


@dataclass(frozen=True, eq=False)
class ProposalSet:
    """The proposals for one study, and what can refit a specimen."""

    run: Proposals
    proposals: Mapping[str, ItemProposals]  # by item
    proposer: Proposer
    seeds: tuple[str, ...]  # the run's, and then the specimens that have been finished since
    warnings: tuple[str, ...]

    def covers(self, study: Study, item: str) -> bool:
        """Whether the protocol and this item's curves are still those that were learnt from."""
        then = self.proposer.study
        same_protocol = list(then.landmarks.values()) == list(study.landmarks.values())
        return same_protocol and same_curves(then.data(item), study.data(item))

    def refit(self, study: Study, item: str) -> ItemProposals:
        """One specimen's proposals round the marks that it has in `study`."""
        truth = landmark_truth(study, [item])
        placed = self.proposer.place([item], truth)
        return by_item(placed, [item], truth.landmarks, ~decided(truth)).get(item, ItemProposals())


def same_curves(one: ItemData, other: ItemData) -> bool:
    """Whether an item has the same curves in both, read the same way."""
    return one is other or (one.curves == other.curves and one.orientations == other.orientations)


def propagate(
    study: Study,
    seeds: Sequence[str] | None = None,
    method: str = DEFAULT_PROPOSAL_METHOD,
    progress: Progress = no_progress,
) -> tuple[ProposalSet, list[Run]]:
    """Proposals from seeds, by default the marked items, and the runs that are to be stored.

    A specimen that is fully marked by hand, and no seed, is held out: its marks are not read, so
    they can score the result.
    """
    method = method.lower()
    if method not in PROPOSAL_METHODS:
        raise StudioError(
            f"There is no method named {quoted(method)}. Use {' or '.join(PROPOSAL_METHODS)}."
        )
    truth = landmark_truth(study)
    seeds = tuple(marked_items(truth) if seeds is None else seeds)
    check_seeds(study, truth, seeds)
    proposer = Proposer(study, truth, seeds, method)
    accepted = ((truth.n > truth.sd_count) & ~truth.overridden).sum(axis=1)
    by_hand = (item for item in finished(study, truth, seeds) if not accepted[truth.row[item]])
    held_out = frozenset(by_hand) - set(seeds)
    placed = proposer.place(truth.items, truth, held_out, progress)
    wanted = ~decided(truth) | np.array([[item in held_out] for item in truth.items])
    proposals = by_item(placed, truth.items, truth.landmarks, wanted)
    none = np.empty(0)
    blank = Proposals(
        name=PROPOSALS,
        method=method,
        seeds=seeds,
        held_out=tuple(item for item in truth.items if item in held_out),
        within=tuple(study.items) if len(study.items) < study.whole_size else (),
        basis=_basis(study, truth),
        items=(),
        landmarks=truth.landmarks,
        item_index=none.astype(np.int64),
        landmark_index=none.astype(np.int64),
        points=none,
        positions=none,
        uncertainty=none,
        expected=np.nan_to_num(proposer.expected(seeds), nan=-1.0),
    )
    run = into_run(blank, proposals)
    proposal_set = ProposalSet(run, proposals, proposer, seeds, tuple(proposer.warnings))
    return proposal_set, [run, *_dense_runs(study, truth, run, placed)]


def remarks_on(study: Study, proposal_set: ProposalSet) -> list[str]:
    """What the user should know about new proposals."""
    flips = flip_remarks(study, study.items)
    return [*proposal_set.warnings, *flips, *mirror_remarks(study, proposal_set.run.mirrored)]


def stored_proposals(study: Study) -> Proposals | None:
    return study.runs(Proposals).get(PROPOSALS)


def follow(study: Study, run: Proposals) -> ProposalSet:
    """The proposals as the marks now stand. Specimens finished since the run join its seeds."""
    if run.method not in PROPOSAL_METHODS:
        raise StudioError(f"The proposals need the method {quoted(run.method)}. Propose again.")
    study = _within(study, run)
    truth = landmark_truth(study)
    chosen = [item for item in run.seeds if item in truth.row and truth.n[truth.row[item]].any()]
    older = {*run.seeds, *run.held_out}
    joined = [item for item in finished(study, truth, chosen) if item not in older]
    # Specimens that needed corrections are the most informative.
    joined.sort(key=lambda item: -int(truth.sd_count[truth.row[item]].sum()))
    seeds = (*chosen, *joined[:_MOST_JOINED])
    check_seeds(study, truth, seeds)
    proposer = Proposer(study, truth, seeds, run.method)
    if run.basis == _basis(study, truth):
        return ProposalSet(run, from_run(run), proposer, seeds, tuple(proposer.warnings))
    wanted = ~decided(truth)
    rows = np.flatnonzero(wanted.any(axis=1))
    items = [truth.items[row] for row in rows]
    placed = proposer.place(items, truth)
    proposals = by_item(placed, items, truth.landmarks, wanted[rows])
    return ProposalSet(run, proposals, proposer, seeds, tuple(proposer.warnings))


def current_proposals(study: Study) -> Mapping[str, ItemProposals]:
    """The proposals by item; empty if none were ever made."""
    run = stored_proposals(study)
    if run is None:
        return {}
    study = _within(study, run)
    if run.basis == _basis(study, landmark_truth(study)):
        return from_run(run)
    return follow(study, run).proposals


def _within(study: Study, run: Proposals) -> Study:
    """The part of a study that proposals were made on, so that they do not spread as it changes."""
    return study.subset(run.within) if run.within else study


def _basis(study: Study, truth: LandmarkTruth) -> str:
    digest = hashlib.blake2b(digest_size=8)
    curves = [[curve.version for curve in study.data(item).curves.values()] for item in truth.items]
    protocol = [(landmark.id, landmark.curve) for landmark in study.landmarks.values()]
    fixes = [
        sorted(repr(record) for record in study.data(item).all(Orientation)) for item in truth.items
    ]
    digest.update(json.dumps([truth.items, curves, protocol, fixes]).encode())
    digest.update(np.nan_to_num([truth.x, truth.y, truth.absent]).tobytes())
    return digest.hexdigest()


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
