"""A side panel on its own, for when a menu asks for it."""

from PySide6.QtWidgets import QPushButton, QWidget

from gcm_studio.ui.widgets.controls import button, row
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.dialogs.messages import may_stop_jobs
from gcm_studio.ui.widgets.panel import Panel


class PanelDialog(Dialog):
    def __init__(self, parent: QWidget, title: str, panel: Panel, go: QPushButton) -> None:
        """The panel's button `go` moves to where dialogs have theirs."""
        super().__init__(parent, title)
        panel.setProperty("role", "")
        panel.title.hide()
        panel.body.setContentsMargins(0, 0, 0, 0)
        panel.body.setSpacing(10)
        self.setMinimumWidth(480)
        self.body.addWidget(panel)
        self.body.addLayout(row(None, button("Close", self.reject), go))

    def reject(self) -> None:
        if may_stop_jobs(self):
            super().reject()
