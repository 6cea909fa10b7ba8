"""gcm and description length by iteration, side by side."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtWidgets import QWidget

from gcm_studio.project.correspondences.convergence import TracePoint
from gcm_studio.ui.compare.gcm.gcm_figures import MEANINGS
from gcm_studio.ui.widgets.controls import ElidedLabel, column, label, row, tooltip
from gcm_studio.ui.widgets.numbers import number_style
from gcm_studio.ui.widgets.plots.plot import new_plot
from gcm_studio.ui.widgets.plots.plot_series import plot_series

_START = " Iteration 0 is arclength, or the run that the method starts from."
_ABOUT_LENGTH = (
    "The description length of the shape model, which the MDL methods lower. It can fall while "
    "gcm rises: a simpler model is not always a truer one."
)


class TracePlots(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.gcm = _Trace("gcm, % of outline", MEANINGS["geodesic_fraction"] + _START, 0)
        self.length = _Trace("Description length", _ABOUT_LENGTH + _START, 1)
        self.setLayout(row(self.gcm, self.length, spacing=10))

    def show_points(self, points: Sequence[TracePoint]) -> None:
        iterations = [point.iteration for point in points]
        self.gcm.show_values(iterations, [100 * point.gcm for point in points])
        self.length.show_values(iterations, [point.description_length for point in points])


class _Trace(QWidget):
    def __init__(self, title: str, tip: str, series: int) -> None:
        super().__init__()
        self.setToolTip(tooltip(tip))
        self.figure = ElidedLabel(role="heading")
        self._plot = new_plot("iteration")
        self._plot.setMinimumSize(120, 110)
        self._plot.setMaximumHeight(150)
        self.line = plot_series(self._plot, series, [], [], size=4)
        self.setLayout(column(label(title, "muted"), self.figure, self._plot, spacing=2))

    def show_values(self, iterations: list[int], values: list[float]) -> None:
        if not values or np.isnan(values[0]):
            self.figure.setText("No marks to score by" if values else "…")
            self.line.setData([], [])
            return
        style = number_style(values)
        self.figure.setText(f"{style.format(values[0])} → {style.format(values[-1])}")
        self.line.setData(iterations, values)
        ticks = sorted({0, iterations[-1] // 2, iterations[-1]})
        self._plot.getAxis("bottom").setTicks([[(tick, str(tick)) for tick in ticks]])
        self._plot.setXRange(0, max(iterations[-1], 1), padding=0.1)
