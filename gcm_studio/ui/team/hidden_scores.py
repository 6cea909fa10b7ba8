"""Hides a panel of scores while they could bias the annotator."""

from PySide6.QtWidgets import QWidget

from gcm_studio.ui.core.workspace import Workspace
from gcm_studio.ui.widgets.controls import column, label
from gcm_studio.ui.widgets.panel import Panel


class HiddenWhileBlind(QWidget):
    def __init__(self, workspace: Workspace, panel: QWidget) -> None:
        super().__init__()
        self._workspace, self.panel = workspace, panel
        self._notice = Panel("Scores are hidden")
        self._notice.body.addWidget(label("So that nothing biases your marks.", "muted"))
        self._notice.body.addStretch(1)
        self._whole_height = self.maximumHeight()
        self.setLayout(column(panel, self._notice, spacing=0))
        workspace.visibility_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        hidden = self._workspace.hides_hints
        self.panel.setVisible(not hidden)
        self._notice.setVisible(hidden)
        self.setMaximumHeight(self._notice.sizeHint().height() if hidden else self._whole_height)
