"""Drives a window with real mouse and key events."""

from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QKeySequence, QMouseEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QDialog

from gcm_studio.ui.core.workers import Latest

LEFT, NONE = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
PLAIN = Qt.KeyboardModifier.NoModifier


class User:
    """Canvas points are in the item's coordinates. `gestures` counts clicks, drags and keys."""

    def __init__(self, qtbot, window):
        self.qtbot, self.window = qtbot, window
        self.gestures = 0

    @property
    def page(self):
        return self.window.page

    @property
    def workspace(self):
        return self.page.workspace

    @property
    def study(self):
        return self.window.project.study

    @property
    def view(self):
        return self.page.view

    @property
    def dialog(self):
        shown = [dialog for dialog in self.window.findChildren(QDialog) if dialog.isVisible()]
        return shown[-1] if shown else None

    def activate(self):
        """Bring this window, or its dialog, to the front, as a window manager would."""
        front = self.dialog or self.window
        front.activateWindow()
        self.qtbot.waitUntil(lambda: QApplication.activeWindow() is front)
        QApplication.processEvents()

    def settle(self):
        """Wait until no worker is busy, and everything has been painted."""

        def idle():
            QApplication.processEvents()
            return not any(worker.busy for worker in self.window.findChildren(Latest))

        self.qtbot.waitUntil(idle, timeout=60_000)
        QApplication.processEvents()

    def hover(self, x, y):
        self._mouse(QEvent.Type.MouseMove, (x, y), NONE, NONE)

    def click(self, x, y, modifiers=PLAIN):
        self.drag((x, y), (x, y), modifiers)

    def drag(self, start, end, modifiers=PLAIN, button=LEFT):
        self.gestures += 1
        self.hover(*start)
        self.page.canvas.setFocus()
        self._mouse(QEvent.Type.MouseButtonPress, start, button, button, modifiers)
        self._mouse(QEvent.Type.MouseMove, end, NONE, button, modifiers)
        self._mouse(QEvent.Type.MouseButtonRelease, end, button, NONE, modifiers)

    def push(self, widget):
        """Click a button."""
        assert widget.isVisible()
        assert widget.isEnabled()
        self.gestures += 1
        QTest.mouseClick(widget, LEFT)
        QApplication.processEvents()

    def click_row(self, view, row, column=0):
        self.gestures += 1
        index = view.model().index(row, column)
        view.scrollTo(index)
        QTest.mouseClick(view.viewport(), LEFT, pos=view.visualRect(index).center())
        QApplication.processEvents()

    def press(self, *keys):
        """Keys by name, such as "D" or "Ctrl+Z", to whatever has the focus."""
        for name in keys:
            self.activate()
            self.gestures += 1
            key = QKeySequence(name)[0]
            target = QApplication.focusWidget() or self.window
            QTest.keyClick(target, key.key(), key.keyboardModifiers())
            QApplication.processEvents()

    def type(self, text):
        self.activate()
        QTest.keyClicks(QApplication.focusWidget(), text)

    def open_tab(self, title):
        self.push(self.page.header.tabs[self.page.entry.task].buttons[title])

    def open_page(self, title):
        """One of the pages of Analyse."""
        self.open_tab("Analyse")
        pages = self.page.page_bar.pages[self.page.entry.task, "Analyse"].buttons.values()
        self.push(next(one for one in pages if one.text() == title))

    def become(self, annotator):
        self.push(self.page.header.annotator_button)
        self.type(annotator)
        self.press("Return")
        self.activate()

    def quit(self):
        if self.window is not None:
            self.settle()
            assert self.window.close()
            self.window.deleteLater()
            QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
            self.window = None

    def _mouse(self, kind, point, button, buttons, modifiers=PLAIN):
        # QTest rounds to whole pixels; real events need not, and expected values stay exact.
        canvas = self.page.canvas
        place = QPointF(*canvas.viewport.to_screen(point))
        event = QMouseEvent(kind, place, canvas.mapToGlobal(place), button, buttons, modifiers)
        QApplication.sendEvent(canvas, event)
        QApplication.processEvents()
