"""Percent of gcm left against the number of points or nodes."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gcm_studio.project.benchmark.plan import SWEPT
from gcm_studio.project.benchmark.table import BenchmarkTable
from gcm_studio.ui.core.theme import series_colour
from gcm_studio.ui.widgets.controls import label, row
from gcm_studio.ui.widgets.plots.plot import new_plot
from gcm_studio.ui.widgets.plots.plot_series import plot_series, series_character


class SweepPlots(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self.plots = {option: new_plot(option, "% left") for option in SWEPT}
        self._legend = label()
        self._legend.setTextFormat(Qt.TextFormat.RichText)
        self.setLayout(row(*self.plots.values(), self._legend))
        self.setToolTip("Where both options are swept, a point is the mean over the other one.")

    def show_column(self, table: BenchmarkTable, column: int) -> bool:
        """Returns whether anything was swept."""
        sweeps = {option: table.sweep(column, option) for option in SWEPT}
        names = list(dict.fromkeys(name for lines in sweeps.values() for name in lines))
        for option, plot in self.plots.items():
            plot.clear()
            plot.setVisible(bool(sweeps[option]))
            settings = sorted({setting for line in sweeps[option].values() for setting in line})
            plot.getAxis("bottom").setTicks([[(k, str(one)) for k, one in enumerate(settings)]])
            for name, line in sweeps[option].items():
                x = [settings.index(setting) for setting in line]
                plot_series(plot, names.index(name), x, list(line.values()))
        self._legend.setText("<br>".join(_key(index, name) for index, name in enumerate(names)))
        return bool(names)


def _key(index: int, name: str) -> str:
    colour, symbol = series_colour(index).name(), series_character(index)
    return f'<span style="color: {colour}">{symbol}</span> {html.escape(name)}'
