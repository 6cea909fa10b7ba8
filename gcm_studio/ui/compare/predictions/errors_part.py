"""A run's errors by landmark and by field, and the share of points within each distance."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QModelIndex, QPointF, Qt
from PySide6.QtWidgets import QStackedWidget

from gcm_studio.geometry.arrays import Floats
from gcm_studio.model.study import Study
from gcm_studio.project.predictions.errors import ErrorRow, ErrorUnit, landmark_errors
from gcm_studio.ui.compare.predictions.live_predictions import LivePredictions, ScoredRun
from gcm_studio.ui.compare.predictions.part import ResultPart, on_opening
from gcm_studio.ui.core.theme import colours, translucent
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.items.by_field import ByField, Measure, ValueRows
from gcm_studio.ui.widgets.controls import ElidedLabel, boxed, column, row, tooltip
from gcm_studio.ui.widgets.numbers import number_style
from gcm_studio.ui.widgets.plots.bar_table import BarTable
from gcm_studio.ui.widgets.plots.plot import key_row, new_plot, plot_key, plot_pen
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.ui.widgets.table import Column

_COUNT = "{:,d}"
_Curve = tuple[Floats, Floats]


class ErrorsPart(ResultPart):
    prompt = Prompt(
        "Errors by landmark and by field",
        "Point at a landmark for its curve. Click it to see it on every specimen, worst first.",
    )

    def __init__(self, live: LivePredictions) -> None:
        super().__init__(live)
        self._shown: tuple[ScoredRun, ErrorUnit] | None = None
        self._landmarks: list[str] = []  # of the rows
        self._curve: _Curve = (np.zeros(1), np.zeros(1))
        self.by = Segments({"landmark": "By landmark", "field": "By field"})
        self.table, self.by_field = BarTable(), ByField(live.workspace, self._measure)
        self._tables = QStackedWidget()
        for table in (boxed(self.table), self.by_field):
            self._tables.addWidget(table)
        self._build_plot()
        left = column(row(self.by, None), self._tables)
        right = column(self.title, self.reading, self.plot, key_row(self._key, self.own_key))
        layout = row(left, right, spacing=18)
        layout.setStretch(0, 6)
        layout.setStretch(1, 5)
        self.lay_out(layout)
        self.by.chosen.connect(self._show_table)
        self.table.setMouseTracking(True)
        self.table.entered.connect(self._point_at_row)
        self.table.row_chosen.connect(self._show_own_curve)
        on_opening(self.table, lambda row: self.landmark_opened.emit(self._landmarks[row]))

    def _build_plot(self) -> None:
        accent = colours().accent
        self.title, self.reading = ElidedLabel(role="heading"), ElidedLabel(role="muted")
        self.title.setToolTip(tooltip("A missing prediction is within no distance."))
        self.plot = new_plot("", "Points within it, %")
        self.plot.setYRange(0, 100, padding=0.03)
        self.plot.showGrid(y=True, alpha=0.15)
        self.plot.setCursor(Qt.CursorShape.PointingHandCursor)
        self.curve = pg.PlotCurveItem(
            pen=plot_pen(accent, 2), fillLevel=0, brush=translucent(accent, 0.1), antialias=True
        )
        dashed = plot_pen(colours().warning, 2, Qt.PenStyle.DashLine)
        self.own_curve = pg.PlotCurveItem(pen=dashed, antialias=True)
        self._dot = pg.ScatterPlotItem(size=9, pen=colours().surface, brush=accent)
        for item in (self.curve, self.own_curve, self._dot):
            self.plot.addItem(item)
        self._key = plot_key("▬ all landmarks", accent)
        self.own_key = plot_key("", colours().warning)
        self.own_key.setMaximumWidth(200)
        self.plot.scene().sigMouseMoved.connect(self._point_at_curve)
        self.plot.scene().sigMouseClicked.connect(self._open_at_limit)

    def work(self, scored: ScoredRun) -> Callable[[], tuple[ScoredRun, ErrorUnit, _Curve]]:
        unit = self.live.unit
        return lambda: (scored, unit, scored.errors.curve(unit))

    def show_result(self, result: tuple[ScoredRun, ErrorUnit, _Curve]) -> None:
        scored, unit, self._curve = result
        self._shown, errors = (scored, unit), scored.errors
        self._landmarks, rows = list(errors.by_landmark), list(errors.by_landmark.values())
        columns = _columns(rows, unit, errors.label(unit))
        names = Column("Landmark", [one.name for one in rows])
        self.table.show_bars([names, *columns], np.array(columns[0].values))
        self.by.setVisible(bool(self.workspace.field_names))
        if not self.workspace.field_names:
            self.by.choose("landmark")
        self._show_table()
        self.by_field.refresh()
        name = "SDR" if unit is ErrorUnit.MM else "PCK"
        self.title.setText(f"Share of points within a distance ({name})")
        self.plot.setLabel("bottom", f"Distance, {errors.label(unit)}", color=colours().muted)
        limits, shares = self._curve
        self.curve.setData(limits, 100 * shares)
        self.plot.setXRange(0, float(limits.max(initial=0.0)) or 1.0, padding=0.02)
        self._dot.setData([], [])
        within = errors.overall.within.get(unit, {}).items()
        usual = ", ".join(f"{share:.0%} within {limit:g}" for limit, share in within)
        self.reading.setText(f"{usual} {errors.label(unit)}" if usual else "")
        self.reading.setToolTip(tooltip(self.reading.text()))
        self._show_own_curve(self.table.chosen_row)

    def _show_table(self) -> None:
        self._tables.setCurrentIndex(int(self.by.choice == "field"))

    def _measure(self) -> Measure:
        assert self._shown is not None
        return partial(_value_rows, *self._shown)

    def _point_at_row(self, index: QModelIndex) -> None:
        self._show_own_curve(self.table.rows_as_shown[index.row()])

    def _show_own_curve(self, row: int | None) -> None:
        self.own_curve.setVisible(row is not None)
        self.own_key.setVisible(row is not None)
        if self._shown and row is not None:
            (scored, unit), landmark = self._shown, self._landmarks[row]
            limits, shares = scored.errors.curve(unit, landmark)
            self.own_curve.setData(limits, 100 * shares)
            self.own_key.setText(f"╍ {scored.errors.by_landmark[landmark].name}")

    def _nearest(self, place: QPointF) -> tuple[float, float]:
        """The limit and the share of the curve's point under a place in the scene."""
        limits, shares = self._curve
        at = np.abs(limits - self.plot.getViewBox().mapSceneToView(place).x()).argmin()
        return float(limits[at]), float(shares[at])

    def _point_at_curve(self, place: QPointF) -> None:
        if self._shown and self._curve[0].size:
            (scored, unit), (limit, share) = self._shown, self._nearest(place)
            self._dot.setData([limit], [100 * share])
            text = f"{share:.1%} within {scored.text(limit, unit)}. Click for such an error."
            self.reading.setText(text)

    def _open_at_limit(self, click: Any) -> None:
        if self._shown and self._curve[0].size:
            (scored, unit), (limit, _) = self._shown, self._nearest(click.scenePos())
            gaps = np.nan_to_num(np.abs(scored.errors.distances[unit] - limit), nan=np.inf)
            row, column = np.unravel_index(gaps.argmin(), gaps.shape)
            self.specimen_opened.emit(scored.pairs.items[row], scored.pairs.landmarks[column])


