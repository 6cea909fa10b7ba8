"""The page of Analyse that lists the protocol's measurements, and every specimen's values."""

from functools import partial

from PySide6.QtCore import QModelIndex
from PySide6.QtWidgets import QHeaderView

from gcm_studio.model.records import Measurement
from gcm_studio.model.study import Study
from gcm_studio.project.measurements.definitions import CENTROID_SIZE, is_of_curve, remove
from gcm_studio.project.measurements.table import MeasurementCache, MeasurementTable
from gcm_studio.report.measurement_tables import described, specimen_columns, summary_columns
from gcm_studio.report.tables import Series
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.compare.gcm.live_gcm import REVIEW_VIEW
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.exporting.export_dialog import show_export
from gcm_studio.ui.measurements.measurement_dialog import MeasurementDialog
from gcm_studio.ui.widgets.controls import button, column, frame, icon_button, label, row
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.ui.widgets.table import Column, Table

_NOTHING = "Nothing can be measured yet. Mark a specimen's landmarks in Mark."
_NAME_WIDTH = 220  # pixels


class MeasurementsView(View):
    shows_items = steps_items = False

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.result: MeasurementTable | None = None
        self._cache, self._measured = MeasurementCache(), workspace.subset
        self.units = Segments({"mm": "Millimetres", "px": "Pixels"})
        self.export = button("Export…", self._export, symbol="export", tip="With the fields")
        self.table, self.remarks = Table("Measuring…"), label(role="muted", wrap=True)
        layout = column(row(self.units, None, self.export), self.table, self.remarks, margin=12)
        self.centre = frame(layout, "panel")
        self.side = panel = Panel("Measurements")
        self.summary, self.definition = Table(), label(role="muted", wrap=True)
        self.add = button("Add…", self._add, role="primary", tip="Add one to the protocol")
        self.edit = icon_button("pencil-simple", "Edit this measurement", self._edit)
        self.remove = icon_button("trash", "Remove this measurement", self._remove)
        for one in (self.edit, self.remove, self.add):
            panel.header.addWidget(one)
        panel.body.addWidget(self.summary, 1)
        panel.body.addWidget(self.definition)
        self._worker = Latest(self)
        self._worker.done.connect(self._take)
        self.units.chosen.connect(self.enter)
        self.summary.row_chosen.connect(self._show_chosen)
        self.summary.doubleClicked.connect(self._edit)
        self.table.activated.connect(self._open)
        self.table.clicked.connect(self._open)
        workspace.study_changed.connect(self.enter)
        self._show_chosen()

    def enter(self) -> None:
        if self.active:
            study = self.workspace.subset
            self.units.setVisible(any(item.scale for item in study.items.values()))
            units = "px" if self.units.choice == "px" else None
            self._worker.request(partial(self._measure, study, units))

    def prompt(self) -> Prompt:
        hint = "Add a distance, angle, ratio, curve length or area."
        if self.workspace.study.catalogue.measurements:
            hint = "Click a value to see the marks behind it."
        return Prompt("Measurements", hint)

    def _measure(self, study: Study, units: str | None) -> tuple[Study, MeasurementTable]:
        return study, self._cache.of(study, units)

    def _take(self, measured: tuple[Study, MeasurementTable]) -> None:
        self._measured, self.result = measured
        self.table.if_empty = _NOTHING
        self.table.show_columns(_columns(specimen_columns(*measured)))
        header = self.table.horizontalHeader()
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Interactive)
        header.resizeSection(0, _NAME_WIDTH)
        self.summary.show_columns(_columns(summary_columns(*measured)[:3]))
        self.remarks.setText("\n".join(self.result.remarks))
        self.export.setEnabled(bool(self.result.items))
        self._show_chosen()

    @property
    def _chosen(self) -> Measurement | None:
        chosen = self.summary.chosen_row
        return None if self.result is None or chosen is None else self.result.measurements[chosen]

    def _show_chosen(self) -> None:
        one = self._chosen
        for part in (self.edit, self.remove):
            part.setEnabled(one is not None and one is not CENTROID_SIZE)
        self.definition.setText(described(self._measured, one) if one else "")

    def _add(self) -> None:
        MeasurementDialog(self.side, self.workspace).open()

    def _edit(self) -> None:
        if (one := self._chosen) and one is not CENTROID_SIZE:
            MeasurementDialog(self.side, self.workspace, one).open()

    def _remove(self) -> None:
        if (one := self._chosen) and one.id in self.workspace.study.catalogue.measurements:
            self.workspace.try_apply(partial(remove, id_=one.id))

    def _export(self) -> None:
        show_export(self.side, self.workspace, "measurements")

    def _open(self, index: QModelIndex) -> None:
        if self.result is None:
            return
        item = self.result.items[self.table.rows_as_shown[index.row()]]
        titles = (
            self.table.model().headerData(k, self.table.horizontalHeader().orientation())
            for k in range(1, index.column() + 1)
        )
        one = self.result.measurements[max(sum(title != "SD" for title in titles) - 1, 0)]
        landmark = one.parts[0] if one.parts and not is_of_curve(one) else None
        self.workspace.go_to(item, landmark, view=REVIEW_VIEW)


def _columns(series: list[Series]) -> list[Column]:
    return [Column(one.title, one.values, one.style, one.meaning) for one in series]
