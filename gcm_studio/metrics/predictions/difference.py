"""The interval of a paired difference in mean error, from random halves of the specimens.

Each draw keeps each specimen with a chance of a half, and takes the mean difference of the points
that are left (Hartigan 1969). The interval holds the values that a sign-flip permutation test does
not reject. So it is exact for symmetric differences, however few they are and however heavy their
tails, where a bootstrap is too narrow. Nor can one gross error widen it to hide a steady loss.
"""

import math

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints

ALPHA = 0.05

_DRAWS_IN_A_TAIL, _FEWEST_DRAWS, _MOST_DRAWS = 10, 4000, 20_000
_MOST_GROUPS = 256  # more specimens are drawn in groups, which keeps the test exact


def fewest_specimens(comparisons: int = 1) -> int:
    """With fewer, chance alone would too often put all the differences on one side.

    >>> fewest_specimens(), fewest_specimens(19)
    (7, 11)
    """
    return math.ceil(math.log2(4 * max(comparisons, 1) / ALPHA))


def difference_intervals(sums: Floats, counts: Ints) -> Floats:
    """(comparisons, 2): intervals that hold together at 95% (Bonferroni), or NaN if too few.

    Both arguments are (specimens, comparisons): the sum of the differences, and their number.
    """
    specimens = np.count_nonzero(counts, axis=0)
    comparisons = np.count_nonzero(specimens)
    ends = np.full((len(specimens), 2), np.nan)
    columns = np.flatnonzero(specimens >= fewest_specimens(comparisons))
    if not len(columns):
        return ends
    tail = ALPHA / 2 / comparisons
    draws = int(np.clip(_DRAWS_IN_A_TAIL / tail, _FEWEST_DRAWS, _MOST_DRAWS))
    groups = min(int(specimens.max()), _MOST_GROUPS)
    kept = np.random.default_rng(0).integers(2, size=(draws, groups), dtype=np.bool_)
    weights, rank = kept.astype(np.float64), max(int(tail * draws) - 1, 0)
    for column in columns:
        rows = np.flatnonzero(counts[:, column])
        group = np.arange(len(rows)) % groups
        total, count = (
            weights @ np.bincount(group, v[rows, column], groups) for v in (sums, counts)
        )
        means = np.sort(total[count > 0] / count[count > 0])
        inward = max(rank - (draws - len(means)), 0)  # an empty draw counts in both tails
        ends[column] = means[inward], means[-1 - inward]
    return ends
