"""Compactness, specificity, generality and description length of every run, beside its gcm."""

from functools import partial

import numpy as np
import pyqtgraph as pg
from pyqtgraph.graphicsItems.ScatterPlotItem import drawSymbol
from PySide6.QtCore import QRectF
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSpinBox, QStyledItemDelegate, QStyleOptionViewItem

from gcm_studio.ui.compare.correspondences.comparison import Comparison, ShownRun
from gcm_studio.ui.compare.correspondences.page import Page
from gcm_studio.ui.compare.correspondences.runs_panel import DESCRIPTION_LENGTH
from gcm_studio.ui.compare.gcm.gcm_columns import run_gcm, run_names
from gcm_studio.ui.compare.gcm.gcm_figures import MEANINGS, figure_style
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.widgets.controls import column, label, row
from gcm_studio.ui.widgets.numbers import number_style
from gcm_studio.ui.widgets.plots.plot import new_plot
from gcm_studio.ui.widgets.plots.plot_series import plot_series, series_symbol
from gcm_studio.ui.widgets.table import Column, Index, Table

_MEASURES = {
    "compactness": "The variance in the first modes, of shapes scaled to a sum of squares of 1.",
    "specificity": (
        "The mean distance from a random shape of the model to the nearest real one, as a share "
        "of a shape's radius."
    ),
    "generality": (
        "The mean distance from a shape to its fit by the model of the others, as a share of a "
        "shape's radius."
    ),
}


class MeasuresPage(Page):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        self.runs: list[ShownRun] = []  # whose measures have been worked out
        self.plots = {name: new_plot("modes") for name in _MEASURES}
        plots = row(spacing=14)
        for name, meaning in _MEASURES.items():
            heading = label(name.capitalize(), "heading", tip=meaning)
            plots.addLayout(column(heading, self.plots[name], spacing=4), 1)
        self.table, self.modes = Table(), QSpinBox(minimum=1, value=5)
        self.modes.setAccessibleName("Modes")
        self.table.setItemDelegateForColumn(0, _Swatches(self))
        self.table.row_chosen.connect(self._choose)
        self.modes.valueChanged.connect(self._fill_table)
        above = row(label("All runs", "heading"), None, label("Modes", "muted"), self.modes)
        layout = column(plots, above, self.table, margin=12)
        layout.setStretch(0, 3)
        layout.setStretch(2, 2)
        self.setLayout(layout)
        self._worker = Latest(self)
        self._worker.done.connect(self._take)

    def refresh(self) -> None:
        self._worker.request(partial(_measure, list(self.comparison.runs.values())))

    def prompt(self) -> Prompt:
        hint = "Lower is better in each. Only gcm reads the landmarks, so the others can disagree."
        if not self.runs:
            return Prompt("Measuring…", hint)
        if len(self.runs) == 1:
            return Prompt("The measures of arclength", "Run a method to compare it with another.")
        runs = [run for run in self.runs if not run.score.notes]
        if not runs:
            return Prompt("The measures of every run", hint)
        if len(runs) < len(self.runs):
            hint += " Runs with * are not ranked."
        shortest = min(runs, key=lambda run: run.aligned.description_length).name
        title = f"Shortest description: {shortest}"
        if scored := [run for run in runs if run.score.terms]:
            best = min(scored, key=lambda run: run.score.geodesic_fraction.value or 0.0).name
            title = f"Lowest gcm: {best}. {title}"
        return Prompt(title, hint)

    def _take(self, runs: list[ShownRun]) -> None:
        self.runs = runs
        most = max(len(run.aligned.measures.compactness) for run in runs)
        ticks = [(modes, str(modes)) for modes in range(1, most + 1, 2 if most > 8 else 1)]
        for name, plot in self.plots.items():
            plot.clear()
            plot.getAxis("bottom").setTicks([ticks])
            for run in runs:
                values = getattr(run.aligned.measures, name)
                width = 2.8 if run in self.comparison.shown else 1.2
                plot_series(plot, run.order, np.arange(1, len(values) + 1), values, width=width)
        self.modes.setMaximum(most)
        self._fill_table()
        self.changed.emit()

    def _fill_table(self) -> None:
        runs, modes = self.runs, self.modes.value()
        scores = [run.score for run in runs]
        in_sds = np.array([score.mahalanobis.value for score in scores], dtype=np.float64)
        lengths = [run.aligned.description_length for run in runs]
        columns = [
            run_names(scores),
            run_gcm(scores),
            Column("Mahalanobis", in_sds, figure_style(in_sds) + " σ", MEANINGS["mahalanobis"]),
            Column("Description length", lengths, "{:,.1f}", DESCRIPTION_LENGTH),
        ]
        for name, meaning in _MEASURES.items():
            values = [getattr(run.aligned.measures, name)[:modes][-1] for run in runs]
            columns.append(Column(name.capitalize(), values, number_style(values), meaning))
        self.table.show_columns(columns)
        first = self.comparison.shown[:1]
        self.table.choose_row(next((k for k, run in enumerate(runs) if run in first), None))

    def _choose(self, row: int) -> None:
        self.comparison.choose(self.runs[row].name)


class _Swatches(QStyledItemDelegate):
    """Puts each run's symbol before its name, so that the table is the plots' legend."""

    def __init__(self, page: MeasuresPage) -> None:
        super().__init__(page)
        self._page = page

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        run = self._page.runs[self._page.table.rows_as_shown[index.row()]]
        area, indented = QRectF(option.rect), QStyleOptionViewItem(option)
        indented.rect = option.rect.adjusted(22, 0, 0, 0)
        super().paint(painter, indented, index)
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.translate(area.x() + 11, area.center().y())
        drawSymbol(painter, series_symbol(run.order), 11, pg.mkPen(None), pg.mkBrush(run.colour))
        painter.restore()


def _measure(runs: list[ShownRun]) -> list[ShownRun]:
    for run in runs:
        _ = run.aligned.measures  # it is cached, and too slow for the window's thread
    return runs
