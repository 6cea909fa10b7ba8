"""Shows edits that disagree, and lets the user keep one."""

from datetime import datetime

from PySide6.QtWidgets import QWidget

from gcm_studio.model.change import Change
from gcm_studio.model.edits import Edit
from gcm_studio.model.records import ItemRecord, PersonalRecord
from gcm_studio.project.conflicts import describe_subject, describe_version
from gcm_studio.ui.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.controls import button, label, row
from gcm_studio.ui.widgets.table import Column, Table
from gcm_studio.ui.workspace import Workspace


class ConflictsDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent, "Conflicts")
        self._workspace = workspace
        self._edits: list[Edit] = []
        self.resize(860, 420)
        why = (
            "These were changed in two places, neither knowing of the other. One version is in "
            "use, the same for everyone. Only its annotator can settle a mark."
        )
        self.table = Table()
        self.keep = button("Keep this version", self._keep, role="primary")
        self.body.addWidget(label(why, "muted", wrap=True))
        self.body.addWidget(self.table)
        self.body.addLayout(row(None, button("Close", self.accept), self.keep))
        self.table.row_chosen.connect(self._show)
        workspace.study_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study, conflicts = self._workspace.study, self._workspace.conflicts
        self._edits = edits = [e for c in conflicts for e in (c.shown, *c.others)]
        in_use = {conflict.shown.id for conflict in conflicts}
        sides = {e.id: (c.shown, *c.others) for c in conflicts for e in (c.shown, *c.others)}
        self.table.show_columns(
            [
                Column("What", [describe_subject(study, edit.record) for edit in edits]),
                Column("Version", [describe_version(edit, sides[edit.id]) for edit in edits]),
                Column("Made by", [f"{edit.author or 'import'}, {_when(edit)}" for edit in edits]),
                Column("", ["in use" if edit.id in in_use else "" for edit in edits]),
            ]
        )
        self.table.choose_row(None)
        self.keep.setEnabled(False)

    def _show(self, row: int) -> None:
        record = self._edits[row].record
        others = (
            isinstance(record, PersonalRecord) and record.annotator != self._workspace.annotator
        )
        self.keep.setEnabled(not others)
        if isinstance(record, ItemRecord):
            self._workspace.go_to(record.item)

    def _keep(self) -> None:
        if self.table.chosen_row is not None:
            edit = self._edits[self.table.chosen_row]
            put, delete = ((), (edit.record,)) if edit.deleted else ((edit.record,), ())
            self._workspace.apply(Change("settle a conflict", put, delete))


def _when(edit: Edit) -> str:
    return f"{datetime.fromtimestamp(min(max(edit.time, 1e5), 1e10)):%Y-%m-%d %H:%M}"
