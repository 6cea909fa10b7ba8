"""Which of the predictions on one image belongs to which true specimen."""

from dataclasses import replace

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.metrics.landmarks.consensus import plain_mean
from gcm_studio.metrics.predictions.oks import PredictedInstances, TrueInstances, similarity

EXTRA = -1  # a prediction of no true specimen
IGNORED = -2  # one that is empty, or lies on a crowd or on a specimen with no true landmarks
_LEAST_OKS = 0.5


def assign(predicted: PredictedInstances, truth: TrueInstances, sigmas: Floats) -> Ints:
    """For each prediction, the row of its true specimen, or `EXTRA` or `IGNORED`.

    Pairs with an OKS of 0.5 or more come first: by falling score, as in COCO, and of equal scores
    the most alike. The others are paired for the least distance in all, if they lie within the
    diagonal of the specimen's box. So a poor prediction is an error, and not a miss.
    """
    shape = (len(predicted.score), len(truth.area))
    row, specimen = (index.ravel() for index in np.indices(shape))
    points, pairs = predicted.points[row], truth.take(specimen)
    diagonal = np.hypot(*(pairs.corners[:, 2:] - pairs.corners[:, :2]).T)
    pairs = replace(pairs, area=np.where(pairs.area > 0, pairs.area, diagonal**2))
    same_class = predicted.label[row] == pairs.label
    oks = np.where(same_class, similarity(points, pairs, sigmas), 0.0)
    wanted = pairs.wanted

    taken = np.full(shape[0], EXTRA)
    free = np.ones(shape[1], np.bool_)
    alike = np.flatnonzero(wanted & (oks >= _LEAST_OKS))
    for pair in alike[np.lexsort((-oks[alike], -predicted.score[row[alike]]))]:
        if taken[row[pair]] == EXTRA and free[specimen[pair]]:
            taken[row[pair]], free[specimen[pair]] = specimen[pair], False

    distance = plain_mean(np.linalg.norm(points - pairs.points, axis=-1))
    near = np.where(diagonal > 0, distance <= diagonal, ~np.isnan(distance))
    possible = near & wanted & same_class & (taken[row] == EXTRA) & free[specimen]
    if possible.any():
        rows, specimens = _nearest(distance.reshape(shape), possible.reshape(shape))
        taken[rows] = specimens
    on_ignored = (~wanted & (oks >= _LEAST_OKS)).reshape(shape).any(axis=1)
    empty = np.isnan(predicted.points).all(axis=(1, 2))
    return np.where((taken == EXTRA) & (on_ignored | empty), IGNORED, taken)


def _nearest(distance: Floats, possible: Bools) -> tuple[Ints, Ints]:
    """As many possible pairs as there can be, with the least sum of distances."""
    from scipy.optimize import linear_sum_assignment

    costs = np.where(possible, distance, distance[possible].sum() + 1)
    rows, columns = linear_sum_assignment(costs)
    kept = possible[rows, columns]
    return rows[kept], columns[kept]
