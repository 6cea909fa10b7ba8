"""A bootstrap of gcm over specimens.

gcm is a mean over pairs, so its terms are not independent: it is the specimens that are drawn, and
a pair counts by the product of how often its two were. A specimen is never paired with its own
copy. Such a term would be 0, and would pull every draw down.
"""

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import geodesic_offset
from gcm_studio.metrics.gcm.euclidean import Carried

LEVEL = 0.95
_BLOCK = 128  # specimens whose terms are held at once


def draw_shapes(shapes: int, draws: int, seed: list[int]) -> Floats:
    """How often (draws, specimens) each specimen is taken, in draws with replacement."""
    evenly = np.full(shapes, 1 / shapes)
    return np.random.default_rng(seed).multinomial(shapes, evenly, draws).astype(np.float64)


def resampled_sums(carried: Carried, scale: Floats, taken: Floats) -> Floats:
    """The sum of the geodesic terms in each draw.

    `scale` (specimens, landmarks) multiplies the terms that land there.
    `taken` is (draws, specimens).
    """
    gamma, shapes = carried.gamma, len(carried.truth)
    sums = np.zeros(len(taken))
    for first in range(0, shapes, _BLOCK):
        targets = range(first, min(first + _BLOCK, shapes))
        pairs = np.empty((shapes, len(targets)))
        for column, k in enumerate(targets):
            landed = gamma.on_shape(k, carried.t)
            errors = np.abs(geodesic_offset(landed, carried.truth[k], closed=gamma.closed))
            pairs[:, column] = np.nan_to_num(errors) @ scale[k]
            pairs[k, column] = 0.0
        sums += ((taken @ pairs) * taken[:, first : first + _BLOCK]).sum(axis=1)
    return sums


def interval(draws: Floats, shapes: int) -> tuple[float, float] | None:
    """The 95% expanded percentile interval of the draws that have a value.

    The middle 95% of the draws is too narrow for few specimens, so it is widened by Student's t.

    >>> draws = np.append(np.arange(201.0), np.nan)
    >>> np.round([interval(draws, 10**6), interval(draws, 10)], 1).tolist()
    [[5.0, 195.0], [1.7, 198.3]]
    """
    from scipy.special import ndtr, stdtrit

    known = draws[np.isfinite(draws)]
    if not len(known):
        return None
    tail = ndtr(np.sqrt(shapes / (shapes - 1)) * stdtrit(shapes - 1, (1 - LEVEL) / 2))
    low, high = np.quantile(known, [tail, 1 - tail])
    return float(low), float(high)
