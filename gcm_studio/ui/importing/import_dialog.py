"""Previews files, then imports them into the open project or a new one."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize, QTimer, Signal
from PySide6.QtGui import QDragEnterEvent, QDropEvent
from PySide6.QtWidgets import QLineEdit, QProgressBar, QWidget

from gcm_studio.errors import InputError, StudioError
from gcm_studio.model.runs import Run
from gcm_studio.model.study import Study
from gcm_studio.project.importing import Choice, ChoiceNeeded, ImportPlan
from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.importing.column_roles import ColumnRoles
from gcm_studio.ui.importing.file_list import FileList
from gcm_studio.ui.importing.location_fields import LocationFields
from gcm_studio.ui.importing.option_fields import OptionFields, ScrolledFields
from gcm_studio.ui.importing.outcome import ImportOutcome, Reading, read
from gcm_studio.ui.importing.task_choice import TaskChoice
from gcm_studio.ui.widgets.controls import button, column, frame, label, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.drop_hint import dropped_paths

_SIZE = QSize(1100, 700)
_TYPING_PAUSE = 200  # milliseconds before the files are read again


def _create(folder: Path, plan: ImportPlan) -> Path:
    is_ours = not folder.exists()
    with OpenProject.create(folder) as project:
        try:
            project.add_import(plan.records, plan.runs)
        except StudioError:
            if is_ours:
                shutil.rmtree(folder, ignore_errors=True)
            raise
    return folder


class ImportDialog(Dialog):
    project_created = Signal(object)  # the Path of the new project, which is closed again

    def __init__(self, parent: QWidget, paths: Sequence[Path], project: OpenProject | None) -> None:
        super().__init__(parent, "Import" if project else "New project")
        self._project = project
        self._shown: Reading | None = None  # the last one that could be imported
        self._confirmed = False  # the user has pressed the button, and a reading is awaited
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE)
        self._pause.timeout.connect(self._read)
        self._reader = Latest(self, catch=Exception)
        self._reader.done.connect(self._was_read)
        self._reader.failed.connect(self._was_refused)
        self._writer = Latest(self, catch=Exception)
        self._writer.done.connect(self._was_stored if project else self._was_created)
        self._writer.failed.connect(self._was_not_stored)

        self.files, self.fields, self.place = FileList(), OptionFields(), LocationFields()
        self.columns, self.outcome, self.choice = ColumnRoles(), ImportOutcome(), TaskChoice()
        self.problem = label("", "error", wrap=True)
        self.go = button("Import" if project else "Create project", self._confirm, role="primary")
        self.cancel = button("Cancel", self.reject)
        self._progress = QProgressBar(minimum=0, maximum=0, textVisible=False)
        self._progress.setFixedWidth(160)
        self._lay_out()
        self.resize(_SIZE.boundedTo(self.screen().availableSize() * 0.92))
        self.setAcceptDrops(True)

        self.files.changed.connect(self._files_changed)
        self.fields.changed.connect(self._read_soon)
        self.columns.changed.connect(self._read_soon)
        self.place.moved.connect(self._read_soon)  # images are linked relative to the project
        self.place.renamed.connect(self._update)
        self.outcome.answered.connect(self._answer)
        self.outcome.retried.connect(self._read)
        self.files.add(paths)

    def _lay_out(self) -> None:
        inputs = column(self.files, ScrolledFields(self.fields), self.place, spacing=12)
        inputs.setStretch(0, 1)
        self._inputs = frame(inputs)
        self._inputs.setFixedWidth(330)
        self.place.setVisible(self._project is None)
        result = column(self.columns, self.outcome)
        result.setStretch(1, 1)
        self.body.addLayout(row(self._inputs, result, spacing=22), 1)
        footer = row(self._progress, self.problem, self.choice, self.cancel, self.go)
        footer.setStretch(1, 1)
        self.body.addLayout(footer)
        for field in self.findChildren(QLineEdit):
            field.setAcceptDrops(False)  # or a dropped file would become its address, as text
        (self.fields.annotator if self._project else self.place.name).setFocus()

    def expect_predictions(self) -> None:
        self.fields.set_choices(replace(self.fields.options, marks_are="predictions"))
        self.fields.show_only({"run"})

    @property
    def runs(self) -> tuple[Run, ...]:
        """Those that the import adds."""
        return self._shown.plan.runs if self._shown and self._shown.plan else ()

    @property
    def reading(self) -> bool:
        return self._pause.isActive() or (self._reader.busy and bool(self.files.paths))

    def dragEnterEvent(self, event: QDragEnterEvent) -> None:
        if not self._writer.busy and dropped_paths(event):
            event.acceptProposedAction()

    def dropEvent(self, event: QDropEvent) -> None:
        self.files.add(dropped_paths(event))

    def reject(self) -> None:
        if not self._writer.busy:
            self._pause.stop()
            self._reader.drop()
            super().reject()

    def _files_changed(self) -> None:
        self._shown, self._confirmed = None, False
        self.outcome.invite()
        self.columns.keep_only(self.files.paths)
        if self._project is None:
            self.place.suggest_name(self.files.paths)
        self._read()

    def _answer(self, question: ChoiceNeeded, choice: Choice) -> None:
        self.fields.set_choices(self.fields.options.answered(question, choice))
        self._read()

    def _read_soon(self) -> None:
        self._confirmed = False
        self._reader.drop()
        self._pause.start()
        self._update()

    def _read(self) -> None:
        self._pause.stop()
        self._reader.drop()
        if self.files.paths:
            study = self._project.study if self._project else Study()
            # A new project's links are the same whatever its name, so renaming reads nothing.
            folder = self._project.folder if self._project else self.place.parent_folder / "_.gcm"
            paths = list(self.files.paths)
            options = replace(self.fields.options, columns=self.columns.roles)
            self._reader.request(partial(read, study, folder, paths, options))
            self.outcome.wait()
        self._update()

    def _was_read(self, reading: Reading) -> None:
        seen, confirmed = self._shown, self._confirmed
        self._shown, self._confirmed = (None if reading.question else reading), False
        self.outcome.show_reading(reading)
        self._show_columns(reading.plan, reading.question)
        self.fields.show_only(reading.relevant)
        self._update()
        if confirmed and seen and self._shown and _holds_no_news(reading, seen):
            self._confirm()

    def _was_refused(self, error: Exception) -> None:
        self._shown, self._confirmed = None, False
        self.outcome.show_error(str(error))
        self._show_columns(None, error)
        self.fields.show_all()  # any of them may be the cure
        self._update()
        if not isinstance(error, StudioError):
            raise error

    def _show_columns(self, plan: ImportPlan | None, error: Exception | None) -> None:
        at_fault = [Path(error.file)] if isinstance(error, InputError) else []
        paths, read = [*at_fault, *self.files.paths], plan.columns if plan else {}
        is_refused = error is not None and not isinstance(error, ChoiceNeeded)
        self.columns.show_tables(paths, read, refused=is_refused)

    def _update(self) -> None:
        plan = self._shown.plan if self._shown else None
        needs_place = self._project is None and self.files.paths and not self._writer.busy
        problem = self.place.problem() if needs_place else ""
        has_news = plan is not None and (self.reading or bool(plan.records or plan.runs))
        self.problem.setText(problem)
        self.choice.show_reading(self._shown)
        self.go.setEnabled(has_news and not problem and not self._writer.busy)
        self._progress.setVisible(self.reading or self._writer.busy)
        self._inputs.setEnabled(not self._writer.busy)
        self.columns.setEnabled(not self._writer.busy)
        self.cancel.setEnabled(not self._writer.busy)

    def _confirm(self) -> None:
        self._update()
        if self._shown is None or self._shown.plan is None or not self.go.isEnabled():
            return
        plan = self._shown.plan
        overtaken = self._project is not None and self._project.study is not self._shown.before
        if self.reading or overtaken:  # by typing, or by a colleague's marks
            self._read()
            self._confirmed = True
        elif self._project is None:
            self.place.stop_checking()
            self._writer.request(partial(_create, self.place.folder, plan))
        else:
            self._writer.request(partial(self._project.store_import, plan.records, plan.runs))
        self._update()

    def _was_stored(self, take_in: Callable[[], None]) -> None:
        take_in()
        self.accept()

    def _was_created(self, folder: Path) -> None:
        self.accept()
        self.project_created.emit(folder)

    def _was_not_stored(self, error: Exception) -> None:
        self._update()
        self.problem.setText(str(error))
        if not isinstance(error, StudioError):
            raise error


def _holds_no_news(reading: Reading, seen: Reading) -> bool:
    """Whether to go ahead unseen: a further line, such as “Replaces…”, must be read first."""
    assert reading.plan is not None
    assert seen.plan is not None
    same_length = len(reading.plan.summary) == len(seen.plan.summary)
    return same_length and len(reading.plan.warnings) == len(seen.plan.warnings)
