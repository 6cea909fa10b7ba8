"""The ground truth correspondence measure, gcm, of Ericsson and Karlsson.

A term carries one landmark from specimen i to specimen k through the correspondence, and measures
how far it lands from k's own. Terms are summed by the specimen that they land on, and by landmark.
"""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.curve import geodesic_offset
from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.metrics.gcm.parameterisation import Parameterisation
from gcm_studio.metrics.landmarks.consensus import pooled_sd, ratio

_POSITIONS_AT_ONCE = 3000  # each takes a row of running totals, so this bounds the memory


@dataclass(frozen=True, eq=False)
class GcmFigure:
    """One kind of distance, as sums and counts of terms by specimen (rows) and landmark."""

    sums: Floats
    counts: Ints

    @property
    def terms(self) -> int:
        return int(self.counts.sum())

    @property
    def value(self) -> float | None:
        """The mean term, or None if there are no terms."""
        return float(self.sums.sum() / self.terms) if self.terms else None

    @property
    def by_shape(self) -> Floats:
        return ratio(self.sums.sum(axis=1), self.counts.sum(axis=1))

    @property
    def by_landmark(self) -> Floats:
        return ratio(self.sums.sum(axis=0), self.counts.sum(axis=0))

    @property
    def by_both(self) -> Floats:
        return ratio(self.sums, self.counts)


def count_terms(truth: Floats) -> Ints:
    """How many terms land on each true position (specimens, landmarks); NaN is not marked."""
    marked = ~np.isnan(truth)
    counts: Ints = marked * (marked.sum(axis=0) - 1)
    return counts


def carry_landmark(gamma: Parameterisation, truth: Floats) -> tuple[Floats, Floats]:
    """For one landmark's true positions (specimens): its t on each specimen, and the geodesic sums.

    A specimen's sum is of the terms that land on it, as fractions of its length.

    >>> gamma = Parameterisation.of([[0, 1]] * 3, closed=False)
    >>> carry_landmark(gamma, np.array([0.25, 0.5, 1.0]))[1].tolist()
    [1.0, 0.75, 1.25]
    """
    t, sums = np.full(len(truth), np.nan), np.zeros(len(truth))
    marked = ~np.isnan(truth)
    if not marked.all():
        gamma, truth = gamma.of_shapes(marked), truth[marked]
    t[marked] = gamma.parameter_of(truth)
    if len(truth) > 1:
        sums[marked] = _geodesic_sums(gamma, truth[None], t[None, marked])[0]
    return t, sums


def carry_landmarks(gamma: Parameterisation, truth: Floats) -> tuple[Floats, Floats]:
    """`carry_landmark` of each column of true positions (specimens, landmarks)."""
    t, sums = np.empty(truth.shape), np.empty(truth.shape)
    is_whole = ~np.isnan(truth).any(axis=0) & (len(truth) > 1)
    for column in np.flatnonzero(~is_whole):
        t[:, column], sums[:, column] = carry_landmark(gamma, truth[:, column])
    whole, size = np.flatnonzero(is_whole), _POSITIONS_AT_ONCE // len(truth) + 1
    for first in yielding_to_gui(range(0, len(whole), size)):
        columns = whole[first : first + size]
        own = np.ascontiguousarray(truth[:, columns].T)
        own_t = gamma.parameter_of(own)
        t[:, columns], sums[:, columns] = own_t.T, _geodesic_sums(gamma, own, own_t).T
    return t, sums


