"""Turns proposals into an annotator's marks."""

import math
from collections.abc import Mapping
from dataclasses import replace

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.change import Change
from gcm_studio.model.records import LandmarkMark, Trace
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.truth import counted_marks
from gcm_studio.project.proposals.curve_proposer import untraced
from gcm_studio.project.proposals.proposals import ItemProposals, Proposal
from gcm_studio.project.review.landmark_corrections import overrides

CONFIDENT = 0.005  # of the length: the default limit on a specimen's uncertainty
_CONFIDENT_OF_SPAN = 0.015  # about the same distance, as an outline is some three spans long


def confident_limit(study: Study) -> float:
    """The default limit on a specimen's uncertainty, of its curve's length or else of its span."""
    return CONFIDENT if study.curve_names else _CONFIDENT_OF_SPAN


def still_open(study: Study, item: str, proposals: ItemProposals, annotator: str) -> ItemProposals:
    """The proposals for what is undecided, and what this annotator has not marked."""
    data = study.data(item)
    if proposals.curves:
        proposals = _with_open_curves(study, item, proposals, annotator)
    untouched = not data.marks and not data.landmark_corrections
    if untouched and proposals.landmarks.keys() <= study.landmarks.keys():
        return proposals
    taken = {mark.landmark for mark in counted_marks(data, study.catalogue)}
    taken |= overrides(data).keys()
    taken |= data.marks_by(annotator).keys()
    landmarks = proposals.landmarks.items()
    left = {id: each for id, each in landmarks if id in study.landmarks and id not in taken}
    unfinished = (
        left or proposals.curves or (not proposals.landmarks and study.landmarks.keys() - taken)
    )
    missing = tuple(id for id in proposals.missing if id in study.landmarks and id not in taken)
    flag = proposals.flag if unfinished else ""
    return replace(proposals, landmarks=left, flag=flag, missing=missing)


def _with_open_curves(
    study: Study, item: str, proposals: ItemProposals, annotator: str
) -> ItemProposals:
    """A curve goes with a landmark at its end that is absent."""
    data = study.data(item)
    absent = {id for id, mark in data.marks_by(annotator).items() if mark.point is None}
    wanted = set(untraced(study, item)) - data.traces_by(annotator).keys()
    curves = {
        id: each
        for id, each in proposals.curves.items()
        if id in wanted and absent.isdisjoint(study.protocol_curves[id].ends)
    }
    return replace(proposals, curves=curves)


def proposed_traces(item: str, annotator: str, proposals: ItemProposals) -> dict[str, Trace]:
    """By the id of its curve, each as it would be accepted."""
    return {
        id: Trace(item, annotator, id, each.knots, origin="proposal")
        for id, each in proposals.curves.items()
    }


def is_confident(proposals: ItemProposals, limit: float = CONFIDENT) -> bool:
    """Whether the uncertainty is within the limit, and nothing is mirrored, flagged or missing."""
    is_suspect = proposals.mirrored or proposals.flag or proposals.missing
    return proposals.uncertainty <= limit and not is_suspect


def accept(study: Study, annotator: str, proposals: Mapping[str, ItemProposals]) -> Change:
    """One step that accepts the proposals of these items. It never replaces a mark.

    A proposal that was made for a curve that has changed since is passed over. A model's
    prediction stays where it is, even beside its landmark's curve.
    """
    marks: list[LandmarkMark | Trace] = []
    for item, own in proposals.items():
        curves = study.data(item).curves
        left = still_open(study, item, own, annotator)
        for landmark, each in left.landmarks.items():
            name = study.landmarks[landmark].curve if each.confidence is None else ""
            curve = curves.get(name) if name else None
            if name and not _lies_on(each, curve):
                continue
            mark = LandmarkMark(
                item,
                annotator,
                landmark,
                x=each.x,
                y=each.y,
                position=each.position if name else None,
                curve_version=curve.version if curve else "",
                origin="proposal",
            )
            marks.append(mark)
        marks += proposed_traces(item, annotator, left).values()
    first = next(iter(proposals), "")
    if len(proposals) == 1:
        return Change(f"accept {study.items[first].name}", tuple(marks), item=first)
    return Change(f"accept {len(proposals):,} specimens", tuple(marks), item=first)


def _lies_on(proposal: Proposal, curve: Curve | None) -> bool:
    if curve is None or proposal.position is None:
        return False
    return math.dist(curve.at(proposal.position), (proposal.x, proposal.y)) < 1e-6 * curve.length
