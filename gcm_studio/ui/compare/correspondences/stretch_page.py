"""The same stretch of points, enlarged on every specimen: the paper's figure 3."""

import numpy as np
from PySide6.QtCore import QSignalBlocker
from PySide6.QtWidgets import QSpinBox

from gcm_studio.project.correspondences.aligned_runs import AlignedRun
from gcm_studio.ui.compare.correspondences.comparison import Comparison
from gcm_studio.ui.compare.correspondences.drawing.shape_picker import ShapePicker
from gcm_studio.ui.compare.correspondences.grid_page import GridPage
from gcm_studio.ui.core.view import Prompt
from gcm_studio.ui.widgets.controls import ElidedLabel, column, frame, label, row

_FIRST_REACH = 0.05  # of t, either way


class StretchPage(GridPage):
    def __init__(self, comparison: Comparison) -> None:
        super().__init__(comparison)
        self.picker, self.name = ShapePicker(), ElidedLabel(role="heading")
        self.first, self.last = QSpinBox(), QSpinBox()
        self._count = 0  # of the points that the two boxes refer to
        self._anchor = self._reach = 0.0  # of a drag, as t; on a closed curve they are not wrapped
        for box, name in ((self.first, "First point"), (self.last, "Last point")):
            box.setAccessibleName(name)
            box.setKeyboardTracking(False)
            box.valueChanged.connect(self._show_stretch)
        self.picker.pressed.connect(self._start_drag)
        self.picker.dragged.connect(self._drag)
        points = row(label("Points"), self.first, label("to"), self.last)
        for box in (self.first, self.last):
            points.setStretchFactor(box, 1)
        key = (
            "A cross is a landmark's true place. A good run puts the same number beside it on "
            "every specimen."
        )
        tools = column(self.name, self.picker, points, label(key, "muted", wrap=True), margin=14)
        self.lay_out(frame(tools), 290)

    @property
    def _run(self) -> AlignedRun:
        return self.comparison.shown[0].aligned

    def refresh(self) -> None:
        count, before = self._run.count, self._count
        if count != before:
            self._count = count
            first, last = self.first.value() - 1, self.last.value() - 1
            ends = (first / before, last / before) if before else self._round_worst_landmark()
            self._set(*(round(end * count) + 1 for end in ends))
        else:
            self._show_stretch()

    def follow_item(self) -> None:
        self._show_stretch()

    def prompt(self) -> Prompt:
        title = f"Points {self.first.value()} to {self.last.value()} on every specimen"
        hint = "Drag along the specimen on the left to choose a stretch, or click to move it there."
        return self.hover_prompt() or Prompt(title, hint)

    def _round_worst_landmark(self) -> tuple[float, float]:
        run, middle = self.comparison.shown[0], 0.5
        if run.score.terms:
            t = run.carried.t[:, np.nanargmax(run.score.geodesic_fraction.by_landmark)]
            middle = float(np.nanquantile(t, 0.5, method="nearest"))
        return middle - _FIRST_REACH, middle + _FIRST_REACH

    def _set(self, first: int, last: int) -> None:
        for box, number in ((self.first, first), (self.last, last)):
            with QSignalBlocker(box):
                box.setRange(1, self._count)
                box.setWrapping(self._run.closed)
                box.setValue((number - 1) % self._count + 1 if self._run.closed else number)
        self._show_stretch()

    def _ends(self) -> tuple[int, int]:
        """Indices from 0, at least one apart. On a closed curve the last may pass the start."""
        first, last = self.first.value() - 1, self.last.value() - 1
        if self._run.closed:
            return first, first + max((last - first) % self._count, 1)
        low = min(first, last, self._count - 2)
        return low, max(first, last, low + 1)

    def _show_stretch(self) -> None:
        shown, item = self.comparison.shown, self.workspace.item
        low, high = (end / self._run.gamma.cells for end in self._ends())
        self.picker.show_shape(shown[0], item, (low, high))
        self.name.setText(shown[0].specimen_names[self.picker.shape])
        guide = shown[0].score.items[self.picker.shape]
        stretches = [run.aligned.same_stretch(self._run, guide, low, high) for run in shown]
        self.grid.show_runs(shown, shown[0].score.items, stretches)
        self.grid.choose(item)
        self.changed.emit()

    def _start_drag(self, position: float) -> None:
        run = self._run
        self._anchor = self._reach = run.t_of(self.picker.shape, position)
        first, last = self._ends()
        start = run.number_at(self._anchor) - (last - first) // 2
        if not run.closed:
            start = max(1, min(start, self._count - (last - first)))
        self._set(start, start + last - first)

    def _drag(self, position: float) -> None:
        run = self._run
        step = run.t_of(self.picker.shape, position) - self._reach
        self._reach += step - round(step) if run.closed else step
        first, last = sorted(round(t * run.gamma.cells) + 1 for t in (self._anchor, self._reach))
        if last - first > 1:
            self._set(first, min(last, first + self._count - 1))
