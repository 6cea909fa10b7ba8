"""The sliders for brightness and contrast."""

from collections.abc import Callable

from PySide6.QtCore import QPoint, Qt
from PySide6.QtWidgets import QCheckBox, QFrame, QLabel, QSlider, QWidget

from gcm_studio.ui.images.contrast import Contrast
from gcm_studio.ui.widgets.controls import button, column, label, row, tooltip

_STEPS = 200
_ABOUT_AUTO = "Spreads each image's values from black to white, less the 0.5% at either end."


class ContrastPopup(QFrame):
    """The sliders, in the top right corner of `over`. A click elsewhere, or Esc, closes it."""

    def __init__(
        self, over: QWidget, display_contrast: Contrast, choose: Callable[[Contrast], None]
    ) -> None:
        super().__init__(over, Qt.WindowType.Popup)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setAttribute(Qt.WidgetAttribute.WA_NoMouseReplay)  # that click must place no mark
        self.setProperty("role", "card")
        self._choose = choose
        self.brightness, self.contrast = (
            _slider(display_contrast.brightness),
            _slider(display_contrast.contrast),
        )
        self.automatic = QCheckBox("Automatic")
        self.automatic.setChecked(display_contrast.automatic)
        self.automatic.setToolTip(tooltip(_ABOUT_AUTO))
        self.reset = button("Reset", self._reset)
        layout = column(spacing=6, margin=14)
        for title, slider in (("Brightness", self.brightness), ("Contrast", self.contrast)):
            slider.setAccessibleName(title)
            slider.valueChanged.connect(self._announce)
            layout.addLayout(row(label(title), None, _reading(slider)))
            layout.addWidget(slider)
        layout.addLayout(row(self.automatic, None, self.reset))
        layout.addWidget(label("For every image. No file is changed.", "muted"))
        self.automatic.toggled.connect(self._announce)
        self.setLayout(layout)
        self.setFixedWidth(280)
        self.move(over.mapToGlobal(QPoint(over.width() - self.width() - 8, 8)))
        self.brightness.setFocus()

    def _announce(self) -> None:
        brightness, contrast = (one.value() / _STEPS for one in (self.brightness, self.contrast))
        self._choose(Contrast(brightness, contrast, self.automatic.isChecked()))

    def _reset(self) -> None:
        self.brightness.setValue(0)
        self.contrast.setValue(0)
        self.automatic.setChecked(False)


def _slider(value: float) -> QSlider:
    slider = QSlider(Qt.Orientation.Horizontal)
    slider.setRange(-_STEPS, _STEPS)
    slider.setPageStep(_STEPS // 10)
    slider.setValue(round(value * _STEPS))
    return slider


def _reading(slider: QSlider) -> QLabel:
    reading = label(role="muted")

    def follow(value: int) -> None:
        reading.setText(f"{100 * value / _STEPS:+.0f}" if abs(value) > 1 else "0")

    slider.valueChanged.connect(follow)
    follow(slider.value())
    return reading
