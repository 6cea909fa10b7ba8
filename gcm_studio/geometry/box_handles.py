"""Where a pointer takes hold of a box, and what dragging it there does."""

from typing import NamedTuple

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.boxes import Corners, areas, between


class BoxHandle(NamedTuple):
    """Which edges follow the pointer: -1 the low one, 1 the high one, 0 neither."""

    x: int
    y: int


WHOLE = BoxHandle(0, 0)


def handle_at(box: Corners, x: float, y: float, reach: float) -> BoxHandle | None:
    """The corner or edge within reach, `WHOLE` elsewhere inside, and None outside.

    >>> handle_at((0, 0, 90, 90), 89, 40, reach=5)
    BoxHandle(x=1, y=0)
    """
    xmin, ymin, xmax, ymax = box
    if not (xmin - reach <= x <= xmax + reach and ymin - reach <= y <= ymax + reach):
        return None

    def side(low: float, high: float, at: float) -> int:
        inward = min(reach, (high - low) / 4)  # a small box keeps a middle to move it by
        return -1 if at <= low + inward else int(at >= high - inward)

    return BoxHandle(side(xmin, xmax, x), side(ymin, ymax, y))


def box_at(boxes: Floats, x: float, y: float, reach: float) -> int | None:
    """The box whose outline is nearest and within reach, or else the smallest around the point."""
    outside = np.maximum(boxes[:, :2] - (x, y), (x, y) - boxes[:, 2:]).max(axis=1)
    near = np.flatnonzero(outside <= reach)
    if not near.size:
        return None
    nearest = near[np.abs(outside[near]).argmin()]
    if abs(outside[nearest]) <= reach:
        return int(nearest)
    return int(near[areas(boxes[near]).argmin()])


def dragged(
    box: Corners, handle: BoxHandle, dx: float, dy: float, within: Corners | None
) -> Corners:
    """The box after a drag, which takes no edge further outside `within` than it was.

    >>> dragged((10, 10, 20, 20), WHOLE, -15, 5, within=(0, 0, 100, 100))
    (0, 15, 10, 25)
    """
    edges = list(box)
    for axis, (side, step) in enumerate(zip(handle, (dx, dy), strict=True)):
        moving = [axis, axis + 2] if handle == WHOLE else {-1: [axis], 0: [], 1: [axis + 2]}[side]
        if moving and within:
            step = max(step, min(within[axis] - box[moving[0]], 0))
            step = min(step, max(within[axis + 2] - box[moving[-1]], 0))
        for edge in moving:
            edges[edge] += step
    return between(*edges)


def common_step(boxes: Floats, dx: float, dy: float, within: Corners | None) -> tuple[float, float]:
    """As much of a step as boxes (n, 4) can take together, by the rule of `dragged`.

    >>> common_step(np.array([[10.0, 10, 20, 20], [5, 50, 9, 60]]), -15, 5, (0, 0, 100, 100))
    (-5.0, 5.0)
    """
    step = np.array([dx, dy], dtype=float)
    if within:
        least = np.minimum(within[:2] - boxes[:, :2].min(axis=0), 0)
        step = step.clip(least, np.maximum(within[2:] - boxes[:, 2:].max(axis=0), 0))
    return float(step[0]), float(step[1])
