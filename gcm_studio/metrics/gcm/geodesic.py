"""The ground truth correspondence measure, gcm, of Ericsson and Karlsson.

A term carries one landmark from specimen i to specimen k through the correspondence, and measures
how far it lands from k's own. Terms are summed by the specimen that they land on, and by landmark.
"""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.curve import geodesic_offset
from gcm_studio.metrics.gcm.parameterisation import Parameterisation
from gcm_studio.metrics.landmarks.consensus import pooled_sd, ratio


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
        sums[marked] = _geodesic_sums(gamma, truth, t[marked])
    return t, sums


def _geodesic_sums(gamma: Parameterisation, truth: Floats, t: Floats) -> Floats:
    # γ is monotone, so a term's sign changes only where γ passes the true position or, on a
    # closed curve, the point opposite. Between those cuts the sum is linear in the sum of γ(t).
    totals = _RunningTotals(gamma, np.sort(t))
    level = gamma.levels(truth)
    none, everything = np.zeros(len(t), dtype=np.int64), np.full(len(t), len(t))
    if gamma.closed:
        cuts = [none, *(totals.count_below(level + way) for way in (-0.5, 0, 0.5)), everything]
        pieces = [(1, level - 1), (-1, level), (1, level), (-1, level + 1)]
    else:
        cuts = [none, totals.count_below(level), everything]
        pieces = [(-1, level), (1, level)]
    gammas = np.diff([totals.of_first(cut) for cut in cuts], axis=0)
    counts = np.diff(cuts, axis=0)
    sums = np.zeros(len(t))
    for (sign, nearest), total, count in zip(pieces, gammas, counts, strict=True):
        sums += sign * (total - count * nearest)
    # A specimen's term on itself is not 0 where its landmark lies beyond the end of an open run.
    sums -= np.abs(geodesic_offset(gamma.at(t), truth, closed=gamma.closed))
    return np.where(sums > 1e-13 * len(t), sums, 0.0)  # less is rounding


class _RunningTotals:
    """Sums of every specimen's γ over the lowest values of a sorted t, with no loop over pairs."""

    def __init__(self, gamma: Parameterisation, t: Floats) -> None:
        self._gamma, self._t = gamma, t
        self._cell = np.minimum((t * gamma.cells).astype(np.int64), gamma.cells - 1)
        self._shares = np.concatenate([[0.0], np.cumsum(t * gamma.cells - self._cell)])
        self._first = np.searchsorted(self._cell, np.arange(gamma.cells + 1))
        shares = np.diff(self._shares[self._first])
        self._to_cell = np.zeros_like(gamma.rising)
        in_cell = gamma.rising[:, :-1] * (np.diff(self._first) - shares)
        np.cumsum(in_cell + gamma.rising[:, 1:] * shares, axis=1, out=self._to_cell[:, 1:])

    def count_below(self, levels: Floats) -> Ints:
        """For each specimen, how many of the t its γ takes to below its level."""
        count = np.searchsorted(self._t, self._gamma.crossing(levels))
        return np.where(levels > self._gamma.rising[:, -1], len(self._t), count)

    def of_first(self, count: Ints) -> Floats:
        """For each specimen, the sum of its γ over its own count of the lowest t."""
        shapes, cell = np.arange(len(count)), self._cell[np.maximum(count - 1, 0)]
        first = self._first[cell]
        shares = self._shares[count] - self._shares[first]
        start, end = self._gamma.rising[shapes, cell], self._gamma.rising[shapes, cell + 1]
        in_cell: Floats = start * (count - first - shares) + end * shares
        return np.asarray(self._to_cell[shapes, cell] + in_cell)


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
