"""Asks what to export, and where."""

import re
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, Qt, QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import (
    QComboBox,
    QFileDialog,
    QFormLayout,
    QLineEdit,
    QListWidget,
    QListWidgetItem,
    QProgressBar,
    QPushButton,
    QWidget,
)

from gcm_studio.errors import StudioError
from gcm_studio.project.correspondences import ARCLENGTH
from gcm_studio.project.exporting import ExportChoice, ExportFormat, export, export_choices
from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.dialogs.dialog import Dialog
from gcm_studio.ui.dialogs.typed_path import typed_path
from gcm_studio.ui.theme import colours, icon
from gcm_studio.ui.widgets.controls import button, column, frame, icon_button, label, row
from gcm_studio.ui.widgets.option_boxes import option_box
from gcm_studio.ui.widgets.panel import EmptyState
from gcm_studio.ui.workers import Latest

_ROW_HEIGHT = 32
_SYMBOLS = {"consensus": "target", "marks": "users", "curves": "polygon", "run": "cpu"}
_MEANINGS = {
    ("consensus", "landmarks"): "Each landmark's mean on each item. CSV and HDF5 add SD and n.",
    ("consensus", "boxes"): "The ground truth: the consensus boxes, after rulings.",
    ("marks", "landmarks"): "Every annotator's landmarks, as they were placed.",
    ("marks", "boxes"): "Every annotator's boxes, as they were drawn.",
    ("curves", None): "The vertices of every curve.",
    ("proposals", None): "Each proposed landmark, with its uncertainty.",
    ("semilandmarks", None): (
        "Corresponding points for Procrustes analysis: the landmarks, and points spaced equally "
        "between them. A TPS file gets a table of sliders beside it."
    ),
    ("run", "landmarks"): "The run's numbered points on each curve.",
    ("run", "boxes"): "The run's boxes, with their classes and scores.",
}


