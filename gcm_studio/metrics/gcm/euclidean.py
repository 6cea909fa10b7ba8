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

    def only(self, chosen: Bools | Ints) -> "_Sources":
        return _Sources(self.shape[chosen], self.landmark[chosen], self.t[chosen])


def _chords(carried: Carried, shape: int, sources: _Sources) -> Floats:
    """By landmark, the summed distances from the others' sources, carried to a specimen."""
    curve, truth, starts = carried.curves[shape], carried.truth[shape], sources.starts
    sums, marked = np.zeros(len(truth)), sources.landmark[starts]
    if not len(starts):
        return sums
    if len(sources.t) > 4 * (len(curve.path) + carried.gamma.cells):
        # γ and the curve are both piecewise linear, so one interpolation can do for the two.
        bends = carried.gamma.bends(shape, curve.knots)
        points = np.interp(sources.t, bends, _at(curve, carried.gamma.on_shape(shape, bends)))
    else:
        points = _at(curve, carried.gamma.on_shape(shape, sources.t))
    points -= np.repeat(_at(curve, truth[marked]), np.diff(starts, append=len(points)))
    distances = np.abs(points)
    distances[sources.shape == shape] = 0.0
    sums[marked] = np.add.reduceat(distances, starts)
    return sums


def _at(curve: Curve, positions: Floats) -> Complexes:
    wrapped = positions - np.floor(positions) if curve.closed else positions
    return np.interp(wrapped, curve.knots, curve.path.view(np.complex128)[:, 0])
