"""The open list of cases, and the keys that accept or dismiss them one after another."""

from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtWidgets import QCheckBox

from gcm_studio.errors import StudioError
from gcm_studio.metrics.detections.error_kinds import Outcome
from gcm_studio.model.change import Change
from gcm_studio.project.detections.error_analysis.accepting import Acceptance, accept_detection
from gcm_studio.project.detections.error_analysis.cases import (
    Case,
    Cases,
    is_corrected,
    is_dismissed,
    toggle_dismissed,
)
from gcm_studio.ui.boxes.box_inspector import BoxInspector
from gcm_studio.ui.boxes.truth_view import TruthView
from gcm_studio.ui.compare.detections.error_analysis.case_tiles import CaseTiles, captions
from gcm_studio.ui.core.actions import key_of
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.widgets.controls import ElidedLabel, button, icon_button, label, tooltip
from gcm_studio.ui.widgets.panel import EmptyState, Panel


class Gallery(Panel):
    """The list stays as it was opened, so that no tile moves while labels are corrected."""

    case_chosen = Signal()  # `case` is another, or None
    closed = Signal()

    def __init__(self, view: TruthView) -> None:
        super().__init__("Cases")
        self._view, self._workspace = view, view.workspace
        self.cases: Cases | None = None
        self.case: Case | None = None  # the highlighted one
        self.place = -1  # where Space goes on from, even once nothing is highlighted
        self._all: Cases | None = None
        self._settled: list[tuple[Change, int]] = []
        self.name, self.count = ElidedLabel(role="heading"), label(role="muted")
        self.dismissed = QCheckBox()
        self.dismissed.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.dismissed.setToolTip(tooltip("Also list the cases that were dismissed before"))
        self.dismissed.clicked.connect(self._list)
        tip = "Correct the labels to agree with this detection (Enter)"
        self.accept_button = button("Accept", self.accept, symbol="check", tip=tip)
        tip = "Keep the labels as they are, and take this case off the list (K)"
        self.dismiss_button = button("Dismiss", self.dismiss, symbol="eye-slash", tip=tip)
        self.close_button = icon_button("x", "Close the cases (Esc)", self.close_cases)
        self.inspector = BoxInspector(view)
        self.title.hide()
        self.header.setSpacing(8)
        self.header.insertWidget(0, self.name)
        self.header.insertWidget(1, self.count)
        for part in (self.dismissed, self.inspector, self.accept_button, self.dismiss_button):
            self.header.addWidget(part)
        self.header.addWidget(self.close_button)
        self.tiles = CaseTiles(view.workspace, self.status)
        self._empty = EmptyState("check-circle", "No case is left here. Click another count.")
        self.body.addWidget(self.tiles, 1)
        self.body.addWidget(self._empty, 1)
        self._empty.hide()  # or its height would be taken from the canvas, even unseen
        self.tiles.clicked.connect(self._choose)
        view.refreshed.connect(self._refresh)
        view.workspace.history_moved.connect(self._follow_undo)

    def open_cases(self, title: str, cases: Cases) -> None:
        self.name.setText(title)
        self.name.setToolTip(tooltip(title))
        self._all = cases
        self._list()

    def close_cases(self) -> None:
        self._all = None
        self._list()
        self.closed.emit()

    def leave_case(self) -> None:
        self.case = None
        self._refresh()

    def step(self, step: int) -> None:
        if 0 <= self.place + step < len(self.cases or ()):
            self.go_to(self.place + step)
        else:
            self._workspace.warned.emit(f"There is no {'later' if step > 0 else 'earlier'} case.")

    def go_to(self, place: int) -> None:
        assert self.cases is not None
        case = self.cases.at(place)
        self._workspace.go_to(case.item)
        self.case, self.place = case, place
        self.tiles.go_to(place)
        self.case_chosen.emit()
        self._refresh()

    def is_corrected(self, case: Case) -> bool:
        truth = self._view.truth_of(case.item)
        return self.cases is not None and is_corrected(self.cases.scores, truth, case)

    def status(self, case: Case) -> str:
        study = self._workspace.study
        if self.cases is None:
            return ""
        if self.is_corrected(case):
            return "✓ Accepted" if case.detection >= 0 else "✓ Corrected"
        return "Dismissed" if is_dismissed(study, self.cases.scores.joined.run.id, case) else ""

    def prompt(self) -> Prompt:
        if not (self.cases and self.case):
            return Prompt(self.name.text(), "Click a case, or press Space for the next.")
        case, status = self.case, self.status(self.case)
        title = " · ".join(captions(self.cases, case))
        if status == "Dismissed":
            return Prompt(f"{title} · dismissed", "K brings it back. Space: next.")
        if status:
            return Prompt(f"{title} · {status}", f"{key_of('undo')} undoes that. Space: next.")
        try:
            hint = f"Enter {self._acceptance().effect}."
        except StudioError as error:
            hint = str(error)
        return Prompt(title, f"{hint} K dismisses. Space: next.")

    def accept(self) -> None:
        try:
            self._settle(self._acceptance().change)
        except StudioError as error:
            self._workspace.warned.emit(str(error))

    def dismiss(self) -> None:
        if self.cases and self.case:
            workspace, run = self._workspace, self.cases.scores.joined.run.id
            self._settle(toggle_dismissed(workspace.study, run, self.case, workspace.annotator))
        else:
            self._workspace.warned.emit("Click a count, and then one of its cases.")

    def _acceptance(self) -> Acceptance:
        if not (self.cases and self.case):
            raise StudioError("Click a count, and then one of its cases.")
        if self.case.outcome == Outcome.MISSED:
            raise StudioError("If the label is wrong, drag it or press Delete.")
        study, reviewer = self._workspace.study, self._workspace.annotator
        return accept_detection(study, self.cases.scores, self.case.detection, reviewer)

    def _settle(self, change: Change) -> None:
        self._settled.append((change, self.place))
        self._workspace.apply(change)
        self.step(1)

    def _follow_undo(self) -> None:
        undone = self._workspace.project.next_redo
        for change, place in self._settled:
            if change is undone and self._view.active:
                self.go_to(place)

    def _list(self) -> None:
        every = self._all
        left = every.without_dismissed(self._workspace.study) if every else every
        hidden = len(every or ()) - len(left or ())
        self.cases = every if self.dismissed.isChecked() else left
        self.case, self.place, self._settled = None, -1, []
        self.dismissed.setText(f"{hidden:,} dismissed")
        self.dismissed.setVisible(hidden > 0)
        self.tiles.show_cases(self.cases)
        self.tiles.setVisible(bool(self.cases))
        self._empty.setVisible(not self.cases)
        self.case_chosen.emit()
        self._refresh()

    def _choose(self, index: QModelIndex) -> None:
        self.go_to(index.row())

    def _refresh(self) -> None:
        total, case = len(self.cases or ()), self.case
        self.count.setText(f"{self.place + 1:,} of {total:,}" if case else f"{total:,}")
        editing = bool(self._view.selected)
        self.inspector.setVisible(editing)
        self.accept_button.setVisible(not editing)
        self.accept_button.setEnabled(case is not None and case.outcome < Outcome.MISSED)
        self.dismiss_button.setEnabled(case is not None)
        self.tiles.redraw()
