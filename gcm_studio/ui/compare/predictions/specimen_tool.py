"""One specimen's true and predicted landmarks, joined by lines. A drag corrects the truth."""

import numpy as np
from PySide6.QtCore import QLineF, Qt
from PySide6.QtGui import QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.predictions.pairing import PairedLandmarks
from gcm_studio.project.review.landmark_corrections import ItemCorrections
from gcm_studio.ui.canvas.drawing import draw_dot, draw_ring, pen, polygon
from gcm_studio.ui.canvas.tool import Pointer, Tool
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.compare.predictions.live_predictions import LivePredictions, ScoredRun
from gcm_studio.ui.core.theme import DARK, colours
from gcm_studio.ui.landmarks.landmark_layer import paint_landmarks

_DIAMOND = 6.0 * np.array([[0, -1], [1, 0], [0, 1], [-1, 0]])
_SQUARE = 4.0 * np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
_SECOND, _EXTRA = "#6fe3ff", "#e58cff"  # on images, so the same in both themes
_REACH = 12  # pixels


def paint_predictions(
    painter: QPainter, viewport: Viewport, scored: ScoredRun, item: str, landmark: str = ""
) -> None:
    """Of one landmark or all: a diamond joined to its truth, and a square for a second run."""
    runs = ((scored.second, _SQUARE, _SECOND), (scored.pairs, _DIAMOND, DARK.warning))
    for pairs, outline, colour in runs:
        if pairs is not None and item in pairs.items:
            ends = _ends(pairs, item, landmark)
            true, predicted = viewport.to_screen(ends[:, 0]), viewport.to_screen(ends[:, 1])
            lines = np.hstack([true, predicted])[~np.isnan(true[:, 0])]
            painter.setBrush(Qt.BrushStyle.NoBrush)
            for stroke in (pen(DARK.canvas, 3.0), pen(colour, 1.5)):
                painter.setPen(stroke)
                painter.drawLines([QLineF(*line) for line in lines.tolist()])
                for pixel in predicted:
                    painter.drawPolygon(polygon(pixel + outline))


def _paint_extras(painter: QPainter, viewport: Viewport, extras: Floats) -> None:
    """Small diamonds, which are joined to nothing."""
    points = extras.reshape(-1, 2)
    pixels = viewport.to_screen(points[~np.isnan(points[:, 0])])
    painter.setBrush(Qt.BrushStyle.NoBrush)
    for stroke in (pen(DARK.canvas, 2.0), pen(_EXTRA, 1.0)):
        painter.setPen(stroke)
        for pixel in pixels:
            painter.drawPolygon(polygon(pixel + 0.6 * _DIAMOND))


def _ends(pairs: PairedLandmarks, item: str, landmark: str) -> Floats:
    """The truth and the prediction (n, 2, 2) of the landmarks that have a prediction."""
    row = pairs.items.index(item)
    wanted = np.array([landmark in ("", one) for one in pairs.landmarks], np.bool_)
    ends = np.stack([pairs.truth[row], pairs.predicted[row]], axis=1)
    return np.asarray(ends[wanted & ~np.isnan(ends[:, 1, 0])])


class PairLayer:
    def __init__(self, live: LivePredictions) -> None:
        self._live, self._workspace = live, live.workspace

    def true_points(self) -> dict[str, Floats]:
        scored, item = self._live.scored, self._workspace.item
        if scored is None or item not in scored.row:
            return {}
        points = zip(scored.pairs.landmarks, scored.pairs.truth[scored.row[item]], strict=True)
        return {landmark: point for landmark, point in points if not np.isnan(point[0])}

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        scored, item, chosen = self._live.scored, self._workspace.item, self._workspace.landmark
        if scored is None or item not in scored.row:
            return
        _paint_extras(painter, viewport, scored.extras_beside(item))
        paint_predictions(painter, viewport, scored, item)
        pairs, points, unit = scored.pairs, self.true_points(), self._live.unit
        errors = scored.errors.distances.get(unit, pairs.distances)[scored.row[item]]
        remarks = dict.fromkeys(points, "")
        row = scored.row[item]
        for landmark, error, missing, confidence in zip(
            pairs.landmarks, errors, pairs.missing[row], pairs.confidences[row], strict=True
        ):
            if missing:
                remarks[landmark] = ": missing"
                draw_ring(painter, viewport.to_screen(points[landmark]), 7, colours().bad, 2)
            elif landmark == chosen and not np.isnan(error):
                remarks[landmark] = f": {scored.text(error, unit)}"
                remarks[landmark] += f", confidence {confidence:.2f}" if confidence >= 0 else ""
        for point in points.values():
            draw_dot(painter, viewport.to_screen(point), 3.5, colours().accent)
        landmarks, found = scored.study.landmarks, viewport.to_screen(_ends(pairs, item, "")[:, 1])
        paint_landmarks(
            painter, viewport, landmarks, points, chosen, remarks=remarks, clear_of=found
        )


class TruthDrag(Tool):
    """A click chooses a true landmark, and a drag overrides it."""

    def __init__(self, live: LivePredictions, layer: PairLayer) -> None:
        self._workspace, self._layer = live.workspace, layer
        self._held = ""
        self._pressed: Pointer | None = None

    def press(self, pointer: Pointer) -> None:
        self._held, self._pressed = self._under(pointer), pointer
        self._workspace.choose_landmark(self._held)

    def move(self, pointer: Pointer) -> None:
        if self._held and self._pressed:
            if self.magnified is not None or pointer.dragged_from(self._pressed):
                self.magnified = pointer.point
        else:
            shapes = Qt.CursorShape
            self.cursor = shapes.SizeAllCursor if self._under(pointer) else shapes.ArrowCursor

    def release(self, pointer: Pointer) -> None:
        self.move(pointer)
        workspace, landmark, point = self._workspace, self._held, self.magnified
        self.reset()
        if point is not None:
            corrections = ItemCorrections(workspace.study, workspace.item, workspace.annotator)
            workspace.apply(corrections.override(landmark, point))

    def reset(self) -> None:
        self._held, self._pressed, self.magnified = "", None, None

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if self.magnified is not None:
            draw_dot(painter, viewport.to_screen(self.magnified), 3.5, colours().accent)

    def _under(self, pointer: Pointer) -> str:
        gaps = {
            landmark: float(np.hypot(*(pointer.viewport.to_screen(point) - pointer.pixel)))
            for landmark, point in self._layer.true_points().items()
        }
        return min((one for one in gaps if gaps[one] <= _REACH), key=gaps.__getitem__, default="")
