from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSplitter

from gcm_studio.ui.core import theme
from gcm_studio.ui.shell.window import MainWindow
from tests.ui.boxes.test_boxes import images
from tests.ui.landmarks.test_mark_landmarks import squares

VIEWS = ("mark_landmarks", "propose", "mark_boxes", "review_boxes", "review_landmarks")


def splitters(user, view):
    user.page.show_view(view)
    user.settle()
    shown = [one for one in user.page.findChildren(QSplitter) if one.isVisible()]
    return [one for one in shown if one.widget(1).isVisible()]


def drag_divider(splitter):
    before, handle = splitter.sizes(), splitter.handle(1)
    for step in (QPoint(-20, -20), QPoint(20, 20)):
        if splitter.sizes() == before:
            start = handle.rect().center()
            QTest.mousePress(handle, Qt.MouseButton.LeftButton, pos=start)
            QTest.mouseMove(handle, start + step)
            QTest.mouseRelease(handle, Qt.MouseButton.LeftButton)
    assert splitter.sizes() != before


def test_dividers_theme_and_view_are_as_they_were_left(launch, make_project):
    folder = make_project([*squares(), *list(images())[3:]])
    user = launch(folder)
    user.window.commands["theme_dark"].trigger()
    for view in VIEWS:
        for splitter in splitters(user, view):
            drag_divider(splitter)
    left = {view: [one.sizes() for one in splitters(user, view)] for view in VIEWS}
    user.quit()
    theme.apply_theme("light")
    user = launch(folder)
    assert theme.colours() is theme.DARK
    assert user.window.commands["theme_dark"].isChecked()
    assert user.page.entry.id == VIEWS[-1]
    for view in VIEWS:
        assert sorted(one.sizes() for one in splitters(user, view)) == sorted(left[view]), view


def test_the_window_returns_at_its_size_and_place(qtbot):
    first = MainWindow(blank=True)
    first.setGeometry(40, 60, 610, 420)
    first.show()
    first.close()
    second = MainWindow(blank=True)
    qtbot.addWidget(first)
    qtbot.addWidget(second)
    second.show()
    assert second.geometry() == first.geometry()
