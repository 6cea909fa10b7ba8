"""A run's systematic bias, as arrows and ellipses on the mean shape, and what it shifts."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import pyqtgraph as pg
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.procrustes import as_complex
from gcm_studio.project.predictions.bias import Bias, Shift, bias_of
from gcm_studio.ui.compare.predictions.live_predictions import LivePredictions, ScoredRun
from gcm_studio.ui.compare.predictions.part import (
    ResultPart,
    on_opening,
    sentence_label,
    show_remarks,
)
from gcm_studio.ui.core.theme import colours, translucent
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.shape_space.shape_plot import ShapePlot, linked, set_points, set_segments
from gcm_studio.ui.widgets.controls import ElidedLabel, boxed, column, frame, label, row, tooltip
from gcm_studio.ui.widgets.numbers import number_style
from gcm_studio.ui.widgets.plots.plot import key_row, plot_key
from gcm_studio.ui.widgets.table import UNDEFINED, Column, TextTable

_HEAD, _BARB = 0.016, np.exp(0.45j)  # an arrowhead's length, as a share of the shape's; its turn
_MOST_NUMBERED, _LARGEST_FACTOR = 60, 200


class BiasPart(ResultPart):
    prompt = Prompt(
        "Does the run err in one direction?",
        "Point at a landmark for its bias. Click it to see it on every specimen. Scroll to zoom.",
    )

    def __init__(self, live: LivePredictions) -> None:
        super().__init__(live)
        self.bias: Bias | None = None
        self._magnified_by_user = False
        self._numbers: dict[int, Any] = {}
        self.sentence, self.remarks = sentence_label(), label(role="muted", wrap=True)
        self.plot = plot = ShapePlot()
        self._links = plot.add_lines(colours().border, 1.5)
        self._ellipses = plot.add_lines(translucent(colours().accent, 0.55), layer=1)
        self._chance = plot.add_lines(colours().muted, 1, layer=2)
        self._biased = plot.add_lines(colours().bad, 2.2, layer=3)
        self._points = plot.add_points(6, colours().curve, layer=4)
        self.arrow_factor, self.ellipse_factor = _factor_box("arrows"), _factor_box("ellipses")
        self.reading, self.shifts = ElidedLabel(role="muted"), TextTable()
        keys = key_row(
            plot_key("➔ bias", colours().bad, "A mean offset beyond chance (Holm-adjusted)"),
            plot_key("→ within chance", colours().muted, "A mean offset that may be chance"),
            plot_key("◯ 95% of predictions", colours().accent, "Their scatter about that mean"),
        )
        box = boxed(self.shifts)
        box.setFixedSize(336, 150)
        arrows, ellipses = self.arrow_factor, self.ellipse_factor
        choices = row(label("Arrows"), arrows, label("Ellipses"), ellipses, self.reading, None)
        picture = column(choices, plot, keys)
        picture.setStretch(1, 1)
        self._figures = frame(row(picture, column(box, None), spacing=14))
        self._figures.hide()
        layout = column(self.sentence, self.remarks, self._figures, None, spacing=10)
        layout.setStretch(2, 1000)
        self.lay_out(layout)
        arrows.valueChanged.connect(self._magnify)
        ellipses.valueChanged.connect(self._magnify)
        plot.pointed.connect(self._point)
        plot.clicked.connect(self._open)
        on_opening(self.shifts, lambda _: self.landmark_opened.emit(""))

    def work(self, scored: ScoredRun) -> Callable[[], Bias]:
        return partial(bias_of, scored.study, scored.pairs, self.live.unit)

    def show_result(self, bias: Bias) -> None:
        self.bias = bias
        self.sentence.setText(bias.sentence)
        show_remarks(self.remarks, bias.remarks)
        known = ~np.isnan(bias.mean_shape[:, 0])
        self._figures.setVisible(bool(known.any()))
        if not known.any():
            return
        if not self._magnified_by_user:
            radii = np.sqrt(np.trace(bias.covariances, axis1=1, axis2=2))
            with QSignalBlocker(self.arrow_factor), QSignalBlocker(self.ellipse_factor):
                self.arrow_factor.setValue(_factor(np.hypot(*bias.offsets.T), 0.07 * _size(bias)))
                self.ellipse_factor.setValue(_factor(radii, 0.04 * _size(bias)))
        self.plot.box.invertY(not bias.y_up)
        self.plot.targets = np.nan_to_num(bias.mean_shape, nan=np.inf)[:, None]
        set_points(self._points, bias.mean_shape[known])
        _set_known(self._links, linked(bias.mean_shape, bias.links))
        self._number(bias)
        self._draw(bias)
        self._show_shifts(bias)

    def _magnify(self) -> None:
        self._magnified_by_user = True
        if self.bias:
            self._draw(self.bias)

    def _draw(self, bias: Bias) -> None:
        shape, offsets = bias.mean_shape, self.arrow_factor.value() * bias.offsets
        arrows = _arrows(shape, offsets, _HEAD * _size(bias))
        _set_known(self._biased, arrows[bias.biased])
        _set_known(self._chance, arrows[~bias.biased])
        about_tips = bias.ellipses(1) - (shape + bias.offsets)[:, None]
        outlines = (shape + offsets)[:, None] + self.ellipse_factor.value() * about_tips
        _set_known(self._ellipses, np.stack([outlines[:, :-1], outlines[:, 1:]], axis=2))
        everything = np.vstack([shape, arrows.reshape(-1, 2), outlines.reshape(-1, 2)])
        self.plot.frame(everything[~np.isnan(everything).any(axis=1)])

    def _number(self, bias: Bias) -> None:
        numbers = enumerate(self.workspace.study.landmarks, start=1)
        places = dict(zip(bias.landmarks, bias.mean_shape, strict=True))
        wanted = {
            n: places[id] for n, id in numbers if id in places and not np.isnan(places[id][0])
        }
        if len(wanted) > _MOST_NUMBERED:
            wanted = {}
        for number, text in self._numbers.items():
            text.setVisible(number in wanted)
        for number, place in wanted.items():
            if number not in self._numbers:
                self._numbers[number] = pg.TextItem(str(number), colours().text, anchor=(1, 1))
                self.plot.box.addItem(self._numbers[number], ignoreBounds=True)
            self._numbers[number].setPos(*place)

    def _show_shifts(self, bias: Bias) -> None:
        shifts = [(bias.size, "%")] if bias.size else []
        shifts += [(one, " SD") for one in bias.components]
        tip = "Of the predicted shapes from the true ones: in % of size, or SDs of a component"
        self.shifts.if_empty = "Too few complete specimens to tell how size and shape shift."
        self.shifts.show_columns(
            [
                Column("Shift of", [one.name for one, _ in shifts], tip=tip),
                Column("Mean", [f"{one.value:+.2f}{unit}" for one, unit in shifts], tip=tip),
                Column("95% interval", [_interval(one) for one, _ in shifts], tip=tip),
            ]
        )

    def _point(self, _place: object, column: int | None) -> None:
        text, bias = "", self.bias
        if bias and column is not None and not np.isnan(length := np.hypot(*bias.offsets[column])):
            p = bias.p_values[column]
            chance = "" if np.isnan(p) else ", p < 0.001" if p < 0.001 else f", p = {p:.3f}"
            size = f"{number_style(length).format(length)} {bias.unit}"
            text = f"{bias.names[column]}: {size} on {bias.counts[column]:,} specimens{chance}"
        self.reading.setText(text)

    def _open(self, _place: object, column: int | None) -> None:
        if self.bias and column is not None:
            self.landmark_opened.emit(self.bias.landmarks[column])


def _factor_box(what: str) -> QSpinBox:
    box = QSpinBox(minimum=0, maximum=_LARGEST_FACTOR, prefix="× ")
    box.setSpecialValueText("None")
    box.setAccessibleName(f"Magnification of the {what}")
    box.setToolTip(tooltip(f"How many times the {what} are enlarged"))
    return box


def _factor(lengths: Floats, room: float) -> int:
    """The magnification that makes the longest about as long as `room`."""
    longest = float(np.nanmax(lengths, initial=0.0))
    return min(max(round(room / longest), 1), _LARGEST_FACTOR) if longest else 1


def _size(bias: Bias) -> float:
    return float((np.nanmax(bias.mean_shape, axis=0) - np.nanmin(bias.mean_shape, axis=0)).max())


def _interval(shift: Shift) -> str:
    return "{:+.2f} to {:+.2f}".format(*shift.interval) if shift.interval else UNDEFINED


def _arrows(starts: Floats, offsets: Floats, head: float) -> Floats:
    """The ends (arrows, 3, 2, 2) of each arrow's shaft and two barbs."""
    start, way = as_complex(starts), as_complex(offsets)
    tip, back = start + way, np.exp(1j * np.angle(way)) * np.minimum(head, np.abs(way) / 2)
    tails = np.stack([start, tip - back * _BARB, tip - back / _BARB], axis=1)
    ends = np.stack([tails, np.broadcast_to(tip[:, None], tails.shape)], axis=2)
    return np.stack([ends.real, ends.imag], axis=-1)


def _set_known(lines: Any, ends: Floats) -> None:
    ends = ends.reshape(-1, 2, 2)
    set_segments(lines, ends[~np.isnan(ends).any(axis=(1, 2))])
