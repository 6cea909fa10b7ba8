"""Polylines, and positions on them as fractions of their length."""

import hashlib
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from gcm_studio.geometry.arrays import Bools, Floats

_PAIRS_AT_ONCE = 250_000  # points times segments: bounds the memory that `project` takes
_POINTS_AT_ONCE = 64  # with more, the arrays leave the processor's cache and take twice as long
_BLOCK = 64  # segments that `project` rules out at a stroke, on a curve of many such blocks
_ON_CURVE = 1e-5  # of the diagonal: no more than rounding puts between a point and its curve


def geodesic_offset(to: ArrayLike, start: ArrayLike, *, closed: bool) -> Floats:
    """Signed way from `start` to `to`, as a fraction of length; the shorter way if closed.

    >>> float(geodesic_offset(0.0625, 0.9375, closed=True))
    0.125
    """
    way: Floats = np.subtract(to, start, dtype=np.float64)
    return way - np.floor(way + 0.5) if closed else way


class Curve:
    """An immutable polyline, with its (n, 2) vertices in the order in which they came.

    Raises ValueError, with a cause that can follow the curve's name, for unusable vertices.

    >>> square = Curve([[0, 0], [2, 0], [2, 2], [0, 2]], closed=True)
    >>> square.length, square.at(0.375).tolist(), float(square.project([3, 1]))
    (8.0, [2.0, 1.0], 0.375)
    """

    def __init__(self, vertices: ArrayLike, *, closed: bool) -> None:
        self.vertices: Floats = np.array(vertices, dtype=np.float64, order="C")
        self.vertices.flags.writeable = False
        self.closed = closed
        if self.vertices.ndim != 2 or self.vertices.shape[1] != 2:
            raise ValueError("is not a list of x, y pairs")
        if len(self.vertices) < 2:
            raise ValueError("has fewer than two points")
        if not (np.abs(self.vertices) < 1e100).all():
            raise ValueError("has a coordinate that is not a finite number")
        if not (np.abs(self.vertices - self.vertices[0]) > 1e-100).any():
            raise ValueError("has no length")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Curve) and self.version == other.version

    def __hash__(self) -> int:
        return hash(self.version)

    def __repr__(self) -> str:
        return f"<{'closed' if self.closed else 'open'} Curve of {len(self.vertices)} vertices>"

    @cached_property
    def version(self) -> str:
        """A digest of the content. Marks and runs store it, so its recipe never changes."""
        content = self.vertices.astype("<f8").tobytes() + bytes([self.closed])
        return hashlib.blake2b(content, digest_size=8).hexdigest()

    @cached_property
    def path(self) -> Floats:
        """The vertices, with the first repeated at the end if the curve is closed."""
        return np.concatenate([self.vertices, self.vertices[:1]]) if self.closed else self.vertices

    @cached_property
    def _along(self) -> Floats:
        steps, along = self.path[1:] - self.path[:-1], np.zeros(len(self.path))
        np.hypot(steps[:, 0], steps[:, 1]).cumsum(out=along[1:])
        return along

    @property
    def length(self) -> float:
        return float(self._along[-1])

    @cached_property
    def knots(self) -> Floats:
        """The position of each point of `path`, from 0 to 1."""
        return self._along / self.length

    @cached_property
    def diagonal(self) -> float:
        """The diagonal of the bounding box."""
        x, y = self.vertices.T
        return float(np.hypot(x.max() - x.min(), y.max() - y.min()))

    def wrap(self, positions: ArrayLike) -> Floats:
        """Bring positions onto the curve: round it if closed, to the nearer end if open."""
        values = np.asarray(positions, dtype=np.float64)
        return values - np.floor(values) if self.closed else np.clip(values, 0.0, 1.0)

    def at(self, positions: ArrayLike) -> Floats:
        """The points (..., 2) at positions (...)."""
        wrapped, knots, path = self.wrap(positions), self.knots, self.path
        if wrapped.ndim == 0:  # `interp` would copy every vertex for the one segment
            end = min(int(knots.searchsorted(wrapped, "right")), len(knots) - 1)
            knots, path = knots[end - 1 : end + 1], path[end - 1 : end + 1]
        points = np.empty((*wrapped.shape, 2))
        points[..., 0] = np.interp(wrapped, knots, path[:, 0])
        points[..., 1] = np.interp(wrapped, knots, path[:, 1])
        return points

    def project(self, points: ArrayLike) -> Floats:
        """The positions (...) nearest to points (..., 2)."""
        targets = np.asarray(points, dtype=np.float64)
        flat = targets.reshape(-1, 2)
        positions = np.empty(len(flat))
        chunk = min(max(1, _PAIRS_AT_ONCE // len(self.path)), _POINTS_AT_ONCE)
        for first in range(0, len(flat), chunk):
            positions[first : first + chunk] = self._nearest(flat[first : first + chunk])
        return positions.reshape(targets.shape[:-1])

    def passes_through(self, points: ArrayLike, positions: ArrayLike) -> Bools:
        """Whether points (..., 2) lie on the curve, given the positions (...) nearest to them."""
        gaps = self.at(positions) - np.asarray(points)
        return np.asarray(np.hypot(gaps[..., 0], gaps[..., 1]) <= _ON_CURVE * self.diagonal)

    def _nearest(self, points: Floats) -> Floats:
        axes = np.ascontiguousarray(self.path.T)
        first, last = axes[:, :-1], axes[:, 1:]
        segments = np.arange(len(self.path) - 1)
        if len(segments) > 16 * _BLOCK:
            segments = np.flatnonzero(self._blocks_near(points).repeat(_BLOCK)[: len(segments)])
            first, last = first[:, segments], last[:, segments]
        step_x, step_y = last - first
        x, y = points[:, :1] - first[0], points[:, 1:] - first[1]
        squared_steps = np.maximum(step_x**2 + step_y**2, 1e-300)
        share = x * step_x  # in place from here on, which halves the time
        share += y * step_y
        share /= squared_steps
        np.clip(share, 0.0, 1.0, out=share)
        x -= share * step_x
        y -= share * step_y
        x *= x
        x += np.square(y, out=y)
        best = x.argmin(axis=1)
        start, end = self.knots[segments[best]], self.knots[segments[best] + 1]
        positions: Floats = start + share[np.arange(len(points)), best] * (end - start)
        return positions

    def _blocks_near(self, points: Floats) -> Bools:
        """No place in a block is further from its first vertex than the block is long."""
        x, y = self.path[:-1:_BLOCK].T
        gaps = np.hypot(points[:, :1] - x, points[:, 1:] - y)
        lengths = np.diff(self._along[:-1:_BLOCK], append=self.length) + 1e-9 * self.length
        too_far: Bools = (gaps - lengths > gaps.min(axis=1, keepdims=True)).all(axis=0)
        return ~too_far

    def stretch(self, start: float, end: float) -> Floats:
        """The polyline between two positions, lower first. If closed, they may lie outside 0..1."""
        low, high = sorted((start, end))
        if not self.closed:
            low, high = max(low, 0.0), min(high, 1.0)
        laps = np.arange(np.floor(low), np.floor(high) + 1)
        knots = (laps[:, None] + self.knots).ravel()
        inner = knots[(knots > low) & (knots < high)]
        return self.at(np.concatenate([[low], inner, [high]]))
