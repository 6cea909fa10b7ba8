"""Object keypoint similarity (OKS), and the mean average precision that COCO builds on it."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.metrics.detections.ap_metrics import COCO_THRESHOLDS, ApMetric, Scoring
from gcm_studio.metrics.detections.average_precision import average_precision, mean_of_defined
from gcm_studio.metrics.detections.matching import take_best_free
from gcm_studio.metrics.detections.ranking import place_among_equals

_OF_PAIRS = {
    "eye": 0.025,
    "ear": 0.035,
    "shoulder": 0.079,
    "elbow": 0.072,
    "wrist": 0.062,
    "hip": 0.107,
    "knee": 0.087,
    "ankle": 0.089,
}
COCO_SIGMAS = {
    "nose": 0.026,
    **{f"{side}_{part}": sigma for part, sigma in _OF_PAIRS.items() for side in ("left", "right")},
}
MOST_ON_AN_IMAGE = 20  # predictions of one class that are scored
_SIZES = [0, 2, 3]  # all, medium and large, among COCO's sizes of boxes
_POINTS_AT_ONCE = 500_000  # it bounds the memory


@dataclass(frozen=True, eq=False)
class _Instances:
    image: Ints  # (n) equal scores rank in this order
    label: Ints  # (n) the class
    points: Floats  # (n, k, 2), NaN for none
    area: Floats  # (n)

    def take(self, rows: Ints | Bools) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))


@dataclass(frozen=True, eq=False)
class TrueInstances(_Instances):
    """The true specimens on some images, with the crowds and those that have no landmarks."""

    corners: Floats  # (n, 4)
    crowd: Bools  # (n)

    @property
    def wanted(self) -> Bools:
        """Those that a model has to find. A prediction on another is neither right nor wrong."""
        return np.asarray(~self.crowd & ~np.isnan(self.points[..., 0]).all(axis=1))


@dataclass(frozen=True, eq=False)
class PredictedInstances(_Instances):
    """The specimens that a model found, in the order of its file."""

    score: Floats  # (n)


def similarity(predicted: Floats, truth: TrueInstances, sigmas: Floats) -> Floats:
    """The OKS of each set of points (n, k, 2) with the true specimen in the same row.

    It is the mean, over the true landmarks, of exp(-d² / (2 · area · (2 · sigma)²)), in which a
    missing prediction gives 0. Where there are no true landmarks, d is the distance from the box
    made three times as wide and high.
    """
    offsets, counted = predicted - truth.points, ~np.isnan(truth.points[..., 0])
    if (bare := ~counted.any(axis=1)).any():
        low, high = truth.corners[bare, None, :2], truth.corners[bare, None, 2:]
        offsets[bare] = predicted[bare] - predicted[bare].clip(2 * low - high, 2 * high - low)
        counted[bare] = True
    squares = offsets[..., 0] ** 2 + offsets[..., 1] ** 2
    exponents = squares / (2 * sigmas) ** 2 / (truth.area[:, None] + np.spacing(1)) / 2
    return np.asarray(np.nansum(np.exp(-exponents), axis=1) / counted.sum(axis=1))


def oks_figures(
    predicted: PredictedInstances, truth: TrueInstances, sigmas: Floats
) -> dict[str, float | None]:
    """The ten figures of COCO's keypoint summary, in its order. One with no truth is None."""
    ranked = predicted.take(np.lexsort((predicted.image, -predicted.score)))
    classes = 1 + max(ranked.label.max(initial=0), truth.label.max(initial=0))
    cells = ranked.image * classes + ranked.label
    by_cell = np.argsort(cells, kind="stable")
    entered = np.sort(by_cell[place_among_equals(cells[by_cell]) < MOST_ON_AN_IMAGE])
    ranked = ranked.take(entered)
    wanted = Scoring().in_size(truth.area)[_SIZES] & truth.wanted

    row, specimen = _pairs(cells[entered], truth.image * classes + truth.label)
    batches = np.array_split(np.arange(len(row)), 1 + len(row) * len(sigmas) // _POINTS_AT_ONCE)
    oks = np.concatenate(
        [similarity(ranked.points[row[b]], truth.take(specimen[b]), sigmas) for b in batches]
    )
    order = np.flatnonzero(oks >= COCO_THRESHOLDS[0])
    order = order[np.lexsort((specimen[order], oks[order], row[order]))]
    near, owner = np.unique(row[order], return_inverse=True)
    matched, true = np.zeros((2, len(_SIZES), len(COCO_THRESHOLDS), len(entered)), np.bool_)
    reaches = oks[order] >= COCO_THRESHOLDS[:, None]
    matched[..., near], true[..., near], _ = take_best_free(
        owner, specimen[order], reaches, truth.crowd, wanted
    )
    false = ~matched & Scoring().in_size(ranked.area)[_SIZES, None]

    aps, recalls = np.full((2, len(_SIZES), len(COCO_THRESHOLDS), classes), np.nan)
    for size, label in np.ndindex(len(_SIZES), classes):
        if truths := int(wanted[size, truth.label == label].sum()):
            hits, wrong = (flags[size][:, ranked.label == label] for flags in (true, false))
            found = hits.cumsum(axis=1)
            precision = found / np.maximum(found + wrong.cumsum(axis=1), 1)
            curves = [curve[at] for curve, at in zip(precision, hits, strict=True)]
            aps[size, :, label] = average_precision(curves, truths, ApMetric.COCO)
            recalls[size, :, label] = hits.sum(axis=1) / truths
    return {
        name + suffix: mean_of_defined(part)
        for name, of in (("AP", aps), ("AR", recalls))
        for suffix, part in {
            "": of[0],
            "50": of[0, 0],
            "75": of[0, 5],
            "m": of[1],
            "l": of[2],
        }.items()
    }


def _pairs(cells: Ints, true_cells: Ints) -> tuple[Ints, Ints]:
    """The prediction and the true specimen of every pair that shares a cell."""
    by_cell = np.argsort(cells, kind="stable")
    first = np.searchsorted(cells[by_cell], true_cells)
    count = np.searchsorted(cells[by_cell], true_cells, side="right") - first
    specimen = np.repeat(np.arange(len(count)), count)
    return by_cell[first[specimen] + place_among_equals(specimen)], specimen
