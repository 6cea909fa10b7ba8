"""Proposed outlines: which are still unreviewed, and the changes that store and review them."""

from collections.abc import Iterable
from dataclasses import dataclass

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.change import Change
from gcm_studio.model.records import DEFAULT_CURVE, ItemCurve, OutlineProposal, Record
from gcm_studio.model.study import Study
from gcm_studio.text import counted

CONFIDENT = 0.05  # the expected share of the area that is wrong


@dataclass(frozen=True)
class FoundOutline:
    item: str
    name: str  # of the curve
    curve: Curve | None  # in the item's coordinates
    uncertainty: float = 1.0  # the expected 1 - IoU
    flag: str = ""  # a sentence: why it needs checking, or why there is none


def proposal_of(study: Study, item: str, curve: str = DEFAULT_CURVE) -> OutlineProposal | None:
    """None once the outline has been accepted, changed, drawn or deleted."""
    data = study.data(item)
    stored = data.records.get((OutlineProposal.kind, item, curve))
    version = data.curves[curve].version if curve in data.curves else ""
    is_current = isinstance(stored, OutlineProposal) and stored.curve_version == version
    return stored if is_current and isinstance(stored, OutlineProposal) else None


def unreviewed(study: Study, curve: str = DEFAULT_CURVE) -> dict[str, OutlineProposal]:
    """By item: the flagged first, then the most uncertain."""
    proposals = [one for item in study.items if (one := proposal_of(study, item, curve))]
    proposals.sort(key=lambda one: (not one.flag, -one.uncertainty))
    return {one.item: one for one in proposals}


def is_confident(proposal: OutlineProposal, limit: float = CONFIDENT) -> bool:
    return not proposal.flag and proposal.uncertainty <= limit


def is_open(study: Study, item: str, curve: str = DEFAULT_CURVE) -> bool:
    """Whether a proposal may be put there. An outline that has been marked on counts as used."""
    data = study.data(item)
    if curve not in data.curves:
        return True
    on_it = {one.id for one in study.landmarks.values() if one.curve == curve}
    is_marked = any(mark.landmark in on_it and mark.origin != "imported" for mark in data.marks)
    return not is_marked and proposal_of(study, item, curve) is not None


def seed_items(study: Study, curve: str = DEFAULT_CURVE) -> list[str]:
    """Those with an image and a closed outline that someone has drawn, imported or accepted."""
    return [
        item.id
        for item in study.items.values()
        if item.image
        and (own := study.data(item.id).curves.get(curve)) is not None
        and own.closed
        and proposal_of(study, item.id, curve) is None
    ]


def records_of(study: Study, found: Iterable[FoundOutline]) -> list[Record]:
    """What to store. An earlier proposal stays where none was found this time."""
    records: list[Record] = []
    for one in found:
        if one.item not in study.items or not is_open(study, one.item, one.name):
            continue
        earlier = study.data(one.item).curves.get(one.name)
        curve = one.curve or earlier
        if curve is not None and curve != earlier:
            records.append(ItemCurve(one.item, one.name, curve))
        version = "" if curve is None else curve.version
        records.append(OutlineProposal(one.item, one.name, version, one.uncertainty, one.flag))
    return records


def accept_outlines(study: Study, items: Iterable[str], curve: str = DEFAULT_CURVE) -> Change:
    """Makes them seeds, which no proposal replaces."""
    return _review("accept", _proposals(study, items, curve), [])


def reject_outlines(study: Study, items: Iterable[str], curve: str = DEFAULT_CURVE) -> Change:
    """Deletes them, if they are unreviewed."""
    proposals = _proposals(study, items, curve)
    drawn = [one.item for one in proposals if one.curve_version]
    curves = [ItemCurve(item, curve, study.data(item).curves[curve]) for item in drawn]
    return _review("reject", proposals, curves)


def _proposals(study: Study, items: Iterable[str], curve: str) -> list[OutlineProposal]:
    return [one for item in items if (one := proposal_of(study, item, curve))]


def _review(verb: str, proposals: list[OutlineProposal], curves: list[ItemCurve]) -> Change:
    if len(proposals) == 1:
        return Change(f"{verb} the outline", delete=(*proposals, *curves), item=proposals[0].item)
    return Change(f"{verb} {counted(len(proposals), 'outline')}", delete=(*proposals, *curves))
