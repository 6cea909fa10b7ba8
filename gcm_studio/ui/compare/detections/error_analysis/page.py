"""What the audit's pages share: when they refresh, their words, and tables of counts."""

from collections.abc import Collection, Sequence
from typing import NamedTuple, Protocol

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QResizeEvent, QShowEvent
from PySide6.QtWidgets import QHeaderView, QLayout, QStackedLayout, QWidget

from gcm_studio.metrics.detections.error_kinds import Outcome
from gcm_studio.project.detections.error_analysis.cases import Group
from gcm_studio.project.detections.error_analysis.errors import ERROR_TITLES, Audit
from gcm_studio.ui.compare.detections.error_analysis.live_audit import LiveAudit
from gcm_studio.ui.widgets.controls import frame
from gcm_studio.ui.widgets.panel import EmptyState
from gcm_studio.ui.widgets.plots.bar_table import BarTable
from gcm_studio.ui.widgets.table import Column

COUNT, SHARE = "{:,d}", "{:.3f}"
OUTCOME_WORDS = {**ERROR_TITLES, Outcome.TRUE: "True positive"}


class Counted(NamedTuple):
    words: str  # for its cases
    group: Group


COUNTED = {
    "TP": Counted("True positives", Outcome.TRUE),
    "FP": Counted("False positives", "false"),
    "Missed": Counted("Missed", "unfound"),
}
"""By the title of a column of `count_columns`."""


class Counts(Protocol):
    @property
    def true_positives(self) -> int: ...
    @property
    def false_positives(self) -> int: ...
    @property
    def misses(self) -> int: ...


def count_columns(rows: Collection[Counts], where: str) -> list[Column]:
    return [
        Column("TP", [each.true_positives for each in rows], COUNT, f"True positives {where}"),
        Column("FP", [each.false_positives for each in rows], COUNT, f"False positives {where}"),
        Column("Missed", [each.misses for each in rows], COUNT, f"True boxes not found {where}"),
    ]


class CountTable(BarTable):
    cell_clicked = Signal(int, str)  # a row as given, and the title of the column

    def __init__(self) -> None:
        super().__init__()
        self.setHorizontalScrollMode(self.ScrollMode.ScrollPerPixel)
        self.clicked.connect(self._announce_cell)

    def show_columns(self, columns: Sequence[Column]) -> None:
        super().show_columns(columns)
        self._keep_names_readable()

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._keep_names_readable()

    def fit_height(self, rows: int) -> None:
        header = self.horizontalHeader().sizeHint().height()
        self.setFixedHeight(header + rows * self.verticalHeader().defaultSectionSize() + 4)

    def _keep_names_readable(self) -> None:
        """Where large counts leave the names no room, the table scrolls sideways instead."""
        header, modes = self.horizontalHeader(), QHeaderView.ResizeMode
        if header.count() > 1 and header.sectionResizeMode(1) == modes.Fixed:
            room = self.viewport().width() - (header.length() - header.sectionSize(0))
            header.setSectionResizeMode(0, modes.Fixed)
            header.resizeSection(0, max(room, self.fontMetrics().horizontalAdvance("n" * 9)))

    def _announce_cell(self, index: QModelIndex) -> None:
        title = self.model().headerData(index.column(), Qt.Orientation.Horizontal)
        self.cell_clicked.emit(self.rows_as_shown[index.row()], title)


class AuditPage(QWidget):
    """Shows the latest audit, and does no work while it is hidden."""

    def __init__(self, audits: LiveAudit) -> None:
        super().__init__()
        self.audits = audits
        self._empty = EmptyState("magnifying-glass")
        self._stack = QStackedLayout(self)
        self._stack.addWidget(self._empty)
        audits.changed.connect(self.refresh)

    def set_content(self, layout: QLayout) -> None:
        self._stack.addWidget(frame(layout))

    def show_audit(self, audit: Audit) -> None:
        raise NotImplementedError

    def obstacle(self) -> str:
        """Why there is nothing to show, if that is so."""
        if self.audits.live.run is None:
            return "No detections yet. Choose File > Import, and give a detector's boxes."
        return "" if self.audits.audit else "Working…"

    def refresh(self) -> None:
        if self.isVisible():
            obstacle = self.obstacle()
            self._empty.text.setText(obstacle)
            self._stack.setCurrentIndex(0 if obstacle else 1)
            if self.audits.audit and not obstacle:
                self.show_audit(self.audits.audit)

    def showEvent(self, event: QShowEvent) -> None:
        self.refresh()
