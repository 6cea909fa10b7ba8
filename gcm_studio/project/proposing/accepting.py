"""Turns proposals into a person's marks."""

from collections.abc import Mapping

from gcm_studio.model.change import Change
from gcm_studio.model.records import LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.landmark_truth import counted_marks
from gcm_studio.project.proposing.proposals import ItemProposals

CONFIDENT = 0.005  # of the length: the most doubt that a shape may have, unless the user says


def still_open(study: Study, item: str, proposals: ItemProposals, annotator: str) -> ItemProposals:
    """Without the landmarks that have been decided since, or that this person has marked."""
    data = study.data(item)
    taken = {mark.landmark for mark in counted_marks(data, study.catalogue)}
    taken |= {ruling.landmark for ruling in data.landmark_rulings if ruling.action == "override"}
    taken |= data.marks_by(annotator).keys()
    landmarks = proposals.landmarks.items()
    left = {id: each for id, each in landmarks if id in study.landmarks and id not in taken}
    return ItemProposals(left, proposals.mirrored)


def is_confident(proposals: ItemProposals, limit: float = CONFIDENT) -> bool:
    """A mirror image always needs a look."""
    return proposals.doubt <= limit and not proposals.mirrored


def accept(study: Study, annotator: str, proposals: Mapping[str, ItemProposals]) -> Change:
    """One step that accepts the proposals of these items. It never replaces a mark."""
    marks = []
    for item, own in proposals.items():
        curves = study.data(item).curves
        for landmark, each in still_open(study, item, own, annotator).landmarks.items():
            curve = curves.get(study.landmarks[landmark].curve)
            position = None if curve is None else float(curve.project((each.x, each.y)))
            if curve is not None and each.position is not None:
                # Where the curve touches itself, the nearest place may be on the other side.
                on_it = abs(curve.at(each.position) - (each.x, each.y)).max() < 1e-9 * curve.length
                position = each.position if on_it else position
            place = (each.x, each.y, position, curve.version if curve else "")
            marks.append(LandmarkMark(item, annotator, landmark, *place, origin="proposal"))
    first = next(iter(proposals), "")
    if len(proposals) == 1:
        return Change(f"accept {study.items[first].name}", tuple(marks), item=first)
    return Change(f"accept {len(proposals):,} shapes", tuple(marks), item=first)
