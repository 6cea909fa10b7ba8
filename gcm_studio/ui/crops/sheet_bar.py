"""The controls above a sheet of crops."""

import math
from collections.abc import Callable

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSlider

from gcm_studio.ui.core.actions import key_of
from gcm_studio.ui.widgets.controls import button, icon_button, label, narrow_combo, row, tooltip

SMALLEST_TILE, LARGEST_TILE = 60, 240  # pixels
_WIDEST_VIEW = 2.0  # of the specimen's span
_STEPS_TO_HALVE, _ZOOM_STEPS = 4, 28


def _slider(name: str, low: int, high: int, tip: str) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setRange(low, high)
    slider.setFixedWidth(110)
    slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    slider.setAccessibleName(name)
    slider.setToolTip(tooltip(tip))
    return slider


class SheetBar(QFrame):
    def __init__(
        self, step: Callable[[int], None], sort: Callable[[], None], accept: Callable[[], None]
    ) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self.landmarks, self.rankings = narrow_combo(), narrow_combo()
        for combo, name in ((self.landmarks, "Landmark"), (self.rankings, "Order")):
            combo.setMinimumWidth(170)
            combo.setAccessibleName(name)
            combo.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.previous = icon_button(
            "caret-left", f"Previous landmark ({key_of('previous_landmark')})", lambda: step(-1)
        )
        self.next = icon_button(
            "caret-right", f"Next landmark ({key_of('next_landmark')})", lambda: step(1)
        )
        tip = "Tiles stay in place while you work. This sorts and centres them afresh."
        self.sort = button("Sort again", sort, tip=tip)
        tip = f"How closely a tile shows its landmark ({key_of('zoom_in')}, {key_of('zoom_out')})"
        self.zoom = _slider("Zoom", 0, _ZOOM_STEPS, tip)
        self.zoom.setPageStep(_STEPS_TO_HALVE)
        self.reach = label(role="muted", tip="A tile's width, as a share of its specimen's span")
        self.reach.setFixedWidth(self.reach.fontMetrics().horizontalAdvance("200% of span") + 6)
        self.tile_size = _slider("Tile size", SMALLEST_TILE, LARGEST_TILE, "The size of the tiles")
        tip = "Accept this landmark on the tiles in sight, and go on to the next tiles (Enter)"
        self.accept = button("", accept, role="primary", symbol="check", tip=tip)
        layout = row(
            *(self.previous, self.landmarks, self.next, self.rankings, self.sort, None),
            *(label("Zoom"), self.zoom, self.reach, label("Size"), self.tile_size, self.accept),
        )
        layout.setContentsMargins(8, 4, 8, 4)
        self.setLayout(layout)
        self.zoom.valueChanged.connect(self._show_reach)
        self._show_reach()

    @property
    def share(self) -> float:
        """Of a specimen's span, that a tile is wide."""
        return float(_WIDEST_VIEW * 0.5 ** (self.zoom.value() / _STEPS_TO_HALVE))

    def set_share(self, share: float) -> None:
        self.zoom.setValue(round(_STEPS_TO_HALVE * math.log2(_WIDEST_VIEW / share)))

    def _show_reach(self) -> None:
        self.reach.setText(f"{self.share:.0%} of span")
