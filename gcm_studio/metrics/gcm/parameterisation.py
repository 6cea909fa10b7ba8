"""The paper's γ: where on its curve each specimen is at a shared parameter t from 0 to 1."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gcm_studio.geometry.arrays import Floats, Ints

_ROUNDING = 1e-9  # of the length: a step back no longer than this is two coinciding points


def unwrap(positions: ArrayLike, closed: bool) -> Floats:
    """Each specimen's positions (..., m) as values that only rise or only fall.

    A closed curve gives m + 1 values: the last is the first again, one lap on. Raises
    ValueError, with a cause that can follow the specimen's name, if there are no such values.

    >>> unwrap([0.75, 0.0, 0.25], closed=True).tolist()
    [0.75, 1.0, 1.25, 1.75]
    >>> unwrap([0.25, 0.125, 0.375], closed=True).tolist()
    [0.25, 0.125, -0.625, -0.75]
    """
    rows = np.asarray(positions, dtype=np.float64)
    if rows.shape[-1] < 2:
        raise ValueError("has fewer than two points")
    if not np.isfinite(rows).all():
        raise ValueError("has a position that is not a finite number")
    values = _once_round(rows) if closed else rows
    if (np.ptp(values, axis=-1) <= _ROUNDING).any():
        raise ValueError("has all its points in one place")
    way = np.where(values[..., -1:] >= values[..., :1], 1.0, -1.0)
    furthest: Floats = np.maximum.accumulate(way * values, axis=-1)
    if (furthest - way * values > _ROUNDING).any():
        raise ValueError("doubles back")
    return way * furthest


def _once_round(rows: Floats) -> Floats:
    ring = np.concatenate([rows, rows[..., :1]], axis=-1)
    steps = np.diff(ring, prepend=ring[..., :1])
    forward = np.cumsum(-np.floor(steps + _ROUNDING), axis=-1)
    backward = np.cumsum(-np.floor(_ROUNDING - steps), axis=-1)
    laps = np.stack([forward[..., -1:], backward[..., -1:]])
    if (laps == 0).any():
        raise ValueError("has all its points in one place")
    if not (laps == 1).any(axis=0).all():
        raise ValueError("doubles back")
    # Both ways fit only when the points lie in just two places.
    return np.asarray(ring + np.where(laps[0] == 1, forward, -backward))


@dataclass(frozen=True, eq=False)
class Parameterisation:
    """γ for n specimens. Each is joined linearly between the same equally spaced values of t.

    >>> gamma = Parameterisation.of([[0, 0.5, 0.5, 0.5, 1], [1, 0.75, 0.5, 0.25, 0]], closed=False)
    >>> gamma.at([0.125, 0.125]).tolist(), gamma.parameter_of([0.5, 0.25]).tolist()
    ([0.25, 0.875], [0.5, 0.75])
    """

    rising: Floats  # (n, cells + 1): the unwrapped positions times `way`
    way: Floats  # (n): 1 with the order of the vertices, -1 against it
    closed: bool

    @classmethod
    def of(cls, positions: ArrayLike, closed: bool) -> "Parameterisation":
        """From the (n, m) positions of a correspondence, with n at least 1."""
        values = unwrap(positions, closed)
        way = np.sign(values[:, -1] - values[:, 0])
        return cls(np.ascontiguousarray(values * way[:, None]), way, closed)

    @property
    def cells(self) -> int:
        return int(self.rising.shape[1]) - 1

    def of_shapes(self, shapes: ArrayLike) -> "Parameterisation":
        """The same for some of the specimens, given as indices or a mask."""
        chosen = np.asarray(shapes)
        return Parameterisation(self.rising[chosen], self.way[chosen], self.closed)

    def at(self, t: ArrayLike) -> Floats:
        """γ: the position (n) on each specimen at its own t (n), or at one t for all."""
        scaled = np.asarray(t, dtype=np.float64) * self.cells
        cell = np.clip(scaled.astype(np.int64), 0, self.cells - 1)
        start, end = self.ends_of(cell)
        positions: Floats = self.way * (start + (scaled - cell) * (end - start))
        return positions % 1.0 if self.closed else positions

    def ends_of(self, cell: Ints) -> tuple[Floats, Floats]:
        """The values of `rising` at both ends of one cell (..., n) of each specimen."""
        index = self._row_starts + cell
        return self.rising.take(index), self.rising.take(index + 1)

    @cached_property
    def _grid(self) -> Floats:
        return np.linspace(0.0, 1.0, self.cells + 1)

    @cached_property
    def _row_starts(self) -> Ints:
        return np.arange(0, self.rising.size, self.cells + 1)

    def _count_below(self, levels: Floats) -> Ints:
        """How many values of each row of `rising` lie below its level (..., n), by bisection."""
        index, span = np.zeros(levels.shape, np.int64) + self._row_starts, self.cells + 1
        while span > 1:
            half = span // 2
            index += half * (self.rising.take(index + half) < levels)
            span -= half
        return np.asarray(index - self._row_starts + (self.rising.take(index) < levels))

    def on_shape(self, shape: int, t: Floats) -> Floats:
        """γ of one specimen at any number of t. On a closed curve it is not wrapped into 0..1."""
        positions: Floats = np.interp(t, self._grid, self.way[shape] * self.rising[shape])
        return positions

    def bends(self, shape: int, knots: Floats) -> Floats:
        """The rising t at which one specimen's γ bends, or passes one of some positions."""
        grid, rising = self._grid, self.rising[shape]
        levels = self.way[shape] * knots
        if self.closed:
            levels = levels - np.floor(levels - rising[0])
        return np.unique(np.concatenate([grid, np.interp(levels, rising, grid)]))

    def levels(self, positions: ArrayLike) -> Floats:
        """One position on each specimen, in the terms of `rising`."""
        levels: Floats = self.way * np.asarray(positions, dtype=np.float64)
        return levels - np.floor(levels - self.rising[:, 0] + _ROUNDING) if self.closed else levels

    def crossing(self, levels: Floats) -> Floats:
        """The first t (..., n) at which each row of `rising` reaches a level, or else an end."""
        return self._crossing(levels, self._count_below(levels))

    def _crossing(self, levels: Floats, below: Ints) -> Floats:
        cell = np.clip(below - 1, 0, self.cells - 1)
        start, end = self.ends_of(cell)
        share = np.divide(levels - start, end - start, out=1.0 * (levels > end), where=end > start)
        t: Floats = (cell + np.clip(share, 0.0, 1.0)) / self.cells
        return t

    def parameter_of(self, positions: ArrayLike) -> Floats:
        """The inverse of γ: the t at which each specimen reaches a position (..., n) of its own.

        Where points coincide it is the middle of their range. Beyond an end, it is that end's t.
        """
        levels = self.levels(positions)
        first = self._count_below(levels - _ROUNDING)
        following = self.rising.take(self._row_starts + np.minimum(first, self.cells))
        if (following < levels + _ROUNDING).any():
            t, count = self.crossing(levels), self._count_below(levels + _ROUNDING) - first
        else:  # no position is at a point
            t, count = self._crossing(levels, first), np.zeros_like(first)
        # Coinciding points may lie on both sides of the first.
        if self.closed and (levels + 1.0 - _ROUNDING <= self.rising[:, -2]).any():
            before = np.maximum(self.cells - self._count_below(levels + 1.0 - _ROUNDING), 0)
            first, count = first - before, count + before
        middle = (first + (count - 1) / 2) / self.cells
        return np.where(count > 1, middle % 1.0 if self.closed else middle, t)
