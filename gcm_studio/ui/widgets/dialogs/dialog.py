"""The frame that all dialogs share."""

from PySide6.QtCore import QEvent, Qt
from PySide6.QtWidgets import QDialog, QWidget

from gcm_studio.ui.widgets.controls import column, label
from gcm_studio.ui.widgets.keyboard import move_focus

_TITLE_BAR = 40  # pixels, at most


class Dialog(QDialog):
    """A title over a column, `body`. Show it with `open`; it deletes itself when it closes."""

    def __init__(self, parent: QWidget | None, title: str) -> None:
        super().__init__(parent)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setWindowTitle(title)
        self.body = column(label(title, "title"), spacing=12, margin=22)
        self.setLayout(self.body)

    def event(self, event: QEvent) -> bool:
        """Qt does not make room for wrapped text when a dialog's content grows."""
        handled = super().event(event)
        if event.type() == QEvent.Type.LayoutRequest and self.isVisible():
            needed = self.body.minimumHeightForWidth(self.width())
            needed = min(needed, self.screen().availableSize().height() - _TITLE_BAR)
            if needed > self.height():
                self.resize(self.width(), needed)
        return handled

    def focusNextPrevChild(self, forward: bool) -> bool:
        return move_focus(self, forward=forward)
