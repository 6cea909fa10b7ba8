"""The cost that the `-curvature` methods add."""

import numpy as np

from gcm_studio.correspondence.paper.sampled_curves import Samples
from gcm_studio.geometry.arrays import Floats


def curvature_variance(samples: Samples, weight: float) -> tuple[float, Floats]:
    """The weighted variance of the bend, averaged over the points, and its gradient."""
    bends, slopes = samples.bends()
    apart = bends - bends.mean(axis=0)
    return weight * float(np.mean(apart**2)), 2 * weight * apart * slopes / apart.size
