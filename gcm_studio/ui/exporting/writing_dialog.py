"""What the dialogs that export share: the format, the path, and the writing off the thread."""

import re
from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QComboBox, QFileDialog, QLayout, QLineEdit, QProgressBar, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.model.fields import SELECTED
from gcm_studio.model.study import Study
from gcm_studio.project.exporting import ExportFormat, PreparedExport
from gcm_studio.project.items.subsets import subset_notes
from gcm_studio.text import Note
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import (
    button,
    column,
    form,
    frame,
    icon_button,
    label,
    row,
    set_role,
)
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.dialogs.saved_files import folder_button
from gcm_studio.ui.widgets.dialogs.typed_path import typed_path
from gcm_studio.ui.widgets.dialogs.waiting import StoppedWaiting, wait_for_drive

_LONGEST_VALUES = 40  # characters of a subset's values in a suggested name
_LOOKING = "Looking at the folder"

Writing = Callable[[], PreparedExport]
"""Prepares an export on a worker."""


def _need_reading(warnings: Sequence[str]) -> bool:
    return not all(isinstance(line, Note) for line in warnings)


def _shown(line: str) -> str:
    return line if isinstance(line, Note) else f"Warning: {line}"


class WritingDialog(Dialog):
    """A dialog that writes files. It stays open to show the outcome and to allow another export.

    A subclass calls `lay_out` and `offer`, and says in `writing` what is written. An export with
    warnings waits until the user has read them; a subclass's fields call `choices_changed`.
    """

    def __init__(self, parent: QWidget, title: str, workspace: Workspace) -> None:
        super().__init__(parent, title)
        self._workspace, folder = workspace, workspace.project.folder
        self._project_name, self._folder = folder.stem, folder.parent
        self.covers = label(role="heading", wrap=True)
        self.body.addWidget(self.covers)
        self._show_coverage()
        workspace.subset_changed.connect(self._show_coverage)
        self._formats: Sequence[ExportFormat] = ()
        self._subject = self._suggested = ""
        self._may_replace: Path | None = None
        self._out, self._out_is_folder = Path(), False  # of the latest export
        self._prepared: PreparedExport | None = None  # while its warnings are shown
        self._focus_before: QWidget | None = None  # the fields were disabled for the writing
        self._worker = Latest(self, catch=Exception)
        self._worker.done.connect(self._take)
        self._worker.failed.connect(self._was_refused)

        self.format, self.path = QComboBox(), QLineEdit()
        self.path.setAccessibleName("Save as")
        self.format.activated.connect(self._follow_format)
        self.path.textChanged.connect(self._follow_path)
        browse = icon_button("folder-open", "Choose where to save", self._browse)
        self.form = form()
        self.form.addRow("Format", self.format)
        self.form.addRow("Save as", row(self.path, browse, spacing=4))

        self.status = label(wrap=True)
        self.status.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.status.setMinimumHeight(2 * self.status.fontMetrics().lineSpacing())
        self.status.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._progress = QProgressBar(minimum=0, maximum=0, textVisible=False)
        self._reveal = folder_button(lambda: self._out if self._out_is_folder else self._out.parent)
        # A button of its own, or a double click on Export would overwrite.
        self.replace = button("Replace", self._write)
        self.anyway = button("Export anyway", self._write_prepared)
        self._close = button("Close", self.reject)
        self.go = button("Export", self._export, role="primary")

    @property
    def study(self) -> Study:
        """The items to export."""
        return self._workspace.subset_for(None)

    def lay_out(self, subject: QLayout) -> None:
        """`subject` shows what is exported, above the fields."""
        self._inputs = frame(column(subject, self.form, spacing=12))
        self.body.addWidget(self._inputs, 1)
        self.body.addWidget(self.status)
        footer = row(
            self._progress, self._reveal, self.replace, self.anyway, None, self._close, self.go
        )
        self.body.addLayout(footer)

    def offer(self, subject: str, formats: Sequence[ExportFormat]) -> None:
        """Suggest a name for the subject. The format and the folder stay if they can."""
        if self.path.text().strip():
            self._folder = self._typed.parent
        self._subject, self._formats, before = subject, formats, self.format.currentText()
        self.format.clear()
        self.format.addItems([each.title for each in formats])
        self.format.setCurrentIndex(max(self.format.findText(before), 0))
        self._suggest_name()
        self.choices_changed()

    def writing(self, out: Path, format_name: str) -> Writing:
        raise NotImplementedError

    def companions(self, out: Path) -> list[Path]:
        """The files that are written beside `out`."""
        return []

    def choices_changed(self) -> None:
        """Forget an export that was prepared with other choices."""
        self._tell("")

    def reject(self) -> None:
        if not self._worker.busy:
            super().reject()

    @property
    def _format(self) -> ExportFormat:
        return self._formats[self.format.currentIndex()]

    @property
    def _typed(self) -> Path:
        """A bare name goes in the folder used last."""
        return self._folder / typed_path(self.path.text())

    def _show_coverage(self) -> None:
        self.covers.setText(" ".join(subset_notes(self.study)))
        self.covers.setVisible(bool(self.covers.text()))

    def _suggest_name(self) -> None:
        """A folder has no suffix to tell its format by, so its name does."""
        values = " ".join(
            dict.fromkeys(
                "lasso" if field == SELECTED else value or f"no {field}"
                for field, value in self.study.conditions
            )
        )
        words = f"{self._project_name} {values[:_LONGEST_VALUES]} {self._subject}"
        name = re.sub(r"\W+", "_", words).strip("_")
        ending = self._format.suffix or f"_{self._format.name}"
        self._suggested = str(self._folder / f"{name.lower()}{ending}")
        self.path.setText(self._suggested)

    def _follow_format(self) -> None:
        self.choices_changed()
        if self.path.text().strip() in (self._suggested, ""):
            self._suggest_name()
        elif self._typed.name:
            self.path.setText(str(self._typed.with_suffix(self._format.suffix)))

    def _follow_path(self) -> None:
        """A typed suffix chooses its format."""
        suffix = typed_path(self.path.text()).suffix.lower()
        suffixes = [each.suffix for each in self._formats]
        if suffix and suffix != self._format.suffix and suffix in suffixes:
            self.format.setCurrentIndex(suffixes.index(suffix))
        self._may_replace = None
        self._tell("")

    def _browse(self) -> None:
        suffix = self._format.suffix
        if suffix:
            kind = f"{suffix[1:].upper()} files (*{suffix})"
            name = QFileDialog.getSaveFileName(self, "Export", str(self._typed), kind)[0]
        else:
            name = QFileDialog.getExistingDirectory(self, "Export into", str(self._typed.parent))
        if name:
            self.path.setText(str(Path(name)))
            self._may_replace = Path(name) if suffix else None  # the file dialog has asked

    def _choose_out(self) -> None:
        """A name with no suffix gets its format's, unless it is a folder's."""
        out, suffix = self._typed, self._format.suffix
        is_folder = wait_for_drive(self, _LOOKING, out.is_dir)
        self._out = out if out.suffix or is_folder else out.with_suffix(suffix)
        self._out_is_folder = is_folder or not suffix

    def _in_the_way(self) -> list[Path]:
        out, fills_folder = self._out, not self._format.suffix
        files = [file for file in (out, *self.companions(out)) if file != self._may_replace]

        def look() -> list[Path]:
            if fills_folder and out.is_dir() and any(out.iterdir()):
                return [out]
            return [file for file in files if file.is_file()]

        return wait_for_drive(self, _LOOKING, look)

    def _export(self) -> None:
        try:
            self._choose_out()
            taken = self._in_the_way()
        except StoppedWaiting as error:
            self._tell(str(error), "error")
            return
        except OSError as error:
            self._tell(f"That place cannot be used: {error.strerror}.", "error")
            return
        if taken:
            advice = "Replace it, and the project keeps a copy, or type another name."
            self._tell(f"{taken[0].name} is already there. {advice}", "warning")
            self.replace.show()
        else:
            self._write()

    def _write(self) -> None:
        self._focus_before = self.focusWidget()
        self._worker.request(self.writing(self._out, self._format.name))
        self._tell("")

    def _take(self, result: PreparedExport | list[str]) -> None:
        if not isinstance(result, PreparedExport):
            self._was_written(result)
        elif _need_reading(result.warnings):
            lines = ["Nothing is written yet.", *map(_shown, result.warnings)]
            self._end_writing("\n".join(lines), "warning")
            self._prepared = result
            self.anyway.show()
            self.go.setEnabled(False)  # it would only repeat the warnings
        else:
            self._worker.request(result.write)

    def _write_prepared(self) -> None:
        if self._prepared is not None:
            self._worker.request(self._prepared.write)
            self._tell("")

    def _was_written(self, warnings: list[str]) -> None:
        self._may_replace = None
        names = " and ".join(path.name for path in (self._out, *self.companions(self._out)))
        lines = [f"Saved {names}.", *map(_shown, warnings)]
        self._end_writing("\n".join(lines), "warning" if _need_reading(warnings) else "good")
        self._reveal.show()

    def _was_refused(self, error: Exception) -> None:
        self._end_writing(str(error), "error")
        if not isinstance(error, StudioError):
            raise error

    def _end_writing(self, text: str, role: str) -> None:
        self._tell(text, role)
        before = self._focus_before
        (before if before and before.isVisible() else self.path).setFocus()

    def _tell(self, text: str, role: str = "") -> None:
        busy = self._worker.busy
        if self.isVisible():  # or the fields would move when a long message goes
            self.status.setMinimumHeight(self.status.height())
        self.status.setText(text)
        set_role(self.status, role)
        self.go.setEnabled(not busy and bool(self.path.text().strip()))
        self._close.setEnabled(not busy)
        self._inputs.setEnabled(not busy)
        self._progress.setVisible(busy)
        self._reveal.hide()
        self.replace.hide()
        self.anyway.hide()
        self._prepared = None
