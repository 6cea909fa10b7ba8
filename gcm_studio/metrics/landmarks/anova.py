"""The two-way random ANOVA of items and annotators, and the ICCs that follow from it.

    value = mean + item + annotator + item × annotator + repeat

The design need not be balanced: each main effect is adjusted for the other, and variances come
from equating sums of squares with their expectations (Henderson's method III).
"""

import math
from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.procrustes import Complexes, fit, mean_shape, preshapes


@dataclass(frozen=True)
class Effect:
    freedom: int  # 0 if the design cannot show it
    squares: float
    variance: float  # of one value, summed over its columns; an estimate below 0 counts as 0

    @property
    def mean_square(self) -> float:
        return self.squares / self.freedom if self.freedom else math.nan


@dataclass(frozen=True)
class Anova:
    """With no repeats, `interaction` also holds the variance between repeats."""

    item: Effect
    annotator: Effect
    interaction: Effect
    repeats: Effect

    @property
    def total(self) -> float:
        return sum(e.variance for e in (self.item, self.annotator, self.interaction, self.repeats))

    @property
    def error(self) -> Effect:
        """What the main effects are tested against."""
        return self.interaction if self.interaction.freedom else self.repeats

    @property
    def supported(self) -> bool:
        return bool(self.item.freedom and self.error.freedom and self.total > 0)

    @property
    def agreement(self) -> float:
        """The correlation of two annotators' values: ICC(2,1) of Shrout and Fleiss."""
        known = self.supported and self.annotator.freedom
        return self.item.variance / self.total if known else math.nan

    @property
    def consistency(self) -> float:
        """The same, with each annotator's constant bias removed: their ICC(3,1)."""
        rest = self.total - self.annotator.variance
        known = self.supported and self.annotator.freedom and rest > 0
        return self.item.variance / rest if known else math.nan

    @property
    def repeatability(self) -> float:
        """The intra-observer ICC: items against repeats, with what annotators add left out."""
        both = self.item.variance + self.repeats.variance
        known = self.supported and self.repeats.freedom and both > 0
        return self.item.variance / both if known else math.nan


class Groups:
    """Rows that share a label, numbered from 0 in the order of the labels."""

    def __init__(self, labels: Ints) -> None:
        from scipy.sparse import csr_array

        _, self.first, self.of_row, self.sizes = np.unique(
            labels, return_index=True, return_inverse=True, return_counts=True
        )
        self._members = csr_array((np.ones(len(labels)), (self.of_row, np.arange(len(labels)))))

    def sums(self, values: Floats) -> Floats:
        return np.asarray(self._members @ values)

    def means(self, values: Floats) -> Floats:
        return self.sums(values) / self.sizes[:, None]

    def deviations(self, values: Floats) -> Floats:
        return np.asarray(values - self.means(values)[self.of_row])

    def squares_within(self, values: Floats) -> float:
        return squares(self.deviations(values))


class AdditiveModel:
    """The least-squares fit of item + annotator, for one design and any values."""

    def __init__(self, item: Ints, annotator: Ints) -> None:
        self.items, self.annotators = Groups(item), Groups(annotator)
        self.counts = np.zeros((len(self.items.sizes), len(self.annotators.sizes)))
        np.add.at(self.counts, (self.items.of_row, self.annotators.of_row), 1)
        # Items are absorbed, so the system is only as large as the team.
        self._share = self.counts / self.items.sizes[:, None]
        system = np.diag(self.annotators.sizes) - self.counts.T @ self._share
        roots, vectors = np.linalg.eigh(system)
        solvable = roots > 1e-9 * len(item)
        self._inverse = (vectors[:, solvable] / roots[solvable]) @ vectors[:, solvable].T
        self.rank = len(self.counts) + int(solvable.sum())

    def residuals(self, values: Floats) -> Floats:
        within_item = self.items.deviations(values)
        effects = self._inverse @ self.annotators.sums(within_item)
        absorbed = (self._share @ effects)[self.items.of_row]
        return np.asarray(within_item - effects[self.annotators.of_row] + absorbed)

    def unexplained(self, values: Floats) -> float:
        """The squares of the residuals, from sums alone."""
        by_item = self.items.sums(values)
        by_annotator = self.annotators.sums(values) - self._share.T @ by_item
        of_items = np.vdot(by_item, by_item / self.items.sizes[:, None])
        of_annotators = np.vdot(by_annotator, self._inverse @ by_annotator)
        return squares(values) - float(of_items + of_annotators)

    def leverage(self) -> Floats:
        """Of an observation in each cell: (items, annotators)."""
        pull = self._share @ self._inverse
        of_item = 1 / self.items.sizes + (pull * self._share).sum(axis=1)
        return np.asarray(of_item[:, None] + np.diag(self._inverse) - 2 * pull)


def two_way_anova(values: Floats, item: Ints, annotator: Ints) -> Anova:
    """Of values (observations, columns), with the squares of the columns summed."""
    model, cells = AdditiveModel(item, annotator), Groups(item * (annotator.max() + 1) + annotator)
    values, size, n = values - values.mean(axis=0), len(values), model.counts
    unexplained = squares(model.residuals(values))
    fitted = float((n**2 * model.leverage()).sum())

    repeated = size - len(cells.sizes)
    repeats = _effect(repeated, cells.squares_within(values), repeated)
    noise, crossings = repeats.variance, len(cells.sizes) - model.rank
    crossed = _effect(crossings, unexplained - repeats.squares, size - fitted, crossings * noise)

    def main(other: Groups, axis: int) -> Effect:
        freedom = model.rank - len(other.sizes)
        absorbed = float(((n**2).sum(axis=axis) / other.sizes).sum())
        chance = freedom * noise + (fitted - absorbed) * crossed.variance
        return _effect(freedom, other.squares_within(values) - unexplained, size - absorbed, chance)

    return Anova(main(model.annotators, 0), main(model.items, 1), crossed, repeats)


def tangent_coordinates(shapes: Complexes) -> Floats:
    """Shapes (n, m) after a Procrustes fit, in the tangent space at their mean: (n, 2m)."""
    unit = preshapes(shapes)
    mean = mean_shape(unit)
    turned = fit(unit, mean)
    flat = turned - (turned @ mean.conj())[:, None] * mean
    return np.hstack([flat.real, flat.imag])


def _effect(freedom: int, total: float, weight: float, chance: float = 0.0) -> Effect:
    if freedom < 1:
        return Effect(0, 0.0, 0.0)
    return Effect(freedom, max(total, 0.0), max((total - chance) / weight, 0.0))


def squares(values: Floats) -> float:
    return float(np.vdot(values, values))
