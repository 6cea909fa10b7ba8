"""The dialog that assigns items: to whom, to how many each, and with how many repeats."""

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
from gcm_studio.project.items.subsets import subset_notes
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
    "Each ticked annotator gets a new list, in an order of their own. What they have begun stays "
    "theirs, which can make a list longer. Other annotators keep their lists."
)


class AssignDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget, noun: str) -> None:
        super().__init__(parent, f"Assign {noun}s")
        self._noun = noun
        self._workspace, study = workspace, workspace.study
        guide = find_guide(study) if study.landmarks else None
        self._guide = guide.item if guide and guide.item in study.items else ""
        self.annotators = QListWidget()
        self.annotators.setSpacing(2)
        self.annotators.setAccessibleName("Annotators")
        for name in team_of(study):
            QListWidgetItem(name, self.annotators).setCheckState(_TICKED)
        self.mode = Segments({"everyone": "Everyone", "some": "Some"})
        self.each = QSpinBox(minimum=1, suffix=" annotators", value=2)
        self.each.setAccessibleName(f"How many annotators get each {noun}")
        self.repeats = QSpinBox(
            minimum=0, maximum=100, singleStep=5, suffix="% of a list", value=10
        )
        tip = "The share of a list that comes again unannounced, to measure intra-observer error."
        self.repeats.setToolTip(tooltip(tip))
        self.skip_guide = QCheckBox(f"Leave out the guide {noun}")
        self.skip_guide.setChecked(study.settings.blind)
        self.summary = label(wrap=True)
        self.go = button("Assign", self._assign, role="primary")
        self.job = EditBar(workspace)
        self.job.cancel_button.hide()
        self.job.failed.connect(self.summary.setText)
        self.finished.connect(self.job.cancel)
        self._lay_out()
        for changed in (
            self.annotators.itemChanged,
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
        annotators = frame(
            column(
                row(label("Annotators", "heading"), None, everyone, nobody, spacing=0),
                self.annotators,
                spacing=2,
                margin=8,
            ),
            "card",
        )
        annotators.setFixedWidth(240)
        fields = form()
        fields.addRow(f"Each {self._noun} to", row(self.mode, self.each, None))
        fields.addRow("Repeats", row(self.repeats, None))
        if self._guide:
            fields.addRow("", self.skip_guide)
        choices = column(fields, self.summary, label(_KEPT, "muted", wrap=True), None, spacing=14)
        self.body.addLayout(row(annotators, choices, spacing=20), 1)
        self.body.addWidget(self.job)
        self.body.addLayout(row(None, button("Cancel", self.reject), self.go))

    @property
    def plan(self) -> AssignmentPlan:
        entries = map(self.annotators.item, range(self.annotators.count()))
        annotators = [entry.text() for entry in entries if entry.checkState() == _TICKED]
        skipped = self._guide if self.skip_guide.isChecked() else ""
        chosen = self._workspace.subset.items
        items = [item for item in chosen if item != skipped]
        outside = self._workspace.study.items.keys() - chosen.keys()
        each = self.each.value() if self.mode.choice == "some" else None
        return AssignmentPlan(annotators, items, each, self.repeats.value() / 100, outside)

    def _tick_all(self, state: Qt.CheckState) -> None:
        with QSignalBlocker(self.annotators):
            for index in range(self.annotators.count()):
                self.annotators.item(index).setCheckState(state)
        self._refresh()

    def _refresh(self) -> None:
        self.each.setMaximum(max(self.annotators.count(), 1))
        self.each.setSuffix(" annotator" if self.each.value() == 1 else " annotators")
        self.each.setVisible(self.mode.choice == "some")
        plan = self.plan
        try:
            plan.check()
        except StudioError as error:
            self.summary.setText(str(error))
            self.go.setEnabled(False)
        else:
            notes = subset_notes(self._workspace.subset)
            if plan.outside:
                notes.append(f"Assignments of other {self._noun}s stay, and come first.")
            self.summary.setText(" ".join([_describe(plan, self._noun), *notes]))
            self.go.setEnabled(True)

    def _assign(self) -> None:
        plan = self.plan
        records = len(plan.items) * plan.annotators_each
        self.job.apply(
            "Assigning",
            partial(assign_items, plan=plan),
            records=records,
            then=self.accept,
            read_ahead=team_of,
        )


def _describe(plan: AssignmentPlan, noun: str) -> str:
    least, extra = divmod(len(plan.items) * plan.annotators_each, len(plan.annotators))
    if not least:
        idle = len(plan.annotators) - extra
        return f"There are too few {noun}s: {idle:,} of them get no list, and so see every {noun}."
    most = least + 1 if extra else least
    items = f"{least:,} or {most:,} {noun}s" if extra else counted(least, noun)
    repeats = counted(plan.repeats_among(most), "repeat") if plan.repeat_share else "no repeats"
    return f"{len(plan.annotators):,} ticked. Each gets {items}, and {repeats}."
