"""The choices that the superimposition is made with."""

from dataclasses import replace

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QCheckBox, QFrame

from gcm_studio.model.study import Study
from gcm_studio.project.shape_space.space import MISSING, SLIDING, ShapeOptions
from gcm_studio.ui.shape_space.live_shape_space import LiveShapeSpace
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.controls import frame, label, row, tooltip


def tick_box(text: str, tip: str) -> QCheckBox:
    box = QCheckBox(text)
    box.setToolTip(tooltip(tip))
    box.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return box


class OptionsBar(QFrame):
    def __init__(self, live: LiveShapeSpace) -> None:
        super().__init__()
        self._live = live
        self.curves = tick_box("Use curves", "Add each curve's semilandmarks to the landmarks")
        self.sliding = Chooser("How semilandmarks slide along their curves", compact=True)
        self.missing = Chooser("What becomes of a specimen with absent landmarks", compact=True)
        self.reflect = tick_box("Reflect mirror images", "Analyse left and right as one side")
        self.sliding.offer_titled(SLIDING)
        self.missing.offer_titled(MISSING)
        self._of_curves = frame(row(self.curves, self.sliding))
        absent = row(label("Absent landmarks", "muted"), self.missing)
        self.setLayout(row(self._of_curves, absent, self.reflect, None, spacing=20))
        for box in (self.curves, self.reflect):
            box.clicked.connect(self._choose)
        for chooser in (self.sliding, self.missing):
            chooser.setMaximumWidth(240)
            chooser.chosen.connect(self._choose)

    def show_options(self, study: Study) -> None:
        options = self._live.choices.options
        self._of_curves.setVisible(bool(study.curve_names or study.protocol_curves))
        self.curves.setChecked(options.curves)
        self.sliding.setEnabled(options.curves)
        self.sliding.choose(options.sliding)
        self.missing.choose(options.missing)
        self.reflect.setChecked(options.reflect)

    def _choose(self) -> None:
        options = ShapeOptions(
            curves=self.curves.isChecked(),
            sliding=self.sliding.currentData(),
            missing=self.missing.currentData(),
            reflect=self.reflect.isChecked(),
        )
        self._live.choose(replace(self._live.choices, options=options))
