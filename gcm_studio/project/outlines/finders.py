"""The two ways to find an item's outline from seeds: built in, and with pretrained models."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.item_image import ItemImage
from gcm_studio.model.study import Study
from gcm_studio.project.images.loading import load_image
from gcm_studio.project.images.pool import in_parallel
from gcm_studio.project.images.working_copies import working_image
from gcm_studio.project.models.features import DinoFeatures, item_features
from gcm_studio.project.models.masks import item_embedding, pixel_embedding, predict_masks
from gcm_studio.tasks import Progress, part_of
from gcm_studio.vision.outlines.checks import OutlineChecker
from gcm_studio.vision.outlines.learnt import CoarseMask, OutlinedImage, TextureModel
from gcm_studio.vision.outlines.prompted import PatchModel, extent, located, prompted_mask
from gcm_studio.vision.outlines.refining import refined_outline
from gcm_studio.vision.outlines.regions import coverage, mask_iou, resized
from gcm_studio.vision.pyramid import Singles

_SIDE = 1024  # of the copy that a specimen is looked for in
_LEFT_OUT = 3  # seeds at most, since each costs as much as learning does
_SMALL = 0.25  # of the image: a specimen within that is cropped before SAM sees it
_full_images = threading.Semaphore(4)  # at once, so that many cores need no more memory


@dataclass(frozen=True, eq=False)
class OutlineSeed:
    item: str
    image: OutlinedImage


def read_seed(study: Study, item: str, curve: str) -> OutlineSeed:
    """Raises StudioError."""
    image = working_image(study, item, _SIDE)
    vertices = image.frame.to_pixels(study.data(item).curves[curve].vertices)
    seed = OutlinedImage(image.pixels, vertices / image.pixels.shape[1::-1])
    if not 0.0002 < seed.coverage((256, 256)).mean() < 0.995:
        raise StudioError("Its outline holds almost none of its image, or all of it.")
    return OutlineSeed(item, seed)


class OutlineFinder(ABC):
    """Learns as it is made. `find` may be called from several threads."""

    def __init__(self, study: Study, seeds: Sequence[OutlineSeed], progress: Progress) -> None:
        self._study, self._seeds = study, seeds
        self._checker = OutlineChecker([seed.image for seed in seeds])
        self._learn(part_of(progress, 0, 0.5))
        numbers = range(min(len(seeds), _LEFT_OUT) if len(seeds) > 1 else 0)
        scores = dict(in_parallel(self._left_out, numbers, part_of(progress, 0.5, 1)))
        self.left_out = float(np.mean(list(scores.values()))) if scores else None

    def find(self, item: str) -> tuple[Curve, float, str]:
        """The outline, its uncertainty and its flag. Raises StudioError."""
        image = working_image(self._study, item, _SIDE)
        coarse = self._in_box(item, image, None)
        if not (coarse.odds > 0).any():
            raise StudioError("Nothing in the image looks like the seeds.")
        with _full_images:
            if max(image.pixels.shape) == _SIDE:
                image = load_image(self._study, item)
            curve = refined_outline(image.pixels, coarse.odds)
        shape = image.pixels.shape
        check = self._checker.check(curve.vertices / shape[1::-1], shape, coarse.likeness)
        return image.frame.curve(curve), check.uncertainty, check.flag

    def _left_out(self, number: int) -> float:
        seed = self._seeds[number]
        image = working_image(self._study, seed.item, _SIDE)
        odds, shape = self._in_box(seed.item, image, number).odds, image.pixels.shape[:2]
        try:
            found = coverage(refined_outline(image.pixels, odds).vertices, shape)
        except StudioError:
            return 0.0
        return mask_iou(found > 0.5, seed.image.coverage(shape) > 0.5)

    def _in_box(self, item: str, image: ItemImage, without: int | None) -> CoarseMask:
        coarse = self._coarse(item, image, without)
        outside = np.minimum(coarse.odds, np.float32(-0.5))
        odds = np.where(image.in_box(coarse.odds.shape), coarse.odds, outside)
        return CoarseMask(odds, coarse.likeness)

    @abstractmethod
    def _learn(self, progress: Progress) -> None: ...

    @abstractmethod
    def _coarse(self, item: str, image: ItemImage, without: int | None) -> CoarseMask:
        """`without` is the number of a seed to leave out."""


class BuiltInFinder(OutlineFinder):
    def _learn(self, progress: Progress) -> None:
        self._model = TextureModel([seed.image for seed in self._seeds], progress)

    def _coarse(self, item: str, image: ItemImage, without: int | None) -> CoarseMask:
        return self._model.find(image.pixels, without, image.in_box)


class PretrainedFinder(OutlineFinder):
    """Raises ModelError if the models fail."""

    def _learn(self, progress: Progress) -> None:
        grids = dict(in_parallel(self._grid, [seed.item for seed in self._seeds], progress))
        self._model = PatchModel(
            [grids[seed.item] for seed in self._seeds], [seed.image.outline for seed in self._seeds]
        )

    def _grid(self, item: str) -> Singles:
        return item_features(self._study, item, DinoFeatures()).vectors

    def _coarse(self, item: str, image: ItemImage, without: int | None) -> CoarseMask:
        likeness = self._model.likeness(self._grid(item), without)
        likeness = likeness * image.in_box(likeness.shape)
        first, size = located(likeness), np.array(image.pixels.shape[1::-1])
        low, high = extent(first) * size
        if (high - low).max() > _SMALL * size.max():
            return CoarseMask(self._prompted(item, first, None), likeness)
        start = np.maximum((low + high) / 2 - _SMALL * size.max(), 0).astype(int)
        end = np.minimum((low + high) / 2 + _SMALL * size.max(), size).astype(int)
        window = slice(start[1], end[1]), slice(start[0], end[0])
        part = resized(resized(first, image.pixels.shape)[window], first.shape)
        logits = self._prompted(item, part, image.pixels[window])
        odds = np.full(image.pixels.shape[:2], min(logits.min(), -1), np.float32)
        odds[window] = resized(logits, odds[window].shape)
        return CoarseMask(resized(odds, (2 * len(logits), 2 * len(logits))), likeness)

    def _prompted(self, item: str, first: Singles, crop: NDArray[np.uint8] | None) -> Singles:
        study = self._study
        seen = item_embedding(study, item) if crop is None else pixel_embedding(study, item, crop)
        size = np.array([seen.width, seen.height])

        def prompt(points: Floats, box: Floats) -> Singles:
            return predict_masks(seen, points * size, np.ones(len(points)), box * size).logits

        return prompted_mask(first, prompt)
