"""gcm from its definition in docs/gcm.md, with a term for every pair of specimens."""

import numpy as np

from gcm_studio.geometry.arrays import Floats

SIGMA_FLOOR = 0.0005


def pairwise_gcm(
    positions: Floats, marks: Floats, lengths: Floats, *, closed: bool
) -> dict[str, float]:
    """`positions` (specimens, points) rise from 0. `marks` is (specimens, annotators, landmarks).

    No landmark's marks may lie on both sides of a closed curve's start.
    """
    truth, sigma = marks.mean(axis=1), marks.std(axis=1, ddof=1).clip(SIGMA_FLOOR)
    if closed:
        positions = np.c_[positions, positions[:, 0] + 1]
    grid = np.linspace(0, 1, positions.shape[1])
    t = np.array([np.interp(own, row, grid) for own, row in zip(truth, positions, strict=True)])
    terms = np.empty_like(truth)
    for target, row in enumerate(positions):
        errors = np.abs(np.interp(np.delete(t, target, axis=0), grid, row) - truth[target])
        terms[target] = (np.minimum(errors, 1 - errors) if closed else errors).mean(axis=0)
    return {
        "geodesic_fraction": float(terms.mean()),
        "geodesic": float((terms * lengths[:, None]).mean()),
        "mahalanobis": float((terms / sigma).mean()),
    }
