"""A table with a row of figures for each value of a field, worked out only while it shows."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QModelIndex, QTimer
from PySide6.QtGui import QHideEvent, QShowEvent
from PySide6.QtWidgets import QWidget

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.fields import Condition, items_by_value
from gcm_studio.model.study import Study
from gcm_studio.text import quoted
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.subset_popup import NO_VALUE
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import column, label, row
from gcm_studio.ui.widgets.plots.bar_table import BarTable
from gcm_studio.ui.widgets.table import Column

MOST_VALUES = 100
_PAUSE_MILLISECONDS = 250  # after an edit, so that the live score comes first


@dataclass(frozen=True)
class ValueRows:
    field: str
    values: list[str]
    columns: Sequence[Column]
    bars: Floats
    note: str = ""
    within: Sequence[Condition] = ()  # what limits the rows while no subset is chosen


Measure = Callable[[Study, str], ValueRows]
"""Gives the rows of a study by one field, on a worker."""


class ByField(QWidget):
    def __init__(self, workspace: Workspace, measure: Callable[[], Measure]) -> None:
        """`measure` is called on the window's thread for each new table."""
        super().__init__()
        self._workspace, self._measure = workspace, measure
        self.rows: ValueRows | None = None
        self.field = Chooser("The field that gives the rows", compact=True)
        self.table, self.note = BarTable(), label(role="muted", wrap=True)
        self.setLayout(column(row(label("By"), self.field, None), self.note, self.table, spacing=6))
        self._worker = Latest(self, catch=StudioError)
        self._worker.done.connect(self._show)
        self._worker.failed.connect(self._refuse)
        self._pause = QTimer(self, singleShot=True, interval=_PAUSE_MILLISECONDS)
        self._pause.timeout.connect(self._request)
        self.field.chosen.connect(self._request)
        self.table.clicked.connect(self._narrow)
        self.table.activated.connect(self._narrow)
        workspace.study_changed.connect(self.refresh)

    def showEvent(self, event: QShowEvent) -> None:
        self._request()

    def hideEvent(self, event: QHideEvent) -> None:
        self._pause.stop()
        self._worker.drop()

    def refresh(self) -> None:
        if self.isVisible():
            self._worker.drop()
            self.table.setEnabled(False)
            self._pause.start()

    def _request(self) -> None:
        study, names, first = (
            self._workspace.subset,
            self._workspace.field_names,
            not self.field.choice,
        )
        self.field.offer(names)
        if first:  # the field that divides the items into the fewest groups
            sizes = {name: len(items_by_value(study, name)) for name in names}
            self.field.choose(
                min(names, key=lambda name: (sizes[name] < 2, sizes[name]), default="")
            )
        self.table.setEnabled(False)
        if self.rows is None:
            self.note.setText("Working…")
        self._worker.request(partial(_rows, self._measure(), study, self.field.choice))

    def _show(self, rows: ValueRows) -> None:
        self.rows = rows
        values = Column(rows.field, [value or NO_VALUE for value in rows.values])
        self.table.show_bars([values, *rows.columns], rows.bars)
        self.table.setEnabled(True)
        self.note.setText(f"{rows.note} Click a row to make it the subset.".strip())

    def _refuse(self, error: StudioError) -> None:
        self.rows = None
        self.table.show_columns(())
        self.note.setText(str(error))

    def _narrow(self, index: QModelIndex) -> None:
        if rows := self.rows:
            value = rows.values[self.table.rows_as_shown[index.row()]]
            others = [
                one
                for one in self._workspace.subset.conditions or rows.within
                if one[0] != rows.field
            ]
            self._workspace.choose_subset([*others, (rows.field, value)])


def _rows(measure: Measure, study: Study, field: str) -> ValueRows:
    if (count := len(items_by_value(study, field))) > MOST_VALUES:
        raise StudioError(
            f"The field {quoted(field)} has {count:,} values, and the limit is {MOST_VALUES}. "
            "Choose another field, or a subset."
        )
    return measure(study, field)
