"""The thin-plate-spline grid and wireframe from one shape to another."""

from dataclasses import dataclass
from functools import partial

import numpy as np
from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QSlider

from gcm_studio.errors import StudioError
from gcm_studio.geometry.arrays import Floats
from gcm_studio.metrics.shape_space.deformation import deformation_grid, magnified
from gcm_studio.project.items.field_groups import MOST_GROUPS
from gcm_studio.project.shape_space.space import ShapeSpace
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.shape_space.live_shape_space import GroupedSpace
from gcm_studio.ui.shape_space.shape_plot import ShapePlot, linked, set_points, set_segments
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import ElidedLabel, label, row, tooltip
from gcm_studio.ui.widgets.panel import Panel

_MAGNIFICATIONS = (1, 1.5, 2, 3, 4, 5, 7, 10, 15, 20)


@dataclass(frozen=True, eq=False)
class NamedShape:
    title: str
    points: Floats
    scores: Floats  # on every component

    @classmethod
    def at(cls, space: ShapeSpace, place: dict[int, float]) -> "NamedShape":
        """A place in the plot, by component. It has the mean's score on all the others."""
        scores = np.zeros(len(space.explained))
        scores[list(place)] = list(place.values())
        title = ", ".join(f"PC{axis + 1} {score:+.3f}" for axis, score in place.items())
        return cls(title, space.shape_at(place), scores)

    @classmethod
    def of_specimen(cls, space: ShapeSpace, row: int) -> "NamedShape":
        return cls(space.names[row], space.aligned[row], space.scores[row])


@dataclass(frozen=True, eq=False)
class Deformation:
    space: ShapeSpace
    start: NamedShape
    end: NamedShape
    magnification: float


def _with_grid(change: Deformation) -> tuple[Deformation, Floats]:
    """The grid is one array of its lines, with NaN between them."""
    lines = deformation_grid(change.start.points, change.end.points, magnify=change.magnification)
    gap = np.full((1, 2), np.nan)
    return change, np.vstack([part for line in lines for part in (line, gap)])


class DeformationPanel(Panel):
    """It ends at a group's mean if one is chosen, or else at the shape that the plot gives it."""

    changed = Signal()  # by the user

    def __init__(self) -> None:
        super().__init__("Shape change")
        self.start, self.end = Chooser("The shape to start from"), Chooser("The shape to end at")
        self.magnify = QSlider(Qt.Orientation.Horizontal)
        self.magnify.setMaximum(len(_MAGNIFICATIONS) - 1)
        self.magnify.setPageStep(1)
        self.magnify.setFixedWidth(96)
        self.magnify.setAccessibleName("Magnification")
        self.magnify.setToolTip(tooltip("Magnify the change, so that a small one can be seen"))
        self.magnify.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._times = label("×1", "muted")
        self._times.setFixedWidth(34)
        self._times.setAlignment(Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        for part in (label("Magnify ", "muted"), self.magnify, self._times):
            self.header.addWidget(part)
        self.plot, self.caption = ShapePlot(), ElidedLabel(role="small")
        self.plot.setAccessibleName("Thin-plate-spline grid")
        self.plot.setMinimumHeight(130)
        self.caption.setAlignment(Qt.AlignmentFlag.AlignCenter)
        self.grid = self.plot.add_lines(colours().faint, 0.7)
        self._start_links = self.plot.add_lines(colours().muted, 1.2, layer=1)
        self._shifts = self.plot.add_lines(colours().muted, 1, layer=1)
        self._start_points = self.plot.add_points(5, colours().muted, layer=2)
        self._end_links = self.plot.add_lines(colours().accent, 2, layer=3)
        self.points = self.plot.add_points(7, colours().accent, layer=4)
        ends = row(label("From", "muted"), self.start, label("to", "muted"), self.end, spacing=6)
        ends.setStretch(1, 1)
        ends.setStretch(3, 1)
        self.body.addLayout(ends)
        self.body.addWidget(self.plot, 1)
        self.body.addWidget(self.caption)
        self.shown: Deformation | None = None
        self._worker = Latest(self, catch=StudioError)
        self._worker.done.connect(self._draw)
        self._worker.failed.connect(lambda error: self.caption.setText(str(error)))
        for signal in (self.start.chosen, self.end.chosen, self.magnify.valueChanged):
            signal.connect(self.changed)

    def offer_groups(self, result: GroupedSpace) -> None:
        groups = result.groups
        values = [value for value in groups.rows if value and groups.numbers is None]
        means = {value: f"Mean of {value}" for value in values[:MOST_GROUPS]}
        self.start.offer_titled({"": "Mean of all", **means})
        self.end.offer_titled({"": "The pointer", **means})

    def show_change(self, result: GroupedSpace, place: NamedShape) -> Deformation:
        space = result.space

        def mean_of(value: str) -> NamedShape:
            rows = result.groups.rows[value]
            return NamedShape(value, space.mean_of(rows), space.scores[rows].mean(axis=0))

        centre = NamedShape("the mean", space.mean, np.zeros(len(space.explained)))
        start = mean_of(self.start.choice) if self.start.choice else centre
        end = mean_of(self.end.choice) if self.end.choice else place
        self.shown = Deformation(space, start, end, _MAGNIFICATIONS[self.magnify.value()])
        self._times.setText(f"×{self.shown.magnification:g}")
        self._worker.request(partial(_with_grid, self.shown))
        return self.shown

    def _draw(self, result: tuple[Deformation, Floats]) -> None:
        change, grid = result
        space, start = change.space, change.start.points
        end = magnified(start, change.end.points, change.magnification)
        count = len(space.landmarks)
        self.plot.box.invertY(not space.y_up)
        self.grid.setData(*grid.T, connect="finite")
        set_segments(self._start_links, linked(start, space.links))
        set_segments(self._end_links, linked(end, space.links))
        set_segments(self._shifts, np.stack([start, end], axis=1)[:count])
        set_points(self._start_points, start[:count])
        self.points.setData(*end.T, size=np.where(np.arange(len(end)) < count, 7, 3))
        steady = 1.15 * start  # so that a small change does not move the frame
        self.plot.frame(np.vstack([steady, end, grid[~np.isnan(grid[:, 0])]]), margin=0.02)
        self.caption.setText(f"From {change.start.title} (grey) to {change.end.title}")
