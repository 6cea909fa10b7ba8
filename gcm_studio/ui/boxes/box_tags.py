"""Where a box's tag goes, so that it hides no small object and no other tag."""

import numpy as np
from PySide6.QtCore import QRectF

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.boxes import areas

_MOST_HIDDEN = 0.08  # the share of any box that a tag may cover


class TagPlaces:
    """The room for tags on one screen."""

    def __init__(self, view: QRectF, rects: Floats) -> None:
        """`rects` (n, 4) are the boxes in sight, as left, top, width and height."""
        self._view, self._boxes = view, len(rects)
        # The boxes, and after them the tags, each with the area that a tag may take from it.
        self._corners = np.hstack([rects[:, :2], rects[:, :2] + rects[:, 2:]])
        self._allowed = _MOST_HIDDEN * areas(self._corners)

    def reserve(self, place: QRectF) -> None:
        corners = [place.left(), place.top(), place.right(), place.bottom()]
        self._corners = np.concatenate([self._corners, [corners]])
        self._allowed = np.concatenate([self._allowed, [0.0]])

    def take(
        self, box: QRectF, width: float, height: float, *, below: bool, needed: bool
    ) -> QRectF | None:
        """The first free place around a box. A tag that is `needed` may hide a box, if it must."""
        last_left, last_top = self._view.right() - width, self._view.bottom() - height
        tops = [box.top() - height, box.bottom(), box.top()]
        starts = [
            (max(0, min(left, last_left)), top)
            for left in (box.left() - 1, box.right() + 1 - width)
            for top in (tops[1:] + tops[:1] if below else tops)
            if 0 <= top <= last_top
        ]
        if not starts:
            return None
        x, y = np.array(starts).T[..., None]
        left, top, right, bottom = self._corners.T
        across = np.minimum(x + width, right) - np.maximum(x, left)
        down = np.minimum(y + height, bottom) - np.maximum(y, top)
        hides = np.maximum(across, 0) * down > self._allowed
        blocked = hides.any(axis=1)
        if needed and blocked.all():
            blocked = hides[:, self._boxes :].any(axis=1)
        if blocked.all():
            return None
        self.reserve(place := QRectF(*starts[int(blocked.argmin())], width, height))
        return place
