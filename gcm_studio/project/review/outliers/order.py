"""Marks that break the order in which the study's landmarks lie along a curve."""

import numpy as np

from gcm_studio.correspondence.alignment import Alignment
from gcm_studio.correspondence.landmark_order import LandmarkOrder, read_order
from gcm_studio.geometry.arrays import Bools, Floats

_SAMPLE = 40  # configurations that the order is read from


def out_of_order(positions: Floats, closed: bool) -> Bools:
    """Which positions (n, landmarks) are out of order. Curves may start anywhere, either way."""
    stray = np.zeros(positions.shape, dtype=np.bool_)
    count = (~np.isnan(positions)).sum(axis=1)
    informative = np.flatnonzero(count > (3 if closed else 2))
    if len(informative) < 2:
        return stray
    spread = informative[:: len(informative) // (4 * _SAMPLE) + 1]
    sample = positions[spread[np.argsort(-count[spread], kind="stable")[:_SAMPLE]]]
    order = _read(sample, closed).landmarks
    broken = informative[~_follows(positions[np.ix_(informative, order)], closed)].tolist()
    if broken:
        # Twice the sample, so that it outvotes the broken rows.
        for start in range(0, len(broken), _SAMPLE):
            rows = broken[start : start + _SAMPLE]
            read = _read(np.vstack([sample, sample, positions[rows]]), closed)
            stray[np.ix_(rows, read.landmarks)] = ~read.in_order[-len(rows) :]
    return np.asarray(stray & ~np.isnan(positions))


def _read(positions: Floats, closed: bool) -> LandmarkOrder:
    never = np.zeros(len(positions), dtype=np.bool_)
    as_given = Alignment(np.zeros(len(positions)), np.ones(len(positions)), never, never)
    return read_order(positions, as_given, closed)


def _follows(positions: Floats, closed: bool) -> Bools:
    """Which rows only rise or only fall, but for one step over the start of a closed curve."""
    placed_first = np.argsort(np.isnan(positions), axis=1, kind="stable")
    placed = np.take_along_axis(positions, placed_first, axis=1)
    if closed:
        placed = np.column_stack([placed, placed[:, :1]])
        placed = np.where(np.isnan(placed), placed[:, :1], placed)
    steps = np.diff(placed, axis=1)
    return np.asarray(np.minimum((steps < 0).sum(axis=1), (steps > 0).sum(axis=1)) <= closed)
