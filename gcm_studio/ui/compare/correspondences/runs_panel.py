"""The runs, with gcm and description length side by side."""

import numpy as np
from PySide6.QtCore import Qt

from gcm_studio.ui.compare.benchmark.benchmark_dialog import open_benchmark
from gcm_studio.ui.compare.correspondences.comparison import Comparison
from gcm_studio.ui.compare.gcm.gcm_columns import bars_of, run_gcm, run_names, run_percents
from gcm_studio.ui.compare.gcm.gcm_figures import seeds_remark
from gcm_studio.ui.widgets.controls import button, icon_button, label
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.plots.bar_table import BarTable
from gcm_studio.ui.widgets.table import Column

DESCRIPTION_LENGTH = (
    "Description length: the cost of the run's shape model, which MDL methods lower. It reads no "
    "landmarks, so it can prefer a run whose gcm is worse."
)
_LEAST_ROWS = 4  # that there is room for, so that the panel below seldom moves
_NOTE_ROWS = 3
_AROUND_ROWS = 84  # pixels: margins, heading and column titles


class RunsPanel(Panel):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__("Runs")
        self._comparison, self._live = comparison, comparison.live
        self._names: list[str] = []
        self.table, self.notes = BarTable(), label(role="warning", wrap=True)
        self.table.setMinimumHeight(76)
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.remove = icon_button("trash", "Remove this run", self._live.remove_run)
        tip = "Rank the methods on this project and others, as in the paper's Table 1."
        self.benchmark = button("Benchmark…", self._benchmark, role="flat", symbol="table", tip=tip)
        self.header.addWidget(self.benchmark)
        self.header.addWidget(self.remove)
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self.notes)
        self.table.row_chosen.connect(self._choose)

    def refresh(self) -> None:
        scores, runs, chosen = self._live.snapshot.scores, self._comparison.runs, self._live.score
        self._names = list(scores)
        lengths = [
            runs[name].aligned.description_length if name in runs else np.nan for name in scores
        ]
        gcm = run_gcm(scores.values())
        columns = [
            run_names(scores.values()),
            gcm,
            run_percents(scores.values()),
            Column("DL", lengths, "{:,.1f}", DESCRIPTION_LENGTH),
        ]
        self.table.show_bars(columns, bars_of(gcm))
        self.table.choose_row(self._names.index(chosen.run.name) if chosen else None)
        self.remove.setEnabled(self._live.run_is_stored)
        remarks = (*chosen.notes, seeds_remark(chosen.without_seeds)) if chosen else ()
        self.notes.setText(" ".join(remarks).strip())
        self.notes.setVisible(bool(self.notes.text()))
        rows = max(len(scores), _LEAST_ROWS) + (_NOTE_ROWS if self.notes.text() else 0)
        self.setMaximumHeight(
            _AROUND_ROWS + rows * self.table.verticalHeader().defaultSectionSize()
        )

    def _choose(self, row: int) -> None:
        self._comparison.choose(self._names[row])

    def _benchmark(self) -> None:
        open_benchmark(self.window(), self._comparison.workspace)
