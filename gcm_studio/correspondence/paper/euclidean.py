"""Moves each shape's points as close as they go to the Procrustes mean."""

from functools import partial

import numpy as np

from gcm_studio.correspondence.method import Method
from gcm_studio.correspondence.paper.curvature_cost import curvature_variance
from gcm_studio.correspondence.paper.descent import Level, solve
from gcm_studio.correspondence.paper.sampled_curves import Samples
from gcm_studio.correspondence.paper.superposition import Superposition, centred
from gcm_studio.geometry.arrays import Floats
from gcm_studio.metrics.gcm.shape_model import CUT_OFF

_CURVATURE_WEIGHT = 0.1  # per squared radian
_SCALE = 5.0


def on_log_scale(value: float, gradient: Floats) -> tuple[float, Floats]:
    """A squared distance in units like the description length's, so that one stiffness suits."""
    return _SCALE * float(np.log1p(value / CUT_OFF)), _SCALE * gradient / (value + CUT_OFF)


def euclidean_cost(samples: Samples, _level: Level) -> tuple[float, Floats]:
    return on_log_scale(*_distance(samples))


def euclidean_curvature_cost(samples: Samples, level: Level) -> tuple[float, Floats]:
    distance, by_distance = _distance(samples)
    variance, by_variance = curvature_variance(samples, _CURVATURE_WEIGHT * level.curvature)
    return on_log_scale(distance + variance, by_distance + by_variance)


def _distance(samples: Samples) -> tuple[float, Floats]:
    """The mean squared distance from a shape to the mean, and its gradient."""
    fit = Superposition(centred(samples.points))
    count = len(fit.residuals)
    gradient = samples.pull_back(centred(fit.pull_back(2 * fit.residuals / count)))
    return float(np.vdot(fit.residuals, fit.residuals).real) / count, gradient


EUCLIDEAN = Method(
    "euclidean",
    "Least distance to the Procrustes mean.",
    partial(solve, cost=euclidean_cost),
    refines=True,
)
EUCLIDEAN_CURVATURE = Method(
    "euclidean-curvature",
    "Least distance to the Procrustes mean, with like curvature at corresponding points.",
    partial(solve, cost=euclidean_curvature_cost),
    refines=True,
)
