"""A study's proposals, together with what can refit one specimen."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from gcm_studio.errors import StudioError
from gcm_studio.model.runs import Proposals
from gcm_studio.model.study import ItemData, Study
from gcm_studio.project.images.fingerprints import same_image
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.proposals.image_proposer import ImageProposer
from gcm_studio.project.proposals.proposals import ItemProposals, by_item, combined, into_run
from gcm_studio.project.proposals.proposer import Proposer
from gcm_studio.project.proposals.seed_choice import decided


@dataclass(frozen=True, eq=False)
class ProposalSet:
    run: Proposals
    proposals: Mapping[str, ItemProposals]  # by item
    proposer: Proposer
    seeds: tuple[str, ...]  # the run's, and then the specimens that have been finished since
    warnings: tuple[str, ...]
    images: ImageProposer | None = None
    unsaved: bool = False  # `run` is new: it took long to compute, and is to be stored

    @property
    def seed_count(self) -> int:
        """How many specimens were learnt from, those of a saved protocol included."""
        return self.images.seed_count if self.images else len(self.seeds)

    def covers(self, study: Study, item: str) -> bool:
        """Whether the protocol, and this item's curves and image, are those it was made on."""
        then = self.proposer.study
        if self.images and not same_image(then, study, item):
            return False
        same_protocol = list(then.landmarks.values()) == list(study.landmarks.values())
        return same_protocol and same_curves(then.data(item), study.data(item))

    def refit(self, study: Study, item: str) -> ItemProposals:
        """One specimen's proposals round the marks that it has in `study`."""
        truth = landmark_truth(study, [item])
        placed = self.proposer.place([item], truth)
        own = by_item(placed, [item], truth.landmarks, ~decided(truth)).get(item, ItemProposals())
        if self.images is None:
            return own
        newest = self.images.newest
        images = newest if newest.landmarks == truth.landmarks else self.images
        for question in images.questions(study, truth):
            try:
                in_image = images.answer(study, question)
            except StudioError:  # the seeds' images are out of reach, as `warnings` says
                in_image = images.remembered(question, any_marks=True) or ItemProposals()
            own = combined(own, in_image, truth.landmarks)
        return own

    def run_of(self, received: Mapping[str, ItemProposals]) -> Proposals:
        """The run to store if proposing was cancelled after these items. It covers no others."""
        within = dict.fromkeys([*self.run.seeds, *self.run.held_out, *received])
        return into_run(replace(self.run, within=tuple(within), basis=""), received)


def same_curves(one: ItemData, other: ItemData) -> bool:
    """Whether an item has the same curves in both, read the same way."""
    return one is other or (one.curves == other.curves and one.orientations == other.orientations)
