"""The protocol's measurements on the image, as the annotator's own marks give them."""

from functools import partial

import numpy as np
from PySide6.QtCore import QObject, QRectF, Qt
from PySide6.QtGui import QColor, QPainter

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.records import Measurement
from gcm_studio.project.landmarks.marking import ItemMarking
from gcm_studio.project.measurements.definitions import is_of_curve, power_of, unit_of
from gcm_studio.project.measurements.measuring import Marked, Measurer
from gcm_studio.project.measurements.table import relabelled_items
from gcm_studio.project.traces.tracing import ItemTracing
from gcm_studio.ui.canvas import loupe
from gcm_studio.ui.canvas.drawing import draw_polyline
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours, series_colour, translucent
from gcm_studio.ui.core.view import View
from gcm_studio.ui.core.view_options import ViewOptions
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.imported_marks.choice import MarksChoice

_MOST_LISTED, _MARGIN, _ARC_RADIUS = 16, 10, 22.0


def paint_measurement(painter: QPainter, one: Measurement, pixels: Floats, colour: QColor) -> None:
    """`pixels` are its landmarks, in order, or its curve."""
    lines = [pixels]
    if one.type == "angle" and len(pixels) == 4:
        lines = [pixels[:2], pixels[2:]]
    elif one.type == "angle" and len(pixels) == 3:
        first, second = (complex(*(end - pixels[1])) for end in pixels[::2])
        turns = np.angle(first) + np.linspace(0, np.angle(second * first.conjugate()), 16)
        lines.append(pixels[1] + _ARC_RADIUS * np.column_stack([np.cos(turns), np.sin(turns)]))
    elif one.type == "area":
        lines = [np.vstack([pixels, pixels[:1]])]
    for line in lines:
        draw_polyline(painter, line, colour, 1.5)


class MeasurementLayer(QObject):
    """Values are listed in a corner, where they cover no landmark's name."""

    def __init__(self, view: View) -> None:
        super().__init__(view)
        self._view, self._workspace = view, view.workspace
        self._options = view.workspace.shared(ViewOptions)
        self.listed: list[str] = []  # as last painted
        self._relabelled: frozenset[str] = frozenset()
        self._worker = Latest(self)
        self._worker.done.connect(self._take)
        view.workspace.study_changed.connect(self._find_relabelled)
        self._find_relabelled()

    def paint(self, painter: QPainter, viewport: Viewport) -> None:
        if viewport.width <= loupe.SIDE:
            return
        self.listed, workspace = [], self._workspace
        wanted = self._options["measurements"] and workspace.study.catalogue.measurements
        if wanted and workspace.item in workspace.study.items and not workspace.hides_hints:
            self._paint_marking(painter, viewport, workspace.shared(MarksChoice).marking())

    def _paint_marking(self, painter: QPainter, viewport: Viewport, marking: ItemMarking) -> None:
        study, item = marking.study, marking.item
        traces = ItemTracing(marking, self._workspace.annotator, self._workspace.repeat).traces
        marked = Marked.of(study, item, list(marking.marks.values()), list(traces.values()))
        measurer = Measurer(study, relabelled=item in self._relabelled)
        values, scale = measurer.values(study, [marked])[0], study.items[item].scale
        keys: list[QColor | None] = []
        for number, (one, value) in enumerate(zip(measurer.measurements, values, strict=True)):
            if np.isnan(value):
                continue
            path, colour = measurer.path(study, one, marked), series_colour(number)
            if path is not None and not (is_of_curve(one) and one.type == "area"):
                paint_measurement(painter, one, viewport.to_screen(path), colour)
                keys.append(colour)
            else:
                keys.append(None)
            size, unit = (
                value * (scale or 1.0) ** power_of(one),
                unit_of(one, "mm" if scale else "px"),
            )
            figure = f"{size:,.0f}" if size >= 1000 else f"{size:.4g}"
            self.listed.append(f"{one.name[:40]}: {figure} {unit}".replace(" °", "°").strip())
        if len(self.listed) > _MOST_LISTED:
            self.listed[_MOST_LISTED:] = [f"{len(keys) - _MOST_LISTED} more in Analyse"]
            keys[_MOST_LISTED:] = [None]
        if keys:
            self._paint_list(painter, keys)

    def _paint_list(self, painter: QPainter, keys: list[QColor | None]) -> None:
        font = painter.font()
        font.setPixelSize(12)
        painter.setFont(font)
        step = painter.fontMetrics().height() + 2
        width = max(map(painter.fontMetrics().horizontalAdvance, self.listed))
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(translucent(colours().surface, 0.88))
        painter.drawRoundedRect(QRectF(_MARGIN, _MARGIN, width + 38, step * len(keys) + 10), 6, 6)
        painter.setPen(QColor(colours().text))
        for row, (text, colour) in enumerate(zip(self.listed, keys, strict=True)):
            top = _MARGIN + 5 + row * step
            if colour is not None:
                painter.fillRect(QRectF(_MARGIN + 8, top + step / 2 - 1.5, 14, 3), colour)
            place = QRectF(_MARGIN + 28, top, width + 2, step)
            painter.drawText(place, Qt.AlignmentFlag.AlignVCenter, text)

    def _find_relabelled(self) -> None:
        study = self._workspace.study
        if study.catalogue.measurements and any(one.pair for one in study.landmarks.values()):
            self._worker.request(partial(relabelled_items, study))

    def _take(self, relabelled: frozenset[str]) -> None:
        if relabelled != self._relabelled:
            self._relabelled = relabelled
            self._view.canvas.redraw()
