"""Whose symbol is whose. A click on a name singles that person out."""

import math
from collections.abc import Callable, Mapping

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QListView, QListWidget, QListWidgetItem

from gcm_studio.ui.canvas.symbols import symbol
from gcm_studio.ui.widgets.controls import button, tooltip
from gcm_studio.ui.widgets.panel import Panel

_BESIDE_LIST, _AROUND_LIST = 42, 56  # pixels: margins, scroll bar and heading


class AnnotatorLegend(Panel):
    changed = Signal()  # another person is singled out
    filled = Signal()  # with other names

    def __init__(self, toggle_counted: Callable[[], None]) -> None:
        super().__init__("Annotators")
        self.leave_out = button("Leave out", toggle_counted)
        self.header.addWidget(self.leave_out)
        self.singled_out = ""
        self._shown: tuple[object, ...] = ()
        self.list = QListWidget()
        self.list.setFlow(QListView.Flow.LeftToRight)
        self.list.setWrapping(True)
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.setMinimumHeight(26)
        self.list.itemClicked.connect(self._toggle)
        self.body.addWidget(self.list, 1)

    def show_people(self, people: Mapping[str, int], left_out: frozenset[str]) -> None:
        """`people` gives each name's symbol."""
        if (people, left_out) == self._shown:
            return
        self._shown = (people, left_out)
        self.title.setText(f"Annotators ({len(people)})")
        self.list.clear()
        longest = max(map(self.fontMetrics().horizontalAdvance, people), default=0)
        size = QSize(min(longest + 40, 150), 24)
        for name, person in people.items():
            picture, icon = symbol(person, 5.0, self.devicePixelRatioF()), QIcon()
            for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
                icon.addPixmap(picture, mode)
            entry = QListWidgetItem(icon, name, self.list)
            entry.setSizeHint(size)
            font = entry.font()
            font.setStrikeOut(name in left_out)
            entry.setFont(font)
            state = " is left out of the consensus" if name in left_out else ""
            entry.setToolTip(tooltip(f"{name}{state}. Click to single out their marks."))
        if self.singled_out:
            self.choose(self.singled_out if self.singled_out in people else "")
        self.filled.emit()

    def offer(self, name: str, *, left_out: bool) -> None:
        """Say whom the button is about, if anybody."""
        self.leave_out.setEnabled(bool(name))
        self.leave_out.setText("Count again" if left_out else "Leave out")
        about = f"Whether {name} counts in the consensus, on every item (Shift+E)."
        self.leave_out.setToolTip(tooltip(about if name else "Click a name or a mark first."))

    def full_height(self) -> int:
        """The height at which every name shows."""
        entry = self.list.item(0).sizeHint() if self.list.count() else QSize(1, 0)
        abreast = max((self.width() - _BESIDE_LIST) // entry.width(), 1)
        return _AROUND_LIST + entry.height() * math.ceil(self.list.count() / abreast)

    def choose(self, name: str) -> None:
        self.singled_out = name
        for index in range(self.list.count()):
            self.list.item(index).setSelected(self.list.item(index).text() == name)
        for entry in self.list.selectedItems():
            self.list.scrollToItem(entry)
        self.changed.emit()

    def _toggle(self, entry: QListWidgetItem) -> None:
        self.choose("" if entry.text() == self.singled_out else entry.text())
