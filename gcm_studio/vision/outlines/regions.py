"""Masks of one specimen: from a polygon, to a polygon, and against each other."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.vision.pyramid import Singles

_FINER = 4  # a polygon is drawn so many times as large, and then averaged


def coverage(vertices: Floats, shape: tuple[int, ...]) -> Singles:
    """The share of each pixel that lies inside a polygon.

    >>> coverage(np.array([[0, 0], [2, 0], [2, 1], [0, 1.0]]), (2, 3)).round().tolist()
    [[1.0, 1.0, 0.0], [0.0, 0.0, 0.0]]
    """
    fine = Image.new("L", (shape[1] * _FINER, shape[0] * _FINER))
    ImageDraw.Draw(fine).polygon((vertices * _FINER - 0.5).round().ravel().tolist(), fill=255)
    return np.asarray(fine.reduce(_FINER), np.float32) / np.float32(255)


def resized(
    plane: NDArray[Any], shape: tuple[int, ...], box: tuple[float, ...] | None = None
) -> Singles:
    """A plane, or the part of it in `box` (left, top, right, bottom), at another size."""
    image = Image.fromarray(plane.astype(np.float32, copy=False))
    part = None if box is None else (box[0], box[1], box[2], box[3])
    return np.asarray(image.resize((shape[1], shape[0]), Image.Resampling.BILINEAR, part))


def main_part(mask: Bools, weights: NDArray[Any] | None = None) -> Bools:
    """The connected part of the greatest area or total weight, with its holes filled."""
    from scipy import ndimage

    labels, count = ndimage.label(mask, np.ones((3, 3)))
    if not count:
        return mask
    totals = np.bincount(labels.ravel(), None if weights is None else weights.ravel())
    outside, _ = ndimage.label(np.pad(labels != totals[1:].argmax() + 1, 1, constant_values=True))
    return np.asarray(outside[1:-1, 1:-1] != outside[0, 0])


def depth(mask: Bools) -> Singles:
    """The distance from the edge of a mask: positive inside, and negative outside."""
    from scipy.ndimage import distance_transform_edt

    if mask.all() or not mask.any():
        return np.full(mask.shape, max(mask.shape) * (1 if mask.any() else -1), np.float32)
    inside, outside = distance_transform_edt(mask), distance_transform_edt(~mask)
    return np.asarray(np.where(mask, inside - 0.5, 0.5 - outside), np.float32)


def mask_iou(one: Bools, other: Bools) -> float:
    return int(np.count_nonzero(one & other)) / max(1, int(np.count_nonzero(one | other)))


def smoothed(planes: NDArray[Any], sigma: float) -> Singles:
    """Planes (..., rows, columns) under a Gaussian."""
    from scipy.ndimage import gaussian_filter, uniform_filter

    values = planes.astype(np.float32, copy=False)
    if sigma <= 3:
        return np.asarray(gaussian_filter(values, sigma, truncate=3, axes=(-2, -1)))
    for _ in range(2):  # two boxes are near enough, and cost the same at any size
        values = uniform_filter(values, int(1.22 * sigma) * 2 + 1, axes=(-2, -1))
    return values


def shape_at(shape: tuple[int, ...], side: float) -> tuple[int, int]:
    """The rows and columns of an image whose longer side is made `side`."""
    rows, columns = (max(8, round(n * side / max(shape[:2]))) for n in shape[:2])
    return rows, columns
