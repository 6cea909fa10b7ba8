"""The baseline method: points equally spaced along each curve."""

from collections.abc import Sequence

import numpy as np

from gcm_studio.correspondence.alignment import align
from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve


def arclength(curves: Sequence[Curve], points: int = 128) -> Floats:
    """Positions (curves, points) on curves that are all open or all closed.

    >>> bend = [[0, 0], [3, 0], [3, 1]]
    >>> arclength([Curve(bend, closed=False), Curve(bend[::-1], closed=False)], 3).tolist()
    [[0.0, 0.5, 1.0], [1.0, 0.5, 0.0]]
    """
    closed = curves[0].closed
    alignment = align(curves)
    t = np.linspace(0.0, 1.0, points, endpoint=not closed)
    positions: Floats = alignment.start[:, None] + alignment.way[:, None] * t
    return positions % 1.0 if closed else positions
