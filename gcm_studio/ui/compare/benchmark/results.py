"""The benchmark dialog's results: the table, and below it the details of the chosen cell."""

import numpy as np
from PySide6.QtWidgets import QPlainTextEdit, QStackedWidget, QWidget

from gcm_studio.project.benchmark.scoring import FIGURES, GEODESIC, MAHALANOBIS
from gcm_studio.project.benchmark.table import BenchmarkTable
from gcm_studio.report import benchmark_wording as words
from gcm_studio.ui.compare.benchmark.grid import BenchmarkGrid
from gcm_studio.ui.compare.benchmark.sweep import SweepPlots
from gcm_studio.ui.core.preferences import Preferences
from gcm_studio.ui.widgets.controls import ElidedLabel, column, frame, label, row, tooltip
from gcm_studio.ui.widgets.panel import remember_shares, stacked
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.ui.widgets.table import Column, Table

_ABOUT_SIGMA = (
    "Errors in SDs of the marks. It needs two annotators on the same landmark and specimen."
)
_ABOUT_DIFFERENCE = "This row's percentage minus the chosen one's. Click any cell to choose it."


class BenchmarkResults(QWidget):
    def __init__(self) -> None:
        super().__init__()
        self._tables: dict[str, BenchmarkTable] = {}
        self.figure = Segments({key: name.capitalize() for key, name in FIGURES.items()})
        self.grid, self._signs = BenchmarkGrid(), label(role="muted", wrap=True)
        self.differences, self.sweep = Table(), SweepPlots()
        self.notes = QPlainTextEdit(readOnly=True)
        self._pages = {"differences": self.differences, "sweep": self.sweep, "notes": self.notes}
        self.tabs = Segments({key: key.capitalize() for key in self._pages})
        self._details, self.chosen = QStackedWidget(), ElidedLabel(role="heading")
        for page in self._pages.values():
            self._details.addWidget(page)
        heading = ElidedLabel("Percent of arclength's gcm that is left", "heading")
        above = column(row(heading, None, self.figure), self.grid, self._signs, margin=6)
        below = column(row(self.chosen, None, self.tabs), self._details, margin=6)
        splitter = stacked(frame(above), frame(below), sizes=(3, 2))
        remember_shares(splitter, Preferences(), "benchmark")
        self.setLayout(column(splitter))
        self.figure.chosen.connect(self._show_figure)
        self.tabs.chosen.connect(self._show_page)
        self.grid.currentCellChanged.connect(self._show_details)

    @property
    def table(self) -> BenchmarkTable:
        return self._tables[self.figure.choice]

    def show_tables(self, tables: dict[str, BenchmarkTable]) -> None:
        self._tables = tables
        self.figure.buttons[MAHALANOBIS].setEnabled(MAHALANOBIS in tables)
        self.figure.buttons[MAHALANOBIS].setToolTip(tooltip(_ABOUT_SIGMA))
        if self.figure.choice not in tables:
            self.figure.choose(GEODESIC)
        self._show_figure()

    def _show_figure(self) -> None:
        table = self.table
        self.grid.show_table(table)
        signs = [f"{sign} {meaning}" for sign, meaning in words.signs_used(table).items()]
        self._signs.setText("\n".join(["Lower is better. Raised numbers are ranks.", *signs]))
        self.notes.setPlainText("\n".join([*table.notes, f"{words.about_intervals(table)}."]))
        self.tabs.buttons["notes"].setText(
            f"Notes ({len(table.notes)})" if table.notes else "Notes"
        )
        self.grid.setCurrentCell(table.best(table.overall) or 0, 1 + table.overall)

    def _show_page(self, key: str) -> None:
        self.tabs.choose(key)
        self._details.setCurrentWidget(self._pages[key])

    def _show_details(self, chosen: int, place: int) -> None:
        if chosen < 0:
            return
        table = self.table
        shown = place - 1 if place - 1 in table.shown else table.overall
        own, name = table.rows[chosen].cells[shown], table.rows[chosen].entry.name
        spread = f" ({words.interval_text(own.percent)})" if own.percent else ""
        figure = f"{words.percent_text(own)}%{spread}" if own.percent else "no result"
        self.chosen.setText(f"{name}, {table.columns[shown]}: {figure}")
        self.differences.show_columns(_difference_columns(table, shown, chosen))
        swept = self.sweep.show_column(table, shown)
        self.tabs.buttons["sweep"].setVisible(swept)
        if not swept and self.tabs.choice == "sweep":
            self._show_page("differences")


def _difference_columns(table: BenchmarkTable, shown: int, chosen: int) -> list[Column]:
    """Every other row against the `chosen` one, in the table's column `shown`."""
    others, about = table.differences(shown, chosen), words.about_intervals(table)
    intervals = [one.interval or (np.nan, np.nan) for one in others.values()]
    return [
        Column("Method", [words.name_in(table, other, shown) for other in others]),
        Column("Against the chosen one", list(map(words.verdict, others.values())), tip=about),
        Column("Difference", [one.value for one in others.values()], "{:+.1f}", _ABOUT_DIFFERENCE),
        Column("95% from", [low for low, _ in intervals], "{:+.1f}", about),
        Column("95% to", [high for _, high in intervals], "{:+.1f}", about),
    ]
