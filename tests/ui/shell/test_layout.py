import pytest
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QSplitter

from gcm_studio.project.samples.catalogue import find_sample, sample_project
from gcm_studio.ui.core import theme
from gcm_studio.ui.shell.views import VIEWS as EVERY_VIEW
from gcm_studio.ui.shell.window import MainWindow
from tests.ui.boxes.test_boxes import images
from tests.ui.landmarks.test_mark_landmarks import squares
from tests.ui.shell.test_keyboard import sub_pages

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


@pytest.mark.slow
@pytest.mark.parametrize(("sample", "task"), [("forks", "landmarks"), ("fruit", "boxes")])
def test_every_view_fits_a_laptop_screen_without_scrolling(launch, sample, task):
    user = launch(sample_project(find_sample(sample)))
    for entry in (one for one in EVERY_VIEW if one.task == task):
        user.page.show_view(entry.id)
        user.settle()
        for page in sub_pages(user):
            user.settle()
            assert user.window.size().toTuple() == (1366, 768), (entry.id, page)
            assert not user.page.side_column.verticalScrollBar().isVisible(), (entry.id, page)


def test_a_side_column_that_is_too_tall_scrolls_and_the_window_keeps_its_size(launch, make_project):
    user = launch(make_project(images()))
    user.page.show_view("mark_boxes")
    user.view.classes.setMinimumHeight(900)
    bar = user.page.side_column.verticalScrollBar()
    user.qtbot.waitUntil(bar.isVisible)
    assert user.window.size().toTuple() == (1366, 768)
    assert user.view.side.width() == user.page.side_column.viewport().width()
    user.view.classes.setMinimumHeight(0)
    user.qtbot.waitUntil(lambda: not bar.isVisible())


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
