"""Chooses a few members of a set that lie near all the others."""

from collections.abc import Sequence

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints

_CANDIDATES = 400  # among which to choose: this bounds the time


def spread_rows(total: int, count: int, given: Sequence[int]) -> Ints:
    """The rows to choose among, sorted: the given, and all or an even sample of the rest."""
    spread = np.linspace(0, total - 1, min(total, max(count, _CANDIDATES))).round()
    return np.union1d(spread, given).astype(np.int64)


def medoids(distances: Floats, rows: Ints, count: int, given: Sequence[int]) -> list[int]:
    """The given rows and then others, `count` in all, from the distances among `rows`.

    Each is the one that most lowers the sum of distances to the nearest chosen. So they cover the
    kinds in the set, and a lone outlier is not taken for one.

    >>> places = np.array([0.0, 1, 2, 10, 11, 12, 25])
    >>> medoids(abs(places - places[:, None]), np.arange(7), 2, [1])
    [1, 4]
    """
    chosen = np.searchsorted(rows, given).tolist()
    while len(chosen) < min(count, len(rows)):
        nearest = distances[chosen].min(axis=0, initial=np.inf)
        left = np.minimum(distances, nearest).sum(axis=1)
        left[chosen] = np.inf
        chosen.append(int(left.argmin()))
    return [int(row) for row in rows[chosen]]
