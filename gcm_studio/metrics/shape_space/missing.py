"""Estimates of missing points by thin-plate spline (Gunz and others 2009). NaN is no point."""

import numpy as np

from gcm_studio.geometry.arrays import Bools
from gcm_studio.geometry.procrustes import Complexes
from gcm_studio.geometry.thin_plate import spline_weights
from gcm_studio.gui_priority import yielding_to_gui
from gcm_studio.metrics.shape_space.gpa import as_points

_FEWEST_POINTS = 3
_LEAST_WIDTH = 1e-3  # of their length: points in a line say nothing of what lies beside it


def can_estimate(present: Bools, reference: Complexes) -> bool:
    """Whether the points present, on the reference (points), fix a spline."""
    if present.sum() < _FEWEST_POINTS:
        return False
    known = as_points(reference[present] - reference[present].mean())
    length, width = np.linalg.svd(known, compute_uv=False)
    return bool(width > _LEAST_WIDTH * length)


def with_estimates(shapes: Complexes, reference: Complexes) -> Complexes:
    """Shapes (n, points), completed from the reference as it bends onto the points of each.

    Those that cannot be estimated stay as they are.

    >>> square = np.array([0, 1, 1 + 1j, 1j])
    >>> complex(with_estimates(np.array([[0, 2, np.nan, 3j]]), square)[0, 2].round(9))
    (2+3j)
    """
    filled, missing, points = shapes.copy(), np.isnan(shapes), as_points(reference)
    alike: dict[bytes, list[int]] = {}
    for row in np.flatnonzero(missing.any(axis=1)).tolist():
        alike.setdefault(missing[row].tobytes(), []).append(row)
    for rows in yielding_to_gui(alike.values()):
        lacking = missing[rows[0]]
        if can_estimate(~lacking, reference):
            weights = spline_weights(points[~lacking], points[lacking])
            filled[np.ix_(np.array(rows), lacking)] = shapes[rows][:, ~lacking] @ weights.T
    return filled
