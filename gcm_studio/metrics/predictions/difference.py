"""The interval of a paired difference in mean error, from random halves of the specimens.

Each draw keeps each specimen with a chance of a half, and takes the mean difference of the points
that are left (Hartigan 1969). The interval holds the values that a sign-flip permutation test does
not reject. So it is exact for symmetric differences, however few they are and however heavy their
tails, where a bootstrap is too narrow. Nor can one gross error widen it to hide a steady loss.
"""

import math

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.metrics.landmarks.consensus import count_marks

ALPHA = 0.05

_DRAWS_IN_A_TAIL, _FEWEST_DRAWS, _MOST_DRAWS = 10, 4000, 20_000
_BLOCKS = 20  # of draws, each with its own choice of annotators
_MOST_GROUPS = 256  # more specimens are drawn in groups, which keeps the test exact


def fewest_specimens(comparisons: int = 1) -> int:
    """With fewer, chance alone would too often put all the differences on one side.

    >>> fewest_specimens(), fewest_specimens(19)
    (7, 11)
    """
    return math.ceil(math.log2(4 * max(comparisons, 1) / ALPHA))


def difference_intervals(sums: Floats, counts: Ints, parts: Floats | None = None) -> Floats:
    """(comparisons, 2): intervals that hold together at 95% (Bonferroni), or NaN if too few.

    `sums` and `counts` are (specimens, comparisons): the sum of the differences, and their number.

    Where each sum is a mean over annotators, `parts` (specimens, comparisons, annotators) has its
    terms. Such a mean is skewed: a slip of the model's counts in full, and one of an annotator's
    only in part. Few specimens show none of the model's, which would flatter it. So the upper end
    takes one annotator at random on each specimen, whose difference is symmetric.
    """
    specimens = np.count_nonzero(counts, axis=0)
    comparisons = int(np.count_nonzero(specimens))
    ends = np.full((len(specimens), 2), np.nan)
    columns = np.flatnonzero(specimens >= fewest_specimens(comparisons))
    if not len(columns):
        return ends
    tail, random = ALPHA / 2 / comparisons, np.random.default_rng(0)
    in_block = int(np.clip(_DRAWS_IN_A_TAIL / tail, _FEWEST_DRAWS, _MOST_DRAWS)) // _BLOCKS
    groups = min(int(specimens.max()), _MOST_GROUPS)
    kept = random.integers(2, size=(_BLOCKS, in_block, groups), dtype=np.bool_).astype(np.float64)
    for column in columns:
        rows = np.flatnonzero(counts[:, column])
        terms = np.empty((_BLOCKS, len(rows), 3))  # for the lower end, the upper, and the count
        terms[..., :2], terms[..., 2] = sums[rows, column, None], counts[rows, column]
        if parts is not None:
            own = np.sort(parts[rows, column], axis=1)  # NaN comes last
            chosen = random.integers(count_marks(own), size=(_BLOCKS, len(rows)))
            terms[..., 1] = own[np.arange(len(rows)), chosen]
        padded = np.pad(terms, ((0, 0), (0, -len(rows) % groups), (0, 0)))
        low, high, count = (
            (kept @ padded.reshape(_BLOCKS, -1, groups, 3).sum(axis=1)).reshape(-1, 3).T
        )
        drawn = count > 0  # an empty draw counts in both tails
        rank = max(int(tail * len(count)) - 1 - int((~drawn).sum()), 0)
        ends[column, 0] = np.partition(low[drawn] / count[drawn], rank)[rank]
        ends[column, 1] = np.partition(high[drawn] / count[drawn], -1 - rank)[-1 - rank]
    return ends
