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
        """The correlation of two repeats of one annotator."""
        known = self.supported and self.repeats.freedom
        return 1 - self.repeats.variance / self.total if known else math.nan


def two_way_anova(values: Floats, item: Ints, annotator: Ints) -> Anova:
    """Of values (observations, columns), with the squares of the columns summed."""
    item, annotator = (np.unique(index, return_inverse=True)[1] for index in (item, annotator))
    items, annotators, size = int(item.max()) + 1, int(annotator.max()) + 1, len(values)
    values = values - values.mean(axis=0)
    cell = np.unique(item * annotators + annotator, return_inverse=True)[1]
    n = np.zeros((items, annotators))
    np.add.at(n, (item, annotator), 1)
    of_item, of_annotator = n.sum(axis=1, keepdims=True), n.sum(axis=0, keepdims=True)

    # Items are absorbed, so the system is only as large as the team.
    share = n / of_item
    roots, vectors = np.linalg.eigh(np.diag(of_annotator[0]) - n.T @ share)
    solvable = roots > 1e-9 * size
    inverse = (vectors[:, solvable] / roots[solvable]) @ vectors[:, solvable].T
    within_item = values - _group_means(values, item)
    effects = inverse @ _group_sums(within_item, annotator)
    unexplained = _squares(within_item - effects[annotator] + (share @ effects)[item])
    pull = share @ inverse
    leverage = 1 / of_item + np.diag(inverse) - 2 * pull + (pull * share).sum(axis=1)[:, None]
    fitted = float((n**2 * leverage).sum())

    rank, cells = items + int(solvable.sum()), int(cell.max()) + 1
    repeats = _effect(size - cells, _squares(values - _group_means(values, cell)), size - cells)
    noise = repeats.variance
    crossed = _effect(
        cells - rank, unexplained - repeats.squares, size - fitted, (cells - rank) * noise
    )

    def main(other: Ints, sizes: Floats) -> Effect:
        freedom, absorbed = rank - sizes.size, float((n**2 / sizes).sum())
        squares = _squares(values - _group_means(values, other)) - unexplained
        chance = freedom * noise + (fitted - absorbed) * crossed.variance
        return _effect(freedom, squares, size - absorbed, chance)

    return Anova(main(annotator, of_annotator), main(item, of_item), crossed, repeats)


def tangent_coordinates(shapes: Complexes) -> Floats:
    """Shapes (n, m) after a Procrustes fit, in the tangent space at their mean: (n, 2m)."""
    unit = preshapes(shapes)
    mean = mean_shape(unit)
    turned = fit(unit, mean)
    flat = turned - (turned @ mean.conj())[:, None] * mean
    return np.hstack([flat.real, flat.imag])


def _effect(freedom: int, squares: float, weight: float, chance: float = 0.0) -> Effect:
    if freedom < 1:
        return Effect(0, 0.0, 0.0)
    return Effect(freedom, max(squares, 0.0), max((squares - chance) / weight, 0.0))


def _group_sums(values: Floats, group: Ints) -> Floats:
    return np.stack([np.bincount(group, column) for column in values.T], axis=1).astype(np.float64)


def _group_means(values: Floats, group: Ints) -> Floats:
    """Each observation's own group's mean."""
    return np.asarray((_group_sums(values, group) / np.bincount(group)[:, None])[group])


def _squares(values: Floats) -> float:
    return float((values**2).sum())
