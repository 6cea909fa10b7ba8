"""Number boxes for the options of correspondence methods."""

from PySide6.QtWidgets import QSpinBox

from gcm_studio.correspondence.method import LIMITS, Options
from gcm_studio.ui.widgets.controls import tooltip

OPTION_TIPS = {
    "points": "How many numbered points each curve gets.",
    "nodes": "The control nodes that bend each curve's spacing. More can follow finer detail.",
    "iterations": "The most rounds. A method stops sooner once nothing moves.",
}


def option_box(name: str) -> QSpinBox:
    """A box that starts at the paper's value, and takes only what a method accepts."""
    box = QSpinBox()
    box.setRange(*LIMITS[name])
    box.setValue(getattr(Options(), name))
    box.setCorrectionMode(QSpinBox.CorrectionMode.CorrectToNearestValue)
    box.setToolTip(tooltip(OPTION_TIPS[name]))
    box.setAccessibleName(name.capitalize())
    return box
