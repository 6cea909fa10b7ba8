"""The view of Compare that sets any number of runs side by side."""

import json
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QModelIndex, Qt
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QStackedWidget

from gcm_studio.errors import StudioError
from gcm_studio.metrics.detections.ap_metrics import COCO_THRESHOLDS, ApMetric, Scoring
from gcm_studio.model.runs import Detections
from gcm_studio.model.study import Study
from gcm_studio.project.comparing.detections import SideBySide, agreement_text
from gcm_studio.project.comparing.differences import DRAWS
from gcm_studio.text import counted
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.compare.detections.live_map import LiveMap
from gcm_studio.ui.compare.detections.side_by_side import tables
from gcm_studio.ui.core.view import Prompt, View
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import boxed, button, column, form, frame, label, row
from gcm_studio.ui.widgets.panel import EmptyState, Panel
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.ui.widgets.table import Column

_CLASS, _SIZE, _FIELD = "class", "size", "field:"
_MOST_RUNS_IN_SIGHT = 7


@dataclass(frozen=True)
class _Question:
    study: Study
    runs: tuple[str, ...]  # the baseline first
    metric: ApMetric
    iou: float | None
    by: str


@dataclass(frozen=True)
class _Tables:
    compared: SideBySide
    runs: list[Column]
    breakdown: list[Column]
    why_none: str  # if the breakdown has no rows
    agreement: str
    notes: list[str]
    final: bool  # it has the intervals


