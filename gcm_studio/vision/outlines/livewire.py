"""A path between two points that follows the strongest edge.

It is found on a coarse grid round the two points, and then moved across itself onto the edge at
full resolution. So its cost does not grow with the image.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve

_CELLS = 150  # along the longer side of the grid
_LEAST_MARGIN = 12.0  # pixels round the two points
_MARGIN_SHARE = 0.6  # of the distance between them
_COST_ON_EDGE = 0.02  # against 1 on flat ground
_PLACES_ACROSS = 25
_MOST_VERTICES = 500


def follow_edge(pixels: NDArray[Any], start: Floats, end: Floats) -> Floats:
    """Vertices (n, 2) from `start` to `end`, which are x, y."""
    from scipy.ndimage import gaussian_filter1d
    from skimage.graph import route_through_array

    gap = float(np.hypot(*(end - start)))
    ends = np.array([start, end])
    if gap < 3:
        return ends
    margin = max(_LEAST_MARGIN, _MARGIN_SHARE * gap)
    strength, origin, step = _edge_grid(
        pixels, ends.min(axis=0) - margin, ends.max(axis=0) + margin
    )
    if not strength.any():
        return ends
    last = np.array(strength.shape[::-1]) - 1
    first_cell, last_cell = np.clip(np.rint((ends - origin) / step), 0, last).astype(int)[:, ::-1]
    cost = _COST_ON_EDGE + (1 - strength / strength.max()) ** 4
    cells, _ = route_through_array(cost, tuple(first_cell), tuple(last_cell))
    rough = Curve([start, *(np.array(cells)[1:-1, ::-1] * step + origin), end], closed=False)
    count = int(np.clip(rough.length, 4, _MOST_VERTICES))
    path = rough.at(np.linspace(0, 1, count))
    path = gaussian_filter1d(path, 1.5 * step * count / rough.length, axis=0, mode="nearest")
    along = np.gradient(path, axis=0)
    across = along[:, ::-1] * (1, -1) / np.maximum(np.hypot(*along.T), 1e-9)[:, None]
    path = _onto_edge(pixels, path, across, reach=1.5 * step + 1)
    return np.vstack([start, path[1:-1], end])


def snap_to_edge(pixels: NDArray[Any], point: Floats, reach: float) -> Floats:
    """The place on a strong edge within `reach` pixels, or else `point` itself."""
    reach = max(reach, 2.0)
    strength, origin, step = _edge_grid(pixels, point - 3 * reach, point + 3 * reach)
    rows, columns = np.indices(strength.shape)
    places = np.stack([columns, rows], axis=-1).reshape(-1, 2) * step + origin
    distances = np.hypot(*(places - point).T) / reach
    scores = np.where(distances <= 1, strength.ravel() * (1 - 0.2 * distances), 0)
    if scores.max() <= 3 * np.median(strength):
        return point
    best = places[scores.argmax()]
    slopes = np.array([_sample(pixels, best + d) - _sample(pixels, best - d) for d in np.eye(2)])
    across = np.linalg.svd(slopes)[0][:, 0]
    snapped: Floats = _onto_edge(pixels, best[None], across[None], reach=step + 1.0)[0]
    return snapped


def _edge_grid(pixels: NDArray[Any], low: Floats, high: Floats) -> tuple[Floats, Floats, int]:
    """The strength of edges in a box, the x, y of its first cell, and the pixels a cell."""
    from scipy.ndimage import gaussian_gradient_magnitude

    size = np.array(pixels.shape[1::-1])
    left, top = np.clip(low, 0, size - 1).astype(int)
    right, bottom = np.clip(high + 1, 1, size).astype(int)
    step = max(1, -(-int(max(right - left, bottom - top)) // _CELLS))
    cells = np.nan_to_num(np.atleast_3d(pixels[top:bottom:step, left:right:step]).astype(float))
    cells -= cells[0, 0]
    squares = [gaussian_gradient_magnitude(plane, 1.0) ** 2 for plane in np.moveaxis(cells, 2, 0)]
    return np.sqrt(np.sum(squares, axis=0)), np.array([left, top]) + 0.5, step


def _sample(pixels: NDArray[Any], points: Floats) -> Floats:
    """Each channel (channels, ...) at points (..., 2)."""
    from scipy.ndimage import map_coordinates

    where = points.reshape(-1, 2).T[::-1] - 0.5
    planes = np.moveaxis(np.atleast_3d(pixels), 2, 0)
    values = [map_coordinates(p, where, np.float64, order=1, mode="nearest") for p in planes]
    return np.nan_to_num(np.reshape(values, (len(planes), *points.shape[:-1])))


def _onto_edge(pixels: NDArray[Any], path: Floats, across: Floats, reach: float) -> Floats:
    from scipy.ndimage import gaussian_filter, gaussian_filter1d, median_filter

    offsets = np.linspace(-reach, reach, _PLACES_ACROSS)
    values = _sample(pixels, path[:, None] + offsets[:, None] * across[:, None])
    slopes = gaussian_filter(np.gradient(values, axis=2), (0, 1, 1), mode="nearest")
    strength = np.linalg.norm(slopes, axis=0)
    weights = np.maximum(strength - 0.6 * strength.max(axis=1, keepdims=True), 0) + 1e-9
    shifts = median_filter(weights @ offsets / weights.sum(axis=1), 5, mode="nearest")
    moved: Floats = path + gaussian_filter1d(shifts, 1.0, mode="nearest")[:, None] * across
    return moved
