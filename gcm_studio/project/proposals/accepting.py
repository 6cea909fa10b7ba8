"""Turns proposals into an annotator's marks."""

import math
from collections.abc import Mapping
from dataclasses import replace

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.change import Change
from gcm_studio.model.records import LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks.truth import counted_marks
from gcm_studio.project.proposals.proposals import ItemProposals, Proposal
from gcm_studio.project.review.landmark_corrections import overrides

CONFIDENT = 0.005  # of the length: the default limit on a specimen's uncertainty
_CONFIDENT_OF_SPAN = 0.015  # about the same distance, as an outline is some three spans long


def confident_limit(study: Study) -> float:
    """The default limit on a specimen's uncertainty, of its curve's length or else of its span."""
    return CONFIDENT if study.curve_names else _CONFIDENT_OF_SPAN


def still_open(study: Study, item: str, proposals: ItemProposals, annotator: str) -> ItemProposals:
    """The proposals for landmarks that are undecided, and that this annotator has not marked."""
    data = study.data(item)
    untouched = not data.marks and not data.landmark_corrections
    if untouched and proposals.landmarks.keys() <= study.landmarks.keys():
        return proposals
    taken = {mark.landmark for mark in counted_marks(data, study.catalogue)}
    taken |= overrides(data).keys()
    taken |= data.marks_by(annotator).keys()
    landmarks = proposals.landmarks.items()
    left = {id: each for id, each in landmarks if id in study.landmarks and id not in taken}
    unfinished = left or (not proposals.landmarks and study.landmarks.keys() - taken)
    return replace(proposals, landmarks=left, flag=proposals.flag if unfinished else "")


def is_confident(proposals: ItemProposals, limit: float = CONFIDENT) -> bool:
    """Whether the uncertainty is within the limit. A mirrored or flagged image never is."""
    return proposals.uncertainty <= limit and not proposals.mirrored and not proposals.flag


def accept(study: Study, annotator: str, proposals: Mapping[str, ItemProposals]) -> Change:
    """One step that accepts the proposals of these items. It never replaces a mark.

    A proposal that was made for a curve that has changed since is passed over.
    """
    marks = []
    for item, own in proposals.items():
        curves = study.data(item).curves
        for landmark, each in still_open(study, item, own, annotator).landmarks.items():
            name = study.landmarks[landmark].curve
            curve = curves.get(name)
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
    first = next(iter(proposals), "")
    if len(proposals) == 1:
        return Change(f"accept {study.items[first].name}", tuple(marks), item=first)
    return Change(f"accept {len(proposals):,} specimens", tuple(marks), item=first)


def _lies_on(proposal: Proposal, curve: Curve | None) -> bool:
    if curve is None or proposal.position is None:
        return False
    return math.dist(curve.at(proposal.position), (proposal.x, proposal.y)) < 1e-6 * curve.length