def _geodesic_sums(gamma: Parameterisation, truth: Floats, t: Floats) -> Floats:
    """All three arrays are (landmarks, specimens)."""
    # γ is monotone, so a term's sign changes only where γ passes the true position or, on a
    # closed curve, the point opposite. Between those cuts the sum is linear in the sum of γ(t).
    totals, shapes = _RunningTotals(gamma, np.sort(t)), t.shape[1]
    level = gamma.levels(truth)
    none, everything = np.zeros(t.shape, dtype=np.int64), np.full(t.shape, shapes)
    if gamma.closed:
        cuts = [none, *(totals.count_below(level + way) for way in (-0.5, 0, 0.5)), everything]
        pieces = [(1, level - 1), (-1, level), (1, level), (-1, level + 1)]
    else:
        cuts = [none, totals.count_below(level), everything]
        pieces = [(-1, level), (1, level)]
    gammas = np.diff([totals.of_first(cut) for cut in cuts], axis=0)
    counts = np.diff(cuts, axis=0)
    sums = np.zeros(t.shape)
    for (sign, nearest), total, count in zip(pieces, gammas, counts, strict=True):
        sums += sign * (total - count * nearest)
    # A specimen's term on itself is not 0 where its landmark lies beyond the end of an open run.
    sums -= np.abs(geodesic_offset(gamma.at(t), truth, closed=gamma.closed))
    return np.where(sums > 1e-13 * shapes, sums, 0.0)  # less is rounding


class _RunningTotals:
    """Sums of every specimen's γ over the lowest values of a sorted t, with no loop over pairs.

    t, and all that is given or returned, are (landmarks, specimens).
    """

    def __init__(self, gamma: Parameterisation, t: Floats) -> None:
        self._gamma, self._t, self._landmarks = gamma, t, np.arange(len(t))[:, None]
        self._cell = np.minimum((t * gamma.cells).astype(np.int64), gamma.cells - 1)
        self._shares = np.zeros((len(t), t.shape[1] + 1))
        np.cumsum(t * gamma.cells - self._cell, axis=1, out=self._shares[:, 1:])
        cells = np.arange(gamma.cells + 1)
        self._first = np.array([own.searchsorted(cells) for own in self._cell])
        shares = np.diff(self._shares[self._landmarks, self._first])
        counts = np.diff(self._first)
        # A landmark's t fill few cells, and the others add nothing.
        self._rank = np.cumsum(counts > 0, axis=1) - 1
        filled = np.argsort(counts == 0, axis=1, kind="stable")[:, : self._rank.max() + 1]
        shares, counts = shares[self._landmarks, filled], counts[self._landmarks, filled]
        in_cell = gamma.rising.T[filled] * (counts - shares)[..., None]
        in_cell += gamma.rising.T[filled + 1] * shares[..., None]
        self._to_cell = np.zeros((len(t), filled.shape[1] + 1, t.shape[1]))
        np.cumsum(in_cell, axis=1, out=self._to_cell[:, 1:])

    def count_below(self, levels: Floats) -> Ints:
        """For each specimen, how many of the t its γ takes to below its level."""
        pairs = zip(self._t, self._gamma.crossing(levels), strict=True)
        count = [t.searchsorted(crossing) for t, crossing in pairs]
        return np.where(levels > self._gamma.rising[:, -1], self._t.shape[1], count)

    def of_first(self, count: Ints) -> Floats:
        """For each specimen, the sum of its γ over its own count of the lowest t."""
        landmarks, shapes = self._landmarks, np.arange(count.shape[1])
        cell = self._cell[landmarks, np.maximum(count - 1, 0)]
        first = self._first[landmarks, cell]
        shares = self._shares[landmarks, count] - self._shares[landmarks, first]
        start, end = self._gamma.ends_of(cell)
        in_cell: Floats = start * (count - first - shares) + end * shares
        return np.asarray(self._to_cell[landmarks, self._rank[landmarks, cell], shapes] + in_cell)


def geodesic(fraction: GcmFigure, lengths: Floats) -> GcmFigure:
    """From fractions of each specimen's length to the curves' units."""
    return GcmFigure(fraction.sums * lengths[:, None], fraction.counts)


def pooled_sigma(sigma: Floats, annotators: Ints) -> Floats:
    """Each landmark's σ (specimens, landmarks) pooled over the specimens, and given to each."""
    return np.broadcast_to(pooled_sd(sigma.T, annotators.T), sigma.shape)


def mahalanobis(fraction: GcmFigure, sigma: Floats, floor: float) -> GcmFigure:
    """Terms over σ (specimens, landmarks), which is a fraction of length. NaN leaves them out."""
    known = ~np.isnan(sigma)
    sums = np.where(known, fraction.sums / np.maximum(sigma, floor), 0.0)
    return GcmFigure(sums, fraction.counts * known)