class CompareRuns(View):
    shows_items = steps_items = False

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self._live, self._worker = workspace.shared(LiveMap), Latest(self, catch=StudioError)
        self._asked: _Question | None = None
        self._last: SideBySide | None = None
        self._key = f"side_by_side/{workspace.project.folder.name}"
        self._choices = json.loads(workspace.preferences.text(self._key) or "{}")
        self._build_centre()
        self._build_side()
        self._worker.done.connect(self._show)
        self._worker.failed.connect(lambda error: self._show_obstacle(str(error)))
        workspace.study_changed.connect(self._refresh)

    def _build_centre(self) -> None:
        self.runs, self.breakdown = tables.FittedTable(), tables.FittedTable()
        self.runs.doubleClicked.connect(self._open_run)
        self.agreement = label(wrap=True)
        self.by = Chooser("What the rows are", compact=True)
        self.by.chosen.connect(partial(self._choose, "by"))
        heading = row(label("AP by", "heading"), self.by, None, label(tables.LEGEND, "muted"))
        chance = "Among many rows, about 1 in 20 shows a difference by chance alone."
        layout = column(
            boxed(self.runs), self.agreement, heading, boxed(self.breakdown), margin=12, spacing=10
        )
        layout.setStretch(3, 1)
        layout.addWidget(label(chance, "muted"))
        self.empty, self._tables = EmptyState("intersect"), frame(layout)
        self.centre = self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self._stack.addWidget(self._tables)

    def _build_side(self) -> None:
        self.ticks = QListWidget()
        self.ticks.setAccessibleName("The runs to compare")
        self.ticks.itemChanged.connect(self._tick)
        self.baseline = Chooser("The run that the others are compared with")
        self.baseline.chosen.connect(partial(self._choose, "baseline"))
        self.metrics = Segments({str(metric): str(metric) for metric in ApMetric})
        self.metrics.chosen.connect(self._choose_metric)
        self.iou = Chooser("The intersection over union that a match needs")
        self.iou.chosen.connect(partial(self._choose, "iou"))
        self.notes = label(role="warning", wrap=True)
        self.notes.setMinimumWidth(1)  # or a run's long name would cost it lines
        self.back = button("Back to the images", partial(self.workspace.go_to, view="evaluate"))
        choices = form()
        choices.addRow("Baseline", self.baseline)
        choices.addRow("Metric", self.metrics)
        choices.addRow("IoU", self.iou)
        self.side = panel = Panel("Runs")
        panel.body.addWidget(boxed(self.ticks), 1)
        panel.body.addLayout(choices)
        panel.body.addWidget(self.notes)
        panel.body.addStretch(1)
        panel.body.addWidget(self.back)

    def enter(self) -> None:
        self._refresh()

    def leave(self) -> None:
        self._worker.drop()
        self._asked = None

    def prompt(self) -> Prompt:
        if self._last is None or self._stack.currentWidget() is self.empty:
            return Prompt("Runs side by side")
        title = f"{counted(len(self._last.scores), 'run')} on {counted(self._last.images, 'image')}"
        return Prompt(f"{title} ({self._last.description})", "Double-click a run to see its boxes.")

    def _choose(self, what: str, choice: object) -> None:
        self._choices[what] = choice
        self.workspace.preferences.set(self._key, json.dumps(self._choices))
        self._refresh()

    def _choose_metric(self, metric: str) -> None:
        self._live.choose_metric(metric)
        self._refresh()

    def _tick(self, item: QListWidgetItem) -> None:
        self._choose("hidden", sorted({*self._choices.get("hidden", ())} ^ {item.text()}))

    def _open_run(self, index: QModelIndex) -> None:
        self._live.choose_run(str(index.siblingAtColumn(0).data()))
        self.workspace.go_to(view="evaluate")

    def _offer(self) -> list[str]:
        """Bring the controls up to date. Returns the runs that are ticked."""
        names, hidden = (
            list(self.workspace.subset.runs(Detections)),
            self._choices.get("hidden", ()),
        )
        if names != [self.ticks.item(n).text() for n in range(self.ticks.count())]:
            self.ticks.clear()
            for name in names:
                item = QListWidgetItem(name)
                states = Qt.CheckState
                item.setCheckState(states.Unchecked if name in hidden else states.Checked)
                self.ticks.addItem(item)
        ticked, scoring = [name for name in names if name not in hidden], self._live.scoring
        self.baseline.offer(ticked)
        self.metrics.choose(scoring.metric)
        ious = [f"{one:.2f}" for one in sorted({*COCO_THRESHOLDS.round(2), scoring.iou})]
        self.iou.offer(ious, none="0.50:0.95" if scoring.is_coco else "")
        fields = {_FIELD + name: name for name in self.workspace.field_names}
        self.by.offer_titled({_CLASS: "Class", _SIZE: "Size", **fields})
        self.baseline.choose(self._choices.get("baseline", ""))
        self.by.choose(self._choices.get("by", ""))
        self.iou.choose(
            self._choices.get("iou") or ("" if scoring.is_coco else f"{scoring.iou:.2f}")
        )
        return ticked

    def _refresh(self) -> None:
        if not self.active:
            return
        ticked = self._offer()
        runs = tuple(sorted(ticked, key=lambda name: name != self.baseline.choice))
        iou = float(self.iou.choice) if self.iou.choice else None
        study, metric = self.workspace.subset, self._live.scoring.metric
        question = _Question(study, runs, metric, iou, self.by.choice)
        if question == self._asked:
            return
        self._asked = question
        self._worker.drop()
        if len(runs) < 2:
            more = "Tick two runs or more." if self.ticks.count() > 1 else "Import a second run."
            self._show_obstacle(f"A comparison needs two runs of detections. {more}")
            return
        if self._stack.currentWidget() is self.empty:
            self.empty.text.setText("Scoring…")
        self._worker.request(partial(_answer, question, self._last, 0))

    def _show_obstacle(self, text: str) -> None:
        self.empty.text.setText(text)
        self._stack.setCurrentWidget(self.empty)
        self.notes.hide()
        self.changed.emit()

    def _show(self, answer: _Tables) -> None:
        """The figures come first, and then again with their intervals."""
        self._last = answer.compared
        if self._asked and not answer.final:
            self._worker.request(partial(_answer, self._asked, self._last, DRAWS))
        self.runs.show_columns(answer.runs)
        rows = min(len(answer.compared.scores), _MOST_RUNS_IN_SIGHT)
        head = self.runs.horizontalHeader().sizeHint().height()
        self.runs.setFixedHeight(head + rows * self.runs.verticalHeader().defaultSectionSize() + 6)
        self.breakdown.if_empty = answer.why_none
        self.breakdown.show_columns(answer.breakdown)
        for shown, text in (
            (self.agreement, answer.agreement),
            (self.notes, "\n".join(answer.notes)),
        ):
            shown.setText(text)
            shown.setVisible(bool(text))
        self._stack.setCurrentWidget(self._tables)
        self.changed.emit()


def _answer(asked: _Question, last: SideBySide | None, draws: int) -> _Tables:
    runs = [asked.study.runs(Detections)[name] for name in asked.runs]
    scoring, final = Scoring(asked.metric, asked.iou or 0.5), draws > 0
    compared = SideBySide(asked.study, runs, scoring, at_iou=asked.iou is not None, last=last)
    overall, rules, why_none = compared.overall(draws), compared.description, ""
    if asked.by == _CLASS:
        title, rows = "Class", compared.by_class(draws)
    elif asked.by == _SIZE:
        title, rows, why_none = "Size", compared.by_size(draws), "Only the coco metric has sizes."
    else:
        title = asked.by.removeprefix(_FIELD)
        try:
            rows = compared.by_field(title, draws)
        except StudioError as error:
            rows, why_none = {}, str(error)
    agreement = compared.agreement()
    return _Tables(
        compared,
        tables.run_columns(overall, compared.best_f1(), rules, scoring.iou, final=final),
        tables.breakdown_columns(title, rows, asked.runs, rules, final=final),
        why_none,
        agreement_text(agreement) if agreement else "",
        compared.notes(),
        final,
    )
