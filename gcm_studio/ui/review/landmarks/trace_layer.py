"""Everyone's traces, with their consensus and its SD across the curve."""

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter

from gcm_studio.geometry.curve import Curve
from gcm_studio.metrics.landmarks.trace_consensus import normals_at
from gcm_studio.model.study import Study
from gcm_studio.project.traces.curves import semilandmark_positions, trace_curve
from gcm_studio.project.traces.truth import CurveTruth, curve_truths
from gcm_studio.ui.canvas import loupe
from gcm_studio.ui.canvas.drawing import Captions, draw_dot, pen, polygon
from gcm_studio.ui.canvas.symbols import draw_symbol
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.core.theme import colours, series_colour, translucent
from gcm_studio.ui.widgets.numbers import length_text

_FADED = 0.3  # opacity


@dataclass(frozen=True)
class TraceLayer:
    truths: Mapping[str, CurveTruth] = field(default_factory=dict)
    traces: tuple[tuple[str, Curve, bool], ...] = ()  # annotator, curve, and whether it counts
    captions: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, study: Study, item: str) -> "TraceLayer":
        if item not in study.items:
            return cls()
        truths, record = curve_truths(study, item), study.items[item]
        counted = {trace: c for truth in truths.values() for trace, c in truth.traces.items()}
        traces = tuple(
            (trace.annotator, curve, trace in counted)
            for trace in study.data(item).traces
            if (curve := counted.get(trace) or trace_curve(study, trace))
        )
        captions = {id: truth.entry.name[:40] for id, truth in truths.items()}
        for id, truth in truths.items():
            if not np.isnan(truth.rms):
                captions[id] += f"  SD {length_text(truth.rms, record.scale, bool(record.image))}"
        return cls(truths, traces, captions)

    def paint(
        self, painter: QPainter, viewport: Viewport, symbols: Mapping[str, int], singled_out: str
    ) -> None:
        """A trace has its annotator's colour and symbol. It is dashed if it does not count."""
        for truth in self.truths.values():
            _paint_spread(painter, viewport, truth)
        for annotator, curve, counts in self.traces:
            painter.setOpacity(1.0 if singled_out in ("", annotator) else _FADED)
            number = symbols.get(annotator, 0)
            style = Qt.PenStyle.SolidLine if counts else Qt.PenStyle.DashLine
            painter.setPen(pen(series_colour(number), 1.4, style))
            painter.drawPolyline(polygon(viewport.to_screen(curve.path)))
            draw_symbol(painter, viewport.to_screen(curve.at(0.3 + 0.07 * (number % 7))), number, 4)
        painter.setOpacity(1.0)
        captions = Captions(painter, viewport.rect, [])
        for id, truth in self.truths.items():
            if len(truth.traces) != 1:
                painter.setPen(pen(colours().text, 1.0))
                painter.drawPolyline(polygon(viewport.to_screen(truth.curve.path)))
            for pixel in viewport.to_screen(truth.semilandmarks):
                draw_dot(painter, pixel, 2.5, colours().text)
            if viewport.width > loupe.SIDE:
                captions.draw(viewport.to_screen(truth.curve.at(0.5)), self.captions[id])


def _paint_spread(painter: QPainter, viewport: Viewport, truth: CurveTruth) -> None:
    if np.isnan(truth.rms):
        return
    along, period = np.linspace(0, 1, 100), 1 if truth.entry.closed else None
    sd = np.interp(along, semilandmark_positions(truth.entry), truth.sd, period=period)
    points, across = truth.curve.at(along), normals_at(truth.curve, along) * sd[:, None]
    painter.setPen(Qt.PenStyle.NoPen)
    painter.setBrush(translucent(colours().accent, 0.25))
    band = np.vstack([points + across, (points - across)[::-1]])
    painter.drawPolygon(polygon(viewport.to_screen(band)))
