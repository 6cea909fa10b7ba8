"""The Compare tab for landmark predictions: their errors, and whether they match the annotators."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import ClassVar

import numpy as np
from PySide6.QtWidgets import QBoxLayout, QStackedWidget

from gcm_studio.project.predictions.errors import ErrorUnit
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.compare.predictions.bias_part import BiasPart
from gcm_studio.ui.compare.predictions.errors_part import ErrorsPart
from gcm_studio.ui.compare.predictions.gross_part import GrossErrorsPart
from gcm_studio.ui.compare.predictions.live_predictions import LivePredictions, ScoredRun
from gcm_studio.ui.compare.predictions.part import ResultPart
from gcm_studio.ui.compare.predictions.prediction_sheet import PredictionSheet
from gcm_studio.ui.compare.predictions.run_panel import PredictionsPanel
from gcm_studio.ui.compare.predictions.specimen_tool import PairLayer, TruthDrag
from gcm_studio.ui.compare.predictions.verdict_part import TwoRunsPart, VerdictPart
from gcm_studio.ui.core.actions import Handlers
from gcm_studio.ui.core.view import ItemProgress, Prompt, View
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.crops.landmark_sheet import LandmarkSheet
from gcm_studio.ui.widgets.controls import button, row
from gcm_studio.ui.widgets.panel import EmptyState
from gcm_studio.ui.widgets.segments import Segments

_SPECIMENS, _GROSS = "Specimens", "Gross errors"
_TITLES = ("Verdict", "Errors", _SPECIMENS, "Bias", _GROSS, "Two runs")
_NO_RUN = (
    "Is a model as good as your annotators? Import its landmarks to find out:\n"
    "from DeepLabCut, SLEAP, ML-morph, COCO, YOLO, TPS or a table.\n"
    "The program's own proposals are scored here too."
)
_NO_TRUTH = (
    "None of this run's specimens has true landmarks to score it against.\n"
    "Mark some of them, or import their landmarks. Seeds, and proposals that were\n"
    "accepted unmoved, do not count."
)


class ComparePredictions(View):
    shows_items = steps_items = False

    titles_of_commands: ClassVar[Mapping[str, str]] = {
        "next_flagged": "Next worst specimen",
        "previous_flagged": "Previous worst specimen",
    }

    def __init__(self, workspace: Workspace, canvas: Canvas) -> None:
        super().__init__(workspace, canvas)
        self.live = live = LivePredictions(workspace)
        self._makers: dict[str, Callable[[LivePredictions], ResultPart]] = {
            "Verdict": VerdictPart,
            "Errors": ErrorsPart,
            "Bias": BiasPart,
            _GROSS: partial(GrossErrorsPart, canvas=canvas),
            "Two runs": TwoRunsPart,
        }
        self._part_chosen = False
        self._made: dict[str, ResultPart] = {}
        self.parts = self.tabs = Segments({title: title for title in _TITLES})
        self.side = self.panel = PredictionsPanel(live, self.run_import_requested.emit)
        self._source = PredictionSheet(live)
        self.sheet = self.crops = LandmarkSheet(self, self._source)
        self._layer = PairLayer(live)
        self._tool = TruthDrag(live, self._layer)
        self.centre = self._stack = QStackedWidget()
        self._build_empty_state()
        self.tabs.chosen.connect(self.open_part)
        self.crops.specimen_opened.connect(partial(self._show_part, _SPECIMENS))
        self.panel.figure_clicked.connect(self._follow_figure)
        live.changed.connect(self._refresh)
        live.changed.connect(self._source.changed)
        workspace.study_changed.connect(self._catch_up)
        workspace.landmark_changed.connect(self._redraw)

    def _build_empty_state(self) -> None:
        self.empty, go_to = EmptyState("crosshair"), self.workspace.go_to
        self.to_import = button(
            "Import predictions…", self.run_import_requested.emit, role="primary"
        )
        self.to_propose = button("Propose landmarks", partial(go_to, view="propose"))
        self.to_mark = button("Mark specimens", partial(go_to, view="mark_landmarks"))
        below = self.empty.layout()
        assert isinstance(below, QBoxLayout)
        buttons = row(None, self.to_import, self.to_propose, self.to_mark, None)
        below.insertLayout(below.count() - 1, buttons)
        self._stack.addWidget(self.empty)

    @property
    def part(self) -> ResultPart | None:
        """The one in sight, unless that is the canvas or there is nothing to show."""
        widget = self._stack.currentWidget()
        return widget if self.centre and isinstance(widget, ResultPart) else None

    def enter(self) -> None:
        self.canvas.use(self._tool, [self._layer])
        self.live.refresh()
        self._refresh()

    def open_part(self, title: str) -> None:
        self.crops.set_open(False)
        self._show_part(title)

    def _show_part(self, title: str) -> None:
        self.tabs.choose(title)
        self._part_chosen = True
        if title == _SPECIMENS and (scored := self.live.scored) and scored.row:
            here = self.workspace.item
            self.workspace.go_to(here if here in scored.row else scored.pairs.items[0])
        self._refresh()
        (self.part or self.canvas).setFocus()

    def handlers(self) -> Handlers:
        on_canvas: Handlers = {
            "next_landmark": partial(self.workspace.step_landmark, 1),
            "previous_landmark": partial(self.workspace.step_landmark, -1),
            "cancel": self._tool.reset,
        }
        return {
            "next_flagged": partial(self._step_worst, 1),
            "previous_flagged": partial(self._step_worst, -1),
            **({} if self.centre else on_canvas),
        }

    def prompt(self) -> Prompt:
        scored, item = self.live.scored, self.workspace.item
        if self.centre is not None or scored is None:
            return self.part.prompt if self.part else Prompt("Compare landmark predictions")
        if item not in scored.row:
            return Prompt(f"This specimen is {self._why_not_scored(scored, item)}")
        second = f", □ {scored.second_name}" if scored.second else ""
        if extra := len(scored.extras_beside(item)):
            second += f", violet: {extra:,} extra"
        hint = f"● true, ◇ predicted{second}. Drag a true point to correct it. Space: next worst."
        summary, row = self._summary(scored, item, "mean error"), scored.row[item]
        confidences = scored.pairs.confidences[row]
        if not np.isnan(score := scored.pairs.scores[row]):
            summary += f", score {score:.2f}"
        elif (given := confidences[confidences >= 0]).size:
            summary += f", mean confidence {given.mean():.2f}"
        return Prompt(summary[0].upper() + summary[1:], hint)

    def progress(self, item: str) -> ItemProgress:
        scored = self.live.scored
        if scored is None:
            return ItemProgress()
        if item not in scored.row:
            return ItemProgress(self._why_not_scored(scored, item))
        flagged = item in scored.flagged or scored.pairs.missing[scored.row[item]].any()
        summary = self._summary(scored, item, "mean")  # the list is narrow
        return ItemProgress(summary, 0.5 if flagged else 1.0, bool(flagged))

    def _summary(self, scored: ScoredRun, item: str, mean_is: str) -> str:
        row, unit = scored.row[item], self.live.unit
        (mean,) = scored.specimen_means(unit, slice(row, row + 1))
        missing = int(scored.pairs.missing[row].sum())
        parts = [f"{missing:,} missing"] if missing else []
        parts += [] if np.isnan(mean) else [f"{mean_is} {scored.text(mean, unit)}"]
        return ", ".join(parts) or f"no error in {scored.errors.label(unit)}"

    def _why_not_scored(self, scored: ScoredRun, item: str) -> str:
        if item in scored.pairs.seeds:
            return "a seed, so not scored"
        return "not in the run" if item in scored.pairs.not_run else "not marked"

    def _catch_up(self) -> None:
        if self.active:
            self.live.refresh()

    def _redraw(self) -> None:
        if self.active and self.centre is None:
            self.canvas.redraw()

    def _refresh(self) -> None:
        if not self.active:
            return
        scored, has_run = self.live.scored, self.live.run is not None
        has_pairs, is_scoring = bool(scored and scored.row), has_run and scored is None
        if scored and has_pairs and not self._part_chosen:  # with no repeats there is no verdict
            self.tabs.choose("Verdict" if ErrorUnit.SD in scored.errors.units else "Errors")
            self._part_chosen = True
        title = self.tabs.choice
        self.shows_side = has_run
        self.tabs.setVisible(has_pairs or is_scoring)
        self.panel.refresh()
        if not has_pairs:
            self.empty.text.setText(_NO_TRUTH if scored else "Scoring…" if has_run else _NO_RUN)
            self.to_import.setVisible(not has_run)
            self.to_propose.setVisible(not has_run and not self.workspace.study.settings.blind)
            self.to_mark.setVisible(scored is not None)
            self._stack.setCurrentWidget(self.empty)
        elif title != _SPECIMENS:
            self._stack.setCurrentWidget(part := self._part(title))
            part.refresh()
        on_canvas = (has_pairs or is_scoring) and title == _SPECIMENS
        if on_canvas != self.shows_items:
            self.centre = None if on_canvas else self._stack
            self.shows_items = self.steps_items = on_canvas
            self.centre_changed.emit()
        self._redraw()
        self.changed.emit()

    def _part(self, title: str) -> ResultPart:
        if title not in self._made:
            part = self._made[title] = self._makers[title](self.live)
            part.landmark_opened.connect(self._open_landmark)
            part.specimen_opened.connect(self._open_specimen)
            self._stack.addWidget(part)
        return self._made[title]

    def _open_landmark(self, landmark: str) -> None:
        if landmark:
            self.workspace.choose_landmark(landmark)
            self.crops.set_open(True)
        else:
            self._follow_figure("mean")

    def _open_specimen(self, item: str, landmark: str = "") -> None:
        self.workspace.go_to(item, landmark)
        self.open_part(_SPECIMENS)

    def _worst_first(self) -> list[str]:
        """The scored specimens. One with no prediction at all is the worst."""
        scored = self.live.scored
        if scored is None:
            return []
        means = scored.specimen_means(self.live.unit)
        means[scored.pairs.rows < 0] = np.inf
        return [scored.pairs.items[row] for row in np.argsort(-means, kind="stable")]

    def _step_worst(self, step: int) -> None:
        if order := self._worst_first():
            item = self.workspace.item
            here = order.index(item) if item in order and not self.centre else min(-step, 0)
            self._open_specimen(order[(here + step) % len(order)])

    def _follow_figure(self, figure: str) -> None:
        scored = self.live.scored
        if scored is None or not scored.row:
            return
        if figure == "gross":
            self.open_part(_GROSS)
        elif figure == "missing":
            self._open_next_missing(scored)
        elif figure == "sd" and ErrorUnit.SD not in scored.errors.units:
            self.workspace.warned.emit(scored.errors.sd_reason)
        elif figure == "oks" and scored.errors.overall.oks_map is None:
            self.workspace.warned.emit(scored.errors.oks_reason)
        else:
            if figure == "sd":
                self.live.choose("unit", ErrorUnit.SD.value)
            order = self._worst_first()
            self._open_specimen(order[len(order) // 2 if figure == "median" else 0])

    def _open_next_missing(self, scored: ScoredRun) -> None:
        rows = np.flatnonzero(scored.pairs.missing.any(axis=1))
        if not rows.size:
            self.workspace.confirmed.emit("Every true landmark has a prediction.")
            return
        here = scored.row.get(self.workspace.item, -1) if self.centre is None else -1
        self._open_specimen(scored.pairs.items[rows[np.searchsorted(rows, here + 1) % len(rows)]])
