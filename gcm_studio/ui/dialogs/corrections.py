"""Lists what the rulings changed in the labels, and exports the corrected set."""

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QFileDialog, QLineEdit, QPushButton, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.formats.naming import counted
from gcm_studio.project.box_corrections import (
    Correction,
    changes_path,
    corrections,
    export_corrections,
)
from gcm_studio.project.exporting import ExportFormat
from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.dialogs.dialog import Dialog
from gcm_studio.ui.dialogs.messages import confirm
from gcm_studio.ui.dialogs.typed_path import typed_path
from gcm_studio.ui.theme import colours
from gcm_studio.ui.widgets.controls import button, icon_button, label, row
from gcm_studio.ui.widgets.table import Column, Table
from gcm_studio.ui.workers import Latest


class CorrectionsDialog(Dialog):
    def __init__(
        self, parent: QWidget, project: OpenProject, formats: tuple[ExportFormat, ...]
    ) -> None:
        super().__init__(parent, "Export the corrected labels")
        self._study, self._folder = project.study, project.folder.parent
        self._formats, changes = formats, corrections(self._study)
        self._worker = Latest(self, catch=Exception)
        self._worker.done.connect(self._was_written)
        self._worker.failed.connect(self._was_refused)
        self.changes, self.format, self.path = Table(), QComboBox(), QLineEdit()
        self.changes.show_columns(
            [
                Column("Image", [change.image for change in changes]),
                Column("Change", [change.change for change in changes]),
                Column("Class", [_class_words(change) for change in changes]),
                Column("Reviewer", [change.reviewer for change in changes]),
                Column("Reason", [change.reason for change in changes]),
            ]
        )
        self.format.addItems([each.title for each in self._formats])
        name = f"{project.folder.stem}_corrected{self._formats[0].suffix}"
        self.path.setText(str(self._folder / name))
        self.path.setAccessibleName("Save as")
        self.status = label(wrap=True)
        self.go = button("Export", self._export, role="primary")
        browse = icon_button("folder-open", "Choose where to save", self._browse)
        advice = f"All true boxes are written, with a list of {counted(len(changes), 'change')}."
        self.body.addWidget(label(advice, "muted"))
        self.body.addWidget(self.changes, 1)
        self.body.addLayout(row(self.format, self.path, browse))
        self.body.addWidget(self.status)
        self.body.addLayout(row(None, button("Close", self.reject), self.go))
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)
        self.go.setDefault(True)
        self.format.currentIndexChanged.connect(self._follow_format)
        self.path.textChanged.connect(self._follow_path)
        self.path.setFocus()
        self.resize(980, 500)

    @property
    def _suffix(self) -> str:
        return self._formats[self.format.currentIndex()].suffix

    @property
    def _out(self) -> Path:
        out = self._folder / typed_path(self.path.text())
        return out if out.suffix or out.is_dir() else out.with_suffix(self._suffix)

    def reject(self) -> None:
        if not self._worker.busy:
            super().reject()

    def _follow_format(self) -> None:
        if self.go.isEnabled() and self._out.name and self._out.suffix.lower() != self._suffix:
            self.path.setText(str(self._out.with_suffix(self._suffix)))

    def _follow_path(self) -> None:
        """A typed suffix chooses its format."""
        self._tell("")
        suffix, suffixes = Path(self.path.text()).suffix.lower(), [f.suffix for f in self._formats]
        if suffix and suffix != self._suffix and suffix in suffixes:
            self.format.setCurrentIndex(suffixes.index(suffix))

    def _browse(self) -> None:
        if self._suffix:
            unasked = QFileDialog.Option.DontConfirmOverwrite
            name = QFileDialog.getSaveFileName(self, "Export", str(self._out), options=unasked)[0]
        else:
            name = QFileDialog.getExistingDirectory(self, "Export into", str(self._folder))
        if name:
            self.path.setText(str(Path(name)))

    def _export(self) -> None:
        try:
            out = self._out
            occupied = any(out.iterdir()) if out.is_dir() else out.exists()
            taken = out if occupied else changes_path(out) if changes_path(out).exists() else None
        except OSError as error:
            self._tell(f"That place cannot be used: {error.strerror}.", "bad")
            return
        if taken is None or confirm(self, f"{taken.name} is already there.", "Replace"):
            chosen = self._formats[self.format.currentIndex()].name
            self._worker.request(partial(export_corrections, self._study, out, chosen))
            self._tell("Writing…")

    def _was_written(self, warnings: list[str]) -> None:
        saved = f"Saved {self._out.name} and {changes_path(self._out).name}."
        self._tell("\n".join([saved, *warnings]), "warning" if warnings else "good")

    def _was_refused(self, error: Exception) -> None:
        self._tell(str(error), "bad")
        if not isinstance(error, StudioError):
            raise error

    def _tell(self, text: str, colour: str = "text") -> None:
        self.status.setText(text)
        self.status.setStyleSheet(f"color: {getattr(colours(), colour)};")
        self.path.setReadOnly(self._worker.busy)
        self.format.setEnabled(not self._worker.busy)
        self.go.setEnabled(not self._worker.busy and bool(self.path.text().strip()))


def _class_words(change: Correction) -> str:
    return " → ".join(dict.fromkeys(filter(None, (change.old_class, change.new_class))))
