"""The side column of predictions: the run, and its main figures."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QGridLayout

from gcm_studio.model.change import Change
from gcm_studio.model.records import RemovedRun
from gcm_studio.model.runs import LandmarkPredictions
from gcm_studio.project.predictions.errors import ErrorUnit
from gcm_studio.ui.compare.predictions.live_predictions import LivePredictions, ScoredRun
from gcm_studio.ui.compare.predictions.part import show_remarks
from gcm_studio.ui.compare.predictions.sigmas_row import SigmasRow
from gcm_studio.ui.widgets.card import Card
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import (
    ElidedLabel,
    button,
    column,
    icon_button,
    label,
    tooltip,
)
from gcm_studio.ui.widgets.numbers import number_style
from gcm_studio.ui.widgets.panel import Panel
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.ui.widgets.table import UNDEFINED

_UNITS = {
    ErrorUnit.OWN: "The coordinates' own unit",
    ErrorUnit.MM: "Millimetres, on the specimens that have a scale",
    ErrorUnit.PERCENT: "A specimen's size is the greatest distance between two true landmarks",
    ErrorUnit.SD: "The annotators' standard deviations at that landmark, in that direction",
}
_TO_WORST = "Click for the worst specimen."
_FIGURES = {
    "mean": f"The mean distance of a prediction from its true landmark. {_TO_WORST}",
    "median": "Half of the predictions are nearer than this. Click for a typical specimen.",
    "sd": f"The mean error in the annotators' SDs: the Mahalanobis distance. {_TO_WORST}",
    "oks": f"Mean average precision over OKS 0.50 to 0.95, from 0 to 1, as in COCO. {_TO_WORST}",
    "missing": "True landmarks with no prediction, which no mean includes. Click for the next.",
    "gross": "Predictions far beyond the run's usual error, or swapped. Click for their crops.",
}


class FigureCard(Card):
    def __init__(self, meaning: str, act: Callable[[], object]) -> None:
        self.figure, self.caption = ElidedLabel(role="title"), ElidedLabel(role="muted")
        layout = column(self.figure, self.caption, spacing=0)
        layout.setContentsMargins(12, 7, 8, 8)
        super().__init__(meaning, layout, act)
        self._meaning = meaning

    def show_figure(self, figure: str, caption: str, why_none: str = "") -> None:
        self.figure.setText(figure or UNDEFINED)
        self.caption.setText(caption)
        self.setAccessibleName(f"{caption}: {figure or 'none'}")
        self.setToolTip(tooltip(self._meaning if figure or not why_none else why_none))


class PredictionsPanel(Panel):
    figure_clicked = Signal(str)  # a key of `cards`

    def __init__(self, live: LivePredictions, import_run: Callable[[], None]) -> None:
        super().__init__("Run")
        self._live = live
        self.runs = Chooser("The run that is scored")
        tip = "Bring in a model's landmarks as another run"
        self.add = button("Import…", import_run, role="flat", symbol="download-simple", tip=tip)
        self.remove = icon_button("trash", "Remove this run", self._remove)
        self.units = Segments({unit.value: "" for unit in _UNITS})
        self.cards = {
            key: FigureCard(meaning, partial(self.figure_clicked.emit, key))
            for key, meaning in _FIGURES.items()
        }
        grid = QGridLayout()
        grid.setSpacing(8)
        for place, card in enumerate(self.cards.values()):
            grid.addWidget(card, *divmod(place, 2))
            grid.setColumnStretch(place % 2, 1)
        self.sigmas = SigmasRow(live)
        self.coverage, self.remarks = label(role="muted", wrap=True), label(role="muted", wrap=True)
        self.refusal = label(role="warning", wrap=True)
        tip = "Go through this run in Propose, and accept or correct its landmarks"
        self.review = button("Review as proposals", self._review, symbol="checks", tip=tip)
        self.header.addWidget(self.add)
        self.header.addWidget(self.remove)
        notes = (self.refusal, self.coverage, self.remarks)
        for note in notes:
            note.setMinimumWidth(1)  # or a long name would widen the column
        parts = (self.runs, self.units, grid, self.sigmas, *notes, None, self.review)
        self.body.addLayout(column(*parts, spacing=10))
        self.runs.chosen.connect(partial(live.choose, "run"))
        self.units.chosen.connect(partial(live.choose, "unit"))

    def refresh(self) -> None:
        live, scored = self._live, self._live.scored
        self.runs.offer(live.runs)
        self.runs.choose(live.run.name if live.run else "")
        self.sigmas.refresh()
        show_remarks(self.refusal, [scored.sigmas_refusal] if scored else [])
        show_remarks(self.coverage, [scored.errors.coverage if scored else "Scoring…"])
        show_remarks(self.remarks, scored.errors.remarks if scored else [])
        has_figures = bool(scored and scored.row)
        for widget in (self.units, self.sigmas, *self.cards.values()):
            widget.setVisible(has_figures)
        if scored and has_figures:
            self._show_figures(scored)

    def _show_figures(self, scored: ScoredRun) -> None:
        errors, overall, unit, cards = (
            scored.errors,
            scored.errors.overall,
            self._live.unit,
            self.cards,
        )
        for one, meaning in _UNITS.items():
            segment = self.units.buttons[one.value]
            segment.setText(errors.label(one))
            segment.setToolTip(tooltip(meaning))
            segment.setVisible(one in errors.units)
        self.units.choose(unit.value)
        summary, in_sds = overall.errors.get(unit), overall.errors.get(ErrorUnit.SD)
        name = errors.label(unit)
        cards["mean"].show_figure(_number(summary.mean) if summary else "", f"Mean, {name}")
        cards["median"].show_figure(_number(summary.median) if summary else "", f"Median, {name}")
        sds = _number(in_sds.mean) if in_sds else ""
        cards["sd"].show_figure(sds, "Annotators' SDs", errors.sd_reason)
        oks = "" if overall.oks_map is None or scored.sigmas_refusal else f"{overall.oks_map:.4f}"
        cards["oks"].show_figure(oks, "OKS mAP", scored.sigmas_refusal or errors.oks_reason)
        marked = overall.points + overall.missing
        cards["missing"].show_figure(f"{overall.missing:,}", f"Missing, of {marked:,}")
        cards["gross"].show_figure(f"{len(scored.gross.rows):,}", "Gross or swapped")

    def _remove(self) -> None:
        if run := self._live.run:
            workspace = self._live.workspace
            workspace.apply(Change(f"remove the run {run.name}", (RemovedRun(run.id),)))
            workspace.confirmed.emit(f"Removed the run {run.name}. Undo brings it back.")

    def _review(self) -> None:
        from gcm_studio.ui.proposals.run_choice import review_run

        run, workspace = self._live.run, self._live.workspace
        if isinstance(run, LandmarkPredictions):
            review_run(workspace, run.name)
        else:
            workspace.go_to(view="propose")


def _number(value: float) -> str:
    return number_style(value, 4 if value >= 10 else 3).format(value)
