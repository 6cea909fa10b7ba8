"""Upright boxes, as arrays whose last axis is xmin, ymin, xmax, ymax."""

from collections.abc import Iterable
from itertools import chain

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats

Corners = tuple[float, float, float, float]


def between(x0: float, y0: float, x1: float, y1: float) -> Corners:
    """The box that has these two opposite corners.

    >>> between(4, 1, 2, 3)
    (2, 1, 4, 3)
    """
    return (min(x0, x1), min(y0, y1), max(x0, x1), max(y0, y1))


def as_array(boxes: Iterable[Corners]) -> Floats:
    """(n, 4), also where n is 0."""
    return np.fromiter(chain.from_iterable(boxes), np.float64).reshape(-1, 4)


def areas(boxes: Floats, pad: float = 0.0) -> Floats:
    """Width times height. A `pad` of 1 counts both edge pixels as inside, as Pascal VOC does."""
    return (boxes[..., 2] - boxes[..., 0] + pad) * (boxes[..., 3] - boxes[..., 1] + pad)


def iou(a: Floats, b: Floats, *, pad: float = 0.0, b_is_crowd: Bools | None = None) -> Floats:
    """Intersection over union, broadcast. Against a crowd, it is the share of `a` inside it.

    >>> a, b = np.array([0.0, 0, 9, 9]), np.array([5.0, 0, 9, 9])
    >>> float(iou(a, b, pad=1))
    0.5
    """
    width = np.minimum(a[..., 2], b[..., 2]) - np.maximum(a[..., 0], b[..., 0]) + pad
    height = np.minimum(a[..., 3], b[..., 3]) - np.maximum(a[..., 1], b[..., 1]) + pad
    shared = np.maximum(width, 0.0) * np.maximum(height, 0.0)
    own = areas(a, pad)
    union = own + areas(b, pad) - shared
    if b_is_crowd is not None:
        union = np.where(b_is_crowd, own, union)
    result: Floats = np.divide(shared, union, out=np.zeros_like(shared), where=shared > 0)
    return result
