"""The projects that this user opened last."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt, Signal
from PySide6.QtWidgets import QScrollArea, QToolButton, QWidget

from gcm_studio.storage.store import is_project
from gcm_studio.ui.core.preferences import Preferences
from gcm_studio.ui.core.theme import colours, icon
from gcm_studio.ui.core.workers import Latest
from gcm_studio.ui.widgets.card import Card
from gcm_studio.ui.widgets.controls import ElidedLabel, column, icon_button, label, row, tooltip


def short_path(folder: Path) -> str:
    home = Path.home()
    return str("~" / folder.relative_to(home) if folder.is_relative_to(home) else folder)


class RecentProjects(QScrollArea):
    chosen = Signal(object)  # a Path

    def __init__(self, preferences: Preferences) -> None:
        super().__init__()
        self._preferences = preferences
        self.cards: dict[Path, Card] = {}
        self.removers: dict[Path, QToolButton] = {}
        self.places: dict[Path, ElidedLabel] = {}
        folders = preferences.recent_projects()
        for folder in folders:
            self.cards[folder] = self._card(folder)
        self._none = label("The projects that you open will be listed here.", "muted", wrap=True)
        content = QWidget()
        content.setLayout(column(self._none, *self.cards.values(), None, spacing=0))
        self._none.setVisible(not folders)
        self.setWidget(content)
        self.setWidgetResizable(True)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        for part in (content, self.viewport()):
            part.setAutoFillBackground(False)
        # A network drive that has gone away can take a minute to say so.
        self._checker = Latest(self)
        self._checker.done.connect(self._flag)
        self._checker.request(lambda: [folder for folder in folders if not is_project(folder)])

    def _card(self, folder: Path) -> Card:
        symbol = label()
        symbol.setPixmap(icon("folder-simple", colours().accent).pixmap(22, 22))
        self.places[folder] = ElidedLabel(short_path(folder.parent), "muted")
        self.removers[folder] = icon_button(
            "x", "Remove from this list. The project is kept.", partial(self._forget, folder)
        )
        self.removers[folder].setIcon(icon("x", colours().muted))
        name = folder.name.removesuffix(".gcm")
        words = column(ElidedLabel(name, "heading"), self.places[folder], spacing=1)
        layout = row(symbol, words, self.removers[folder], spacing=10, margin=8)
        layout.setStretch(1, 1)
        card = Card(name, layout, partial(self.chosen.emit, folder), quiet=True)
        card.setToolTip(tooltip(str(folder)))
        return card

    def _flag(self, missing: list[Path]) -> None:
        for folder in missing:
            self.places[folder].setText(f"Not found in {short_path(folder.parent)}")

    def _forget(self, folder: Path) -> None:
        self._preferences.forget_project(folder)
        self.cards.pop(folder).hide()
        self._none.setVisible(not self.cards)
