"""Each annotator's progress, with the buttons that change the team."""

from collections.abc import Callable
from functools import partial

import numpy as np
from PySide6.QtCore import Signal
from PySide6.QtWidgets import QLineEdit

from gcm_studio.model.change import Change
from gcm_studio.model.study import Study
from gcm_studio.project.team.members import (
    AnnotatorProgress,
    add_annotators,
    remove_annotator,
    take_back_list,
    team_progress,
)
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.team.assign_dialog import AssignDialog
from gcm_studio.ui.widgets.controls import button, icon_button, row
from gcm_studio.ui.widgets.panel import EmptyState, Panel
from gcm_studio.ui.widgets.plots.bar_table import BarTable
from gcm_studio.ui.widgets.table import Column

_COUNT = "{:,.0f}"
_AT_ONCE = 100  # items; more are counted off the window's thread


class TeamTable(Panel):
    changed = Signal()

    def __init__(self, workspace: Workspace, task: str) -> None:
        super().__init__("Annotators")
        self._workspace, self._task = workspace, task
        self.noun = noun = "image" if task == "boxes" else "specimen"
        self.team: list[AnnotatorProgress] = []
        self._shown: list[AnnotatorProgress] = []
        self.search = QLineEdit(placeholderText="Find an annotator", clearButtonEnabled=True)
        self.search.setFixedWidth(190)
        tip = "Take back this annotator's list. Their marks stay."
        self.take_back = icon_button("list-dashes", tip, partial(self._to_chosen, take_back_list))
        tip = "Remove this annotator, if they have marked nothing"
        self.remove = icon_button("user-minus", tip, partial(self._to_chosen, remove_annotator))
        for part in (self.take_back, self.remove, self.search):
            self.header.addWidget(part)
        self.table = BarTable()
        self.table.viewport().unsetCursor()
        self._empty = EmptyState("users", f"Add the annotators, then assign the {noun}s.")
        self.names = QLineEdit(placeholderText="Add annotators: type names, with commas between")
        self.add = button("Add", self._add, symbol="user-plus")
        self.assign = button(f"Assign {noun}s…", self._assign, role="primary", symbol="shuffle")
        self.body.addWidget(self.table, 1)
        self.body.addWidget(self._empty, 1)
        self.body.addLayout(row(self.names, self.add, self.assign))
        self._counter = Latest(self)
        self._counter.done.connect(self._take)
        self.names.returnPressed.connect(self._add)
        self.search.textChanged.connect(self._show)
        self.table.row_chosen.connect(self._enable)

    def refresh(self) -> None:
        study = self._workspace.all_of_task
        if len(study.items) > _AT_ONCE:
            self._counter.request(partial(team_progress, study, self._task))
            self.table.show()
            self._empty.hide()
        else:
            self._counter.drop()
            self._take(team_progress(study, self._task))

    @property
    def counting(self) -> bool:
        return self._counter.busy

    def _take(self, team: list[AnnotatorProgress]) -> None:
        self.team = team
        self.table.setVisible(bool(self.team))
        self._empty.setVisible(not self.team)
        self.assign.setEnabled(bool(self.team))
        self._show()
        self.changed.emit()

    def to_do(self, annotator: AnnotatorProgress) -> int:
        return annotator.given or len(self._workspace.all_of_task.items)

    @property
    def _chosen(self) -> AnnotatorProgress | None:
        return None if self.table.chosen_row is None else self._shown[self.table.chosen_row]

    def _show(self) -> None:
        words, chosen = self.search.text().casefold(), self._chosen
        self._shown = shown = [one for one in self.team if words in one.name.casefold()]
        names = [one.name for one in shown]
        shares = np.array([one.done / max(self.to_do(one), 1) for one in shown])
        given = [one.given or np.nan for one in shown]
        repeats = [one.repeats if one.given else np.nan for one in shown]
        marks = "Boxes" if self._task == "boxes" else "Marks"
        items = f"{self.noun.capitalize()}s and repeats"
        columns = [
            Column("Annotator", names),
            Column(
                "Progress", 100 * shares, "{:.0f}%", f"Of their list, or else of all {self.noun}s"
            ),
            Column("Done", [one.done for one in shown], _COUNT, f"{items} finished"),
            Column("Begun", [one.begun for one in shown], _COUNT, "Started, and not finished"),
            Column("Assigned", given, _COUNT, f"{items} on their list, if they have one"),
            Column("Repeats", repeats, _COUNT, "Entries of their list that come a second time"),
            Column(
                marks, [one.marks for one in shown], _COUNT, f"On any {self.noun}, repeats included"
            ),
        ]
        self.table.show_bars(columns, np.append(shares, 1.0))  # a full bar is all done
        self.table.choose_row(names.index(chosen.name) if chosen and chosen.name in names else None)
        self._enable()

    def _enable(self) -> None:
        chosen = self._chosen
        self.take_back.setEnabled(chosen is not None and chosen.given > 0)
        self.remove.setEnabled(chosen is not None)

    def _add(self) -> None:
        if self._workspace.try_apply(partial(add_annotators, typed=self.names.text())):
            self.names.clear()

    def _assign(self) -> None:
        AssignDialog(self._workspace, self, self.noun).open()

    def _to_chosen(self, make: Callable[[Study, str], Change]) -> None:
        if chosen := self._chosen:
            self._workspace.try_apply(lambda study: make(study, chosen.name))
