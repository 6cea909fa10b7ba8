"""The protocol editor's page of measurements."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem

from gcm_studio.model.records import Measurement
from gcm_studio.project.measurements.definitions import remove
from gcm_studio.report.measurement_tables import described
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.measurements.measurement_dialog import MeasurementDialog
from gcm_studio.ui.widgets.controls import button, icon_button, label, row
from gcm_studio.ui.widgets.panel import Panel

_WHEN_EMPTY = "Centroid size is always measured. Analyse > Measurements lists the values."


class MeasurementEditor(Panel):
    def __init__(self, workspace: Workspace, finish: Callable[[], object]) -> None:
        super().__init__("Edit measurements")
        self._workspace = workspace
        self._listed: list[Measurement] = []
        self.edit = icon_button("pencil-simple", "Edit this measurement", self._edit)
        self.remove = icon_button("trash", "Remove this measurement", self.remove_chosen)
        for one in (self.edit, self.remove):
            self.header.addWidget(one)
        self.list, self.definition = QListWidget(), label(role="muted", wrap=True)
        self.list.setAccessibleName("Measurements")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.add = button("Add a measurement…", self._add, symbol="plus")
        self.done = button("Done", finish, role="primary", tip="Start marking")
        self.body.addWidget(self.list, 1)
        self.body.addWidget(self.definition)
        self.body.addLayout(row(self.add, None, self.done))
        self.list.currentRowChanged.connect(self._show_chosen)
        self.list.doubleClicked.connect(self._edit)
        workspace.study_changed.connect(self._refresh)
        self._refresh()

    @property
    def chosen(self) -> Measurement | None:
        at = self.list.currentRow()
        return self._listed[at] if 0 <= at < len(self._listed) else None

    def remove_chosen(self) -> None:
        if one := self.chosen:
            self._workspace.try_apply(partial(remove, id_=one.id))

    def _add(self) -> None:
        MeasurementDialog(self, self._workspace).open()

    def _edit(self) -> None:
        if one := self.chosen:
            MeasurementDialog(self, self._workspace, one).open()

    def _refresh(self) -> None:
        """What was just added or edited becomes the chosen one."""
        before, listed = self._listed, list(self._workspace.study.catalogue.measurements.values())
        if listed != before:
            changed = (at for at, one in enumerate(listed) if one not in before)
            current = next(changed, min(self.list.currentRow(), len(listed) - 1))
            self._listed = listed
            self.list.clear()
            for one in listed:
                QListWidgetItem(one.name, self.list)
            self.list.setCurrentRow(current)
        self._show_chosen()

    def _show_chosen(self) -> None:
        one = self.chosen
        for part in (self.edit, self.remove):
            part.setEnabled(one is not None)
        self.definition.setText(described(self._workspace.study, one) if one else _WHEN_EMPTY)
