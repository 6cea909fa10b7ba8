"""The frame that all dialogs share."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QWidget

from gcm_studio.ui.widgets.controls import column, label
from gcm_studio.ui.widgets.keyboard import move_focus


class Dialog(QDialog):
    """A title over a column, `body`. Show it with `open`; it deletes itself when it closes."""

    def __init__(self, parent: QWidget | None, title: str) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.body = column(label(title, "title"), spacing=12, margin=22)
        self.setLayout(self.body)

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward=forward)
