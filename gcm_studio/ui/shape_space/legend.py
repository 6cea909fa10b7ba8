"""The colour and marker of each specimen in a plot, and the legend that explains them."""

from dataclasses import dataclass

import numpy as np
import pyqtgraph as pg
from numpy.typing import NDArray
from pyqtgraph.graphicsItems.ScatterPlotItem import renderSymbol
from PySide6.QtCore import Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPixmap
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from gcm_studio.project.items.field_groups import MOST_GROUPS, FieldGroups
from gcm_studio.ui.core.theme import colours, series_colour
from gcm_studio.ui.items.subset_popup import NO_VALUE
from gcm_studio.ui.widgets.controls import ElidedLabel, column, frame, label, row, tooltip
from gcm_studio.ui.widgets.plots.plot_series import series_symbol

_SHADES = 32  # of the ramp


@dataclass(frozen=True)
class MarkerGroup:
    rows: NDArray[np.intp]
    colour: QColor
    symbol: str = "o"
    title: str = ""  # in the legend; the shades of a ramp have none


def _shade(step: int) -> QColor:
    """Viridis, less the ends that would be lost on the window's light or dark background."""
    colour: QColor = pg.colormap.get("viridis").mapToQColor(0.12 + 0.82 * step / (_SHADES - 1))
    return colour


def marker_groups(groups: FieldGroups) -> list[MarkerGroup]:
    grey = QColor(colours().faint)
    if not groups.field:
        return [MarkerGroup(groups.rows[""], QColor(colours().accent))]
    if (numbers := groups.numbers) is not None:
        low, high = groups.span
        steps = np.round((numbers - low) / (high - low) * (_SHADES - 1))
        markers = [MarkerGroup(np.flatnonzero(steps == n), _shade(n)) for n in range(_SHADES)]
        markers.append(MarkerGroup(np.flatnonzero(np.isnan(numbers)), grey, "x", NO_VALUE))
        return [marker for marker in markers if len(marker.rows)]
    place = groups.series
    named = [(value, rows) for value, rows in groups.rows.items() if value]
    markers = [
        MarkerGroup(rows, series_colour(place[value]), series_symbol(place[value]), value)
        for value, rows in named[:MOST_GROUPS]
    ]
    if others := [rows for _, rows in named[MOST_GROUPS:]]:
        markers.append(MarkerGroup(np.concatenate(others), grey, "o", "(other values)"))
    if "" in groups.rows:
        markers.append(MarkerGroup(groups.rows[""], grey, "x", NO_VALUE))
    return markers


class ShapeLegend(QWidget):
    value_clicked = Signal(str)

    def __init__(self) -> None:
        super().__init__()
        self.setFixedWidth(150)
        self.title, self.entries = ElidedLabel(role="heading"), QListWidget()
        self.entries.setAccessibleName("Legend")
        self.entries.setSelectionMode(QListWidget.SelectionMode.NoSelection)
        self.entries.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.entries.setTextElideMode(Qt.TextElideMode.ElideMiddle)
        self.entries.setStyleSheet("QListView::item { padding: 2px 0; }")
        self.high, self.low, bar = label(role="muted"), label(role="muted"), label()
        stops = ", ".join(f"stop: {n / _SHADES} {_shade(n).name()}" for n in range(_SHADES))
        bar.setStyleSheet(f"background: qlineargradient(x1: 0, y1: 1, x2: 0, y2: 0, {stops})")
        bar.setFixedSize(14, 160)
        self.ramp = frame(row(bar, column(self.high, None, self.low), None, margin=2))
        self.ramp.setFixedHeight(166)
        self.setLayout(column(self.title, self.ramp, self.entries, margin=6))
        self._shown: list[tuple[str, int, QColor]] = []
        for chosen in (self.entries.itemClicked, self.entries.itemActivated):
            chosen.connect(self._announce)

    def show_groups(self, groups: FieldGroups) -> None:
        self.setVisible(bool(groups.field))
        self.title.setText(groups.field)
        self.ramp.setVisible(groups.numbers is not None)
        if groups.numbers is not None:
            self.low.setText(f"{groups.span[0]:.6g}")
            self.high.setText(f"{groups.span[1]:.6g}")
        titled = [marker for marker in marker_groups(groups) if marker.title]
        shown = [(marker.title, len(marker.rows), marker.colour) for marker in titled]
        if shown == self._shown:
            return
        self._shown = shown
        self.entries.clear()
        for marker in titled:
            image = renderSymbol(marker.symbol, 11, pg.mkPen(None), pg.mkBrush(marker.colour))
            text = f"{marker.title}  ({len(marker.rows):,})"
            entry = QListWidgetItem(QIcon(QPixmap.fromImage(image)), text, self.entries)
            entry.setToolTip(tooltip(f"{text}\nA click shows the group's mean shape."))

    def _announce(self, entry: QListWidgetItem) -> None:
        self.value_clicked.emit(self._shown[self.entries.row(entry)][0])
