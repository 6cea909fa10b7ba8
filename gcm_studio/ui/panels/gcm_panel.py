"""Live gcm: one run's figures, and where its error lies."""

from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QComboBox

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.change import Change
from gcm_studio.model.records import RemovedRun
from gcm_studio.project.correspondences import ARCLENGTH
from gcm_studio.project.gcm_scores import RunScore
from gcm_studio.project.scales import length_unit
from gcm_studio.ui.dialogs.sigma_settings import SigmaSettings
from gcm_studio.ui.live_baseline import LiveBaseline
from gcm_studio.ui.live_gcm import LiveGcm
from gcm_studio.ui.panels.gcm_figures import MEANINGS, GcmFigures
from gcm_studio.ui.widgets.bar_table import BarTable
from gcm_studio.ui.widgets.controls import column, frame, icon_button, label, tooltip
from gcm_studio.ui.widgets.numbers import number_style
from gcm_studio.ui.widgets.panel import EmptyState, Panel
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.ui.widgets.table import Column, Worded
from gcm_studio.ui.workspace import Workspace

_ABOUT_PEOPLE = (
    "The human baseline: each annotator's handmade run, on the shapes that they marked, scored "
    "against the consensus of the others."
)


class GcmPanel(Panel):
    def __init__(self, workspace: Workspace) -> None:
        super().__init__("Live gcm")
        self._workspace, self._live = workspace, workspace.shared(LiveGcm)
        live = self._live
        self.curves = _Chooser("The curve to score")
        self.runs = _Chooser("The correspondence to score. Import a file to add another.")
        self.remove = icon_button("trash", "Remove this run", self._remove_run)
        self.settings = icon_button("sliders-horizontal", "σ settings", self._open_settings)
        for part in (self.curves, self.runs, self.remove, self.settings):
            self.header.addWidget(part)
        self.figures, self.table = GcmFigures(), BarTable()
        self.table.setMinimumHeight(76)
        self.tabs = Segments(
            {
                "landmarks": "By landmark",
                "shapes": "By shape",
                "runs": "All runs",
                "people": "People",
            }
        )
        self._baseline, self.people = workspace.shared(LiveBaseline), label(tip=_ABOUT_PEOPLE)
        layout = column(self.figures, self.people, self.tabs, self.table, spacing=6)
        layout.setStretch(3, 1)
        self._content, self.empty = frame(layout), EmptyState("chart-bar")
        self.body.addWidget(self._content, 1)
        self.body.addWidget(self.empty, 1)
        self.curves.textActivated.connect(live.choose_curve)
        self.runs.textActivated.connect(live.choose_run)
        self.tabs.chosen.connect(live.choose_breakdown)
        self.table.row_chosen.connect(self._follow_row)
        live.changed.connect(self._refresh)
        self._baseline.changed.connect(self._refresh)
        workspace.item_changed.connect(self._highlight)
        workspace.landmark_changed.connect(self._highlight)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        if not self.isVisible():
            return
        live = self._live
        snapshot, score = live.snapshot, live.score
        self.curves.offer(snapshot.curves, snapshot.curve)
        self.curves.setVisible(len(snapshot.curves) > 1)
        self.runs.offer(list(snapshot.scores), score.run.name if score else "")
        self.runs.setVisible(score is not None)
        self.settings.setVisible(score is not None)
        self.remove.setVisible(score is not None and score.run.name != ARCLENGTH)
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
        others = {"runs": self._run_columns, "people": self._people_columns}.get(live.breakdown)
        columns = others() if others else self._error_columns(score)
        self.table.show_bars(columns, np.asarray(columns[1].values, dtype=np.float64))
        self._highlight()

    def _show_baseline(self) -> None:
        snapshot, baseline = self._live.snapshot, self._baseline
        if snapshot.study is self._workspace.study:
            baseline.follow(snapshot.study, snapshot.curve)
        errors = [100 * one.geodesic_fraction for one in baseline.people]
        if errors:
            low, middle, high = map(
                number_style(errors).format, np.percentile(errors, [0, 50, 100])
            )
            self.people.setText(f"People: median {middle}%, from {low} to {high}")
        else:
            needs = "two must mark the same two shapes" if baseline.fresh else "…"
            self.people.setText(f"People: {needs}")
        self.people.setVisible(len(snapshot.annotators) > 1 or self._live.breakdown == "people")
        self.people.setEnabled(baseline.fresh)

    def _people_columns(self) -> list[Column]:
        people = self._baseline.people
        figures = [(p.geodesic_fraction, p.mahalanobis, p.percent_of_arclength) for p in people]
        errors, sds, percents = np.array(figures, dtype=np.float64).reshape(-1, 3).T
        return [
            Column("Annotator", [one.annotator for one in people], tip=_ABOUT_PEOPLE),
            _column("gcm", 100 * errors, "%", _ABOUT_PEOPLE),
            _column("Mahal.", sds, " σ", MEANINGS["mahalanobis"]),
            Column("Of arcl.", percents, "{:,.1f}%", MEANINGS["percent_of_arclength"]),
        ]

    def _what_to_do(self) -> str:
        snapshot = self._live.snapshot
        if not self._live.ready:
            return "Scoring…"
        if not snapshot.curves:
            return "gcm measures along curves, and this project has none. Import outlines to score."
        if not any(one.curve == snapshot.curve for one in snapshot.study.landmarks.values()):
            return "Add a landmark that lies on the curve, and mark it on two shapes."
        return "Mark the same landmark on two shapes, and gcm appears here."

    def _error_columns(self, score: RunScore) -> list[Column]:
        study = self._live.snapshot.study
        fraction, in_sds = score.geodesic_fraction, score.mahalanobis
        if self._live.breakdown == "shapes":
            names = Column("Shape", Worded(score.items, lambda item: study.items[item].name))
            errors, sds, terms = fraction.by_shape, in_sds.by_shape, fraction.counts.sum(axis=1)
        else:
            names = Column("Landmark", [study.landmarks[one].name for one in score.landmarks])
            errors, sds = fraction.by_landmark, in_sds.by_landmark
            terms = fraction.counts.sum(axis=0)
        lead = " Click a row to see the marks where the error is largest."
        return [
            names,
            _column("gcm", 100 * errors, "%", MEANINGS["geodesic_fraction"] + lead),
            _column("Mahal.", sds, " σ", MEANINGS["mahalanobis"] + lead),
            Column("Terms", terms, "{:,.0f}", "How many errors this row is the mean of."),
        ]

    def _run_columns(self) -> list[Column]:
        scores = self._live.snapshot.scores
        figures = [
            (one.geodesic_fraction.value, one.mahalanobis.value, one.percent_of_arclength)
            for one in scores.values()
        ]
        errors, sds, percents = np.array(figures, dtype=np.float64).T
        return [
            Column(
                "Run",
                [f"{name} *" if one.notes else name for name, one in scores.items()],
                tip="A run with * has a note. Click it to read it.",
            ),
            _column("gcm", 100 * errors, "%", MEANINGS["geodesic_fraction"]),
            _column("Mahal.", sds, " σ", MEANINGS["mahalanobis"]),
            Column("Of arcl.", percents, "{:,.1f}%", MEANINGS["percent_of_arclength"]),
        ]

    def _highlight(self) -> None:
        live = self._live
        if live.score is None or not self.table.isVisible():
            return
        rows, current = {
            "landmarks": (live.score.landmarks, self._workspace.landmark),
            "shapes": (live.score.items, self._workspace.item),
            "runs": (tuple(live.snapshot.scores), live.score.run.name),
            "people": ((), ""),
        }[live.breakdown]
        self.table.choose_row(rows.index(current) if current in rows else None)

    def _follow_row(self, row: int) -> None:
        live = self._live
        if live.score is None or live.breakdown == "people":
            return
        if live.breakdown == "runs":
            live.choose_run(list(live.snapshot.scores)[row])
            return
        score = live.score
        errors = np.nan_to_num(score.geodesic_fraction.by_both, nan=-1.0)
        if errors.size and live.breakdown == "shapes":
            live.lead_to(score.items[row], score.landmarks[errors[row].argmax()])
        elif errors.size:
            live.lead_to(score.items[errors[:, row].argmax()], score.landmarks[row])

    def _remove_run(self) -> None:
        if (score := self._live.score) is not None:
            name = score.run.name
            self._workspace.apply(Change(f"remove the run {name}", (RemovedRun(score.run.id),)))
            self._workspace.confirmed.emit(f"Removed the run {name}. Undo brings it back.")

    def _open_settings(self) -> None:
        SigmaSettings(self, self._workspace).open()


def _column(title: str, values: Floats, unit: str, tip: str) -> Column:
    return Column(title, values, number_style(values) + unit, tip)


class _Chooser(QComboBox):
    def __init__(self, tip: str) -> None:
        super().__init__()
        self.setToolTip(tooltip(tip))
        self.setAccessibleName(tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.setSizeAdjustPolicy(QComboBox.SizeAdjustPolicy.AdjustToContents)
        self.setMinimumWidth(80)
        self.setMaximumWidth(180)

    def offer(self, names: Sequence[str], chosen: str) -> None:
        """An unchanged list is left alone, so that a new score does not disturb an open one."""
        if list(names) != [self.itemText(index) for index in range(self.count())]:
            self.clear()
            self.addItems(names)
        self.setCurrentText(chosen)
