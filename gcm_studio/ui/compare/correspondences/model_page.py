"""The Procrustes overlay, and the shape model with a slider for each mode."""

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QSlider, QWidget

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.canvas.drawing import draw_polyline, pen, polygon
from gcm_studio.ui.canvas.viewport import Viewport
from gcm_studio.ui.compare.correspondences.comparison import MOST_SHOWN, Comparison, ShownRun
from gcm_studio.ui.compare.correspondences.drawing import strokes
from gcm_studio.ui.compare.correspondences.drawing.cached_widget import CachedWidget
from gcm_studio.ui.compare.correspondences.page import Page
from gcm_studio.ui.core.theme import colours, translucent
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.widgets.controls import button, column, frame, label, row

_MODES = 6
_REACH = 3  # SDs either way
_STEPS = 20  # of a slider, in one SD


class _ModelPicture(CachedWidget):
    room = 1.0  # in sight, as a multiple of the shapes' extent

    def __init__(self) -> None:
        super().__init__()
        self.run: ShownRun | None = None
        self._extent: Floats = np.zeros((1, 2))

    def show_run(self, run: ShownRun | None) -> None:
        """Each run is fitted by itself, since its shapes' size goes by its number of points."""
        self.run = run
        if run is not None:
            points = run.aligned.points.reshape(-1, 2)
            self._extent = self.room * np.array([points.min(axis=0), points.max(axis=0)])
        self.setVisible(run is not None)
        self.redraw()

    def pixels(self, run: ShownRun, points: Floats) -> Floats:
        """Of a shape's points, with the first repeated if it is closed."""
        viewport = Viewport.fitting(
            self._extent, self.width(), self.height() - 20, margin=16, y_up=run.y_up
        )
        path = np.vstack([points, points[:1]]) if run.aligned.closed else points
        return viewport.panned((0, 20)).to_screen(path)

    def paint_shape(self, painter: QPainter, run: ShownRun, points: Floats) -> None:
        pixels = self.pixels(run, points)
        t = np.linspace(0, 1, len(pixels))
        strokes.draw_by_parameter(painter, pixels, t, run.aligned.closed, 2.8)


class Overlay(_ModelPicture):
    item = ""

    def paint_still(self, painter: QPainter) -> None:
        if (run := self.run) is None:
            return
        strokes.draw_card(painter, self.rect(), f"Procrustes overlay: {run.name}")
        shapes = run.aligned.points
        opacity = float(np.clip(1.6 / np.sqrt(len(shapes)), 0.06, 0.5))
        stroke = pen(translucent(colours().muted, opacity), 0)  # hairlines are much the fastest
        painter.setPen(stroke)
        for points in shapes:
            painter.drawPolyline(polygon(self.pixels(run, points)))
        self.paint_shape(painter, run, run.aligned.model.mean)

    def paint_moving(self, painter: QPainter) -> None:
        if (run := self.run) and self.item in run.aligned.row:
            points = run.aligned.points[run.aligned.row[self.item]]
            draw_polyline(painter, self.pixels(run, points), colours().text, 1.2)


class ModeShape(_ModelPicture):
    room = 1.08
    deviations: Floats = np.zeros(_MODES)

    def points(self) -> Floats:
        assert self.run is not None
        model = self.run.aligned.model
        return model.shape(self.deviations[: len(model.variances)])

    def paint_still(self, painter: QPainter) -> None:
        if run := self.run:
            strokes.draw_card(painter, self.rect(), f"Shape model: {run.name}")
            mean = self.pixels(run, run.aligned.model.mean)
            draw_polyline(painter, mean, translucent(colours().muted, 0.6), 1.0)

    def paint_moving(self, painter: QPainter) -> None:
        if run := self.run:
            self.paint_shape(painter, run, self.points())


class _Mode(QWidget):
    def __init__(self, number: int) -> None:
        super().__init__()
        self.share = label(role="muted", tip="This mode's share of the first run's variance.")
        self.value = label(role="muted")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setRange(-_REACH * _STEPS, _REACH * _STEPS)
        self.slider.setPageStep(_STEPS)
        self.slider.setAccessibleName(f"Mode {number}")
        heading = row(label(f"Mode {number}"), self.share, None, self.value)
        self.setLayout(column(heading, self.slider, spacing=2))


class ModelPage(Page):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        self.overlays = [Overlay() for _ in range(MOST_SHOWN)]
        self.shapes = [ModeShape() for _ in range(MOST_SHOWN)]
        self.modes = [_Mode(number + 1) for number in range(_MODES)]
        for mode in self.modes:
            mode.slider.valueChanged.connect(self._slide)
        self.reset = button("Back to the mean", self._reset)
        sliders = frame(
            column(label("Modes", "heading"), *self.modes, self.reset, None, spacing=14)
        )
        sliders.setFixedWidth(200)
        drawings = column(row(*self.overlays), row(*self.shapes))
        self.setLayout(row(drawings, sliders, spacing=14, margin=12))

    def refresh(self) -> None:
        shown = self.comparison.shown
        for lane in range(MOST_SHOWN):
            run = shown[lane] if lane < len(shown) else None
            self.overlays[lane].show_run(run)
            self.shapes[lane].show_run(run)
        variances = shown[0].aligned.model.variances
        for index, mode in enumerate(self.modes):
            mode.setVisible(index < len(variances))
            if index < len(variances):
                mode.share.setText(f"{variances[index] / variances.sum():.0%}")
        self._slide()
        self.follow_item()

    def follow_item(self) -> None:
        for overlay in self.overlays:
            overlay.item = self.workspace.item
            overlay.update()

    def prompt(self) -> Prompt:
        name = self.workspace.study.items[self.workspace.item].name
        hint = "Drag a mode. A poor correspondence gives shapes that fold or lose their corners."
        return Prompt(f"The mean in colour, and {name} as a thin line", hint)

    def _slide(self) -> None:
        deviations = np.array([mode.slider.value() / _STEPS for mode in self.modes])
        for mode, deviation in zip(self.modes, deviations, strict=True):
            mode.value.setText(f"{deviation:+.1f} SD" if deviation else "0 SD")
        self.reset.setEnabled(bool(deviations.any()))
        for shape in self.shapes:
            shape.deviations = deviations
            shape.update()

    def _reset(self) -> None:
        for mode in self.modes:
            mode.slider.setValue(0)
