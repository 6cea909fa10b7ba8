"""The paper's semi-automatic method: each shape is fitted alone to seeds that stay fixed."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from gcm_studio.correspondence.alignment import Alignment
from gcm_studio.correspondence.method import Options, Problem
from gcm_studio.correspondence.paper.descent import coarse_to_fine, descend
from gcm_studio.correspondence.paper.mdl import mdl_curvature_cost
from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.metrics.gcm.parameterisation import Parameterisation

_CURVATURE_WEIGHT = 200.0  # less than mdl-curvature's: a few seeds have a shorter description


def against_seeds(
    seeds: Sequence[Curve],
    seed_positions: Floats,
    others: Sequence[Curve],
    start: Floats,
    *,
    seeds_mirrored: Bools,
    others_mirrored: Bools,
) -> Floats:
    """Positions (others, points) by description length with a curvature cost.

    `seed_positions` (seeds, points) sets the number of points. `start` (others, points) gives each
    other shape its direction and first guess.
    """
    options = Options(points=seed_positions.shape[1])
    stages = coarse_to_fine(partial(mdl_curvature_cost, weight=_CURVATURE_WEIGHT))
    found = np.empty((len(others), options.points))
    for k, curve in enumerate(others):
        first = np.vstack([seed_positions, start[k]])
        mirrored = np.append(seeds_mirrored, others_mirrored[k])
        way = Parameterisation.of(first, curve.closed).way
        alignment = Alignment(first[:, 0], way, mirrored, np.zeros_like(mirrored))
        problem = Problem([*seeds, curve], alignment, options, start=first)
        found[k] = descend(problem, stages, held=len(seeds))[-1]
    return found
