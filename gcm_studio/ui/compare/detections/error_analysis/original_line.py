"""The mAP against the original labels. It keeps its place, so no count moves under the cursor."""

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QWidget

from gcm_studio.text import counted
from gcm_studio.ui.compare.detections.error_analysis.live_audit import LiveAudit
from gcm_studio.ui.compare.detections.map_card import figure_text
from gcm_studio.ui.widgets.controls import ElidedLabel, button, row, tooltip

_MEANING = "The same run and metric, against the labels before any correction in Review or Compare"


class OriginalLine(QWidget):
    export_asked = Signal()

    def __init__(self, audits: LiveAudit) -> None:
        super().__init__()
        self._audits = audits
        self.text = ElidedLabel()
        self.text.setToolTip(tooltip(_MEANING))
        tip = "List the changes, and export the corrected labels"
        self.export = button("", self.export_asked.emit, role="flat", symbol="export", tip=tip)
        self.setLayout(row(self.text, None, self.export, spacing=0))
        audits.original_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        original = self._audits.original
        changes = original.changes if original else 0
        if original and changes:
            self.text.setText(f"{figure_text(original.scores.map)} on the original labels")
        else:
            self.text.setText("No label has been corrected" if original else "")
        self.export.setText(f"{counted(changes, 'change')}…" if changes else "Export…")
