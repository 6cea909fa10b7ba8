"""Which seeds' images are learnt from: at first, on reopening, and as a review goes on."""

from collections.abc import Sequence

from gcm_studio.errors import StudioError
from gcm_studio.model.runs import Proposals
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.curve_sets import columns_on
from gcm_studio.project.landmarks.truth import LandmarkTruth, landmark_truth
from gcm_studio.project.proposals.curve_proposer import traced_by_hand
from gcm_studio.project.proposals.image_proposer import ImageProposer, seed_basis
from gcm_studio.project.proposals.relearning import is_due
from gcm_studio.project.proposals.run_basis import uncut
from gcm_studio.project.proposals.seed_images import SavedSeeds, saved_of
from gcm_studio.tasks import Progress


def first_learnt(
    study: Study,
    truth: LandmarkTruth,
    seeds: Sequence[str],
    saved: SavedSeeds | None,
    earlier: ImageProposer | None,
    progress: Progress,
) -> tuple[ImageProposer | None, list[str]]:
    """A proposer that has learnt, and remarks. There is none if the curves must do alone."""
    having = [item for item in seeds if study.items[item].image]
    free = truth.n[[truth.row[item] for item in seeds]][:, columns_on(study, "")]
    if study.curve_names and not saved and not (having and free.any()):
        return None, []
    images = ImageProposer(study, _fullest_first(study, truth, having), saved)
    if not images.counts.any() and (having or saved):
        if study.curve_names and not saved:
            return None, []
        raise StudioError(
            "Only free landmarks are proposed from images, and no seed with an image has one."
        )
    if earlier and _same_seeds(earlier, images):
        images = earlier
        images.successor = None
    try:
        images.learn(progress)
    except StudioError as error:
        if saved or not study.curve_names:
            raise
        return None, [f"{error} Free landmarks were carried along the curves instead."]
    remarks = images.warnings
    if len(images.seeds) < len(having):
        remarks.append(f"Learnt from the images of {len(images.seeds)} of {len(having):,} seeds.")
    return images, remarks


def proposer_of(study: Study, run: Proposals, earlier: ImageProposer | None) -> ImageProposer:
    """The proposer of a run: the one at hand if it is that, or else one with the run's results."""
    newest = earlier.newest if earlier else None
    if newest and run.id in newest.runs and newest.has_protocol_of(study) and not newest.problem:
        return newest
    whole = uncut(study, run)
    try:
        return ImageProposer.of_run(study, whole, saved_of(study, run))
    except StudioError as error:
        images = ImageProposer.of_run(study, whole, None)
        images.problem = f"The project's copy of the saved protocol is lost: {error}."
        return images


def kept_up(
    study: Study, run: Proposals, images: ImageProposer, joined: Sequence[str]
) -> ImageProposer:
    """The same proposer or, if learning again is worth its cost, one that succeeds it.

    That is so if a chosen seed or the protocol has changed, if a specimen that was learnt from is
    no longer finished, or if enough others are.
    """
    whole = study.whole or study
    truth = landmark_truth(whole, [item for item in run.seeds if item in whole.items])
    chosen = [item for item in truth.items if truth.n[truth.row[item]].any()]
    outside = [item for item in images.seeds if item in whole.items and item not in study.items]
    seeds = dict.fromkeys([*_fullest_first(whole, truth, chosen), *joined, *outside])
    bases = images.seed_bases
    changed = (
        images.landmarks != tuple(study.landmarks)
        or bases.keys() - seeds.keys()
        # A chosen seed that was too many at first may have been traced since.
        or any(
            traced_by_hand(whole, k)
            for k in list(seeds)[: len(bases)]
            if k in chosen and k not in bases
        )
        or not all(seed_basis(whole, truth, k).is_as(bases[k]) for k in chosen if k in bases)
    )
    saved = len(images.saved.seeds) if images.saved else 0
    available = saved + sum(bool(whole.items[item].image) for item in seeds)
    if images.problem or not (changed or is_due(saved + len(bases), available, images.most_seeds)):
        return images
    successor = ImageProposer(whole, list(seeds), images.saved)
    try:
        successor.learn()
    except StudioError as error:
        return _unable(study, run, images, error) if changed else images
    successor.runs, images.successor = images.runs, successor
    return successor


def _unable(study: Study, run: Proposals, images: ImageProposer, why: StudioError) -> ImageProposer:
    """One that only has the run's results."""
    unable = ImageProposer.of_run(study, run, images.saved)
    unable.problem = str(why)
    return unable


def _fullest_first(study: Study, truth: LandmarkTruth, items: Sequence[str]) -> list[str]:
    def fullness(item: str) -> int:
        return int((truth.n[truth.row[item]] > 0).sum()) + len(traced_by_hand(study, item))

    return sorted(items, key=lambda item: -fullness(item))


def _same_seeds(one: ImageProposer, other: ImageProposer) -> bool:
    taught = [(each.landmarks, each.seed_bases, each.free.tolist()) for each in (one, other)]
    files = [each.saved and (each.saved.file, each.saved.landmarks) for each in (one, other)]
    return (
        taught[0] == taught[1]
        and files[0] == files[1]
        and one.entries == other.entries
        and not one.problem
    )
