"""The terms of gcm, gathered by the pair of shapes that they join."""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import geodesic_offset
from gcm_studio.metrics.consensus import ratio
from gcm_studio.metrics.euclidean_gcm import Carried


@dataclass(frozen=True, eq=False)
class Landing:
    """Where landmarks land on one shape. NaN where either shape lacks the landmark."""

    positions: Floats
    offsets: Floats  # the signed way on to the true position, as a fraction of length


def landing(carried: Carried, target: int) -> Landing:
    """Every landmark of every other shape (sources, landmarks), carried to `target`."""
    positions = carried.gamma.on_shape(target, carried.t)
    positions[target] = np.nan
    offsets = geodesic_offset(carried.truth[target], positions, closed=carried.gamma.closed)
    return Landing(np.where(np.isnan(offsets), np.nan, positions), offsets)


def pair_errors(carried: Carried) -> Floats:
    """The mean term (targets, sources), as a fraction of length. NaN where there is none."""
    means = np.empty((len(carried.t), len(carried.t)))
    for target in range(len(means)):
        errors = np.abs(landing(carried, target).offsets)
        means[target] = ratio(np.nansum(errors, axis=1), (~np.isnan(errors)).sum(axis=1))
    return means
