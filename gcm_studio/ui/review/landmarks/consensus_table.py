"""The table of n, mean and SD for each specimen and landmark."""

import numpy as np
from PySide6.QtGui import QShowEvent

from gcm_studio.geometry.arrays import Ints
from gcm_studio.project.images.scales import length_unit
from gcm_studio.report.tables import style_for
from gcm_studio.ui.compare.gcm.live_gcm import LiveGcm
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.numbers import number_style
from gcm_studio.ui.widgets.panel import EmptyState, Panel
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.ui.widgets.table import Column, Table


class ConsensusTable(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Consensus")
        self._workspace, self._live = workspace, workspace.shared(LiveGcm)
        self._rows: Ints = np.arange(0)  # of each row of the table, in the truth's arrays
        self._columns: Ints = np.arange(0)
        self.scope = Segments({"item": "This specimen", "all": "All specimens"})
        self.header.addWidget(self.scope)
        self.table = Table()
        self._empty = EmptyState("table", "Nothing is marked here yet. Place landmarks in Mark.")
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self._empty, 1)
        self.scope.chosen.connect(self._refresh)
        self.table.row_chosen.connect(self._follow_row)
        self._live.scored.connect(self._refresh)
        workspace.item_changed.connect(self._follow_item)
        workspace.landmark_changed.connect(self._highlight)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        truth = self._live.snapshot.truth
        shown = (truth.n + truth.absent) > 0
        if self.scope.choice == "item":
            shown[np.arange(len(shown)) != truth.row.get(self._workspace.item, -1)] = False
        self._rows, self._columns = np.nonzero(shown)
        self.table.setVisible(len(self._rows) > 0)
        self._empty.setVisible(self._live.ready and not len(self._rows))
        self.table.show_columns(self._table_columns())
        self._highlight()

    def _table_columns(self) -> list[Column]:
        study, truth = self._live.snapshot.study, self._live.snapshot.truth
        cells = (self._rows, self._columns)
        specimens = np.array([item.name for item in study.items.values()], dtype=object)
        landmarks = np.array([one.name for one in study.landmarks.values()], dtype=object)
        items = list(study.items.values())
        shown, within = np.unique(self._rows, return_inverse=True)
        own_unit = "px" if all(items[row].image for row in shown) else "units"
        unit = length_unit((items[row] for row in shown), own_unit)
        x, y, sd = truth.x[cells], truth.y[cells], truth.sd[cells] * unit.factors[within]
        place = number_style(np.concatenate([x, y]), digits=5)
        columns = [
            Column("Specimen", specimens[self._rows]),
            Column("No.", self._columns + 1, "{:.0f}", "The landmark's number in the protocol."),
            Column("Landmark", landmarks[self._columns]),
            Column("n", truth.n[cells], "{:.0f}", "How many annotators placed it."),
            Column("Absent", truth.absent[cells], "{:.0f}", "How many annotators found it absent."),
            Column("Mean x", x, place, "The mean of the marks, in the specimen's coordinates."),
            Column("Mean y", y, place, "The mean of the marks, in the specimen's coordinates."),
            Column(
                f"SD, {unit.name}",
                sd,
                style_for(sd.tolist()),
                "The SD of the marks along the curve; for a free landmark, their RMS distance "
                f"from the mean. It needs two annotators. {unit.remark}".strip(),
            ),
        ]
        if not np.isnan(truth.position).all():
            along = "The mean, as a share of the curve's length from its first vertex."
            relative = "The SD as a share of the curve's length, to compare specimens of any size."
            columns += [
                Column("SD, outline", 100 * truth.sd_fraction[cells], "{:.3f}%", relative),
                Column("Position", 100 * truth.position[cells], "{:.2f}%", along),
            ]
        return columns

    def _follow_item(self) -> None:
        if self.scope.choice == "item":
            self._refresh()
        else:
            self._highlight()

    def _highlight(self) -> None:
        truth, workspace = self._live.snapshot.truth, self._workspace
        here = self._rows == truth.row.get(workspace.item, -1)
        found = np.flatnonzero(here & (self._columns == truth.column.get(workspace.landmark, -1)))
        self.table.choose_row(int(found[0]) if len(found) else None)

    def _follow_row(self, row: int) -> None:
        truth = self._live.snapshot.truth
        self._live.show_marks_at(truth.items[self._rows[row]], truth.landmarks[self._columns[row]])
