"""The cost that the `-curvature` methods add."""

import numpy as np

from gcm_studio.correspondence.traces import Samples
from gcm_studio.geometry.arrays import Floats


def curvature_variance(samples: Samples) -> tuple[float, Floats]:
    """The variance of the bend over the shapes, averaged over the points, and its gradient."""
    bends, slopes = samples.bends()
    apart = bends - bends.mean(axis=0)
    return float(np.mean(apart**2)), 2 * apart * slopes / apart.size
