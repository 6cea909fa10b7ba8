"""Average precision in resamples of the images, from matches that are already made.

Boxes of different images never match, so a resample changes no match. An image that is drawn
twice only gives each of its detections and true boxes a weight of two.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.metrics.detections.ap_metrics import ApMetric, Scoring
from gcm_studio.metrics.detections.average_precision import ClassScore
from gcm_studio.metrics.detections.ranking import Ranking
from gcm_studio.tasks import no_progress

Weights = NDArray[np.uint8]  # (images, draws) how often each image is taken
_Counts = NDArray[np.floating[Any]]

_RECALLS = {ApMetric.VOC07: np.arange(11) / 10, ApMetric.COCO: np.linspace(0, 1, 101)}
_CELLS_AT_ONCE = 8_000_000  # draws times detections; it bounds the memory
_WIDE = 100  # draws


def draw_images(images: int, draws: int) -> Weights:
    """Draws with replacement. They are the same every time, so a result can be repeated."""
    random = np.random.default_rng(0)
    weights = np.empty((images, draws), dtype=np.uint8)
    for draw in range(draws):
        weights[:, draw] = np.bincount(random.integers(images, size=images), minlength=images)
    return weights


@dataclass(frozen=True, eq=False)
class ClassOutcomes:
    """What one class's AP at one size depends on, among some of the images."""

    images: Ints  # (k) those with a true box or a detection, by their place among the chosen
    truths: Ints  # (k) true boxes to find on each
    hit_image: Ints  # (m) of the detections that take a box at some threshold, in rank order
    true: Bools  # (thresholds, m)
    false: Bools  # (thresholds, m)
    other_image: Ints  # (n) of the rest, which are false at every threshold
    others_above: Ints  # (m) how many of those rank higher

    @classmethod
    def of(
        cls,
        ranking: Ranking,
        score: ClassScore,
        scoring: Scoring,
        chosen: Bools,
        *,
        size: int = 0,
        at_iou: bool = False,
    ) -> "ClassOutcomes":
        """`chosen` is by image number. `size` is a row of `COCO_SIZES`."""
        thresholds = slice(-1) if scoring.is_coco and not at_iou else slice(-1, None)
        span, matches = score.scored_detections.span, score.matches
        image = ranking.image[span]
        entered = score.scored_detections.in_size[size] & chosen[image]
        rank, matched = matches.detection - span.start, matches.matched[size, thresholds]
        takes = matched.any(axis=0) & chosen[image[rank]]
        rank = rank[takes]
        false = entered[rank] & ~matched[:, takes]
        entered[rank] = False
        others = np.flatnonzero(entered)
        true_image = (score.truth.cell // ranking.classes)[score.truth.wanted(scoring)[size]]
        truths = np.bincount(true_image, minlength=len(chosen)) * chosen
        used = truths > 0
        used[image[rank]] = used[image[others]] = True
        place = np.cumsum(used) - 1
        return cls(
            images=np.flatnonzero(used[chosen]),
            truths=truths[used],
            hit_image=place[image[rank]],
            true=matches.true[size, thresholds][:, takes],
            false=false,
            other_image=place[image[others]],
            others_above=np.searchsorted(others, rank),
        )

    def ap(self, metric: ApMetric) -> float:
        """With every image taken once. NaN if there is no true box."""
        return float(self._aps(np.ones((len(self.images), 1)), metric)[0])

    def resampled_aps(self, weights: Weights, metric: ApMetric) -> Floats:
        """The AP in each draw of the chosen images. NaN in a draw with no true box."""
        step = max(16, _CELLS_AT_ONCE // max(len(self.hit_image), 1))
        own = weights[self.images]
        # Single precision holds counts exactly up to 16 million.
        blocks = np.split(own, range(step, own.shape[1], step), axis=1)
        return np.concatenate([self._aps(block.astype(np.float32), metric) for block in blocks])

    def _aps(self, weights: _Counts, metric: ApMetric) -> Floats:
        truths = np.einsum("i,ij->j", self.truths.astype(weights.dtype), weights).astype(np.int64)
        total, at_least_one = np.zeros(len(truths)), np.maximum(truths, 1)
        reached = _recalls_reached(_RECALLS[metric], at_least_one) if metric in _RECALLS else None
        for found, precision in self._curves(weights):
            no_progress(0)
            steps = found
            if reached is not None:
                places = found.astype(np.intp)
                places *= len(truths)
                places += np.arange(len(truths))
                steps = reached.take(places)
            total += steps[0] * precision[0]
            total += np.einsum(
                "ij,ij->j", np.diff(steps, axis=0).astype(found.dtype), precision[1:]
            )
        whole = at_least_one if reached is None else len(_RECALLS[metric])
        return np.where(truths > 0, total / (whole * len(self.true)), np.nan)

    def _curves(self, weights: _Counts) -> Iterator[tuple[_Counts, _Counts]]:
        """For each threshold, at each true positive: those so far, and interpolated precision."""
        others = _running_sums(self.other_image, self.others_above, weights)
        for true, false in zip(self.true, self.false, strict=True):
            hits, misses = np.flatnonzero(true), np.flatnonzero(false)
            if len(hits):
                found = _accumulate(np.add, weights.take(self.hit_image[hits], axis=0))
                above = np.searchsorted(misses, hits)
                entered = _running_sums(self.hit_image[misses], above, weights)
                entered += others.take(hits, axis=0)
                entered += found
                precision = np.divide(found, np.maximum(entered, 1, out=entered), out=entered)
                _accumulate(np.maximum, precision[::-1])
                yield found, precision


def _accumulate(step: np.ufunc, rows: NDArray[Any]) -> NDArray[Any]:
    """Down the rows, in place. On wide rows, numpy's own is several times slower than a loop."""
    if rows.shape[1] < _WIDE:
        step.accumulate(rows, axis=0, out=rows)
    else:
        for above, row in pairwise(rows):
            step(above, row, out=row)
    return rows


def _running_sums(image: Ints, ends: Ints, weights: _Counts) -> _Counts:
    """(ends, draws): the weight of the first so many detections, which lie on these images."""
    from scipy.sparse import csr_array

    bounds = np.append(0, ends)
    ones = np.ones(bounds[-1], dtype=weights.dtype)
    stretches = csr_array((ones, image[: bounds[-1]], bounds), shape=(len(ends), len(weights)))
    return _accumulate(np.add, stretches @ weights)


def _recalls_reached(recalls: Floats, truths: Ints) -> NDArray[Any]:
    """(true positives from 0, draws): how many of the recalls that many reach."""
    counts, draw_of = np.unique(truths, return_inverse=True)
    reached = np.zeros((counts[-1] + 1, len(counts)), dtype=np.uint8)
    for column, count in enumerate(counts):
        shares = np.arange(1, count + 1) / count
        reached[1 : count + 1, column] = np.searchsorted(recalls, shares, side="right")
    return reached.take(draw_of, axis=1)
