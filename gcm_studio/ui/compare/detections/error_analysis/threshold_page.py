"""Precision, recall and F1 against the confidence, and each class's best threshold."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import Qt

from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.detections.error_analysis.cases import Selection
from gcm_studio.project.detections.error_analysis.errors import Audit
from gcm_studio.ui.compare.detections.confidence_bar import ConfidenceFigures, confidence_text
from gcm_studio.ui.compare.detections.error_analysis.live_audit import LiveAudit
from gcm_studio.ui.compare.detections.error_analysis.page import (
    COUNTED,
    SHARE,
    AuditPage,
    CountTable,
    count_columns,
)
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.widgets.controls import column, label
from gcm_studio.ui.widgets.plots.plot import key_row, new_plot, plot_key, plot_pen
from gcm_studio.ui.widgets.table import Column

_POINTS = 300


class ThresholdPage(AuditPage):
    def __init__(self, audits: LiveAudit) -> None:
        super().__init__(audits)
        self.bar, self.classes, self.plot = ConfidenceFigures(audits), CountTable(), new_plot()
        self.plot.setFixedHeight(130)
        self.plot.setYRange(0, 1, padding=0.06)
        self.plot.getAxis("left").setTicks([[(0, "0"), (0.5, "0.5"), (1, "1")]])
        pens = (
            plot_pen(colours().good, line=Qt.PenStyle.DashLine),
            plot_pen(colours().warning),
            plot_pen(colours().accent, 2),
        )
        self._curves = [pg.PlotCurveItem(pen=pen, antialias=True) for pen in pens]
        for curve in self._curves:
            self.plot.addItem(curve)
        pen, held = plot_pen(colours().text), plot_pen(colours().accent, 3)
        self._line = self.plot.addLine(x=0, pen=pen, hoverPen=held, movable=True)
        self._line.setCursor(Qt.CursorShape.SizeHorCursor)
        self._line.sigDragged.connect(self._follow_line)
        legend = key_row(
            plot_key("╌ precision", colours().good),
            plot_key("─ recall", colours().warning),
            plot_key("▬ F1", colours().accent),
            label("against confidence", "small"),
        )
        self.set_content(column(self.bar, self.plot, legend, self.classes, spacing=4))
        self.classes.cell_clicked.connect(self._open)
        audits.confidence_changed.connect(self.refresh)

    def show_audit(self, audit: Audit) -> None:
        confidence, overall = self.audits.confidence, audit.overall
        self.bar.show_audit(audit)
        self._line.setBounds((overall.confidence.min(initial=0), overall.confidence.max(initial=1)))
        self._line.setValue(confidence)
        self._line.setMovable(audit.scores.joined.run.scored)
        steps = np.searchsorted(-overall.confidence, -_spread(overall.confidence))
        found, kept = overall.found[steps], overall.kept[steps]
        heights = (found / kept, found / max(overall.truths, 1), overall.f1[steps])
        for curve, height in zip(self._curves, heights, strict=True):
            curve.setData(overall.confidence[steps], height)
        sweeps = (overall, *audit.sweeps)
        points = [each.at(confidence) for each in sweeps]
        f1 = np.array([point.f1 for point in points], dtype=float)
        has_scores = audit.scores.joined.run.scored
        best = [each.best.confidence if each.best and has_scores else np.nan for each in sweeps]
        at = "at this confidence"
        columns = [
            Column("Class", ["All classes", *audit.class_names]),
            Column("F1", f1, SHARE, f"F1 {at}"),
            *count_columns(points, at),
            Column("Best", best, SHARE, "The confidence with the highest F1. Click to use it."),
        ]
        self.classes.show_bars(columns, f1)

    def _follow_line(self) -> None:
        self.audits.choose_confidence(round(self._line.value(), 3))

    def _open(self, place: int, title: str) -> None:
        if (audit := self.audits.audit) is None:
            return
        if title == "Best" and (best := (audit.overall, *audit.sweeps)[place].best):
            self.audits.choose_confidence(best.confidence)
        elif title in COUNTED:
            count, confidence = COUNTED[title], self.audits.confidence
            number = place - 1 if place else None  # the first row is of all classes
            words = count.words if number is None else f"{count.words}: {audit.class_names[number]}"
            what = Selection(count.group, number, confidence=confidence)
            self.audits.open_cases(f"{words}, from {confidence_text(confidence)}", what)


def _spread(falling: Floats) -> Floats:
    """Evenly spaced confidences over the range of the scores."""
    return np.linspace(falling[0], falling[-1], _POINTS) if len(falling) else falling
