"""Reparameterisations that are linear between control nodes, and their derivatives."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import scipy  # which loads its parts on first use
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.metrics.gcm.parameterisation import Parameterisation


@dataclass(frozen=True, eq=False)
class ControlNodes:
    """Warps of the shared parameter, applied before the γ that n shapes start with.

    Each shape has a row of variables: how far its first point has slid round a closed curve, in
    gaps, and then the logarithm of each gap between nodes. Any values keep the points in order,
    and zeros leave them at the start.

    If no shape is `held`, each variable counts from its mean over the shapes. The nodes then
    cannot all move together, which is what stops the points from gathering.
    """

    start: Parameterisation
    t: Floats  # (m) the parameter of each point
    nodes: int
    slides: Bools  # (n) whether the first point may move
    held: int = 0  # so many of the first shapes stay as they start, and have no variables

    @property
    def shape(self) -> tuple[int, int]:
        """Of the variables."""
        return len(self.slides) - self.held, self.nodes + 2

    def place(self, variables: Floats) -> "Placement":
        rows = np.vstack([np.zeros((self.held, self.nodes + 2)), self._free(variables)])
        gaps = scipy.special.softmax(rows[:, 1:], axis=1)
        warped = rows[:, :1] / (self.nodes + 1) + gaps @ self._passed
        rising, slope = interpolate(self.start.rising, warped, self.start.closed)
        if self.start.closed:
            rising += np.floor(warped)
        return Placement(rising, slope, gaps)

    def pull_back(self, placement: "Placement", gradient: Floats) -> Floats:
        """From a gradient by `placement.along` to the gradient by the variables."""
        by_warp, gaps = (gradient * placement.slope)[self.held :], placement.gaps[self.held :]
        by_gap = by_warp @ self._passed.T
        by_log = gaps * (by_gap - (gaps * by_gap).sum(axis=1, keepdims=True))
        return self._free(np.column_stack([by_warp.sum(axis=1) / (self.nodes + 1), by_log]))

    def positions(self, placement: "Placement") -> Floats:
        positions: Floats = self.start.way[:, None] * placement.along
        return positions % 1.0 if self.start.closed else np.clip(positions, 0.0, 1.0)

    @cached_property
    def _passed(self) -> Floats:
        """How much (gaps, m) of each gap lies before each point."""
        return np.clip(self.t * (self.nodes + 1) - np.arange(self.nodes + 1)[:, None], 0.0, 1.0)

    def _free(self, rows: Floats) -> Floats:
        """An orthogonal projection, so it serves variables and gradients alike."""
        slides = self.slides[self.held :]
        free = rows.copy() if self.held else rows - rows.mean(axis=0)
        if self.held or not slides.all():
            free[:, 0] = rows[:, 0] * slides
        return free


@dataclass(frozen=True, eq=False)
class Placement:
    along: Floats  # (n, m) positions times each shape's way, not wrapped, so that they rise
    slope: Floats  # (n, m) their derivative by the warped parameter
    gaps: Floats  # (n, nodes + 1), adding up to 1


def interpolate(table: NDArray[Any], at: Floats, closed: bool) -> tuple[NDArray[Any], NDArray[Any]]:
    """Values and derivatives (n, m) of rows (n, cells + 1) that are equally spaced over 0..1."""
    cells = table.shape[1] - 1
    scaled = (at - np.floor(at) if closed else at) * cells
    cell = np.clip(scaled.astype(np.int64), 0, cells - 1)
    index = cell + (cells + 1) * np.arange(len(table))[:, None]
    low = table.take(index)
    step = table.take(index + 1) - low
    return low + (scaled - cell) * step, step * cells
