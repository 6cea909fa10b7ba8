"""One class's precision against recall, with the interpolated envelope and the 11 points."""

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QWidget

from gcm_studio.metrics.detections.average_precision import ELEVEN_RECALLS
from gcm_studio.project.detections.findings import RankedTable, Verdict
from gcm_studio.ui.core.theme import colours, translucent
from gcm_studio.ui.widgets.controls import ElidedLabel, column
from gcm_studio.ui.widgets.plots.plot import key_row, new_plot, plot_key, plot_pen

_MOST_STEPS = 600  # more than the plot has pixels across


class PrecisionRecall(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.caption = ElidedLabel(role="heading")
        self.plot = new_plot("Recall", "Precision")
        self.plot.setRange(xRange=(0, 1), yRange=(0, 1), padding=0.04)
        self.plot.setMinimumHeight(150)
        for side in ("bottom", "left"):
            self.plot.getAxis(side).setTicks([[(n / 5, f"{n / 5:g}") for n in range(6)]])
        accent = colours().accent
        self.envelope = pg.PlotCurveItem(
            pen=plot_pen(accent, 2),
            fillLevel=0,
            brush=translucent(accent, 0.1),
            antialias=True,
        )
        self.measured = pg.PlotCurveItem(pen=plot_pen(colours().muted), antialias=True)
        self.points = pg.ScatterPlotItem(size=7, pen=colours().surface, brush=colours().warning)
        for item in (self.envelope, self.measured, self.points):
            self.plot.addItem(item)
        keys = key_row(
            plot_key("─ measured", colours().muted, "Precision and recall after each detection"),
            plot_key("▬ interpolated", accent, "The best precision at this recall or beyond"),
            plot_key("● 11 points", colours().warning, "Their mean is the AP of voc07"),
        )
        self.setLayout(column(self.caption, self.plot, keys, spacing=2))

    def show_table(self, ranked: RankedTable | None) -> None:
        for item in (self.envelope, self.measured, self.points):
            item.setData([], [])
        if ranked is None:
            self.caption.setText("Precision and recall")
            return
        score = ranked.scores.per_class[ranked.label]
        name = ranked.scores.study.classes[ranked.label].name
        if score.ap_at_iou is None:
            self.caption.setText(f"{name}: no true box, so no AP")
            return
        rules = ranked.scores.scoring.describe(at_iou=True)
        self.caption.setText(f"{name}: AP {score.ap_at_iou:.4f} ({rules})")
        self.points.setData(ELEVEN_RECALLS, ranked.eleven_points)
        hits = np.flatnonzero(ranked.verdict == Verdict.TRUE)
        if not hits.size:
            return
        hits = hits[np.unique(np.linspace(0, len(hits) - 1, _MOST_STEPS).round().astype(int))]
        steps = np.append(0.0, ranked.recall[hits]).repeat(2)[1:]
        self.envelope.setData(steps, np.append(ranked.interpolated[hits].repeat(2), 0.0))
        # Between two true positives the curve falls straight down, so its corners are enough.
        corners = np.unique([*hits, *np.maximum(hits - 1, 0), len(ranked.verdict) - 1])
        self.measured.setData(ranked.recall[corners], ranked.precision[corners])
