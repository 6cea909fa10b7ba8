"""The controls of the threshold."""

from dataclasses import replace

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QCheckBox, QSlider, QWidget

from gcm_studio.ui.outlines.outline_state import OutlineState
from gcm_studio.ui.widgets.controls import column, label, row, tooltip
from gcm_studio.ui.widgets.segments import Segments
from gcm_studio.vision.outlines.thresholding import Threshold

_STEPS = 1000
_SIDES = {"auto": None, "dark": True, "light": False}


class ThresholdBox(QWidget):
    def __init__(self, state: OutlineState) -> None:
        super().__init__()
        self._state = state
        self.channel = Segments({"brightness": "Brightness", "colour": "Colour"})
        self.channel.setToolTip(tooltip("Colour: how far a pixel is from the border's colour."))
        self.side = Segments({"auto": "Auto", "dark": "Dark", "light": "Light"})
        self.side.setToolTip(tooltip("Auto takes what lies in the corners for the background."))
        self.level = QSlider(Qt.Orientation.Horizontal)
        self.level.setRange(1, _STEPS - 1)
        self.level.setPageStep(_STEPS // 20)
        self.level.setAccessibleName("Threshold")
        self.automatic = QCheckBox("Auto")
        self.automatic.setToolTip(tooltip("Choose a level for each image."))
        for control in (self.level, self.automatic):
            control.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._figure = label(tip="From the image's lowest shade, 0%, to its highest, 100%.")
        self._figure.setMinimumWidth(34)
        names = [label(text, "muted") for text in ("Go by", "Object", "Level")]
        for name in names:
            name.setMinimumWidth(48)
        self.setLayout(
            column(
                row(names[0], self.channel, None),
                row(names[1], self.side, None),
                row(names[2], self.level, self._figure, self.automatic),
                spacing=6,
            )
        )
        self.channel.chosen.connect(self._set_channel)
        self.side.chosen.connect(self._set_side)
        self.level.valueChanged.connect(self._set_level)
        self.automatic.clicked.connect(self._set_automatic)
        state.changed.connect(self._refresh)
        self._refresh()

    def _set_channel(self, name: str) -> None:
        self._state.set_threshold(Threshold(channel="colour" if name == "colour" else "brightness"))

    def _set_side(self, name: str) -> None:
        self._state.set_threshold(replace(self._state.threshold, dark=_SIDES[name]))

    def _set_level(self, value: int) -> None:
        self._state.set_threshold(replace(self._state.threshold, level=value / _STEPS))

    def _set_automatic(self, automatic: bool) -> None:
        level = None if automatic else self.level.value() / _STEPS
        self._state.set_threshold(replace(self._state.threshold, level=level))

    def _refresh(self) -> None:
        threshold, photo = self._state.threshold, self._state.photo
        self.channel.choose(threshold.channel)
        self.side.choose(next(name for name, dark in _SIDES.items() if dark is threshold.dark))
        self.side.setEnabled(threshold.channel == "brightness")
        self.automatic.setChecked(threshold.level is None)
        level = threshold.level if photo is None else photo.shades.level(threshold)
        self._figure.setText("" if level is None else f"{level:.0%}")
        with QSignalBlocker(self.level):
            self.level.setValue(round(_STEPS * (level or 0.5)))
