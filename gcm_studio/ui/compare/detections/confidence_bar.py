"""The confidence slider, with the precision, recall and F1 that it gives."""

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtWidgets import QSlider, QWidget

from gcm_studio.project.detections.error_analysis.errors import Audit
from gcm_studio.ui.compare.detections.error_analysis.live_audit import LiveAudit
from gcm_studio.ui.widgets.controls import button, column, label, row, tooltip
from gcm_studio.ui.widgets.table import UNDEFINED

_STEPS = 1000


def confidence_text(confidence: float) -> str:
    return f"{confidence:.3f}" if abs(confidence) < 10 else f"{confidence:.1f}"


class ConfidenceBar(QWidget):
    def __init__(self, audits: LiveAudit) -> None:
        super().__init__()
        self._audits, self._low, self._high = audits, 0.0, 1.0
        self.value = label(tip="Detections with a lower score are left out, here and on the image")
        self.value.setMinimumWidth(self.fontMetrics().horizontalAdvance("Confidence 0.0000"))
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_STEPS)
        self.slider.setPageStep(_STEPS // 20)
        self.slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.slider.setAccessibleName("Confidence")
        self.slider.valueChanged.connect(self._choose)
        self.best = button("Best", lambda: audits.choose_confidence(None))
        self.figures = {
            "Precision": label(tip="The share of the detections kept that are true"),
            "Recall": label(tip="The share of the true boxes that are found"),
            "F1": label(role="heading", tip="The harmonic mean of precision and recall"),
        }
        precision, recall, f1 = self.figures.values()
        figures = row(precision, None, recall, None, f1)
        self.setLayout(column(row(self.value, self.slider, self.best), figures, spacing=4))

    @property
    def limits(self) -> tuple[float, float]:
        return self._low, self._high

    def show_audit(self, audit: Audit) -> None:
        confidence, scores = self._audits.confidence, audit.overall.confidence
        self._low, self._high = float(scores.min(initial=0.0)), float(scores.max(initial=1.0))
        has_scores = audit.scores.joined.run.scored
        words = f"Confidence {confidence_text(confidence)}" if has_scores else "No scores"
        self.value.setText(words)
        self.slider.setEnabled(has_scores)
        with QSignalBlocker(self.slider):
            self.slider.setValue(
                round(_STEPS * (confidence - self._low) / (self._high - self._low))
            )
        self.best.setEnabled(confidence != audit.best_confidence)
        self.best.setToolTip(tooltip(f"The highest F1 is at {audit.best_confidence:g}"))
        point = audit.overall.at(confidence)
        values = (point.precision, point.recall, point.f1)
        for (name, shown), value in zip(self.figures.items(), values, strict=True):
            shown.setText(f"{name} {UNDEFINED if value is None else format(value, '.3f')}")

    def _choose(self, step: int) -> None:
        self._audits.choose_confidence(self._low + (self._high - self._low) * step / _STEPS)
