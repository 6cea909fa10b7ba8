"""Minimum description length: the points that give the simplest linear shape model."""

from functools import partial

import numpy as np

from gcm_studio.correspondence.method import Method
from gcm_studio.correspondence.paper.curvature_cost import curvature_variance
from gcm_studio.correspondence.paper.descent import Level, solve
from gcm_studio.correspondence.paper.sampled_curves import Samples
from gcm_studio.correspondence.paper.superposition import Superposition, centred
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.procrustes import Complexes
from gcm_studio.metrics.gcm.shape_model import description_length

_CURVATURE_WEIGHT = 1000.0  # per squared radian


def model_length(shapes: Complexes, cut_off: float) -> tuple[float, Complexes]:
    """The description length of centred shapes (n, m), and its gradient by them."""
    fit = Superposition(shapes)
    rows = fit.residuals.view(np.float64)
    wide = rows.shape[0] <= rows.shape[1]
    short = rows if wide else rows.T  # either product has the same eigenvalues; this is smaller
    variances, axes = np.linalg.eigh(short @ short.T / len(rows))
    slopes = 2 / (len(rows) * np.maximum(variances, cut_off))
    by_short = ((axes * slopes) @ axes.T) @ short
    by_rows = np.ascontiguousarray(by_short if wide else by_short.T)
    return description_length(variances, cut_off), fit.pull_back(by_rows.view(np.complex128))


def mdl_cost(samples: Samples, level: Level) -> tuple[float, Floats]:
    length, gradient = model_length(centred(samples.points), level.cut_off)
    return length, samples.pull_back(centred(gradient))


def mdl_curvature_cost(
    samples: Samples, level: Level, weight: float = _CURVATURE_WEIGHT
) -> tuple[float, Floats]:
    length, by_length = mdl_cost(samples, level)
    variance, by_variance = curvature_variance(samples, weight * level.curvature)
    return length + variance, by_length + by_variance


MDL = Method(
    "mdl",
    "The shortest description of the linear shape model.",
    partial(solve, cost=mdl_cost),
    refines=True,
)
MDL_CURVATURE = Method(
    "mdl-curvature",
    "The shortest description, with like curvature at corresponding points.",
    partial(solve, cost=mdl_curvature_cost),
    refines=True,
)
