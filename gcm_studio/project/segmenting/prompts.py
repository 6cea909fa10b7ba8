"""What a user tells SAM of an object, and the part of the image that SAM is shown."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.boxes import Corners

_MOST_SHARE = 0.5  # of the image's longer side: a wider view gains too little for the wait
_MARGIN = 0.15  # of the view, on each side, so that a short pan needs no new embedding
_LEAST_SIDE = 256.0  # pixels: SAM's masks have as many cells
_REUSED_UP_TO = 1.6  # times the side of the crop that would be made


@dataclass(frozen=True, eq=False)
class Gesture:
    """A click, or a rough box, in the item's coordinates."""

    points: Floats  # (1, 2), or a box's opposite corners (2, 2)
    adds: bool = True

    @property
    def is_box(self) -> bool:
        return len(self.points) == 2


def holds(crop: Corners, points: Floats) -> bool:
    return bool(((points >= crop[:2]) & (points <= crop[2:])).all())


def crop_for_view(
    view: Floats, size: tuple[float, float], known: Iterable[Corners] = ()
) -> Corners | None:
    """The crop to embed for a view with these corners (2, 2). None stands for the whole image.

    SAM sees any image at 1024 pixels, so a small object needs a crop. A `known` one is preferred.

    >>> crop_for_view(np.array([[1000, 1000], [1400, 1200]]), (4000, 3000))
    (940.0, 840.0, 1460.0, 1360.0)
    """
    seen = np.sort(view, axis=0).clip(0, size)
    longer = float(np.ptp(seen, axis=0).max())
    side = max(longer * (1 + 2 * _MARGIN), _LEAST_SIDE)
    if max(longer, _LEAST_SIDE) > _MOST_SHARE * max(size) or not np.ptp(seen, axis=0).all():
        return None
    for crop in known:
        if holds(crop, seen) and max(np.subtract(crop[2:], crop[:2])) <= _REUSED_UP_TO * side:
            return crop
    sides = np.minimum(round(side), size)
    low = (seen.mean(axis=0) - sides / 2).round().clip(0, size - sides)
    return (float(low[0]), float(low[1]), float(low[0] + sides[0]), float(low[1] + sides[1]))
