"""The thin-plate spline: the map of the plane through given pairs of points that bends least."""

import numpy as np

from gcm_studio.geometry.arrays import Floats


def spline_weights(controls: Floats, points: Floats) -> Floats:
    """Weights (m, k): where controls (k, 2) go to `targets`, points (m, 2) go to weights @ targets.

    Controls may coincide or lie in a line, which scipy's interpolator refuses.

    >>> square = np.array([[0.0, 0], [1, 0], [1, 1], [0, 1]])
    >>> (spline_weights(square, np.array([[0.5, 0.25]])) @ (2 * square)).round(9).tolist()
    [[1.0, 0.5]]
    """
    centre, size = controls.mean(axis=0), controls.std(axis=0).max()
    controls, points = (controls - centre) / size, (points - centre) / size

    def basis(at: Floats) -> Floats:
        squares = ((at[:, None] - controls) ** 2).sum(axis=2)
        return np.column_stack([squares * np.log(squares + 1e-300), np.ones(len(at)), at])

    top = basis(controls)
    system = np.vstack([top, np.hstack([top[:, -3:].T, np.zeros((3, 3))])])
    return np.asarray(np.linalg.lstsq(system, basis(points).T, rcond=1e-10)[0][:-3].T)
