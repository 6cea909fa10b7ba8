"""The random user's gestures. Each is told before it is made, so that a crash leaves a record."""

import random
import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TypeVar

from PySide6.QtCore import QEvent, QPoint, Qt, QThread, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QApplication,
    QHeaderView,
    QWidget,
)

from gcm_studio.ui.core.actions import COMMANDS
from gcm_studio.ui.items.subset_popup import SubsetPopup
from gcm_studio.ui.shell.annotator_dialog import AnnotatorDialog
from gcm_studio.ui.shell.project_page import ProjectPage
from gcm_studio.ui.shell.window import MainWindow
from gcm_studio.ui.widgets.chooser import Chooser
from gcm_studio.ui.widgets.dialogs.dialog import Dialog
from gcm_studio.ui.widgets.dialogs.messages import Message

from ..promises import require
from .files import ANNOTATORS

W = TypeVar("W", bound=QWidget)

_LEFT = Qt.MouseButton.LeftButton
_OWN_GESTURES = ("undo", "redo", "switch_annotator", "choose_subset")


def let_events_pass(seconds: float = 0.0) -> None:
    end = time.monotonic() + seconds
    while True:
        QApplication.processEvents()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
        if time.monotonic() >= end:
            return
        time.sleep(0.005)


class RandomUser:
    """It saves no file and downloads nothing: of the buttons, it pushes only those that choose."""

    def __init__(self, window: MainWindow, folder: Path, tell: Callable[[str], None]) -> None:
        self._window, self._folder, self._tell = window, folder, tell
        self._rng = random.Random()
        self._answering = QTimer(window, interval=20)
        self._answering.timeout.connect(self._answer)
        self._answering.start()

    @property
    def page(self) -> ProjectPage:
        assert self._window.page is not None
        return self._window.page

    def step(self, seed: int) -> None:
        """Each step has its own seed, so that timing which alters one leaves the rest alone."""
        self._rng.seed(seed)
        weights = {
            self._click: 16,
            self._drag: 14,
            self._key: 20,
            self._tab_key: 3,
            self._undo_or_redo: 9,
            self._change_tab: 9,
            self._choose: 8,
            self._click_row: 8,
            self._pick_entry: 2,
            self._change_task: 1,
            self._subset: 3,
            self._theme: 2,
            self._annotator: 2,
            self.reopen: 2,
        }
        self._rng.choices(list(weights), list(weights.values()))[0]()
        let_events_pass(self._rng.choice([0, 0, 0, 0.03]))
        while front := QApplication.activePopupWidget() or QApplication.activeModalWidget():
            self._tell(f"close {type(front).__name__}")
            require(front.close(), "It would not close.")
            let_events_pass()

    def reopen(self) -> None:
        """Close and open the project, at times again before anything has been painted."""
        times = self._rng.randint(1, 2)
        self._tell(f"reopen x{times}")
        for _ in range(times):
            self._window.commands["close_project"].trigger()
            if self._rng.random() < 0.5:
                let_events_pass()
            self._window.open_path(self._folder)

    def show_view(self, view: str) -> None:
        self._tell(f"show {view}")
        self.page.show_view(view)

    def _answer(self) -> None:
        """End a dialog that the program waits for in an event loop of its own."""
        asking = QApplication.activeModalWidget()
        if asking is None or not QThread.currentThread().loopLevel():
            return
        if isinstance(asking, Message):
            self._tell(f"agree to: {asking.text.text()}")
            asking.accept()
        elif type(asking) is not Dialog:  # that one waits for a drive, and ends by itself
            self._tell(f"close {type(asking).__name__}")
            asking.close()

    def _press(self, keys: str) -> None:
        self._tell(f"press {keys}")
        front = QApplication.activeModalWidget() or self._window
        front.activateWindow()
        let_events_pass()
        key = QKeySequence(keys)[0]  # type: ignore[index]
        QTest.keyClick(front.focusWidget() or front, key.key(), key.keyboardModifiers())

    def _any_of(self, widgets: Iterable[W]) -> W | None:
        usable = [one for one in widgets if one.isVisible() and one.isEnabled()]
        return self._rng.choice(usable) if usable else None

    def _push(self, buttons: Iterable[QAbstractButton]) -> None:
        if button := self._any_of(buttons):
            self._tell(f"push {button.text() or button.accessibleName()}")
            QTest.mouseClick(button, _LEFT, pos=QPoint(8, button.height() // 2))

    def _place(self, widget: QWidget) -> QPoint:
        across, down = self._rng.uniform(0.1, 0.9), self._rng.uniform(0.1, 0.9)
        return QPoint(int(across * widget.width()), int(down * widget.height()))

    def _click(self) -> None:
        self._drag(reach=0)

    def _drag(self, reach: int = 120) -> None:
        """On the canvas, or on the plot or the crops that have taken its place."""
        centre = self.page.centre
        start = self._place(centre)
        target = centre.childAt(start) or centre
        if isinstance(target, QAbstractButton):
            return
        start = target.mapFrom(centre, start)
        end = start + QPoint(self._rng.randint(-reach, reach), self._rng.randint(-reach, reach))
        self._tell(f"mouse on {type(target).__name__}: {start.toTuple()} to {end.toTuple()}")
        QTest.mouseMove(target, start)
        QTest.mousePress(target, _LEFT, pos=start)
        QTest.mouseMove(target, end)
        QApplication.processEvents()  # an edit may arrive in the middle of a drag
        QTest.mouseRelease(target, _LEFT, pos=end)

    def _key(self) -> None:
        offered = [
            command
            for command in COMMANDS
            if command.keys
            and command.menu not in ("File", "Help")
            and command.id not in _OWN_GESTURES
            and self._window.commands[command.id].isEnabled()
        ]
        weights = [5 if command.menu in ("Edit", "Go") else 1 for command in offered]
        self.page.centre.setFocus()  # or Enter and Space could push any button
        self._press(self._rng.choices(offered, weights)[0].keys[0])

    def _tab_key(self) -> None:
        for _ in range(self._rng.randint(1, 4)):
            self._press(self._rng.choice(["Tab", "Shift+Backtab"]))

    def _undo_or_redo(self) -> None:
        for _ in range(self._rng.randint(1, 3)):
            self._press(self._rng.choice(["Ctrl+Z", "Ctrl+Z", "Ctrl+Shift+Z"]))

    def _change_tab(self) -> None:
        tabs = self.page.header.tabs[self.page.entry.task].buttons
        self._push([*tabs.values(), tabs["Mark"], tabs["Mark"], tabs["Review"]])

    def _change_task(self) -> None:
        self._push(self.page.header.tasks.buttons.values())

    def _choose(self) -> None:
        """A page, a part, a filter or an option."""
        buttons, header = self.page.findChildren(QAbstractButton), self.page.header
        self._push(one for one in buttons if one.isCheckable() and not header.isAncestorOf(one))

    def _pick_entry(self) -> None:
        if (chooser := self._any_of(self.page.findChildren(Chooser))) and chooser.count():
            entry = self._rng.randrange(chooser.count())
            if not chooser.itemText(entry).endswith("…"):  # which asks for a file
                self._tell(f"pick {chooser.itemText(entry)}")
                chooser.setCurrentIndex(entry)
                chooser.activated.emit(entry)

    def _click_row(self) -> None:
        views = self.page.findChildren(QAbstractItemView)
        if view := self._any_of(one for one in views if not isinstance(one, QHeaderView)):
            place = self._place(view.viewport())
            self._tell(f"click in {type(view).__name__} at {place.toTuple()}")
            QTest.mouseClick(view.viewport(), _LEFT, pos=place)

    def _subset(self) -> None:
        self._press("Ctrl+Shift+F")
        if isinstance(popup := QApplication.activePopupWidget(), SubsetPopup):
            field = popup.tree.topLevelItem(0)
            if field is None or self._rng.random() < 0.3:
                self._push([popup.all])
            elif entry := field.child(self._rng.randrange(field.childCount())):
                self._tell(f"tick {entry.text(0)}")
                place = popup.tree.visualItemRect(entry).center()
                QTest.mouseClick(popup.tree.viewport(), _LEFT, pos=place)

    def _theme(self) -> None:
        theme = self._rng.choice(["theme_light", "theme_dark"])
        self._tell(theme)
        self._window.commands[theme].trigger()

    def _annotator(self) -> None:
        self._press("Ctrl+U")
        if isinstance(dialog := QApplication.activeModalWidget(), AnnotatorDialog):
            name = self._rng.choice(ANNOTATORS)
            self._tell(f"type {name}")
            QTest.keyClicks(dialog.name, name)
            self._press("Return")
