"""The outer edge of one object in a thresholded picture, finer than a pixel."""

from dataclasses import dataclass

import numpy as np

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.curve import Curve
from gcm_studio.tracing.shades import Plane, Shades, Threshold

_FEWEST_PIXELS = 4
_RIVAL_SHARE = 0.1  # another object counts if it has this share of the chosen one's area
_MANY_VERTICES = 2000
_THINNING_PIXELS = 0.1
_STAIR_SIGMA = 1.5  # vertices


@dataclass(frozen=True)
class Silhouette:
    curve: Curve  # closed, clockwise on the screen, from its topmost vertex
    rivals: int  # other objects of some size


def find_silhouette(shades: Shades, threshold: Threshold, at: Floats | None = None) -> Silhouette:
    """Of the object under the point `at`, or else of the largest. Holes are ignored."""
    from scipy import ndimage

    labels, count = ndimage.label(shades.inside(threshold), structure=np.ones((3, 3)))
    areas = np.zeros(count + 1, dtype=np.int64)
    for rows in np.array_split(labels, 16):  # bincount copies its input to 64 bits
        areas += np.bincount(rows.ravel(), minlength=count + 1)
    areas[0] = 0
    chosen = int(areas.argmax())
    if at is not None:
        column, row = np.floor(at).astype(int)
        on_picture = 0 <= row < labels.shape[0] and 0 <= column < labels.shape[1]
        chosen = int(labels[row, column]) if on_picture else 0
        if not chosen:
            raise StudioError("That is background. Click a tinted object, or move the threshold.")
    if not _FEWEST_PIXELS <= areas[chosen] < labels.size:
        raise StudioError("No object stands out from the background.")
    own = labels == chosen
    top, bottom = _span(own.any(axis=1))
    left, right = _span(own.any(axis=0))
    window = np.s_[top:bottom, left:right]
    vertices = _edge(shades.values[window] - np.float32(shades.level(threshold)), own[window])
    if shades.two_toned:
        vertices = _without_stairs(vertices)
    rivals = int((areas >= _RIVAL_SHARE * areas[chosen]).sum()) - 1
    return Silhouette(Curve(_tidied(vertices + np.array([left, top])), closed=True), rivals)


def _span(filled: Bools) -> tuple[int, int]:
    """With one spare pixel on each side, where the picture has one."""
    indices = np.flatnonzero(filled)
    return max(int(indices[0]) - 1, 0), int(indices[-1]) + 2


def _edge(from_level: Plane, own: Bools) -> Floats:
    from scipy import ndimage
    from skimage.measure import find_contours

    # The padding mirrors the border's shades, so an object that is cut off ends on the border.
    gaps, _ = ndimage.label(np.pad(~own, 1, constant_values=True))
    field = np.pad(np.maximum(np.abs(from_level), 1e-6), 1, mode="edge")
    np.negative(field, out=field, where=gaps == gaps[0, 0])
    contour: Floats = max(find_contours(field, 0.0, fully_connected="high"), key=len)
    return contour[:-1, ::-1] - 0.5


def _without_stairs(vertices: Floats) -> Floats:
    """A two-toned edge is known to half a pixel, and its stairs would add 5% to the length."""
    from scipy.ndimage import gaussian_filter1d

    shift = gaussian_filter1d(vertices, _STAIR_SIGMA, axis=0, mode="wrap") - vertices
    eased: Floats = vertices + shift / np.maximum(2 * np.hypot(*shift.T), 1.0)[:, None]
    return eased


def _tidied(vertices: Floats) -> Floats:
    from skimage.measure import approximate_polygon

    vertices = vertices.round(3)
    vertices = vertices[(vertices != np.roll(vertices, 1, axis=0)).any(axis=1)]
    if len(vertices) < 3:
        raise StudioError("No object stands out from the background.")
    x, y = vertices.T
    if (x * np.roll(y, -1) - y * np.roll(x, -1)).sum() < 0:
        vertices = vertices[::-1]
    vertices = np.roll(vertices, -np.lexsort(vertices.T)[0], axis=0)
    if len(vertices) > _MANY_VERTICES:
        vertices = approximate_polygon(vertices, _THINNING_PIXELS)
    return vertices
