"""Brings the specimen under review into sight."""

from collections.abc import Iterable

import numpy as np
from PySide6.QtCore import QPointF

from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.proposals.proposals import ItemProposals
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.canvas.viewport import Viewport

_SMALL = 0.28  # of the canvas's shorter side
_LOST = 0.15  # of the span: with so uncertain a proposal, the specimen may lie elsewhere


class Framing:
    """Zooms to a small specimen. Once the user has zoomed or panned, the view is theirs."""

    def __init__(self, canvas: Canvas) -> None:
        self._canvas = canvas
        self._chosen: Viewport | None = None

    def show(self, points: Iterable[Floats], proposals: ItemProposals) -> None:
        """A specimen that may be misplaced is shown with all of its image."""
        canvas = self._canvas
        from_image = any(each.radius is not None for each in proposals.landmarks.values())
        if not (canvas.fitted and from_image) or proposals.flag or proposals.uncertainty > _LOST:
            return
        places = np.array(list(points))
        size = np.ptp(canvas.viewport.to_screen(places), axis=0).max()
        if 0 < size < _SMALL * min(canvas.width(), canvas.height()):
            self._zoom_to(places)

    def follow(self, points: Iterable[Floats]) -> None:
        """After a refit, which may have moved points out of sight."""
        viewport, places = self._canvas.viewport, np.array(list(points))
        pixels = (QPointF(*pixel) for pixel in viewport.to_screen(places))
        if viewport == self._chosen and not all(map(viewport.rect.contains, pixels)):
            self._zoom_to(places)

    def _zoom_to(self, places: Floats) -> None:
        self._canvas.zoom_to(places)
        self._chosen = self._canvas.viewport
