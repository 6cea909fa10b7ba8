"""Compare's confidence slider, and the precision, recall and F1 that it gives."""

from PySide6.QtWidgets import QFrame, QWidget

from gcm_studio.project.detections.error_analysis.errors import Audit
from gcm_studio.text import counted
from gcm_studio.ui.compare.detections.error_analysis.live_audit import LiveAudit
from gcm_studio.ui.widgets.confidence_slider import ConfidenceSlider
from gcm_studio.ui.widgets.controls import ElidedLabel, button, label, row
from gcm_studio.ui.widgets.table import UNDEFINED


def confidence_text(confidence: float) -> str:
    return f"{confidence:.3f}" if abs(confidence) < 10 else f"{confidence:.1f}"


class ConfidenceBar(QFrame):
    """Under the image, whichever page is shown. Absent unless the run has scores."""

    def __init__(self, audits: LiveAudit) -> None:
        super().__init__()
        self.setProperty("role", "bar")
        self._audits, self.control = audits, ConfidenceSlider()
        self.control.chosen.connect(audits.choose_confidence)
        tip = "The confidence with the highest F1"
        self.best = button("Best", lambda: audits.choose_confidence(None), tip=tip)
        self.left_out = ElidedLabel(role="muted")
        self.left_out.setFixedWidth(
            self.fontMetrics().horizontalAdvance("Hides 0,000 detections here")
        )
        layout = row(label("Confidence"), self.control, self.best, self.left_out)
        layout.setStretch(1, 1)
        layout.setContentsMargins(14, 2, 8, 2)
        self.setLayout(layout)

    def show_hidden(self, count: int) -> None:
        """How many of this image's detections lie below the confidence."""
        scores = self._audits.live.scores
        self.setVisible(scores is not None and scores.joined.run.scored)
        if scores:
            self.control.show_confidence(self._audits.confidence, scores.joined.run.scores)
            self.best.setEnabled(self._audits.chosen_confidence is not None)
            self.left_out.setText(f"Hides {counted(count, 'detection')} here" if count else "")


class ConfidenceFigures(QWidget):
    def __init__(self, audits: LiveAudit) -> None:
        super().__init__()
        self._audits = audits
        self.figures = {
            "Precision": label(tip="The share of the detections kept that are true"),
            "Recall": label(tip="The share of the true boxes that are found"),
            "F1": label(role="heading", tip="The harmonic mean of precision and recall"),
        }
        precision, recall, f1 = self.figures.values()
        self.setLayout(row(precision, None, recall, None, f1))

    def show_audit(self, audit: Audit) -> None:
        point = audit.overall.at(self._audits.confidence)
        values = (point.precision, point.recall, point.f1)
        for (name, shown), value in zip(self.figures.items(), values, strict=True):
            shown.setText(f"{name} {UNDEFINED if value is None else format(value, '.3f')}")
