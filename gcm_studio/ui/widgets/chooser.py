"""A drop-down list whose entries follow the project."""

from collections.abc import Iterable, Mapping

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QComboBox

from gcm_studio.ui.widgets.controls import tooltip


class Chooser(QComboBox):
    """A combo box. If `compact` it is as wide as its entries, within limits."""

    chosen = Signal(str)  # by the user

    def __init__(self, tip: str, *, compact: bool = False) -> None:
        super().__init__()
        self._entries: list[tuple[str, str]] = []
        self.setToolTip(tooltip(tip))
        self.setAccessibleName(tip)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        policies = QComboBox.SizeAdjustPolicy
        if compact:
            self.setSizeAdjustPolicy(policies.AdjustToContents)
            self.setMinimumWidth(80)
            self.setMaximumWidth(180)
        else:
            self.setSizeAdjustPolicy(policies.AdjustToMinimumContentsLengthWithIcon)
        self.activated.connect(self._announce)

    @property
    def choice(self) -> str:
        return str(self.currentData() or "")

    def offer(self, names: Iterable[str], *, none: str = "") -> None:
        """`none` is the title of a first entry, whose choice is the empty name."""
        titles = {name: name for name in names}
        self.offer_titled({"": none, **titles} if none else titles)

    def offer_titled(self, titles: Mapping[str, str]) -> None:
        """The choice stays. An unchanged list is left alone, since it may be open."""
        if list(titles.items()) != self._entries:
            self._entries, choice = list(titles.items()), self.choice
            self.clear()
            for key, title in titles.items():
                self.addItem(title, key)
            self.choose(choice)

    def choose(self, key: str) -> None:
        """Choose an entry, or the first if it is not on offer."""
        self.setCurrentIndex(max(self.findData(key), 0))

    def _announce(self) -> None:
        self.chosen.emit(self.choice)
