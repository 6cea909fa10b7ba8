"""A detector in two stages: one scores anchors all over an image, the other refines the best."""

from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.tasks import Progress, no_progress
from gcm_studio.vision.boxes.anchors import anchor_shapes, moved, sizes, small_size, within
from gcm_studio.vision.boxes.calibration import LeftOutScores
from gcm_studio.vision.boxes.channels import Channels
from gcm_studio.vision.boxes.descriptors import DescribedImage, turned_offsets
from gcm_studio.vision.boxes.examples import (
    BoxedImage,
    answers,
    anywhere,
    near_candidates,
    near_objects,
)
from gcm_studio.vision.boxes.stage import DetectorStage, StageExamples, StagePlan
from gcm_studio.vision.boxes.suppression import (
    ScoredBoxes,
    UsualOverlap,
    distinct,
    merged,
    one_class_each,
)
from gcm_studio.vision.pyramid import Singles

MOST_BOXES = 3000  # of one class on one image
_FOLDS = 5
_SEARCH = StagePlan(cells=4, centres=400, overlaps=(0.25, 0.7), spread=0.45)
_REFINE = StagePlan(cells=6, centres=900, overlaps=(0.35, 0.75), spread=0.3)
_NEAR, _OTHERS = 5000, 4000  # examples for a stage, over all seeds: near objects, and elsewhere
_MOST_COPIES = 250  # of one object
_LEAST_ANCHOR = 8.0  # pixels
_CANDIDATES = 40  # of each class, however low they score
_PROMISING = 0.2  # the first stage's score from which any number are taken
_LEAST_SCORE = 0.02
_BATCH = 1024  # boxes that are refined at once


class BoxModel:
    """Learns from seeds whose labels count from 0, with no gap. `predict` is thread-safe."""

    def __init__(self, seeds: Sequence[BoxedImage], progress: Progress = no_progress) -> None:
        boxes = np.concatenate([seed.boxes for seed in seeds])
        labels = np.concatenate([seed.labels for seed in seeds])
        if not len(boxes):
            raise StudioError("The seeds have no boxes to learn from.")
        counts, random = np.bincount(labels), np.random.default_rng(0)
        self._classes, folds = len(counts), np.arange(len(seeds)) % _FOLDS
        least = max(_LEAST_ANCHOR, 0.6 * small_size(sizes(boxes), labels))
        self._shapes = anchor_shapes([boxes[labels == k] for k in range(len(counts))], least)
        self._usual = [UsualOverlap.of(seeds, label) for label in range(len(counts))]
        self._channels = Channels(seeds, folds, len(counts))
        copies = np.minimum(_NEAR / np.sqrt(counts) / np.sqrt(counts).sum(), _MOST_COPIES)
        fold_of: list[int] = folds.tolist()
        images = [
            self._described(seed.pixels, seed.features, fold)
            for seed, fold in zip(seeds, fold_of, strict=True)
        ]

        def examples(row: int, plan: StagePlan, count: int, *given: Floats) -> StageExamples:
            seed = seeds[row]
            near = near_objects(seed, copies, plan.spread, random)
            others = anywhere(seed, self._shapes, count // len(seeds), random)
            chosen = np.concatenate([near, others, *given])
            described = images[row].describe(chosen, plan.cells)
            return StageExamples(fold_of[row], described, *answers(seed, chosen, len(counts)))

        def rows(start: float, end: float) -> Iterator[int]:
            for row in range(len(seeds)):
                progress(start + (end - start) * row / len(seeds))
                yield row

        first = [examples(row, _SEARCH, _OTHERS) for row in rows(0, 0.2)]
        self._search = DetectorStage(_SEARCH, first, random)
        del first
        candidates = [self._candidates(images[row], fold_of[row]) for row in rows(0.3, 0.5)]
        second = []
        for row in rows(0.5, 0.6):
            again = near_candidates(candidates[row], _OTHERS // len(seeds), random)
            second.append(examples(row, _REFINE, _OTHERS // 4, again))
        self._refine = DetectorStage(_REFINE, second, random)
        found = [self._detections(images[k], candidates[k], fold_of[k]) for k in rows(0.85, 1)]
        self.left_out = LeftOutScores(seeds, folds, found, len(counts))

    def predict(self, pixels: NDArray[np.uint8], features: Singles) -> ScoredBoxes:
        """By falling score, which is the chance that a box is right."""
        image = self._described(pixels, features, None)
        found = self._detections(image, self._candidates(image, None), None)
        chances = self.left_out.chances(found.scores, found.labels)
        order = np.argsort(-chances, kind="stable")
        return ScoredBoxes(found.boxes, found.labels, chances).take(order)

    def _described(
        self, pixels: NDArray[np.uint8], features: Singles, without: int | None
    ) -> DescribedImage:
        return DescribedImage(pixels, *self._channels.of(features, without))

    def _candidates(self, image: DescribedImage, without: int | None) -> Floats:
        all_boxes, all_scores = [], []
        for shape in self._shapes:
            for anchors, descriptors in image.anchors(shape, _SEARCH.cells):
                scores, offsets = self._search.apply(descriptors, without)
                all_boxes.append(moved(anchors, offsets))
                all_scores.append(scores)
        boxes = within(np.concatenate(all_boxes), image.width, image.height)
        chosen = []
        for scores in np.concatenate(all_scores).T:
            promising = min(int((scores > _PROMISING).sum()), 6 * MOST_BOXES)
            best = np.argsort(-scores)[: promising + 10 * _CANDIDATES]
            kept = best[distinct(boxes[best], scores[best], 0.65, 2 * MOST_BOXES)]
            chosen.append(kept[: _CANDIDATES + (scores[kept] > _PROMISING).sum()])
        return boxes[np.unique(np.concatenate(chosen))]

    def _refined(
        self, image: DescribedImage, boxes: Floats, without: int | None, symmetries: Sequence[int]
    ) -> tuple[Floats, Floats]:
        scores, offsets = np.zeros((len(boxes), self._classes)), np.zeros(boxes.shape)
        for first in range(0, len(boxes), _BATCH):
            rows = slice(first, first + _BATCH)
            descriptors = image.describe(boxes[rows], _REFINE.cells)
            for symmetry in symmetries:
                own, by = self._refine.apply(descriptors.turned(symmetry), without)
                scores[rows] += own / len(symmetries)
                offsets[rows] += turned_offsets(by, symmetry) / len(symmetries)
        return within(moved(boxes, offsets), image.width, image.height), scores

    def _detections(self, image: DescribedImage, boxes: Floats, without: int | None) -> ScoredBoxes:
        boxes, _ = self._refined(image, boxes, without, (0,))
        boxes, scores = self._refined(image, boxes, without, (0, 1))
        by_class = []
        for own, usual in zip(scores.T, self._usual, strict=True):
            rows = np.argsort(-own)[: _CANDIDATES + (own > _PROMISING / 2).sum()]
            rows = rows[own[rows] > _LEAST_SCORE]
            by_class.append(merged(boxes[rows], own[rows], usual, MOST_BOXES))
        labels = np.repeat(np.arange(self._classes), [len(own) for _, own in by_class])
        boxes, scores = (np.concatenate(column) for column in zip(*by_class, strict=True))
        return one_class_each(ScoredBoxes(boxes, labels, scores))