class ExportDialog(Dialog):
    """It stays open after an export, to show the outcome and to allow another."""

    def __init__(self, parent: QWidget, project: OpenProject) -> None:
        super().__init__(parent, "Export")
        self._project = project
        self._choices = export_choices(project.study)
        self._folder = project.folder.parent
        self._may_replace: Path | None = None
        self._suggested = ""
        self._worker = Latest(self, catch=Exception)
        self._worker.done.connect(self._was_written)
        self._worker.failed.connect(self._was_refused)
        self.setMinimumWidth(680)
        self._close = button("Close", self.reject)
        if self._choices:
            self._build()
        else:
            text = "There is nothing to export yet. Import curves, or mark something."
            self.body.addWidget(EmptyState("export", text))
            self.body.addLayout(row(None, self._close))

    def _build(self) -> None:
        self.what = QListWidget()
        self.what.setAccessibleName("What to export")
        for choice in self._choices:
            symbol = icon(_SYMBOLS.get(choice.what, "file"), colours().accent)
            entry = QListWidgetItem(symbol, choice.title)
            entry.setSizeHint(QSize(0, _ROW_HEIGHT))
            self.what.addItem(entry)
        self.what.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.what.setFixedHeight(min(max(len(self._choices), 3), 7) * _ROW_HEIGHT + 2)
        self._meaning = label("", "muted", wrap=True)
        self.format, self.curve = QComboBox(), QComboBox()
        self.curve.addItems(self._project.study.curve_names)
        self.path = QLineEdit()
        self.path.setAccessibleName("Save as")
        self._form = QFormLayout()
        self._form.setSpacing(8)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.addRow("Curve", self.curve)
        self.points = option_box("points")
        self._form.addRow("Points", self.points)
        self._form.addRow("Format", self.format)
        browse = icon_button("folder-open", "Choose where to save", self._browse)
        self._form.addRow("Save as", row(self.path, browse, spacing=4))
        self.status = label("", wrap=True)
        self.status.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self.status.setMinimumHeight(3 * self.status.fontMetrics().lineSpacing())
        self.status.setAlignment(Qt.AlignmentFlag.AlignTop)
        self._progress = QProgressBar(minimum=0, maximum=0, textVisible=False)
        self._reveal = button("Show folder", self._show_folder, symbol="folder-open")
        self.go = button("Export", self._export, role="primary")
        # A button of its own, or a double click on Export would overwrite.
        self.replace = button("Replace", self._write)

        listing = frame(column(self.what, margin=5), "card")
        self._inputs = frame(column(listing, self._meaning, self._form, spacing=12))
        footer = row(self._progress, self._reveal, self.replace, None, self._close, self.go)
        self.body.addLayout(column(self._inputs, self.status, None, footer, spacing=12))
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)
        self.go.setDefault(True)

        self.what.currentRowChanged.connect(self._choice_changed)
        self.format.activated.connect(self._format_changed)
        self.path.textChanged.connect(self._path_changed)
        self.what.setCurrentRow(0)
        self.what.setFocus()

    @property
    def _choice(self) -> ExportChoice:
        return self._choices[self.what.currentRow()]

    @property
    def _format(self) -> ExportFormat:
        return self._choice.formats[max(self.format.currentIndex(), 0)]

    @property
    def _out(self) -> Path:
        """A bare name goes in the folder used last, and gets its format's suffix if it has none."""
        out = self._folder / typed_path(self.path.text())
        return out if out.suffix or out.is_dir() else out.with_suffix(self._format.suffix)

    def reject(self) -> None:
        if not self._worker.busy:
            super().reject()

    def _choice_changed(self) -> None:
        choice, before = self._choice, self.format.currentText()
        self._meaning.setText(_MEANINGS.get((choice.what, choice.kind), ""))
        self._form.setRowVisible(self.curve, choice.run == ARCLENGTH and self.curve.count() > 1)
        self._form.setRowVisible(self.points, choice.what == "semilandmarks")
        self.format.clear()
        self.format.addItems([each.title for each in choice.formats])
        self.format.setCurrentIndex(max(self.format.findText(before), 0))
        if self.path.text().strip():
            self._folder = self._out.parent
        self._suggest_name()

    def _suggest_name(self) -> None:
        """A folder has no suffix to tell its format by, so its name does."""
        name = re.sub(r"\W+", "_", f"{self._project.folder.stem} {self._choice.title}").strip("_")
        ending = self._format.suffix or f"_{self._format.name}"
        self._suggested = str(self._folder / f"{name.lower()}{ending}")
        self.path.setText(self._suggested)

    def _format_changed(self) -> None:
        if self.path.text() == self._suggested:
            self._suggest_name()
        elif self._out.name:
            self.path.setText(str(self._out.with_suffix(self._format.suffix)))

    def _path_changed(self) -> None:
        """A typed suffix chooses its format."""
        suffix = typed_path(self.path.text()).suffix.lower()
        suffixes = [each.suffix for each in self._choice.formats]
        if suffix and suffix != self._format.suffix and suffix in suffixes:
            self.format.setCurrentIndex(suffixes.index(suffix))
        self._may_replace = None
        self._tell("")

    def _browse(self) -> None:
        suffix = self._format.suffix
        if suffix:
            kind = f"{suffix[1:].upper()} files (*{suffix})"
            name = QFileDialog.getSaveFileName(self, "Export", str(self._out), kind)[0]
        else:
            name = QFileDialog.getExistingDirectory(self, "Export into", str(self._out.parent))
        if name:
            self.path.setText(str(Path(name)))
            self._may_replace = Path(name) if suffix else None  # the file dialog has asked

    def _export(self) -> None:
        try:
            out = self._out
            fills_folder = out.is_dir() and not self._format.suffix
            occupied = any(out.iterdir()) if fills_folder else out.is_file()
        except OSError as error:
            self._tell(f"That place cannot be used: {error.strerror}.", "bad")
            return
        if occupied and out != self._may_replace:
            self._tell(f"{out.name} is already there. Replace it, or type another name.", "warning")
            self.replace.show()
        else:
            self._write()

    def _write(self) -> None:
        choice, out = self._choice, self._out
        curve = self.curve.currentText() if choice.run == ARCLENGTH else None
        arguments = (self._project.study, out, choice.what, choice.run, self._format.name)
        job = partial(export, *arguments, kind=choice.kind, curve=curve)
        if choice.what == "semilandmarks":
            job = partial(job, points=self.points.value())
        self._worker.request(job)
        self._tell("")

    def _was_written(self, warnings: list[str]) -> None:
        self._may_replace = None
        lines = [f"Saved {self._out.name}.", *(f"Warning: {line}" for line in warnings)]
        self._tell("\n".join(lines), "warning" if warnings else "good")
        self._reveal.show()
        self.what.setFocus()

    def _was_refused(self, error: Exception) -> None:
        self._tell(str(error), "bad")
        if not isinstance(error, StudioError):
            raise error

    def _tell(self, text: str, colour: str = "text") -> None:
        busy = self._worker.busy
        self.status.setText(text)
        self.status.setStyleSheet(f"color: {getattr(colours(), colour)};")
        self.go.setEnabled(not busy and bool(self.path.text().strip()))
        self._inputs.setEnabled(not busy)
        self._progress.setVisible(busy)
        self._reveal.hide()
        self.replace.hide()

    def _show_folder(self) -> None:
        out = self._out
        QDesktopServices.openUrl(QUrl.fromLocalFile(out if out.is_dir() else out.parent))
