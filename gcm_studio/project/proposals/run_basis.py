"""What a stored run of proposals was made from, whether that still holds, and its renewal."""

import hashlib
import json
import time
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from gcm_studio.model.records import Orientation, new_id
from gcm_studio.model.runs import Proposals
from gcm_studio.model.study import Study
from gcm_studio.project.images.fingerprints import ImageBasis
from gcm_studio.project.landmarks.truth import LandmarkTruth
from gcm_studio.project.proposals.image_proposer import ImageProposer
from gcm_studio.project.proposals.proposals import ItemProposals, combined, from_run, into_run
from gcm_studio.project.traces.truth import counted_traces

_MOST_UNSAVED = 10  # refitted specimens that the stored run lacks


def uncut(study: Study, run: Proposals) -> Proposals:
    """The run with its results on the items outside a subset too."""
    whole = (study.whole or study).stored_runs.get(run.id)
    return whole if isinstance(whole, Proposals) else run


def part_within(study: Study, run: Proposals) -> Study:
    """The part of a study that proposals were made on, so that they do not spread as it changes."""
    return (study.subset(run.within) if run.within else study).for_task("landmarks")


def basis_of(study: Study, truth: LandmarkTruth) -> str:
    digest = hashlib.blake2b(digest_size=8)
    curves = [[curve.version for curve in study.data(item).curves.values()] for item in truth.items]
    protocol = [(landmark.id, landmark.curve) for landmark in study.landmarks.values()]
    fixes = [
        sorted(repr(record) for record in study.data(item).all(Orientation)) for item in truth.items
    ]
    digest.update(json.dumps([truth.items, curves, protocol, fixes]).encode())
    digest.update(np.nan_to_num([truth.x, truth.y, truth.absent]).tobytes())
    if study.protocol_curves:
        traces = [
            [(t.curve, t.clicks) for t in counted_traces(study, item)] for item in truth.items
        ]
        entries = [(each.id, each.closed, each.ends) for each in study.protocol_curves.values()]
        digest.update(json.dumps([entries, traces]).encode())
    return digest.hexdigest()


def is_current(study: Study, truth: LandmarkTruth, run: Proposals) -> bool:
    """Whether the curves, marks and images are all as they were."""
    if run.basis != basis_of(study, truth):
        return False
    bases = zip((*run.image_seeds, *run.items), (*run.seed_bases, *run.image_bases), strict=False)
    return all(
        ImageBasis.of(study, item).has_image_of(ImageBasis.read(basis))
        for item, basis in bases
        if basis and item in study.items
    )


def made_by(images: ImageProposer, run: Proposals) -> Proposals:
    images.runs.add(run.id)
    errors = (
        dict(zip(run.curves, run.curve_expected_px.tolist(), strict=True)) | images.curve_errors
    )
    return replace(
        run,
        curves=images.curves,
        curve_expected_px=np.nan_to_num([errors.get(id, np.nan) for id in images.curves], nan=-1.0),
        image_seeds=tuple(images.seed_bases),
        seed_bases=tuple(map(str, images.seed_bases.values())),
        saved_protocol=images.saved.file if images.saved else "",
        saved_landmarks=images.saved.landmarks if images.saved else (),
    )


def _has_learnt_since(run: Proposals, images: ImageProposer) -> bool:
    bases = tuple(map(str, images.seed_bases.values()))
    return (run.landmarks, run.seed_bases) != (images.landmarks, bases)


def has_fallen_behind(
    run: Proposals, images: ImageProposer, proposals: Mapping[str, ItemProposals]
) -> bool:
    """Whether a later reader of the run would lack these proposals, or need long to make them."""
    if _has_learnt_since(run, images):
        return True
    stored = dict(zip(run.items, run.image_bases, strict=True))
    changed = [item for item, own in proposals.items() if own.basis != stored.get(item, "")]
    return len(changed) >= _MOST_UNSAVED


def renewed(
    study: Study,
    truth: LandmarkTruth,
    run: Proposals,
    images: ImageProposer,
    proposals: Mapping[str, ItemProposals],
) -> Proposals:
    """A new run of these proposals. Those on items outside a subset are carried over."""
    outside = {
        item: combined(ItemProposals(), own, truth.landmarks)
        for item, own in from_run(uncut(study, run)).items()
        if item not in study.items
    }
    columns = [run.landmarks.index(id) if id in run.landmarks else -1 for id in truth.landmarks]
    fraction, px, mm = (
        np.append(errors, -1.0)[columns]
        for errors in (run.expected, run.expected_px, run.expected_mm)
    )
    if _has_learnt_since(run, images) and not images.problem:
        # Accepted proposals are the method's own answers, so an error on them would flatter it.
        left_out = images.leave_one_out(but=set(images.seeds) - set(run.seeds))
        fraction, px, mm = np.where(
            images.free, np.nan_to_num(left_out, nan=-1.0), (fraction, px, mm)
        )
    blank = replace(
        run,
        id=new_id(),
        created=max(time.time(), run.created + 1e-3),  # a colleague's clock may be ahead
        basis="" if outside else basis_of(study, truth),
        landmarks=truth.landmarks,
        expected=fraction,
        expected_px=px,
        expected_mm=mm,
    )
    return into_run(made_by(images, blank), {**proposals, **outside})
