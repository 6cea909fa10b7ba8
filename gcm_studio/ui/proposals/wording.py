"""What the review says about an item's proposals."""

from dataclasses import replace

from gcm_studio.model.records import Item
from gcm_studio.project.proposals.accepting import confident_limit, is_confident
from gcm_studio.project.proposals.proposals import ItemProposals, Proposal
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.proposals.review_loop.proposal_queue import QueueTerms


def standing(proposals: ItemProposals) -> str:
    """Why an item comes first in the review, or nothing."""
    if proposals.missing:
        return f"{len(proposals.missing)} missing"
    return "flagged" if proposals.flag else "mirrored" if proposals.mirrored else ""


LANDMARK_TERMS = QueueTerms[ItemProposals](
    "specimen",
    "The uncertainty of the specimen's least certain landmark or curve, in % of the curve's "
    "length or, with no curve, of the specimen's span",
    confident_limit,
    is_confident,
    can_accept=lambda proposals: bool(proposals.count),
    standing=standing,
    can_reject=lambda proposals, data: bool(proposals.landmarks) and not data.marks,
    reject="Set all absent",
    reject_tip="For an image that does not show the specimen",
)
PREDICTION_TERMS = replace(
    LANDMARK_TERMS,
    about="100% less the model's confidence in the specimen's least certain landmark",
    usual_limit=lambda _: 0.1,
    highest_limit=100,
)


def uncertainty_text(proposal: Proposal, item: Item) -> str:
    """In px or mm if it came from the image, and otherwise in % of the curve's length.

    A model's prediction gives its confidence.
    """
    if proposal.confidence is not None:
        return f"({proposal.confidence:.2f})" if proposal.confidence >= 0 else ""
    if proposal.radius is None:
        return f"±{100 * proposal.uncertainty:.1f}%"
    length, unit = (proposal.radius * item.scale, "mm") if item.scale else (proposal.radius, "px")
    return f"±{length:.0f} {unit}" if length >= 10 else f"±{length:.2g} {unit}"


def missing_prompt(proposals: ItemProposals, name: str) -> Prompt:
    enter = "accepts the predicted points" if proposals.count else "skips the specimen"
    return Prompt(f"Not predicted: {name}", f"Click to place it, or M if absent. Enter {enter}.")


def review_prompt(proposals: ItemProposals, limit: float, chosen: str, *, begun: bool) -> Prompt:
    """`chosen` names the landmark that is selected. `begun` is whether the user has marked here."""
    if chosen and proposals.landmarks:
        return Prompt(chosen, "Click to put it there, or press M if absent. Enter accepts.")
    if proposals.flag and not proposals.count:
        return Prompt("Flagged: nothing could be proposed", "Enter skips it.")
    if proposals.flag and not begun:
        hint = "If the specimen is here, drag one point to its place. Enter skips it."
        return Prompt(f"Flagged: {proposals.flag}", hint)
    if proposals.mirrored:
        hint = "Check left and right. Enter accepts; a drag corrects."
        return Prompt("This looks like a mirror image", hint)
    uncertain = sum(each.uncertainty > limit for each in proposals.landmarks.values())
    uncertain += sum(each.uncertainty > limit for each in proposals.curves.values())
    title = f"{proposals.count} proposed, {uncertain or 'none'} uncertain"
    if proposals.curves:
        return Prompt(title, "Drag a point or a dashed curve to correct it. Enter accepts.")
    if any(each.confidence is not None for each in proposals.landmarks.values()):
        return Prompt(title, "Drag a point to correct it. Enter accepts.")
    return Prompt(title, "Drag a point to correct it, and the others follow. Enter accepts.")
