"""Seeds as working images with points on them, from a project or from a saved protocol."""

import math
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.errors import InputError, StudioError
from gcm_studio.formats.limits import SEED_SIDE
from gcm_studio.formats.protocol_file import SavedSeed, read_protocol, seed_pixels
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.item_image import ItemImage, PixelFrame
from gcm_studio.model.runs import Proposals
from gcm_studio.model.study import Study
from gcm_studio.project.images.loading import image_window
from gcm_studio.project.images.pool import in_parallel
from gcm_studio.project.images.working_copies import working_image
from gcm_studio.project.landmarks.truth import LandmarkTruth

PROTOCOLS = "protocols"  # the folder, in a project, of those that its proposals were made from
_SIDE_STEP = 128  # pixels: working copies in the cache outlast a small change of the seeds


@dataclass(frozen=True, eq=False)
class SavedSeeds:
    """The seeds of a saved protocol, of which the project has a copy."""

    file: str  # the copy's name
    landmarks: tuple[str, ...]  # the project's id for each of the file's
    seeds: Sequence[SavedSeed]

    def points(self, landmarks: Sequence[str]) -> Floats:
        """(seeds, landmarks, 2) in the pixels of their images. NaN is lacking."""
        points = np.full((len(self.seeds), len(landmarks), 2), np.nan)
        for row, seed in enumerate(self.seeds):
            for landmark, point in zip(self.landmarks, seed.points, strict=False):
                if point and landmark in landmarks:
                    points[row, landmarks.index(landmark)] = point
        return points


@dataclass(frozen=True, eq=False)
class SeedImage:
    name: str
    item: str  # empty for a seed of a saved protocol
    pixels: NDArray[Any]
    points: Floats  # (landmarks, 2) in those pixels; NaN is lacking
    pixel_size: float  # in the item's coordinates
    scale: float | None  # millimetres a unit of those
    frame: PixelFrame | None = None  # between the two, for a seed of the project


@dataclass(frozen=True, eq=False)
class SeedImages:
    seeds: list[SeedImage]
    side: int  # the longest of a working image
    unreadable: dict[str, str]  # why, by item


def saved_of(study: Study, run: Proposals) -> SavedSeeds | None:
    """The saved seeds that a run was made from. Raises StudioError if their copy is lost."""
    if not run.saved_protocol or study.folder is None:
        return None
    protocol = read_protocol(study.folder / PROTOCOLS / Path(run.saved_protocol).name)
    return SavedSeeds(run.saved_protocol, run.saved_landmarks, protocol.seeds)


def seed_images(
    study: Study, truth: LandmarkTruth, saved: SavedSeeds | None, detail: int = 1
) -> SeedImages:
    """The items of `truth`, and then the saved seeds. `detail` multiplies the working side."""
    from gcm_studio.vision.landmarks.model import working_side

    others = []
    if saved:
        for seed, points in zip(saved.seeds, saved.points(truth.landmarks), strict=True):
            if not np.isnan(points).all():
                pixels = seed_pixels(seed, saved.file)
                others.append(SeedImage(seed.name, "", pixels, points, seed.pixel_size, seed.scale))
    sizes = [(seed.pixels.shape[1], seed.pixels.shape[0]) for seed in others]
    in_files = [seed.points for seed in others]
    for item in truth.items:
        with suppress(StudioError):
            window = image_window(study, item)
            sizes.append(window.size)
            in_files.append(window.frame.to_pixels(marked_points(truth, item)))
    needed = detail * working_side(sizes, in_files) if sizes else 1
    side = min(_SIDE_STEP * math.ceil(needed / _SIDE_STEP), SEED_SIDE.most)
    images = dict(in_parallel(partial(image_or_reason, study, side=side), truth.items))
    own, unreadable = [], {}
    for item in truth.items:
        image, record = images[item], study.items[item]
        if isinstance(image, str):
            unreadable[item] = image
            continue
        points, size = image.frame.to_pixels(marked_points(truth, item)), pixel_size(image)
        marked = SeedImage(record.name, item, image.pixels, points, size, record.scale, image.frame)
        own.append(marked)
    return SeedImages([*own, *others], side, unreadable)


def image_or_reason(study: Study, item: str, side: int) -> ItemImage | str:
    """An item's working image, or why it has none."""
    if not study.items[item].image:
        return "it has no image"
    try:
        return working_image(study, item, side)
    except InputError as error:
        return error.cause
    except StudioError:
        return "it has no image"


def marked_points(truth: LandmarkTruth, item: str) -> Floats:
    return np.column_stack([truth.x[truth.row[item]], truth.y[truth.row[item]]])


def pixel_size(image: ItemImage) -> float:
    """The side of one of its pixels, in the item's coordinates."""
    return math.sqrt(abs(image.frame.stretch.prod()))
