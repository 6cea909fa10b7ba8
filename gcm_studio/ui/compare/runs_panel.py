"""The runs, with gcm and description length side by side."""

import numpy as np
from PySide6.QtCore import Qt

from gcm_studio.model.change import Change
from gcm_studio.model.records import RemovedRun
from gcm_studio.project.correspondences import ARCLENGTH
from gcm_studio.project.gcm_scores import RunScore
from gcm_studio.ui.compare.comparison import Comparison
from gcm_studio.ui.dialogs.benchmark_dialog import open_benchmark
from gcm_studio.ui.panels.gcm_figures import MEANINGS, seeds_remark
from gcm_studio.ui.widgets.bar_table import BarTable
from gcm_studio.ui.widgets.controls import button, icon_button, label
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.table import Column

DESCRIPTION_LENGTH = (
    "Description length: the cost of the run's shape model, which MDL methods lower. It reads no "
    "landmarks, so it can prefer a run whose gcm is worse."
)
ABOUT_STARS = "Click a run to show it. One with * has a note, which then appears under Runs."
_LEAST_ROWS = 4  # that there is room for, so that the panel below seldom moves


def starred(score: RunScore) -> str:
    return f"{score.run.name} *" if score.notes else score.run.name


class RunsPanel(Panel):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__("Runs")
        self._comparison, self._live = comparison, comparison.live
        self._names: list[str] = []
        self.table, self.notes = BarTable(), label(role="warning", wrap=True)
        self.table.setMinimumHeight(76)
        self.table.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.remove = icon_button("trash", "Remove the chosen run", self._remove)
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
        figures = [
            (
                score.geodesic_fraction.value,
                score.percent_of_arclength,
                runs[name].aligned.description_length if name in runs else None,
            )
            for name, score in scores.items()
        ]
        gcm, percents, lengths = np.array(figures, dtype=np.float64).reshape(-1, 3).T
        columns = [
            Column("Run", [starred(score) for score in scores.values()], tip=ABOUT_STARS),
            Column("gcm", gcm, "{:.2%}", MEANINGS["geodesic_fraction"]),
            Column("Of arcl.", percents, "{:,.1f}%", MEANINGS["percent_of_arclength"]),
            Column("DL", lengths, "{:,.1f}", DESCRIPTION_LENGTH),
        ]
        self.table.show_bars(columns, gcm)
        self.table.choose_row(self._names.index(chosen.run.name) if chosen else None)
        self.remove.setEnabled(chosen is not None and chosen.run.name != ARCLENGTH)
        remarks = (*chosen.notes, seeds_remark(chosen.without_seeds)) if chosen else ()
        self.notes.setText(" ".join(remarks).strip())
        self.notes.setVisible(bool(self.notes.text()))
        rows = max(len(scores), _LEAST_ROWS) + 1 + 3 * bool(self.notes.text())
        self.setMaximumHeight(60 + rows * self.table.verticalHeader().defaultSectionSize())

    def _choose(self, row: int) -> None:
        self._comparison.choose(self._names[row])

    def _benchmark(self) -> None:
        open_benchmark(self.window(), self._comparison.workspace)

    def _remove(self) -> None:
        if (score := self._live.score) is not None:
            name, workspace = score.run.name, self._comparison.workspace
            workspace.apply(Change(f"remove the run {name}", (RemovedRun(score.run.id),)))
            workspace.confirmed.emit(f"Removed the run {name}. Undo brings it back.")
