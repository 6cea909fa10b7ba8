"""A path between two points that follows an edge or a ridge, and a point that snaps to an edge."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.reshaping import smoothed
from gcm_studio.vision.outlines.corridor import line_within, nearest_line, normals, sample

_CELLS = 150  # along the longer side of the grid
_PLACES_ACROSS = 25
_MOST_VERTICES = 500


def follow_edge(
    pixels: NDArray[Any],
    start: Floats,
    end: Floats,
    *,
    through: Floats | None = None,
    so_far: Floats | None = None,
) -> Floats:
    """Vertices (n, 2) from `start` to `end`, which are x, y.

    It keeps near the points `through`, or else the straight line, and prefers a line that looks
    like the one under `so_far`, which is a path in the same direction.
    """
    from scipy.ndimage import gaussian_filter1d

    rough = np.vstack([start, *([] if through is None else [through]), end])
    if np.hypot(*(end - start)) < 3:
        return np.array([start, end])
    is_long = so_far is not None and np.ptp(so_far, axis=0).max() > 5
    earlier = Curve(so_far, closed=False) if so_far is not None and is_long else None
    line = nearest_line(pixels, Curve(rough, closed=False), earlier)
    if line is None:
        return rough
    # Again round the line itself, which is now straight in the strip even where it is steep.
    found = _evened(line.path, 2.0)
    line = line_within(pixels, found, 4 * line.cell, found) or line
    found = _evened(line.path, 1.2)
    path = found.at(np.linspace(0, 1, int(np.clip(found.length / 2, 4, _MOST_VERTICES))))
    if not line.is_ridge:
        across = normals(gaussian_filter1d(path, 1.0, axis=0, mode="nearest"))
        path = _onto_edge(pixels, path, across, reach=1.5 * line.cell + 1)
    return np.vstack([start, path[1:-1], end])


def _evened(path: Floats, width: float) -> Curve:
    """Without the steps of the grid. `width` is in vertices."""
    return smoothed(curve := Curve(path, closed=False), width * curve.length / len(path))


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
    slopes = np.array([sample(pixels, best + d) - sample(pixels, best - d) for d in np.eye(2)])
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


def _onto_edge(pixels: NDArray[Any], path: Floats, across: Floats, reach: float) -> Floats:
    from scipy.ndimage import gaussian_filter, gaussian_filter1d, median_filter

    offsets = np.linspace(-reach, reach, _PLACES_ACROSS)
    values = sample(pixels, path[:, None] + offsets[:, None] * across[:, None])
    slopes = gaussian_filter(np.gradient(values, axis=2), (0, 1, 1), mode="nearest")
    strength = np.linalg.norm(slopes, axis=0)
    weights = np.maximum(strength - 0.6 * strength.max(axis=1, keepdims=True), 0) + 1e-9
    shifts = median_filter(weights @ offsets / weights.sum(axis=1), 5, mode="nearest")
    moved: Floats = path + gaussian_filter1d(shifts, 1.0, mode="nearest")[:, None] * across
    return moved
