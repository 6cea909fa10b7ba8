"""Specimens and their repeats on two principal components."""

from typing import Any

import numpy as np
import pyqtgraph as pg

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.core.theme import colours, translucent
from gcm_studio.ui.shape_space.legend import marker_groups
from gcm_studio.ui.shape_space.live_shape_space import GroupedSpace
from gcm_studio.ui.shape_space.shape_plot import NOWHERE, ShapePlot, set_points, set_segments
from gcm_studio.ui.widgets.plots.plot import plot_pen

_MANY = 400  # specimens, above which the markers are smaller


class ScatterPlot(ShapePlot):
    def __init__(self, *, compact: bool = False) -> None:
        super().__init__(axes=not compact, lasso=not compact)
        self.setAccessibleName("Principal components")
        self._compact = compact
        self._markers: list[Any] = []  # an item for each group, which is faster than mixed styles
        for angle in (0, 90):
            self.box.addItem(pg.InfiniteLine(0, angle, plot_pen(colours().border)))
        self.spokes = self.add_lines(translucent(colours().muted, 0.55), layer=1)
        self.repeats = self.add_points(4, colours().muted, layer=2)
        self.current = self.add_ring(15 if compact else 19, colours().text)
        self._pointed = self.add_ring(17, colours().accent)
        self._pointed_repeats = self.add_points(6, colours().text, layer=10)
        self._way = self.add_lines(colours().text, 1.5, layer=9)
        self._end = self.add_points(13, colours().text, layer=9)
        self._end.setSymbol("+")
        self._repeat_rows, self._repeat_places = np.empty(0, dtype=np.intp), NOWHERE

    def show_space(self, result: GroupedSpace, axes: tuple[int, int], *, repeats: bool) -> None:
        space = result.space
        places = space.scores[:, axes]
        self.targets = places[:, None]
        size = (6 if self._compact else 10) * (0.7 if len(places) > _MANY else 1)
        groups = marker_groups(result.groups)
        while len(self._markers) < len(groups):
            self._markers.append(self.add_points(size, None, layer=4))
        rim = plot_pen(colours().surface, 0.6)
        for marker, group in zip(self._markers, groups, strict=False):
            marker.setZValue(3 if group.symbol == "x" else 4)
            set_points(marker, NOWHERE)
            marker.opts.update(
                symbol=group.symbol, size=size, pen=rim, brush=pg.mkBrush(group.colour)
            )
            set_points(marker, places[group.rows])
        for marker in self._markers[len(groups) :]:
            marker.clear()
        shown = slice(None if repeats else 0)
        self._repeat_rows = space.repeats.row[shown]
        self._repeat_places = space.repeats.scores[shown][:, axes]
        set_points(self.repeats, self._repeat_places)
        set_segments(self.spokes, np.stack([places[self._repeat_rows], self._repeat_places], 1))
        if not self._compact:
            for side, axis in zip(("bottom", "left"), axes, strict=True):
                self.plot.getAxis(side).setLabel(space.axis_label(axis), color=colours().text)
        self.highlight(None)
        self.frame(np.vstack([places, self._repeat_places]))

    def show_current(self, row: int | None) -> None:
        set_points(self.current, NOWHERE if row is None else self.targets[row])

    def highlight(self, row: int | None) -> None:
        set_points(self._pointed, NOWHERE if row is None else self.targets[row])
        set_points(self._pointed_repeats, self._repeat_places[self._repeat_rows == row])

    def show_change(self, ends: Floats) -> None:
        """The two places (2, 2) that the deformation grid compares, or none."""
        set_segments(self._way, ends)
        set_points(self._end, ends[1:])
