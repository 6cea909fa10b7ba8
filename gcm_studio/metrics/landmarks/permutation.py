"""Permutation tests of the effects of the two-way ANOVA.

Goodall's F distribution assumes equal, independent errors in every dimension of shape. Errors
along a curve have one dimension, and some landmarks are harder than others, so its p is too small.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.metrics.landmarks.anova import AdditiveModel, Anova, Groups, squares
from gcm_studio.tasks import no_progress

_PERMUTATIONS, _PERMUTATIONS_IF_LARGE = 999, 199
_LARGE = 100_000  # values, beyond which the full number would take seconds
_ROUNDING = 1e-9  # a statistic this close to the observed one equals it


@dataclass(frozen=True)
class PValues:
    """NaN where the design has no such test."""

    item: float
    annotator: float
    interaction: float


def permutation_tests(
    anova: Anova, values: Floats, item: Ints, annotator: Ints, permutations: int | None = None
) -> PValues:
    """For the arguments and the result of `two_way_anova`. The same data always give the same p.

    A main effect is tested by exchanging its levels within each level of the other. Where its F is
    against the interaction, an annotator's repeats on an item move together, as their mean.
    The interaction is tested by permuting the residuals of the model without it.
    """
    permutations = permutations or (
        _PERMUTATIONS if values.size <= _LARGE else _PERMUTATIONS_IF_LARGE
    )
    values = values - values.mean(axis=0)
    model, cells = AdditiveModel(item, annotator), Groups(item * (annotator.max() + 1) + annotator)
    of_interaction = np.nan
    if anova.interaction.freedom and anova.repeats.squares > 0:

        def share_of_repeats(rows: Floats) -> float:
            return cells.squares_within(rows) / max(model.unexplained(rows), np.finfo(float).tiny)

        anywhere = np.zeros(len(values), dtype=np.int64)
        of_interaction = _p(share_of_repeats, model.residuals(values), anywhere, permutations)
    if anova.interaction.freedom:
        values, item, annotator = cells.means(values), item[cells.first], annotator[cells.first]
        model = AdditiveModel(item, annotator)
    of_item, of_annotator = (
        _p(model.unexplained, values, within, permutations) if effect.freedom else np.nan
        for effect, within in ((anova.item, annotator), (anova.annotator, item))
    )
    return PValues(of_item, of_annotator, of_interaction)


def _p(error: Callable[[Floats], float], values: Floats, block: Ints, permutations: int) -> float:
    """How often `error` is as small as it was, once rows are shuffled within their blocks."""
    if values.shape[1] > len(values):  # distances between rows are all that counts
        values = np.linalg.qr(values.T).R.T
    values = values / np.sqrt(squares(values))
    random, slots = np.random.default_rng(0), np.argsort(block, kind="stable")
    observed, as_small = error(values), 1
    order = np.empty(len(values), dtype=np.int64)
    for done in range(permutations):
        no_progress(done / permutations)
        order[slots] = np.argsort(block + random.random(len(block)))
        as_small += error(values[order]) <= observed + _ROUNDING * abs(observed) + 1e-14
    return as_small / (permutations + 1)
