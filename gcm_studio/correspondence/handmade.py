"""The correspondence through marked landmarks, with points equally spaced between them."""

import numpy as np

from gcm_studio.correspondence.landmark_order import LandmarkOrder, read_order
from gcm_studio.correspondence.method import Method, Problem
from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats


def handmade(problem: Problem) -> Floats:
    """Positions through the marks that are in order. A curve with none is equally spaced."""
    marks, closed = problem.landmarks, problem.closed
    if marks is None or np.isnan(marks).all():
        raise StudioError("The method “handmade” needs landmarks that are marked on this curve.")
    order = read_order(marks, problem.alignment, closed)
    _, along = spaced_between(order, problem.options.points, closed)
    return order.alignment.positions(along, closed)


def spaced_between(order: LandmarkOrder, points: int, closed: bool) -> tuple[Floats, Floats]:
    """The parameter (L) of each landmark, and fractions of length (n, points) through the marks."""
    knots = on_points(order.t, points, closed)
    t = np.linspace(0.0, 1.0, points, endpoint=not closed)
    along = np.empty((len(order.along), points))
    whole = order.in_order.all(axis=1) & (len(order.along) > len(knots))
    if whole.any():  # `through` is linear in the marks, so the rows that have all share weights
        base = through(knots, np.zeros(len(knots)), t, closed)
        weights = [through(knots, unit, t, closed) - base for unit in np.eye(len(knots))]
        mixed = base + order.along[whole] @ np.array(weights)
        along[whole] = mixed if closed else mixed.clip(0.0, 1.0)  # of rounding
    for row in np.flatnonzero(~whole).tolist():
        kept = order.in_order[row]
        along[row] = through(knots[kept], order.along[row, kept], t, closed)
    return knots, along


def on_points(t: Floats, points: int, closed: bool) -> Floats:
    """Rising values of the parameter, each moved to a point of its own if there are enough.

    On an open curve the first and last point are kept for landmarks within half a step of them.

    >>> (on_points(np.array([0.0, 0.5, 0.52, 0.9]), 9, closed=False) * 8).tolist()
    [0.0, 4.0, 5.0, 7.0]
    """
    if len(t) > points:
        return t
    cells, rank = points if closed else points - 1, np.arange(len(t))
    index = np.maximum.accumulate(np.round(t * cells) - rank)
    highest = points - len(t) + (index[0] if closed else 0)
    return np.asarray((np.minimum(index, highest) + rank) / cells)


def through(knots: Floats, along: Floats, t: Floats, closed: bool) -> Floats:
    """The fractions of length at t, linear between those at the knots."""
    if not len(knots):
        return t
    if closed:
        return t + np.interp(t, knots, along - knots, period=1.0)
    if knots[0] > 0:
        knots, along = np.append(0.0, knots), np.append(0.0, along)
    if knots[-1] < 1:
        knots, along = np.append(knots, 1.0), np.append(along, 1.0)
    return np.interp(t, knots, along)


HANDMADE = Method(
    "handmade",
    "Through the marked landmarks, and equally spaced between them.",
    handmade,
    ("points",),
    reads_marks=True,
)
