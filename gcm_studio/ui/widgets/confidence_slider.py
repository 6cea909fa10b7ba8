"""The slider and number that choose a confidence, on every view of detections."""

import math

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QDoubleSpinBox, QSlider, QWidget

from gcm_studio.geometry.arrays import Floats
from gcm_studio.ui.widgets.controls import row, tooltip

_STEPS = 1000
_ABOUT = "Confidence: detections that score less are hidden. It never changes the mAP."


class ConfidenceSlider(QWidget):
    chosen = Signal(float)  # by the user

    def __init__(self) -> None:
        super().__init__()
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_STEPS)
        self.slider.setSingleStep(_STEPS // 100)
        self.slider.setPageStep(_STEPS // 20)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setMinimumWidth(70)
        self.number = QDoubleSpinBox(prefix="≥ ", decimals=3)
        self.number.setKeyboardTracking(False)
        self.number.setFixedWidth(100)
        for control in (self.slider, self.number):
            control.setAccessibleName("Confidence")
            control.setToolTip(tooltip(_ABOUT))
        self.setLayout(row(self.slider, self.number, spacing=6))
        self.slider.valueChanged.connect(self._slide)
        self.number.valueChanged.connect(self.chosen)
        # Otherwise the keys that accept and edit would go on typing into it.
        self.number.editingFinished.connect(self.number.clearFocus)
        self._scores: Floats | None = None
        self._limits = (0.0, 1.0)

    def show_confidence(
        self, confidence: float, scores: Floats, least: float | None = None
    ) -> None:
        """It spans 0 to 1, or the scores where they go beyond."""
        if scores is not self._scores:
            self._scores = scores
            self._limits = math.floor(scores.min(initial=0.0)), math.ceil(scores.max(initial=1.0))
        low, high = self._limits[0] if least is None else least, self._limits[1]
        with QSignalBlocker(self.number), QSignalBlocker(self.slider):
            if (low, high) != (self.number.minimum(), self.number.maximum()):
                self.number.setRange(low, high)
            self.number.setSingleStep(0.05 if high < 10 else 5.0)
            if round(confidence, 3) != self.number.value():  # or it would undo the user's typing
                self.number.setValue(confidence)
            self.slider.setValue(round(_STEPS * (confidence - low) / (high - low or 1)))

    def _slide(self, step: int) -> None:
        low, high = self.number.minimum(), self.number.maximum()
        self.number.setValue(low + (high - low) * step / _STEPS)
