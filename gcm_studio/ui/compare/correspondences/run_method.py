"""Runs a correspondence method, shows how it fares, and stores its result."""

from functools import partial
from itertools import chain, count

from PySide6.QtCore import QSize, Qt, QTimer, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFormLayout, QLineEdit

from gcm_studio.correspondence.method import LIMITS, Method, Options
from gcm_studio.correspondence.registry import DEFAULT_METHOD, METHODS, method_named
from gcm_studio.errors import StudioError
from gcm_studio.model.runs import Correspondence
from gcm_studio.project.correspondences.convergence import TracePoint, correspond_traced
from gcm_studio.project.correspondences.corresponding import Request, check_run_name, remarks_on
from gcm_studio.project.correspondences.runs import ARCLENGTH
from gcm_studio.project.items.subsets import lost_results, subset_notes
from gcm_studio.ui.compare.correspondences.convergence_plots import TracePlots
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.subset_bar import CoverageLine
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import button, column, frame, label, row, set_role, tooltip
from gcm_studio.ui.widgets.job_bar import JobBar
from gcm_studio.ui.widgets.option_boxes import option_box
from gcm_studio.ui.widgets.panel import Panel

_REDRAW_MILLISECONDS = 100


class RunMethodPanel(Panel):
    made = Signal(str)  # the name of a run that has just been stored

    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Run a method")
        self._workspace = workspace
        self._basis = workspace.subset  # that the last run was started on
        self._trace: list[TracePoint] = []  # the worker appends to it
        self.method = Chooser("The correspondence method")
        self.method.offer(method.name for method in METHODS)
        for index, method in enumerate(METHODS):
            self.method.setItemData(index, tooltip(method.summary), Qt.ItemDataRole.ToolTipRole)
        self.method.choose(DEFAULT_METHOD)
        self.method.setMaxVisibleItems(len(METHODS))
        self.curve = Chooser("The curve to run it on")
        self.annotator = Chooser("Whose landmarks the points pass through")
        self.start = Chooser("A run for the method to refine")
        self.numbers = {name: option_box(name) for name in LIMITS}
        self.name = QLineEdit()
        self.name.setAccessibleName("The run's name")
        self.go = button("Run", self._run, role="primary", symbol="play")
        self.job, self.plots = JobBar(), TracePlots()
        self._summary, self.status = label(role="muted", wrap=True), label(wrap=True)
        self._lay_out()

        self._redraw = QTimer(self, interval=_REDRAW_MILLISECONDS)
        self._redraw.timeout.connect(self._show_trace)
        self.method.currentIndexChanged.connect(self._refresh)
        self.curve.activated.connect(self._refresh)
        self.name.textChanged.connect(self._show_name)
        self.name.returnPressed.connect(self._run)
        self.job.ended.connect(self._end)
        self.job.done.connect(self._store)
        self.job.failed.connect(self._refuse)
        workspace.study_changed.connect(self._refresh)

    def _lay_out(self) -> None:
        self._number_fields = {
            name: frame(column(label(name.capitalize(), "muted"), box, spacing=2))
            for name, box in self.numbers.items()
        }
        self._form = QFormLayout()
        self._form.setSpacing(6)
        self._form.setFieldGrowthPolicy(QFormLayout.FieldGrowthPolicy.AllNonFixedFieldsGrow)
        self._form.addRow(label("Curve", "muted"), self.curve)
        self._form.addRow(label("Marks of", "muted"), self.annotator)
        self._form.addRow(label("Start from", "muted"), self.start)
        numbers = row(*self._number_fields.values(), spacing=6)
        naming = row(label("Name", "muted"), self.name, self.go)
        self._inputs = frame(column(self.method, self._summary, numbers, self._form, naming))
        for part in (
            self._inputs,
            CoverageLine(self._workspace),
            self.job,
            self.status,
            self.plots,
        ):
            self.body.addWidget(part)
        self.body.addStretch(1)
        self.status.hide()
        self.plots.hide()

    def minimumSizeHint(self) -> QSize:
        """A splitter takes no account of wrapped text, and would squeeze the fields."""
        least = super().minimumSizeHint()
        return least.expandedTo(QSize(0, self.body.minimumHeightForWidth(self.width())))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    @property
    def _method(self) -> Method:
        return method_named(self.method.choice)

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        study, method = self._workspace.subset, self._method
        marked = {landmark.curve for landmark in study.landmarks.values()}
        self.curve.offer(sorted(study.curve_names, key=lambda name: name not in marked))
        runs = study.runs(Correspondence).values()
        on_curve = [run.name for run in runs if run.curve == self.curve.choice]
        self.start.offer([ARCLENGTH, *on_curve], none="The method's own start")
        self.annotator.offer(study.annotators, none="The ground truth")
        self._summary.setText(method.summary)
        for name, field in self._number_fields.items():
            field.setVisible(name in method.options)
        self._form.setRowVisible(self.curve, self.curve.count() > 1)
        self._form.setRowVisible(self.annotator, method.reads_marks)
        self._form.setRowVisible(self.start, method.refines)
        self._show_name()

    def _show_name(self) -> None:
        """Only a name that the user has typed can replace a run."""
        stored, base = self._workspace.study.runs(Correspondence), self._method.name
        names = chain([base], (f"{base} {number}" for number in count(2)))
        self.name.setPlaceholderText(next(n for n in names if n not in stored and n != ARCLENGTH))
        self.go.setText("Run and replace" if self.name.text().strip() in stored else "Run")

    def _run(self) -> None:
        method = self._method
        request = Request(
            method,
            self.name.text().strip() or self.name.placeholderText(),
            self.curve.choice or None,
            Options(**{name: box.value() for name, box in self.numbers.items()}),
            (self.annotator.choice or None) if method.reads_marks else None,
            (self.start.choice or None) if method.refines else None,
        )
        try:
            check_run_name(request.name)
        except StudioError as error:
            self._refuse(str(error))
            return
        self._trace = []
        self._basis = self._workspace.subset
        work = partial(correspond_traced, self._basis, request, self._trace.append)
        self.job.run(f"Running {method.name}…", work)
        self._inputs.setEnabled(False)
        self._show_status("")
        self._show_trace()
        self._redraw.start()

    def _show_trace(self) -> None:
        self.plots.show_points(list(self._trace))
        self.plots.setVisible(self.job.running or bool(self._trace))

    def _end(self) -> None:
        self._redraw.stop()
        self._show_trace()
        self._inputs.setEnabled(True)
        self._show_status("Cancelled. Nothing was stored.")  # unless a result or an error follows

    def _store(self, run: Correspondence) -> None:
        remarks = remarks_on(self._basis, run) + lost_results(
            self._workspace.study, self._basis, run
        )
        try:
            self._workspace.project.add_in_background(runs=[run])
        except StudioError as error:
            self._refuse(str(error))
            return
        self.name.clear()
        text = " ".join([f"Stored the run “{run.name}”.", *subset_notes(self._basis), *remarks])
        self._show_status(text, "warning" if remarks else "good")
        self.made.emit(run.name)

    def _refuse(self, message: str) -> None:
        self._show_status(message, "error")

    def _show_status(self, text: str, role: str = "muted") -> None:
        self.status.setText(text)
        set_role(self.status, role)
        self.status.setVisible(bool(text))
