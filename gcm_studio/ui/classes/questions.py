"""The question that is asked about a name which is nearly another class's."""

from collections.abc import Callable

from PySide6.QtWidgets import QWidget

from gcm_studio.ui.widgets.controls import button, row
from gcm_studio.ui.widgets.dialogs.messages import Message

Answer = tuple[str, Callable[[], object]]
"""The text of a button, and what it does."""


class ClassQuestion(Message):
    """Enter gives the `usual` answer, and Esc gives none."""

    def __init__(self, parent: QWidget, text: str, usual: Answer, other: Answer | None) -> None:
        super().__init__(parent, "Is this the same class?", text)
        self.usual = button(usual[0], lambda: self._answer(usual), role="primary")
        buttons = row(None, button("Cancel", self.reject), self.usual)
        if other is not None:
            self.other = button(other[0], lambda: self._answer(other))
            buttons.insertWidget(0, self.other)
        self.body.addLayout(buttons)
        self.usual.setFocus()

    def _answer(self, answer: Answer) -> None:
        self.accept()
        answer[1]()
