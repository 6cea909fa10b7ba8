"""Live gcm: one run's figures, and where its error lies."""

import numpy as np
from PySide6.QtGui import QShowEvent

from gcm_studio.project.gcm.scores import RunScore
from gcm_studio.project.images.scales import length_unit
from gcm_studio.ui.compare.gcm import gcm_columns
from gcm_studio.ui.compare.gcm.gcm_figures import GcmFigures, figure_style
from gcm_studio.ui.compare.gcm.live_baseline import LiveBaseline
from gcm_studio.ui.compare.gcm.live_gcm import LiveGcm
from gcm_studio.ui.compare.gcm.sigma_settings import SigmaSettings
from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.items.subset_bar import CoverageLine
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import column, frame, icon_button, label
from gcm_studio.ui.widgets.panel import EmptyState, Panel
from gcm_studio.ui.widgets.plots.bar_table import BarTable
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.ui.widgets.table import Column

_BREAKDOWNS = {
    "landmarks": "By landmark",
    "specimens": "By specimen",
    "runs": "All runs",
    "annotators": "Annotators",
}


class GcmPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Live gcm")
        self._workspace, self._live = workspace, workspace.shared(LiveGcm)
        live = self._live
        self.curves = Chooser("The curve to score", compact=True)
        self.runs = Chooser("The correspondence to score. Compare makes others.", compact=True)
        self.remove = icon_button("trash", "Remove this run", live.remove_run)
        self.settings = icon_button("sliders-horizontal", "σ settings", self._open_settings)
        for part in (self.curves, self.runs, self.remove, self.settings):
            self.header.addWidget(part)
        self.figures, self.table = GcmFigures(), BarTable()
        self.table.setMinimumHeight(76)
        self.tabs = Segments(_BREAKDOWNS)
        self._baseline = workspace.shared(LiveBaseline)
        self.baseline_line = label(tip=gcm_columns.ABOUT_ANNOTATORS)
        layout = column(self.figures, self.baseline_line, self.tabs, self.table, spacing=6)
        layout.setStretch(3, 1)
        self._content, self.empty = frame(layout), EmptyState("chart-bar")
        self.covers = CoverageLine(workspace)
        self.body.addWidget(self.covers)
        self.body.addWidget(self._content, 1)
        self.body.addWidget(self.empty, 1)
        self.curves.chosen.connect(live.choose_curve)
        self.runs.chosen.connect(live.choose_run)
        self.tabs.chosen.connect(live.choose_breakdown)
        self.table.row_chosen.connect(self._follow_row)
        live.changed.connect(self._refresh)
        self._baseline.changed.connect(self._refresh)
        workspace.item_changed.connect(self._highlight)
        workspace.landmark_changed.connect(self._highlight)

    def hide_without_curves(self) -> None:
        self.setVisible(bool(self._workspace.study.curve_names))

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        live = self._live
        snapshot, score = live.snapshot, live.score
        self.curves.offer(snapshot.curves)
        self.curves.choose(snapshot.curve)
        self.curves.setVisible(len(snapshot.curves) > 1)
        self.runs.offer(snapshot.scores)
        self.runs.choose(score.run.name if score else "")
        self.runs.setVisible(score is not None)
        self.settings.setVisible(score is not None)
        self.remove.setVisible(live.run_is_stored)
        has_terms = any(one.terms for one in snapshot.scores.values())
        self._content.setVisible(has_terms)
        self.empty.setVisible(not has_terms)
        if score is None or not has_terms:
            self.empty.text.setText(self._what_to_do())
            return
        lengths = length_unit(map(snapshot.study.items.__getitem__, score.items))
        self.figures.show_score(score, live.euclidean, lengths, fresh=live.euclidean_is_fresh)
        self.tabs.choose(live.breakdown)
        self._show_baseline()
        columns = self._columns(score)
        self.table.show_bars(columns, gcm_columns.bars_of(columns[1]))
        self._highlight()

    def _show_baseline(self) -> None:
        snapshot, baseline = self._live.snapshot, self._baseline
        if snapshot.study is self._workspace.subset:
            in_table = self._live.breakdown == "annotators"
            baseline.follow(snapshot.study, snapshot.curve, arclength=in_table)
        errors = [100 * one.geodesic_fraction for one in baseline.annotators]
        if errors:
            write = figure_style(errors).format
            spread = f"from {write(min(errors))} to {write(max(errors))}"
            self.baseline_line.setText(f"Annotators: median {write(np.median(errors))}%, {spread}")
        else:
            needs = "two must mark the same two specimens" if baseline.fresh else "…"
            self.baseline_line.setText(f"Annotators: {needs}")
        self.baseline_line.setVisible(
            len(snapshot.annotators) > 1 or self._live.breakdown == "annotators"
        )
        self.baseline_line.setEnabled(baseline.fresh)

    def _what_to_do(self) -> str:
        snapshot = self._live.snapshot
        if not self._live.ready:
            return "Scoring…"
        if not snapshot.curves:
            return "gcm measures along curves, and these specimens have none."
        if not any(one.curve == snapshot.curve for one in snapshot.study.landmarks.values()):
            return "Add a landmark that lies on the curve, and mark it on two specimens."
        return "Mark the same landmark on two specimens, and gcm appears here."

    def _columns(self, score: RunScore) -> list[Column]:
        snapshot = self._live.snapshot
        match self._live.breakdown:
            case "specimens":
                return gcm_columns.specimen_columns(snapshot.study, score)
            case "runs":
                return gcm_columns.run_columns(snapshot.scores.values())
            case "annotators":
                return gcm_columns.annotator_columns(self._baseline.annotators)
        return gcm_columns.landmark_columns(snapshot.study, score)

    def _highlight(self) -> None:
        live = self._live
        if live.score is None or not self.table.isVisible():
            return
        rows, current = {
            "landmarks": (live.score.landmarks, self._workspace.landmark),
            "specimens": (live.score.items, self._workspace.item),
            "runs": (tuple(live.snapshot.scores), live.score.run.name),
            "annotators": ((), ""),
        }[live.breakdown]
        self.table.choose_row(rows.index(current) if current in rows else None)

    def _follow_row(self, row: int) -> None:
        live = self._live
        if live.score is None or live.breakdown == "annotators":
            return
        if live.breakdown == "runs":
            live.choose_run(list(live.snapshot.scores)[row])
            return
        score = live.score
        errors = np.nan_to_num(score.geodesic_fraction.by_both, nan=-1.0)
        if errors.size and live.breakdown == "specimens":
            live.show_marks_at(score.items[row], score.landmarks[errors[row].argmax()])
        elif errors.size:
            live.show_marks_at(score.items[errors[:, row].argmax()], score.landmarks[row])

    def _open_settings(self) -> None:
        SigmaSettings(self, self._workspace).open()
