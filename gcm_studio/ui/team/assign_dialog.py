"""Asks who gets the items, how many people each, and how many come twice."""

from functools import partial

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import (
    QCheckBox,
    QListWidget,
    QListWidgetItem,
    QSpinBox,
    QWidget,
)

from gcm_studio.errors import StudioError
from gcm_studio.project.landmarks.protocol import find_guide
from gcm_studio.project.team.assigning import AssignmentPlan, assign_items
from gcm_studio.project.team.assignments import team_of
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import button, column, form, frame, label, row, tooltip
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.edit_bar import EditBar
from gcm_studio.ui.widgets.segments import Segments

_TICKED, _CLEAR = Qt.CheckState.Checked, Qt.CheckState.Unchecked
_KEPT = (
    "Each ticked person gets a new list, in an order of their own. What they have begun stays "
    "theirs, which can make a list longer. Other people keep their lists."
)


class AssignDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent, "Give out items")
        self._workspace, study = workspace, workspace.study
        guide = find_guide(study) if study.landmarks else None
        self._guide = guide.item if guide and guide.item in study.items else ""
        self.people = QListWidget()
        self.people.setSpacing(2)
        self.people.setAccessibleName("People")
        for name in team_of(study):
            QListWidgetItem(name, self.people).setCheckState(_TICKED)
        self.mode = Segments({"everyone": "Everyone", "some": "Some people"})
        self.each = QSpinBox(minimum=1, suffix=" people", value=2)
        self.each.setAccessibleName("How many people get each item")
        self.repeats = QSpinBox(
            minimum=0, maximum=100, singleStep=5, suffix="% of a list", value=10
        )
        tip = "The share of a person's items that come again unannounced, to measure their scatter."
        self.repeats.setToolTip(tooltip(tip))
        self.skip_guide = QCheckBox("Leave out the guide item")
        self.skip_guide.setChecked(study.settings.blind)
        self.summary = label(wrap=True)
        self.go = button("Give out", self._give, role="primary")
        self.job = EditBar(workspace)
        self.job.cancel_button.hide()
        self.job.failed.connect(self.summary.setText)
        self.finished.connect(self.job.cancel)
        self._lay_out()
        for changed in (
            self.people.itemChanged,
            self.mode.chosen,
            self.each.valueChanged,
            self.repeats.valueChanged,
            self.skip_guide.toggled,
        ):
            changed.connect(self._refresh)
        self._refresh()

    def _lay_out(self) -> None:
        self.resize(760, 400)
        everyone = button("All", partial(self._tick_all, _TICKED), role="flat")
        nobody = button("None", partial(self._tick_all, _CLEAR), role="flat")
        people = frame(
            column(
                row(label("People", "heading"), None, everyone, nobody, spacing=0),
                self.people,
                spacing=2,
                margin=8,
            ),
            "card",
        )
        people.setFixedWidth(240)
        fields = form()
        fields.addRow("Each item to", row(self.mode, self.each, None))
        fields.addRow("Repeats", row(self.repeats, None))
        if self._guide:
            fields.addRow("", self.skip_guide)
        choices = column(fields, self.summary, label(_KEPT, "muted", wrap=True), None, spacing=14)
        self.body.addLayout(row(people, choices, spacing=20), 1)
        self.body.addWidget(self.job)
        self.body.addLayout(row(None, button("Cancel", self.reject), self.go))

    @property
    def plan(self) -> AssignmentPlan:
        entries = map(self.people.item, range(self.people.count()))
        people = [entry.text() for entry in entries if entry.checkState() == _TICKED]
        skipped = self._guide if self.skip_guide.isChecked() else ""
        items = [item for item in self._workspace.study.items if item != skipped]
        each = self.each.value() if self.mode.choice == "some" else None
        return AssignmentPlan(people, items, each, self.repeats.value() / 100)

    def _tick_all(self, state: Qt.CheckState) -> None:
        with QSignalBlocker(self.people):
            for index in range(self.people.count()):
                self.people.item(index).setCheckState(state)
        self._refresh()

    def _refresh(self) -> None:
        self.each.setMaximum(max(self.people.count(), 1))
        self.each.setSuffix(" person" if self.each.value() == 1 else " people")
        self.each.setVisible(self.mode.choice == "some")
        plan = self.plan
        try:
            plan.check()
        except StudioError as error:
            self.summary.setText(str(error))
            self.go.setEnabled(False)
        else:
            self.summary.setText(_describe(plan))
            self.go.setEnabled(True)

    def _give(self) -> None:
        plan = self.plan
        records = len(plan.items) * plan.annotators_each
        self.job.apply(
            "Giving out",
            partial(assign_items, plan=plan),
            records=records,
            then=self.accept,
            read_ahead=team_of,
        )


def _describe(plan: AssignmentPlan) -> str:
    least, spare = divmod(len(plan.items) * plan.annotators_each, len(plan.people))
    if not least:
        idle = len(plan.people) - spare
        return f"There are too few items: {idle:,} of them get no list, and so see every item."
    most = least + 1 if spare else least
    items = f"{least:,} or {most:,} items" if spare else counted(least, "item")
    repeats = counted(plan.repeats_among(most), "repeat") if plan.repeat_share else "no repeats"
    return f"{len(plan.people):,} ticked. Each gets {items}, and {repeats}."
