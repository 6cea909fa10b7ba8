"""The terms of gcm, gathered by the pair of specimens that they join."""

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import geodesic_offset
from gcm_studio.metrics.gcm.euclidean import Carried
from gcm_studio.metrics.landmarks.consensus import ratio


def landing(carried: Carried, target: int) -> Floats:
    """Every landmark of every other specimen (sources, landmarks), carried to `target`.

    Gives the signed way from where each lands on to the true position, as a fraction of length.
    It is NaN where either specimen lacks the landmark.
    """
    positions = carried.gamma.on_shape(target, carried.t)
    positions[target] = np.nan
    return geodesic_offset(carried.truth[target], positions, closed=carried.gamma.closed)


def pair_errors(carried: Carried) -> Floats:
    """The mean term (targets, sources), as a fraction of length. NaN where there is none."""
    means = np.empty((len(carried.t), len(carried.t)))
    for target in range(len(means)):
        errors = np.abs(landing(carried, target))
        means[target] = ratio(np.nansum(errors, axis=1), (~np.isnan(errors)).sum(axis=1))
    return means
