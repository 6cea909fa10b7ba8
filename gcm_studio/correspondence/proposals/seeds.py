"""The marked curves that a method learns from, and the choice of which to mark."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from gcm_studio.correspondence.curve_features import towards_mean
from gcm_studio.correspondence.handmade import spaced_between
from gcm_studio.correspondence.landmark_order import read_order
from gcm_studio.correspondence.proposals.shapes import Shapes
from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.medoids import medoids, spread_rows
from gcm_studio.geometry.procrustes import Complexes, as_complex, preshapes

_ORDER_SLACK = 0.01  # of the length: marks this close may lie either way round


@dataclass(frozen=True, eq=False)
class Seeds:
    """S marked curves. Its L landmarks are those marked on any, in their order along the curves."""

    shapes: Shapes
    columns: Ints  # (L) of each landmark in the marks that were given
    typical: Floats  # (L) the median of each landmark along the seeds
    knots: Floats  # (L) the shared parameter of each landmark
    along: Floats  # (S, L), NaN where a seed lacks a landmark or has it out of order
    misplaced: Bools  # (S, L) the marks that are out of order
    dense: Floats  # (S, ROWS) through the marks, and equally spaced between them
    mean: Complexes  # (ROWS) their mean shape

    @classmethod
    def read(cls, shapes: Shapes, marks: Floats) -> "Seeds":
        """From positions (S, landmarks), with NaN for no mark. Each seed has at least one."""
        closed = shapes.closed
        order = read_order(marks, shapes.alignment, closed)
        knots, dense = spaced_between(order, len(shapes.t), closed)
        misplaced = _misplaced(order.along, order.in_order, closed)
        turned = order.alignment.way != shapes.alignment.way
        shapes = replace(shapes, alignment=order.alignment)
        if turned.any():
            shapes = _mirrored_as_marked(shapes, dense, turned)
        points = shapes.outlines.points_at(dense)
        along = np.where(misplaced, np.nan, order.along)
        mean = towards_mean(points, towards_mean(points))
        return cls(shapes, order.landmarks, order.t, knots, along, misplaced, dense, mean)


def _misplaced(along: Floats, in_order: Bools, closed: bool) -> Bools:
    kept = np.where(in_order, along, np.nan)
    misplaced = np.zeros_like(in_order)
    for row, column in np.argwhere(~in_order & ~np.isnan(along)):
        (low,), (high,) = room_for(column, kept[row : row + 1], closed)
        misplaced[row, column] = not low - _ORDER_SLACK < along[row, column] < high + _ORDER_SLACK
    return misplaced


def room_for(column: int, fixed: Floats, closed: bool) -> tuple[Floats, Floats]:
    """The least and most (n) that keep one landmark in order with the fixed ones (n, L).

    >>> room_for(0, np.array([[np.nan, 0.25, np.nan, 0.75]]), closed=True)
    (array([-0.25]), array([0.25]))
    """
    before, after = fixed[:, :column], fixed[:, column + 1 :]
    if closed:
        before, after = np.hstack([after - 1.0, before]), np.hstack([after, before + 1.0])
    least, most = (-np.inf, np.inf) if closed else (0.0, 1.0)
    return np.fmax.reduce(before, 1, initial=least), np.fmin.reduce(after, 1, initial=most)


def _mirrored_as_marked(shapes: Shapes, dense: Floats, turned: Bools) -> Shapes:
    """Seeds whose marks run against their alignment may be mirror images after all, or not."""
    points = preshapes(shapes.outlines.points_at(dense))
    mean = towards_mean(points[~turned])
    flip = turned & (np.abs(points @ mean) > np.abs(points @ mean.conj()))
    mirrored = shapes.alignment.mirrored ^ flip
    return replace(shapes, alignment=replace(shapes.alignment, mirrored=mirrored))


def spanning(shapes: Shapes, count: int, given: Sequence[int] = ()) -> list[int]:
    """The given rows and then others, `count` in all, such that each shape lies near one of them.

    Nearness is Procrustes distance.
    """
    rows = spread_rows(len(shapes.curves), count, given)
    sample = shapes.part(rows)
    positions = sample.positions(sample.t)
    points = as_complex(np.array([c.at(p) for c, p in zip(sample.curves, positions, strict=True)]))
    points = preshapes(np.where(sample.alignment.mirrored[:, None], points.conj(), points))
    distances = np.sqrt(np.maximum(1 - np.abs(points @ points.conj().T) ** 2, 0.0))
    return medoids(distances, rows, count, given)
