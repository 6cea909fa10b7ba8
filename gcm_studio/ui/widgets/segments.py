"""A row of joined buttons, of which one is chosen."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QKeyEvent
from PySide6.QtWidgets import QButtonGroup, QFrame, QPushButton, QSizePolicy

from gcm_studio.ui.widgets.controls import menu_text, row
from gcm_studio.ui.widgets.keyboard import arrow_step, focus_by_key


class _Segment(QPushButton):
    """Its padding gives way in a narrow column, so that its text is not cut."""

    stepped = Signal(int)  # by an arrow key

    def __init__(self, title: str) -> None:
        super().__init__(menu_text(title))
        self.setProperty("role", "segment")
        self.setCheckable(True)
        self.setAutoDefault(False)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)

    def sizeHint(self) -> QSize:
        return super().sizeHint() + QSize(28, 0)

    def minimumSizeHint(self) -> QSize:
        return super().sizeHint() + QSize(8, 0)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if step := arrow_step(event):
            self.stepped.emit(sum(step))
        else:
            super().keyPressEvent(event)


class Segments(QFrame):
    """Tab stops at the chosen button, and the arrows choose another."""

    chosen = Signal(str)  # by the user

    def __init__(self, titles: Mapping[str, str]) -> None:
        super().__init__()
        self.setProperty("role", "segments")
        self._group = QButtonGroup(self)
        self.buttons: dict[str, QPushButton] = {}
        for key, title in titles.items():
            self.buttons[key] = segment = _Segment(title)
            segment.clicked.connect(partial(self._announce, key))
            segment.stepped.connect(self._step)
            self._group.addButton(segment)
        self._group.buttonToggled.connect(self._move_the_stop)
        self.setLayout(row(*self.buttons.values(), spacing=0, margin=2))
        self.choose(next(iter(titles)))

    @property
    def choice(self) -> str:
        return next(key for key, one in self.buttons.items() if one.isChecked())

    def choose(self, key: str) -> None:
        self.buttons[key].setChecked(True)

    def _announce(self, key: str, _checked: bool = False) -> None:
        self.chosen.emit(key)

    def _move_the_stop(self) -> None:
        for one in self.buttons.values():
            policy = Qt.FocusPolicy.TabFocus if one.isChecked() else Qt.FocusPolicy.NoFocus
            one.setFocusPolicy(policy)

    def _step(self, step: int) -> None:
        here = self.buttons[self.choice]
        offered = [one for one in self.buttons.values() if one.isVisible() and one.isEnabled()]
        offered[(offered.index(here) + step) % len(offered)].click()
        focus_by_key(self.buttons[self.choice])