def _columns(rows: Sequence[ErrorRow], unit: ErrorUnit, name: str) -> list[Column]:
    summaries = [one.errors.get(unit) for one in rows]
    means = [one.mean if one else np.nan for one in summaries]
    medians = [one.median if one else np.nan for one in summaries]
    style, short = number_style(means), name.split()[0]
    return [
        Column(f"Mean, {short}", means, style, f"Mean distance from the truth, in {name}"),
        Column("Median", medians, style, f"Median distance from the truth, in {name}"),
        Column("Points", [one.points for one in rows], _COUNT, "With a truth and a prediction"),
        Column("Missing", [one.missing for one in rows], _COUNT, "True points with no prediction"),
    ]


def _value_rows(scored: ScoredRun, unit: ErrorUnit, study: Study, field: str) -> ValueRows:
    rows = landmark_errors(study, scored.run, scored.errors.sigmas, field).by_value
    columns = _columns(list(rows.values()), unit, scored.errors.label(unit))
    if scored.errors.sigmas and not scored.sigmas_refusal:
        maps = np.array([one.oks_map for one in rows.values()], dtype=float)
        columns.append(Column("OKS mAP", maps, "{:.3f}", scored.errors.sigmas.description))
    return ValueRows(field, list(rows), columns, np.array(columns[0].values))
