"""The γ plots: how far along its curve each specimen is at each t."""

from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtWidgets import QGraphicsItem, QWidget

from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.correspondences.runs import ARCLENGTH
from gcm_studio.ui.compare.correspondences.comparison import MOST_SHOWN, Comparison, ShownRun
from gcm_studio.ui.compare.correspondences.page import Page
from gcm_studio.ui.core.theme import colours, translucent
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.widgets.controls import ElidedLabel, column, label, row
from gcm_studio.ui.widgets.plots.plot import new_plot, plot_pen
from gcm_studio.ui.widgets.segments import Segments

_FORMS = {"departure": "γ(t) − t", "gamma": "γ(t)"}


class GammaPlot(QWidget):
    def __init__(self, page: Page) -> None:
        super().__init__()
        self._workspace = page.workspace
        self._run: ShownRun | None = None
        self._t: Floats = np.empty(0)
        self._values: Floats = np.empty((0, 0))
        self.heading = ElidedLabel(role="heading")
        self.plot = new_plot("t, the shared parameter", "% of outline")
        self.plot.setXRange(0, 1, padding=0.02)
        self.all, self.chosen = pg.PlotCurveItem(), pg.PlotCurveItem()
        self.all.setSegmentedLineMode("on")
        self.all.setCacheMode(QGraphicsItem.CacheMode.DeviceCoordinateCache)
        for curve in (self.all, self.chosen):
            self.plot.addItem(curve)
        self.plot.scene().sigMouseClicked.connect(self._pick)
        self.setLayout(column(self.heading, self.plot, spacing=4))

    def show_run(self, run: ShownRun, values: Floats, reach: tuple[float, float]) -> None:
        self._run, self._values = run, values
        self._t = np.linspace(0, 1, values.shape[1])
        self.heading.setText(run.heading)
        joined = np.arange(values.size) % len(self._t) < len(self._t) - 1
        opacity = float(np.clip(2.5 / np.sqrt(len(values)), 0.12, 0.7))
        stroke = pg.mkPen(translucent(colours().muted, opacity))
        t = np.tile(self._t, len(values))
        self.all.setData(t, values.ravel(), connect=joined, pen=stroke, antialias=True)
        self.plot.setYRange(*reach, padding=0.03)
        self.highlight()

    def highlight(self) -> None:
        shape = self._run.aligned.row.get(self._workspace.item) if self._run else None
        self.chosen.setVisible(shape is not None)
        if shape is not None:
            stroke = plot_pen(colours().accent, 2.5)
            self.chosen.setData(self._t, self._values[shape], pen=stroke, antialias=True)

    def _pick(self, event: Any) -> None:
        if self._run is not None:
            point = self.plot.getViewBox().mapSceneToView(event.scenePos())
            at_t = np.array([np.interp(point.x(), self._t, one) for one in self._values])
            self._workspace.go_to(self._run.score.items[np.abs(at_t - point.y()).argmin()])


class GammaPage(Page):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        self.plots = [GammaPlot(self) for _ in range(MOST_SHOWN)]
        self.form = Segments(_FORMS)
        self.form.chosen.connect(self.refresh)
        key = "One line a specimen. Where it climbs fastest, the points lie furthest apart."
        plots = row(spacing=16)
        for plot in self.plots:
            plots.addWidget(plot, 1)
        self.setLayout(column(plots, row(label(key, "muted"), None, self.form), margin=12))

    def refresh(self) -> None:
        shown = self.comparison.shown
        values = [100 * run.aligned.travelled for run in shown]
        if self.form.choice == "departure":
            values = [one - np.linspace(0, 100, one.shape[1]) for one in values]
        low, high = min(one.min() for one in values), max(one.max() for one in values)
        for lane, plot in enumerate(self.plots):
            plot.setVisible(lane < len(shown))
            if lane < len(shown):
                plot.show_run(shown[lane], values[lane], (min(low, -1), max(high, 1)))

    def follow_item(self) -> None:
        for plot in self.plots:
            plot.highlight()

    def prompt(self) -> Prompt:
        if [run.name for run in self.comparison.shown] == [ARCLENGTH]:
            hint = "Choose another run, or run a method, to see how it spaces its points."
            return Prompt("In arclength every specimen has γ(t) = t, so all lines coincide", hint)
        name = self.workspace.study.items[self.workspace.item].name
        hint = (
            "γ is the way covered since point 1; arclength has γ(t) = t. Click a line to pick it."
        )
        return Prompt(f"γ of every specimen, with {name} in blue", hint)
