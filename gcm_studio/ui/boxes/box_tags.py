"""Where a box's tag goes, so that it hides no small object and no other tag."""

from PySide6.QtCore import QRectF

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.boxes import areas

_MOST_HIDDEN = 0.08  # the share of any box that a tag may cover


class TagPlaces:
    """The room for tags on one screen."""

    def __init__(self, view: QRectF, rects: Floats) -> None:
        """`rects` (n, 4) are the boxes in sight, as left, top, width and height."""
        self._view, self._corners = view, rects.copy()
        self._corners[:, 2:] += rects[:, :2]
        self._allowed = _MOST_HIDDEN * areas(self._corners)
        self.taken: list[QRectF] = []

    def take(
        self, box: QRectF, width: float, height: float, *, below: bool, needed: bool
    ) -> QRectF | None:
        """The first free place around a box. A tag that is `needed` may hide a box, if it must."""
        view = self._view
        tops = [box.top() - height, box.bottom(), box.top()]
        places = [
            place
            for left in (box.left() - 1, box.right() + 1 - width)
            for top in (tops[1:] + tops[:1] if below else tops)
            if view.contains(
                place := QRectF(max(0, min(left, view.right() - width)), top, width, height)
            )
            and not any(map(place.intersects, self.taken))
        ]
        found = next(filter(self._hides_nothing, places), places[0] if needed and places else None)
        if found is not None:
            self.taken.append(found)
        return found

    def _hides_nothing(self, place: QRectF) -> bool:
        low, high = (place.left(), place.top()), (place.right(), place.bottom())
        sides = self._corners[:, 2:].clip(low, high) - self._corners[:, :2].clip(low, high)
        return bool((sides[:, 0] * sides[:, 1] <= self._allowed).all())
