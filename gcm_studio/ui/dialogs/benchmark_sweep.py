"""Percent of gcm left against the number of points or nodes."""

import html

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QWidget

from gcm_studio.project.benchmark.plan import SWEPT
from gcm_studio.project.benchmark.table import BenchmarkTable
from gcm_studio.ui.theme import series_colour
from gcm_studio.ui.widgets.controls import label, row
from gcm_studio.ui.widgets.plot import new_plot

_SYMBOLS = {"o": "●", "s": "■", "t1": "▲", "d": "◆", "t": "▼", "star": "★"}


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
        symbols = {name: list(_SYMBOLS)[k % len(_SYMBOLS)] for k, name in enumerate(names)}
        colours = {name: series_colour(k) for k, name in enumerate(names)}
        for option, plot in self.plots.items():
            plot.clear()
            plot.setVisible(bool(sweeps[option]))
            settings = sorted({setting for line in sweeps[option].values() for setting in line})
            plot.getAxis("bottom").setTicks([[(k, str(one)) for k, one in enumerate(settings)]])
            for name, line in sweeps[option].items():
                look = {"pen": colours[name], "symbolBrush": colours[name], "symbolPen": None}
                x = [settings.index(setting) for setting in line]
                plot.plot(x, list(line.values()), symbol=symbols[name], symbolSize=8, **look)
        keys = (
            f'<span style="color: {colours[name].name()}">{_SYMBOLS[symbols[name]]}</span> '
            + html.escape(name)
            for name in names
        )
        self._legend.setText("<br>".join(keys))
        return bool(names)
