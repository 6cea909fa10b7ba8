"""Saves a protocol with its seeds, and proposes from it in another project."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from gcm_studio.errors import InputError, StudioError
from gcm_studio.formats.protocol_file import (
    SUFFIX,
    SavedProtocol,
    SavedSeed,
    encode_protocol,
    read_protocol,
    seed_image,
    seed_pixels,
)
from gcm_studio.model.records import Landmark, Record, new_id
from gcm_studio.model.study import Study
from gcm_studio.project.exporting.saving import keep_copies, refuse_images_at
from gcm_studio.project.landmarks.protocol_reuse import adopt_protocol, write_protocol
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.proposals.proposals import stored_proposals
from gcm_studio.project.proposals.relearning import MOST_SEEDS
from gcm_studio.project.proposals.seed_choice import LEAST_SEEDS, marked_items
from gcm_studio.project.proposals.seed_images import (
    PROTOCOLS,
    SavedSeeds,
    SeedImage,
    saved_of,
    seed_images,
)
from gcm_studio.storage.atomic import replace_file
from gcm_studio.storage.folder import reason
from gcm_studio.storage.names import digest

__all__ = ["Reuse", "reuse_protocol", "save_keeping_copy", "save_protocol", "saved_of", "seeds_for"]

_DETAIL = 2  # times the working side, so that a later method finds more in the images


@dataclass(frozen=True, eq=False)
class Reuse:
    records: tuple[Record, ...]  # the landmarks that the project lacks, yet to be stored
    study: Study  # with them
    saved: SavedSeeds | None


def save_protocol(study: Study, out: Path) -> int:
    """Write the protocol with its seeds, and return how many they are. Raises StudioError.

    Those of the stored proposals come first, and then the specimens with most marks made by hand.
    """
    assert study.folder is not None
    run, truth = stored_proposals(study), landmark_truth(study)
    others = sorted(marked_items(truth), key=lambda k: -int(truth.sd_count[truth.row[k]].sum()))
    chosen = [k for k in run.seeds if k in truth.row and truth.n[truth.row[k]].any()] if run else []
    items = [item for item in dict.fromkeys([*chosen, *others]) if study.items[item].image]
    own = landmark_truth(study, items[:MOST_SEEDS])
    seeds = seed_images(study, own, saved_of(study, run) if run else None, _DETAIL).seeds[
        :MOST_SEEDS
    ]
    if len(seeds) < LEAST_SEEDS:
        raise StudioError(
            f"Too few marked specimens have an image that can be read: {len(seeds)}, and at least "
            f"{LEAST_SEEDS} are needed."
        )
    refuse_images_at([out])
    write_protocol(study, study.folder, out, [_saved(seed) for seed in seeds])
    return len(seeds)


def save_keeping_copy(study: Study, out: Path) -> tuple[int, list[str]]:
    """`save_protocol` with no question asked: a file that it replaces is copied, and named."""
    refuse_images_at([out])
    notes = keep_copies(study, out, [out])
    return save_protocol(study, out), notes


def seeds_for(study: Study, path: Path | None, by_default: bool) -> Reuse:
    """The seeds of a file or else, `by_default`, the saved ones that the last proposals had."""
    if path is not None:
        return reuse_protocol(study, path)
    run = stored_proposals(study) if by_default else None
    return Reuse((), study, saved_of(study, run) if run else None)


def reuse_protocol(study: Study, path: Path) -> Reuse:
    """Check a file, and copy its seeds into the project's folder. Raises StudioError.

    Landmarks are matched by name. New ones are free, since they are proposed from the images.
    """
    assert study.folder is not None
    protocol = read_protocol(path)
    if len(protocol.seeds) < LEAST_SEEDS:
        cause = "it has no seeds to propose from. Save it with them, from the Propose tab"
        raise InputError(f"{cause} or with propagate --save-protocol", file=path)
    for seed in protocol.seeds:
        seed_pixels(seed, path)
    content = encode_protocol(replace(protocol, guide=None))
    copy = study.folder / PROTOCOLS / f"{digest(content)}{SUFFIX}"
    try:
        copy.parent.mkdir(exist_ok=True)
        replace_file(copy, content)
    except OSError as error:
        raise StudioError(
            f"The protocol cannot be kept in the project: {reason(error)}."
        ) from error
    records = _new_records(study, study.folder, protocol)
    study = study.with_records({record.key: record for record in records})
    ids = {each.name: each.id for each in study.landmarks.values()}
    landmarks = tuple(ids.get(each.name, "") for each in protocol.landmarks)
    return Reuse(records, study, SavedSeeds(copy.name, landmarks, protocol.seeds))


def _new_records(study: Study, folder: Path, protocol: SavedProtocol) -> tuple[Record, ...]:
    """A project's own landmarks stay as they are, and so do those that it has retired."""
    present = study.catalogue.all(Landmark)
    if not present:
        free = [replace(each, curve="") for each in protocol.landmarks]
        bare = replace(protocol, landmarks=free, classes=[])
        adopted = adopt_protocol(study, folder, bare, with_guide=True).put
        return tuple(record for record in adopted if record.key not in study.catalogue.records)
    names, last = {each.name for each in present}, max(each.order for each in present)
    new = [each for each in protocol.landmarks if each.name not in names]
    return tuple(
        Landmark(new_id(), each.name, order, instruction=each.instruction)
        for order, each in enumerate(new, last + 1)
    )


def _saved(seed: SeedImage) -> SavedSeed:
    points = [None if np.isnan(x) else (x, y) for x, y in seed.points.tolist()]
    return SavedSeed(seed.name, seed_image(seed.pixels), points, seed.pixel_size, seed.scale)
