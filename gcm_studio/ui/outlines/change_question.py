"""Asks before a change to a curve moves anybody's marks."""

from PySide6.QtCore import QPoint
from PySide6.QtWidgets import QWidget

from gcm_studio.model.change import Change
from gcm_studio.ui.widgets.controls import button, row
from gcm_studio.ui.widgets.dialogs.messages import Message


class ChangeQuestion(Message):
    def __init__(self, page: QWidget, change: Change, consequences: list[str]) -> None:
        text = "\n\n".join([*consequences, "No click is lost: Undo puts everything back."])
        super().__init__(page, f"{change.label[:1].upper()}{change.label[1:]}?", text)
        self._page = page
        self.text.setMinimumWidth(300)
        self.setMaximumWidth(350)
        agree = button("Change it", self.accept, role="primary")
        self.body.addLayout(row(None, button("Cancel", self.reject), agree))
        agree.setDefault(True)
        agree.setFocus()

    def open_aside(self) -> None:
        """Over the side panel, so that the canvas can show what would move."""
        self.open()
        corner = self._page.mapToGlobal(self._page.rect().bottomRight())
        self.move(corner - QPoint(self.width() + 12, self.height() + 40))
