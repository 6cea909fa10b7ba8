"""gcm by straight lines. It needs every pair of specimens, so it is kept apart from the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats, Ints
from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.procrustes import Complexes
from gcm_studio.metrics.gcm.parameterisation import Parameterisation
from gcm_studio.tasks import Progress, no_progress

_UPDATES_BETWEEN_FULL_SUMS = 1000  # bounds the rounding that updates can gather
_SOURCES_A_PIECE = 10  # with fewer, it is faster to carry each by itself
_STILL = 1e-30  # lengths a unit of t: stands for a speed of 0, which could not divide


@dataclass(frozen=True, eq=False)
class Carried:
    """Landmarks on n specimens, with their t under one correspondence. NaN is not marked."""

    curves: Sequence[Curve]
    gamma: Parameterisation
    truth: Floats  # (n, landmarks)
    t: Floats  # (n, landmarks)


@dataclass(frozen=True, eq=False)
class ChordSums:
    of: Carried
    sums: Floats  # (n, landmarks): the terms that land on each true position
    updates: int = 0


def chord_sums(
    carried: Carried,
    before: ChordSums | None = None,
    progress: Progress = no_progress,
) -> ChordSums:
    """Sum the Euclidean terms. Given earlier sums, only the terms that differ are measured.

    `progress` takes the share done, and may raise to stop the work.
    """
    marked = ~np.isnan(carried.t)
    moved = _moved(carried, before)
    if before is None or moved is None:
        before, moved = None, marked
    everyone = _Sources.of(carried.t, marked)
    sums = np.zeros_like(carried.t) if before is None else before.sums * (marked & ~moved)
    if before is not None:
        gone, come = _Sources.of(before.of.t, moved), _Sources.of(carried.t, moved)
    touched = (marked & moved.any(axis=0)).any(axis=1)
    for shape in map(int, np.flatnonzero(touched)):
        progress(shape / len(sums))
        fresh = moved[shape] & marked[shape]
        if fresh.any():
            is_whole = np.array_equal(fresh, marked[shape])
            sources = everyone if is_whole else everyone.only(fresh[everyone.landmark])
            sums[shape] += np.where(fresh, _chords(carried, shape, sources), 0.0)
        if before is not None:
            change = _chords(carried, shape, come) - _chords(carried, shape, gone)
            sums[shape] += np.where(marked[shape] & ~fresh, change, 0.0)
    return ChordSums(carried, np.maximum(sums, 0.0), 0 if before is None else before.updates + 1)


def _moved(carried: Carried, before: ChordSums | None) -> Bools | None:
    """The true positions that differ, or None where it is better to start afresh."""
    if before is None or before.updates >= _UPDATES_BETWEEN_FULL_SUMS:
        return None
    old, new = before.of.truth, carried.truth
    if before.of.gamma is not carried.gamma or old.shape != new.shape:
        return None
    moved = (old != new) & ~(np.isnan(old) & np.isnan(new))
    return moved if 3 * moved.sum() < (~np.isnan(new)).sum() else None


@dataclass(frozen=True, eq=False)
class _Sources:
    """Landmarks to carry, each by rising t: interpolation is several times faster in order."""

    shape: Ints
    landmark: Ints
    t: Floats

    @classmethod
    def of(cls, t: Floats, chosen: Bools) -> "_Sources":
        shape, landmark = np.nonzero(chosen & ~np.isnan(t))
        own = t[shape, landmark]
        return cls(shape, landmark, own).only(np.lexsort((own, landmark)))

    @cached_property
    def starts(self) -> Ints:
        """Where each landmark that has sources begins."""
        return np.flatnonzero(np.diff(self.landmark, prepend=-1))

    @cached_property
    def ends(self) -> tuple[Floats, Floats]:
        """The lowest and the highest t of each landmark that has sources."""
        return self.t[self.starts], self.t[np.append(self.starts[1:], len(self.t)) - 1]

    @cached_property
    def _ranked(self) -> tuple[Floats, Ints]:
        """Every t in order, and whole numbers that rise by landmark and then by t."""
        every = np.sort(self.t)
        return every, self.landmark * (len(every) + 1) + every.searchsorted(self.t)

    def first_from(self, landmark: Ints, t: Floats) -> Ints:
        """The index of each landmark's first source at or beyond a t."""
        every, keys = self._ranked
        return keys.searchsorted(landmark * (len(every) + 1) + every.searchsorted(t))

    @cached_property
    def _by_shape(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.shape, kind="stable")
        return order, self.shape[order]

    def on(self, shape: int) -> Ints:
        """The indices of one specimen's own."""
        order, shapes = self._by_shape
        return order[slice(*shapes.searchsorted([shape, shape + 1]))]

    def only(self, chosen: Bools | Ints) -> "_Sources":
        return _Sources(self.shape[chosen], self.landmark[chosen], self.t[chosen])


def _chords(carried: Carried, shape: int, sources: _Sources) -> Floats:
    """By landmark, the summed distances from the others' sources, carried to a specimen."""
    curve, truth = carried.curves[shape], carried.truth[shape]
    if len(sources.t) > _SOURCES_A_PIECE * (len(curve.path) + carried.gamma.cells):
        return _chords_by_piece(carried, shape, sources)
    points = _at(curve, np.concatenate([truth, carried.gamma.on_shape(shape, sources.t)]))
    distances = np.abs(points[len(truth) :] - points[sources.landmark])
    distances[sources.shape == shape] = 0.0
    return np.asarray(np.bincount(sources.landmark, distances, len(truth)), np.float64)


def _chords_by_piece(carried: Carried, shape: int, sources: _Sources) -> Floats:
    """`_chords` of many sources.

    Between two bends of γ or the curve, a point moves straight at one speed. Its distance from
    the true point is speed * hypot(t - nearest, aside), where only t depends on the source.
    """
    curve, truth, gamma = carried.curves[shape], carried.truth[shape], carried.gamma
    bends = gamma.bends(shape, curve.knots)
    corners = _at(curve, gamma.on_shape(shape, bends))
    low, high = (bends[1:-1].searchsorted(t, "right") for t in sources.ends)
    sizes = high - low + 1
    landmark = sources.landmark[sources.starts].repeat(sizes)
    piece = np.arange(len(landmark)) + (high + 1 - sizes.cumsum()).repeat(sizes)
    starts = sources.first_from(landmark, bends[piece])
    counts = np.concatenate([starts[1:], [len(sources.t)]]) - starts
    used = counts > 0
    landmark, piece, starts, counts = landmark[used], piece[used], starts[used], counts[used]

    offset = corners[piece] - _at(curve, truth)[landmark]
    velocity = (corners[piece + 1] - corners[piece]) / (bends[piece + 1] - bends[piece])
    velocity[np.abs(velocity) < _STILL * curve.length] = _STILL * curve.length
    offset /= velocity
    distances = (bends[piece] - offset.real).repeat(counts)
    distances -= sources.t
    distances *= distances
    distances += (offset.imag**2).repeat(counts)
    np.sqrt(distances, out=distances)
    distances[sources.on(shape)] = 0.0
    sums = np.add.reduceat(distances, starts) * np.abs(velocity)
    return np.asarray(np.bincount(landmark, sums, len(truth)), np.float64)


def _at(curve: Curve, positions: Floats) -> Complexes:
    wrapped = positions - np.floor(positions) if curve.closed else positions
    return np.interp(wrapped, curve.knots, curve.path.view(np.complex128)[:, 0])
