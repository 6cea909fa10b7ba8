"""Shows edits that disagree, and lets the user keep one."""

from datetime import datetime

from PySide6.QtWidgets import QWidget

from gcm_studio.model.change import Change
from gcm_studio.model.edits import Edit
from gcm_studio.model.records import ItemRecord
from gcm_studio.project.imported_marks.originals import may_edit
from gcm_studio.project.review.conflicts import describe_subject, describe_version
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import boxed, button, label, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.table import Column, TextTable

_SETTLING = "settle a conflict"


class ConflictsDialog(Dialog):
    def __init__(self, workspace: Workspace, parent: QWidget) -> None:
        super().__init__(parent, "Conflicts")
        self._workspace = workspace
        self._edits: list[Edit] = []
        self.resize(860, 420)
        why = (
            "These were changed in two places, neither knowing of the other. One version is in "
            "use, the same for everyone. Only its annotator can settle a mark, unless it was "
            "imported."
        )
        self.table = TextTable("No conflict is left.")
        self.keep = button("Keep this version", self._keep, role="primary")
        self.body.addWidget(label(why, "muted", wrap=True))
        self.body.addWidget(boxed(self.table), 1)
        self.body.addLayout(row(None, button("Close", self.accept), self.keep))
        self.table.row_chosen.connect(self._show)
        workspace.study_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        study, conflicts = self._workspace.study, self._workspace.conflicts
        in_use = {conflict.shown.id for conflict in conflicts}
        versions = [(conflict.shown, *conflict.others) for conflict in conflicts]
        # The one in use comes first, and gives the name by which the user knows the thing.
        sides = {edit.id: group for group in versions for edit in group}
        self._edits = edits = [edit for group in versions for edit in group]
        self.table.show_columns(
            [
                Column("What", [describe_subject(study, sides[one.id][0].record) for one in edits]),
                Column("Version", [describe_version(edit, sides[edit.id]) for edit in edits]),
                Column("Made by", [f"{edit.author or 'import'}, {_when(edit)}" for edit in edits]),
                Column("In use", ["✓" if edit.id in in_use else "" for edit in edits]),
            ]
        )
        self.table.choose_row(None)
        self.keep.setEnabled(False)

    def _show(self, row: int) -> None:
        record = self._edits[row].record
        self.keep.setEnabled(may_edit(self._workspace.study, record, self._workspace.annotator))
        if isinstance(record, ItemRecord):
            self._workspace.go_to(record.item)

    def _keep(self) -> None:
        if self.table.chosen_row is not None:
            edit = self._edits[self.table.chosen_row]
            if edit.deleted:
                self._workspace.apply(Change(_SETTLING, delete=(edit.record,)))
            else:
                self._workspace.apply(Change(_SETTLING, put=(edit.record,)))


def _when(edit: Edit) -> str:
    time = min(max(edit.time, 1e5), 1e10)  # what every system can convert, whatever a clock said
    return f"{datetime.fromtimestamp(time):%Y-%m-%d %H:%M}"
