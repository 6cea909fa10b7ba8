"""Which boxes of two annotators match, whatever their order."""

import numpy as np

from gcm_studio.geometry.arrays import Floats


def matched_overlaps(overlaps: Floats, threshold: float) -> Floats:
    """The IoUs in the largest one-to-one matching; of several as large, the one that fits best.

    >>> matched_overlaps(np.array([[0.9, 0.6], [0.5, 0.1]]), 0.5).tolist()
    [0.6, 0.5]
    """
    from scipy.optimize import linear_sum_assignment

    allowed = overlaps >= threshold
    # One more match outweighs any gain in overlap.
    weights = np.where(allowed, min(overlaps.shape) + overlaps, 0.0)
    chosen = linear_sum_assignment(weights, maximize=True)
    return np.asarray(overlaps[chosen][allowed[chosen]])
