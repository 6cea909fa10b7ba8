"""Ranks methods and stored runs on the open project, on others and on the samples."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QSize
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QFileDialog, QPushButton, QWidget

from gcm_studio.errors import StudioError
from gcm_studio.locations import projects_folder
from gcm_studio.project.benchmark.plan import Plan
from gcm_studio.project.benchmark.running import run_benchmark
from gcm_studio.project.benchmark.table import BenchmarkTable
from gcm_studio.report.benchmark_files import FORMS, form_of, save_table
from gcm_studio.tasks import Progress
from gcm_studio.ui.compare.benchmark.choices import BenchmarkChoices, Reader
from gcm_studio.ui.compare.benchmark.results import BenchmarkResults
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import button, column, frame, label, row, set_role
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.dialogs.messages import may_stop_jobs
from gcm_studio.ui.widgets.dialogs.waiting import wait_for_drive
from gcm_studio.ui.widgets.job_bar import JobBar
from gcm_studio.ui.widgets.panel import EmptyState

_SIZE = QSize(1180, 740)
_INVITATION = (
    "Choose data sets and methods, and press Run.\n"
    "Methods are ranked by how much of arclength's gcm they leave. Your projects are not changed."
)


def open_benchmark(parent: QWidget, workspace: Workspace | None) -> "BenchmarkDialog":
    """With no workspace, the dialog starts from the samples."""
    dialog = BenchmarkDialog(parent.window(), workspace)
    dialog.open()
    return dialog


class BenchmarkDialog(Dialog):
    def __init__(self, parent: QWidget, workspace: Workspace | None) -> None:
        super().__init__(parent, "Benchmark")
        project = workspace.project if workspace else None
        self._folder = project.folder.parent if project else projects_folder()
        self.choices = BenchmarkChoices(workspace, self._refuse)
        self.results, self._empty = BenchmarkResults(), EmptyState("chart-bar", _INVITATION)
        self.job, self.status = JobBar(), label(wrap=True)
        self.form = Chooser("The format to copy or save", compact=True)
        self.form.offer_titled({name: form.title for name, form in FORMS.items()})
        self.copy = button("Copy", self._copy, symbol="copy")
        self.save = button("Save…", self._save, symbol="export")
        self._outputs = frame(row(self.form, self.copy, self.save))
        self.go = button("Run", self._run, role="primary", symbol="play")
        middle = row(self.choices, spacing=14)
        middle.addWidget(frame(column(self.results, self._empty, margin=6), "card"), 1)
        footer = row(self.job, self.status, self._outputs, button("Close", self.reject), self.go)
        footer.setStretchFactor(self.job, 1)
        footer.setStretchFactor(self.status, 1)
        self.body.addLayout(middle, 1)
        self.body.addLayout(footer)
        self.results.hide()
        self._outputs.hide()
        for each in self.findChildren(QPushButton):
            each.setAutoDefault(False)
        self.go.setDefault(True)
        self.go.setFocus()
        self.resize(_SIZE.boundedTo(self.screen().availableSize() * 0.94))
        self.job.ended.connect(self._end)
        self.job.done.connect(self._show)
        self.job.failed.connect(self._refuse)

    def reject(self) -> None:
        if may_stop_jobs(self):
            self.job.cancel()
            super().reject()

    def _run(self) -> None:
        try:
            plan = self.choices.plan()
        except StudioError as error:
            self._refuse(str(error))
            return
        self.job.run("Running the benchmark…", partial(_work, self.choices.readers(), plan))
        self._show_status("")
        self.job.cancel_button.setFocus()

    def _end(self) -> None:
        self._show_status("Cancelled.")  # unless a result or an error follows
        self.go.setFocus()  # or it would pass to Close, and Enter would discard the results

    def _show(self, tables: dict[str, BenchmarkTable]) -> None:
        self._empty.hide()
        self.results.show()
        self._outputs.show()
        self.results.show_tables(tables)
        self._show_status("Click a figure to see which methods really differ from it.")

    def _copy(self) -> None:
        form = FORMS[self.form.choice]
        QGuiApplication.clipboard().setText(form.write(self.results.table))
        self._show_status(f"Copied the table as {form.title}.", "good")

    def _save(self) -> None:
        form = FORMS[self.form.choice]
        offered = str(self._folder / f"benchmark{form.suffix}")
        kind = f"{form.title} (*{form.suffix})"
        if name := QFileDialog.getSaveFileName(self, "Save the table", offered, kind)[0]:
            path = Path(name)
            try:
                table_form = form_of(path) or self.form.choice
                save = partial(save_table, self.results.table, path, table_form)
                wait_for_drive(self, "Saving the table", save)
            except StudioError as error:
                self._refuse(str(error))
                return
            self._folder = path.parent
            self._show_status(f"Saved {path.name}.", "good")

    def _refuse(self, message: str) -> None:
        self._show_status(message, "error")

    def _show_status(self, text: str, role: str = "muted") -> None:
        self.status.setText(text)
        set_role(self.status, role)
        self.status.setVisible(not self.job.running)
        for part in (self.choices, self.go, self._outputs):
            part.setEnabled(not self.job.running)


def _work(readers: list[Reader], plan: Plan, progress: Progress) -> dict[str, BenchmarkTable]:
    sources = []
    for read in readers:
        progress(0.0)
        sources.append(read())
    return run_benchmark(sources, plan, progress)
