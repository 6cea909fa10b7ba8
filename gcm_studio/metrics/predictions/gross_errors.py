"""Predictions that are far beyond a model's usual error, and pairs of landmarks that it swapped."""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.procrustes import Complexes

TIMES_THE_MEDIAN = 5.0  # which round normal scatter exceeds once in 30 million
LEAST_SHARE, ALWAYS_SHARE = 0.02, 0.25  # of the specimen's size

_SWAP_GAIN = 2.5  # a prediction must lie this many times nearer to the other landmark
_SWAP_APART = 3.0  # median errors: between nearer landmarks, scatter alone makes swaps


@dataclass(frozen=True, eq=False)
class FarPredictions:
    """By specimen and landmark."""

    gross: Bools  # the swapped are among them
    swapped: Bools
    lies_at: Ints  # the other landmark at whose true place a gross error lies, or -1


def far_predictions(truth: Complexes, predicted: Complexes, size: Floats) -> FarPredictions:
    """Of points (specimens, landmarks), with NaN for none, and each specimen's size.

    An error is gross beyond 5 times the median (its landmark's, or the run's if that is larger) and
    2% of the size, and always beyond 25% of the size.
    """
    errors = np.abs(predicted - truth)
    known = ~np.isnan(errors)
    lies_at = np.full(errors.shape, -1)
    if not known.any():
        return FarPredictions(known, known, lies_at)
    sized = size > 0
    size = np.where(sized, size, np.median(size[sized]) if sized.any() else 1.0)
    shares = errors / size[:, None]
    overall = np.median(shares[known])
    medians = np.nanmedian(np.where(known.any(axis=0), shares, 0), axis=0)
    usual = np.maximum(medians, overall)
    bounds = (LEAST_SHARE, ALWAYS_SHARE) if sized.any() else (0.0, np.inf)
    gross = shares > np.clip(TIMES_THE_MEDIAN * usual, *bounds)

    rows, columns = np.nonzero(shares > max(_SWAP_APART * overall, bounds[0] / 2))
    to_each = np.nan_to_num(np.abs(truth[rows] - predicted[rows, columns, None]), nan=np.inf)
    is_near = _SWAP_GAIN * to_each.min(axis=1) < errors[rows, columns]
    lies_at[rows, columns] = np.where(is_near, to_each.argmin(axis=1), -1)
    back = np.take_along_axis(lies_at, lies_at, axis=1)
    swapped = (lies_at >= 0) & (back == np.arange(errors.shape[1]))
    gross |= swapped
    return FarPredictions(gross, swapped, np.where(gross, lies_at, -1))
