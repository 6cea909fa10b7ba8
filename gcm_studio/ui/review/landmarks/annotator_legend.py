"""The legend of annotators' symbols. A click on a name singles that annotator out."""

import math
from collections.abc import Callable, Mapping

from PySide6.QtCore import QSize, Qt, Signal
from PySide6.QtGui import QIcon
from PySide6.QtWidgets import QLineEdit, QListView, QListWidget, QListWidgetItem

from gcm_studio.ui.canvas.symbols import symbol
from gcm_studio.ui.widgets.controls import button, tooltip
from gcm_studio.ui.widgets.panel import Panel

_BESIDE_LIST, _AROUND_LIST = 42, 56  # pixels: margins, scroll bar and heading
_FEW = 24  # names: more get a field to find one by


class AnnotatorLegend(Panel):
    changed = Signal()  # another annotator is singled out
    filled = Signal()  # with other names

    def __init__(self, toggle_counted: Callable[[], None]) -> None:
        super().__init__("Annotators")
        self.leave_out = button("Leave out", toggle_counted)
        self.search = QLineEdit(placeholderText="Find", clearButtonEnabled=True)
        self.search.setAccessibleName("Find an annotator")
        self.search.setMaximumWidth(110)
        self.search.hide()
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self._choose_first_found)
        self.header.addWidget(self.search)
        self.header.addSpacing(4)
        self.header.addWidget(self.leave_out)
        self.singled_out = ""
        self._shown: tuple[object, ...] = ()
        self.list = QListWidget()
        self.list.setFlow(QListView.Flow.LeftToRight)
        self.list.setIconSize(QSize(17, 17))  # or a 2x screen's symbols count double
        self.list.setWrapping(True)
        self.list.setResizeMode(QListView.ResizeMode.Adjust)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.list.setMinimumHeight(26)
        self.list.itemClicked.connect(self._toggle)
        self.body.addWidget(self.list, 1)

    def show_annotators(self, annotators: Mapping[str, int], left_out: frozenset[str]) -> None:
        """`annotators` gives each name's symbol."""
        if (annotators, left_out) == self._shown:
            return
        self._shown = (annotators, left_out)
        self.title.setText(f"Annotators ({len(annotators)})")
        self.list.clear()
        longest = max(map(self.fontMetrics().horizontalAdvance, annotators), default=0)
        size = QSize(min(longest + 44, 150), 24)
        for name, index in annotators.items():
            pixmap, icon = symbol(index, 5.0, self.devicePixelRatioF()), QIcon()
            for mode in (QIcon.Mode.Normal, QIcon.Mode.Selected):
                icon.addPixmap(pixmap, mode)
            entry = QListWidgetItem(icon, name, self.list)
            entry.setSizeHint(size)
            font = entry.font()
            font.setStrikeOut(name in left_out)
            entry.setFont(font)
            state = " is left out of the consensus" if name in left_out else ""
            entry.setToolTip(tooltip(f"{name}{state}. Click to single out their marks."))
        self.search.setVisible(len(annotators) > _FEW)
        self._filter()
        if self.singled_out:
            self.choose(self.singled_out if self.singled_out in annotators else "")
        self.filled.emit()

    def offer(self, name: str, *, left_out: bool) -> None:
        """Say whom the button is about, if anybody."""
        self.leave_out.setEnabled(bool(name))
        self.leave_out.setText("Count again" if left_out else "Leave out")
        about = f"Whether {name} counts in the consensus, on every specimen (Shift+E)."
        self.leave_out.setToolTip(tooltip(about if name else "Click a name or a mark first."))

    def full_height(self) -> int:
        """The height at which every name shows."""
        entry = self.list.item(0).sizeHint() if self.list.count() else QSize(1, 0)
        per_row = max((self.width() - _BESIDE_LIST) // entry.width(), 1)
        return _AROUND_LIST + entry.height() * math.ceil(self.list.count() / per_row)

    def choose(self, name: str) -> None:
        self.singled_out = name
        for entry in self._entries():
            entry.setSelected(entry.text() == name)
        for entry in self.list.selectedItems():
            self.list.scrollToItem(entry)
        self.changed.emit()

    def _toggle(self, entry: QListWidgetItem) -> None:
        self.choose("" if entry.text() == self.singled_out else entry.text())

    def _entries(self) -> list[QListWidgetItem]:
        return [self.list.item(index) for index in range(self.list.count())]

    def _filter(self) -> None:
        words = "" if self.search.isHidden() else self.search.text().strip().casefold()
        for entry in self._entries():
            entry.setHidden(words not in entry.text().casefold())

    def _choose_first_found(self) -> None:
        self.choose(next((entry.text() for entry in self._entries() if not entry.isHidden()), ""))
        self.search.clearFocus()  # so that the shortcut keys work again
