"""Description length under a scalar product that no common reparameterisation changes."""

from functools import partial

import numpy as np

from gcm_studio.correspondence.method import Method
from gcm_studio.correspondence.paper.descent import Level, solve
from gcm_studio.correspondence.paper.mdl import model_length
from gcm_studio.correspondence.paper.sampled_curves import Samples
from gcm_studio.geometry.arrays import Floats

_LEAST_WEIGHT = 1e-12  # points may coincide on every shape of a given start


def mdl_invariant_cost(samples: Samples, level: Level) -> tuple[float, Floats]:
    """Each point weighs as much as the length that it stands for, on average over the shapes."""
    closed, mean = samples.traces.closed, samples.along.mean(axis=0)
    ends = (mean[-1] - 1, mean[0] + 1) if closed else (mean[0], mean[-1])
    padded = np.concatenate([ends[:1], mean, ends[1:]])
    weights = np.maximum((padded[2:] - padded[:-2]) / 2, _LEAST_WEIGHT)
    roots, total = np.sqrt(weights), weights.sum()
    shapes = samples.points - (samples.points @ weights)[:, None] / total
    length, gradient = model_length(shapes * roots, level.cut_off)

    # Moving a shape's centre changes nothing to first order, as the weighted centre is the best.
    by_weight = (gradient.conj() * shapes).real.sum(axis=0) / (2 * roots)
    ends = (by_weight[-1], by_weight[0]) if closed else (-by_weight[0], -by_weight[-1])
    padded = np.concatenate([ends[:1], by_weight, ends[1:]])
    by_mean = (padded[:-2] - padded[2:]) / 2
    return length, samples.pull_back(gradient * roots) + by_mean / len(shapes)


MDL_INVARIANT = Method(
    "mdl-invariant",
    "The shortest description, with each point weighted by the length that it stands for.",
    partial(solve, cost=mdl_invariant_cost),
    refines=True,
)
