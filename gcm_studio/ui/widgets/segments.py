"""A row of joined buttons, of which one is chosen."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QButtonGroup, QFrame, QPushButton

from gcm_studio.ui.widgets.controls import button, row


class Segments(QFrame):
    chosen = Signal(str)  # by the user

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.setProperty("role", "segments")
        self._group = QButtonGroup(self)
        self.buttons: dict[str, QPushButton] = {}
        for key, title in titles.items():
            self.buttons[key] = button(title, partial(self.chosen.emit, key), role="segment")
            self.buttons[key].setCheckable(True)
            self._group.addButton(self.buttons[key])
        self.setLayout(row(*self.buttons.values(), spacing=0, margin=2))
        self.choose(next(iter(titles)))

    @property
    def choice(self) -> str:
        return next(key for key, one in self.buttons.items() if one.isChecked())

    def choose(self, key: str) -> None:
        self.buttons[key].setChecked(True)
