"""The region that best agrees with each pixel's odds, and has a short edge along real edges."""

import numpy as np

from gcm_studio.vision.pyramid import Singles

_STEPS = 120
_STEP = 0.35  # under 1/√8, at which the iteration stops converging


def best_region(odds: Singles, cost: Singles) -> Singles:
    """From 0 to 1, and above a half inside. `cost` is that of a pixel's length of edge.

    It minimises weighted total variation, the continuous form of a graph cut, by the primal-dual
    iteration of Chambolle and Pock.
    """
    scale = np.float32(1 / cost.mean())
    odds, cost = odds * scale, cost * scale
    region = (odds > 0).astype(np.float32)
    ahead, down, across = region.copy(), np.zeros_like(region), np.zeros_like(region)
    for _ in range(_STEPS):
        down[:-1] += _STEP * (ahead[1:] - ahead[:-1])
        across[:, :-1] += _STEP * (ahead[:, 1:] - ahead[:, :-1])
        shrink = cost / np.maximum(cost, np.sqrt(down * down + across * across))
        down *= shrink
        across *= shrink
        pull = odds + down + across
        pull[1:] -= down[:-1]
        pull[:, 1:] -= across[:, :-1]
        moved = (region + _STEP * pull).clip(0, 1)
        ahead, region = 2 * moved - region, moved
    return region
