"""The panel under Review's canvas: outliers or disagreements, corrections, and their buttons."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from gcm_studio.model.change import Change
from gcm_studio.model.study import Study
from gcm_studio.project.review.correction_list import ListedCorrection, list_corrections
from gcm_studio.project.review.outliers.finder import OutlierFinder
from gcm_studio.project.review.outliers.outlier import Outlier
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.subset_bar import CoverageLine
from gcm_studio.ui.review.conflicts_dialog import ConflictsDialog
from gcm_studio.ui.review.outlier_table import OutlierTable
from gcm_studio.ui.widgets.controls import button, row, tooltip
from gcm_studio.ui.widgets.panel import EmptyState, Panel
from gcm_studio.ui.widgets.segments import Segments


@dataclass(frozen=True)
class _QueueContents:
    outliers: list[Outlier]
    corrections: list[ListedCorrection]


class OutlierQueue(Panel):
    outlier_chosen = Signal(Outlier)
    correction_chosen = Signal(ListedCorrection)
    changed = Signal()  # the outliers, or the chosen one

    def __init__(
        self,
        workspace: Workspace,
        task: str,
        details: Panel,
        commands: Mapping[str, tuple[Callable[[], object], str]],
    ) -> None:
        """`details` is the third page. `commands` gives each button's action and tooltip."""
        super().__init__("")
        self._workspace, self._task, self._details = workspace, task, details
        self._title = "Disagreements" if task == "boxes" else "Outliers"
        self.outliers: list[Outlier] = []
        self.corrections: list[ListedCorrection] = []
        self.current: Outlier | None = None
        self._place = 0  # in the queue, of the last outlier shown
        self._withheld = ""
        self._opened = False  # whether the first page has been chosen
        self._waiting: Callable[[], None] | None = None  # a step asked for before the queue came
        self._finder, self._worker = OutlierFinder(task), Latest(self)
        titles = {
            "queue": self._title,
            "corrections": "Corrections",
            "details": details.title.text(),
        }
        self.pages, self.table = Segments(titles), OutlierTable(task)
        self._empty = EmptyState("check")
        self.reason = QLineEdit(placeholderText="Reason")
        self.reason.setMinimumWidth(72)
        self.reason.setToolTip(tooltip("Optional. It is stored with your next correction."))
        self.buttons = {
            name: button(name.capitalize(), act, tip=tip) for name, (act, tip) in commands.items()
        }
        self.withdraw = button("Withdraw", self._withdraw, tip="Take the chosen correction back.")
        self._lay_out()
        self.pages.chosen.connect(self.open_page)
        self.table.row_chosen.connect(self._choose)
        self.reason.returnPressed.connect(self.reason.clearFocus)
        self._worker.done.connect(self._take)
        workspace.item_changed.connect(self.deselect)
        self.pages.choose("details")
        self._fill()

    def _lay_out(self) -> None:
        self.title.hide()
        controls = row(self.pages, self.reason, None, *self.buttons.values(), self.withdraw)
        controls.setSpacing(5)
        controls.setStretch(1, 100)
        self.header.insertLayout(0, controls, 100)
        self._details.title.hide()
        self._details.body.setContentsMargins(0, 0, 0, 0)
        self.body.addWidget(CoverageLine(self._workspace))
        for page in (self.table, self._empty, self._details):
            self.body.addWidget(page, 1)

    def refresh(self) -> None:
        self._worker.request(partial(_read, self._finder, self._workspace.subset, self._task))

    def open_page(self, page: str) -> None:
        self._opened = True
        self.pages.choose(page)
        self.table.choose_row(None)
        self._fill()

    def step(self, step: int, if_none: Callable[[], None]) -> None:
        """To the next outlier in the order shown, which the user may have sorted."""
        if self._worker.busy and not self.outliers:
            self._waiting = partial(self._step, step, if_none)
        else:
            self._step(step, if_none)

    def _step(self, step: int, if_none: Callable[[], None]) -> None:
        if not self.outliers:
            if_none()
            return
        if self.pages.choice != "queue":
            self.open_page("queue")
        order = self.table.rows_as_shown
        if self.current is None and step > 0:
            step = 0  # the last one was settled, and the next has moved up into its place
        self._choose(order[(self._place + step) % len(order)])

    def deselect(self) -> None:
        if self.current:
            self.current = None
            self._highlight()
            self.changed.emit()

    def withhold(self, command: str) -> None:
        """Hide the button of one command, which does not apply now, and show the others."""
        self._withheld = command
        self._show_controls()

    def take_reason(self) -> str:
        reason = self.reason.text().strip()
        self.reason.clear()
        return reason

    def settle(self, change: Change) -> None:
        """Apply a correction. Its outlier leaves at once, so that a quick key cannot repeat it."""
        if self.current:
            self.outliers.remove(self.current)
            self.current = None
            self._fill()
        self._workspace.apply(change)

    def opens_conflict(self) -> bool:
        """A conflict is settled by choosing a side, not by a correction."""
        if self.current and self.current.conflict:
            ConflictsDialog(self._workspace, self).open()
            return True
        return False

    def _withdraw(self) -> None:
        if (index := self.table.chosen_row) is not None:
            correction = self.corrections.pop(index)
            self.open_page("corrections")
            self._workspace.apply(correction.withdrawal())

    def _take(self, found: _QueueContents) -> None:
        chosen = self.current.identity if self.current else None
        if self.pages.choice == "corrections" and found.corrections != self.corrections:
            self.table.choose_row(None)
        self.outliers, self.corrections = found.outliers, found.corrections
        self.current = next((one for one in self.outliers if one.identity == chosen), None)
        if self.outliers and not self._opened:
            self.pages.choose("queue")
        self._opened = True
        self._fill()
        self.changed.emit()
        waiting, self._waiting = self._waiting, None
        if waiting and self.isVisible():
            waiting()

    def _choose(self, index: int) -> None:
        if self.pages.choice == "corrections":
            self.deselect()
            self.correction_chosen.emit(self.corrections[index])
        else:
            one, self._place = self.outliers[index], self.table.rows_as_shown.index(index)
            self.outlier_chosen.emit(one)
            self.current = one
        self._highlight()
        self.changed.emit()

    def _highlight(self) -> None:
        if self.pages.choice == "queue":
            self.table.choose_row(self.outliers.index(self.current) if self.current else None)
        self.withdraw.setEnabled(self.table.chosen_row is not None)

    def _fill(self) -> None:
        page = self.pages.choice
        self.pages.buttons["queue"].setText(f"{self._title} {len(self.outliers):,}")
        self.pages.buttons["corrections"].setText(f"Corrections {len(self.corrections):,}")
        if page == "corrections":
            self.table.show_corrections(self._workspace.study, self.corrections)
            advice = f"Choose a row under {self._title}, then Keep or Exclude."
            self._empty.text.setText(f"No corrections yet. {advice}")
        else:
            self.table.show_outliers(
                self._workspace.study, self.outliers if page == "queue" else []
            )
            self._empty.text.setText(
                "Nothing looks wrong. You can still click a mark to correct it."
            )
        filled = self.table.model().rowCount() > 0
        self.table.setVisible(filled)
        self._empty.setVisible(not filled and page != "details")
        self._details.setVisible(page == "details")
        self._show_controls()
        self._highlight()

    def _show_controls(self) -> None:
        correcting = self.pages.choice != "corrections"
        self.reason.setVisible(correcting)
        for name, control in self.buttons.items():
            control.setVisible(correcting and name != self._withheld)
        self.withdraw.setVisible(not correcting)


def _read(finder: OutlierFinder, study: Study, task: str) -> _QueueContents:
    return _QueueContents(finder.find(study), list_corrections(study, task))
