"""A smooth curve through a few points."""

import numpy as np

from gcm_studio.geometry.arrays import Floats

_STEPS = 24  # straight pieces from one knot to the next


def spline_spans(knots: Floats, *, closed: bool) -> Floats:
    """The cubic spline through knots (n, 2), as vertices (spans, m, 2) from each to the next.

    Its parameter is the length along the chords. It is periodic if closed, and else has no
    curvature at its ends. Stored traces are drawn by it, so the recipe never changes.

    >>> spline_spans(np.array([[0.0, 0.0], [4.0, 2.0]]), closed=False)[0, 12].tolist()
    [2.0, 1.0]
    """
    count = len(knots)
    first = np.arange(count if closed else count - 1)
    last = (first + 1) % count
    chords = knots[last] - knots[first]
    lengths = np.hypot(*chords.T)
    weights = 1 / np.maximum(lengths, 1e-9 * lengths.max() + 1e-100)
    # The tangents that give equal second derivatives on both sides of each knot.
    system, sums = np.zeros((count, count)), np.zeros((count, 2))
    for here, other in ((first, last), (last, first)):
        system[here, here] += 2 * weights
        system[here, other] += weights
        sums[here] += 3 * chords * weights[:, None] ** 2
    tangents = np.linalg.solve(system, sums)
    t = np.linspace(0, 1, _STEPS + 1)[:, None]
    leaving, arriving = (tangents[at] * lengths[:, None] - chords for at in (first, last))
    bulge = t * (1 - t) * ((1 - t) * leaving[:, None] - t * arriving[:, None])
    spans: Floats = (1 - t) * knots[first, None] + t * knots[last, None] + bulge
    return spans
