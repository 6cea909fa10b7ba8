"""Lengths, angles and areas of points (..., n, 2). A NaN point gives a NaN result."""

import numpy as np

from gcm_studio.geometry.arrays import Floats


def centroid_size(points: Floats) -> Floats:
    """The root of the summed squared distances from the centroid.

    >>> float(centroid_size(np.array([[0, 0], [1, 1], [2, 0], [1, -1]])))
    2.0
    """
    centred = points - points.mean(axis=-2, keepdims=True)
    return np.asarray(np.sqrt((centred**2).sum(axis=(-2, -1))))


def path_length(points: Floats) -> Floats:
    """
    >>> float(path_length(np.array([[0, 0], [3, 4], [3, 6]])))
    7.0
    """
    return np.asarray(np.linalg.norm(np.diff(points, axis=-2), axis=-1).sum(axis=-1))


def angle(points: Floats) -> Floats:
    """Degrees from 0 to 180: at the second of three points, or between two lines 1→2 and 3→4.

    A line of no length has no angle.

    >>> float(angle(np.array([[1, 0], [0, 0], [-1, 1]])))
    135.0
    """
    z = points[..., 0] + 1j * points[..., 1]
    first = z[..., 0] - z[..., 1] if z.shape[-1] == 3 else z[..., 1] - z[..., 0]
    turn = (z[..., -1] - z[..., -2]) * first.conj()
    return np.where(turn == 0, np.nan, np.abs(np.angle(turn, deg=True)))


def polygon_area(points: Floats) -> Floats:
    """The area inside a polygon that does not cross itself, whichever way it runs.

    >>> float(polygon_area(np.array([[0, 0], [0, 3], [4, 0]])))
    6.0
    """
    x, y = np.moveaxis(points - points[..., :1, :], -1, 0)
    return np.asarray(np.abs((x[..., :-1] * y[..., 1:] - x[..., 1:] * y[..., :-1]).sum(-1)) / 2)
