"""Lists what the corrections changed in the labels, and exports the corrected set."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from gcm_studio.project.detections.error_analysis.label_changes import LabelChange, label_changes
from gcm_studio.project.exporting import ExportFormat
from gcm_studio.project.exporting.corrected_labels import changes_path, prepare_corrections
from gcm_studio.text import counted
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.exporting.writing_dialog import Writing, WritingDialog
from gcm_studio.ui.widgets.controls import boxed, column, label
from gcm_studio.ui.widgets.table import Column, TextTable


class LabelChangesDialog(WritingDialog):
    def __init__(
        self, parent: QWidget, workspace: Workspace, formats: Sequence[ExportFormat]
    ) -> None:
        super().__init__(parent, "Export the corrected labels", workspace)
        self._study = self.study
        changes = label_changes(self._study)
        self.changes = TextTable("No label has been corrected.")
        self.changes.show_columns(
            [
                Column("Image", [change.image for change in changes]),
                Column("Change", [change.change for change in changes]),
                Column("Class", [_class_words(change) for change in changes]),
                Column("Reviewer", [change.reviewer for change in changes]),
                Column("Reason", [change.reason for change in changes]),
            ]
        )
        advice = f"All true boxes are written, with a list of {counted(len(changes), 'change')}."
        self.lay_out(column(label(advice, "muted"), boxed(self.changes), spacing=12))
        self.offer("corrected", formats)
        self.path.setFocus()
        self.path.selectAll()
        self.resize(820, 520)

    def writing(self, out: Path, format_name: str) -> Writing:
        return partial(prepare_corrections, self._study, out, format_name)

    def companions(self, out: Path) -> list[Path]:
        return [changes_path(out)]


def _class_words(change: LabelChange) -> str:
    if change.old_class and change.new_class and change.old_class != change.new_class:
        return f"{change.old_class} → {change.new_class}"
    return change.old_class or change.new_class or ""
