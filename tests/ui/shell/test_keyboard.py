import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractItemView,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QLineEdit,
    QSlider,
    QTabBar,
    QTabWidget,
    QWidget,
)

from gcm_studio.project.samples.catalogue import find_sample, sample_project
from gcm_studio.ui.canvas.canvas import Canvas
from gcm_studio.ui.compare.correspondences.drawing.error_map import ErrorMap
from gcm_studio.ui.compare.correspondences.drawing.grid import ShapeGrid
from gcm_studio.ui.compare.correspondences.drawing.shape_picker import ShapePicker
from gcm_studio.ui.compare.detections.error_analysis.confusion_matrix import ConfusionMatrix
from gcm_studio.ui.shell.views import VIEWS
from gcm_studio.ui.widgets.keyboard import is_ringed
from gcm_studio.ui.widgets.segments import Segments
from tests.ui.boxes.test_boxes import drawn, images
from tests.ui.landmarks.test_mark_landmarks import marks, squares

FIELDS = (QLineEdit, QComboBox, QAbstractSpinBox)
CONTROLS = (
    *FIELDS,
    *(QAbstractButton, QAbstractItemView, QSlider, QTabBar),
    *(Canvas, ErrorMap, ShapeGrid, ShapePicker),
)


def tab_round(user):
    reached = []
    user.activate()
    for _ in range(80):
        QTest.keyClick(QApplication.focusWidget() or user.dialog, Qt.Key.Key_Tab)
        focus = QApplication.focusWidget()
        if focus in reached and focus is not reached[-1]:  # it may step through a page's links
            return reached
        assert is_ringed(focus)
        reached.append(focus)
    return reached


def tab_to(user, control):
    for _ in range(80):
        user.press("Tab")
        if control.hasFocus():
            return
    pytest.fail(f"Tab does not reach {control}")


def check_controls(user, where):
    """A row of segments is one stop, and so is a field or a table with buttons inside it."""
    user.settle()
    reached, front = tab_round(user), user.dialog or user.window
    for one in front.findChildren(QWidget):
        if not (isinstance(one, CONTROLS) and one.isVisible() and one.window() is front):
            continue
        if isinstance(one.parent(), (*FIELDS, QAbstractItemView)):
            continue
        if isinstance(one, QAbstractButton):
            worded = one.text().strip() and not one.inherits("QToolButton")
            assert worded or one.accessibleName(), f"{where}: {one} has no name"
            if isinstance(one.parent(), Segments) and not one.isChecked():
                continue
        assert one in reached or not one.isEnabled(), f"{where}: Tab does not reach {one}"


def sub_pages(user):
    """Shows each of the view's own pages in turn."""
    view = user.view
    yield ""
    parts = [part for part in (view.centre, view.below, view.side) if part is not None]
    for part in parts:
        for segments in part.findChildren(Segments):
            for key, one in list(segments.buttons.items())[1:]:
                if one.isVisible() and one.isEnabled():
                    one.click()
                    yield key
        for tabs in part.findChildren(QTabWidget):
            for index in range(1, tabs.count()):
                tabs.setCurrentIndex(index)
                yield tabs.tabText(index)


@pytest.mark.slow
@pytest.mark.parametrize(("sample", "task"), [("forks", "landmarks"), ("fruit", "boxes")])
def test_tab_reaches_every_control_of_every_view(launch, sample, task):
    user = launch(sample_project(find_sample(sample)))
    for entry in VIEWS:
        if entry.task == task:
            user.page.show_view(entry.id)
            user.settle()
            for page in sub_pages(user):
                check_controls(user, f"{entry.id} {page}")


def test_tab_reaches_every_control_of_every_dialog(launch, make_project):
    user = launch(make_project(squares()))
    names = ("import", "export", "report", "relink", "benchmark", "make_packs", "switch_annotator")
    for command in (*names, "new_project", "keys", "manual", "about"):
        user.window.commands[command].trigger()
        check_controls(user, command)
        user.press("Esc")
        assert user.dialog is None


def test_enter_on_a_dialogs_close_button_does_not_export(launch, make_project, tmp_path):
    user = launch(make_project(squares()))
    user.press("Ctrl+E")
    tab_to(user, user.dialog.go)
    user.press("Shift+Tab", "Return")
    user.settle()
    assert user.dialog is None
    assert not list(tmp_path.glob("*.csv"))


def test_a_sample_opens_from_the_start_page(launch):
    user = launch()
    check_controls(user, "start page")
    tab_to(user, user.window.centralWidget().samples.cards["forks"])
    user.press("Return")
    user.settle()
    assert len(user.study.items) == 20


def test_the_arrows_switch_task_and_tab_and_esc_returns_to_the_canvas(launch, make_project):
    user = launch(make_project([*squares(), *list(images())[3:]]))
    tab_to(user, user.page.header.tasks.buttons["landmarks"])
    user.press("Right", "Tab", "Right")
    assert user.page.entry.id == "propose_boxes"
    user.press("Esc")
    assert user.page.canvas.hasFocus()


def test_enter_presses_the_ringed_button_and_does_not_finish_the_image(launch, make_project):
    user = launch(make_project(images()))
    tab_to(user, user.page.prompt_bar.buttons[1])
    user.press("Return")
    assert user.workspace.item == "b"
    assert not user.study.data("a").finished


def test_landmarks_are_placed_and_dragged_with_no_mouse(launch, make_project):
    user = launch(make_project(squares()))
    user.press("G", *["Shift+Up"] * 20, "Right", "Return")
    viewport, start = user.page.canvas.viewport, user.page.pointer.pixel
    assert marks(user)["L0"].position == pytest.approx(viewport.to_item(start)[0] / 400)
    assert user.workspace.landmark == "L1"
    far, near = divmod(round(start[1] - viewport.to_screen((0, 0))[1]), 10)
    user.press(*["Shift+Up"] * far, *["Up"] * near)
    user.press("Space", *["Shift+Right"] * 5, "Space")
    assert marks(user)["L0"].position == pytest.approx(viewport.to_item(start + 50)[0] / 400)
    user.press("Esc", "Left")
    assert user.page.pointer.pixel is None
    assert list(marks(user)) == ["L0"]


def test_a_box_is_drawn_and_resized_with_no_mouse(launch, make_project):
    user = launch(make_project(images()))
    user.press("G", "Return")
    left, top = user.page.canvas.viewport.to_item(user.page.pointer.pixel)
    user.press(*["Shift+Right", "Shift+Down"] * 3, "Return")
    side = 30 / user.page.canvas.viewport.scale
    assert drawn(user)[0].corners == pytest.approx((left, top, left + side, top + side), abs=1e-3)
    user.press("Ctrl+Shift+Right", "Ctrl+Up", "Esc", "Left")
    expected = (left - 1, top, left + side + 9, top + side - 1)
    assert drawn(user)[0].corners == pytest.approx(expected, abs=1e-3)


def test_resizing_leaves_a_box_some_width(launch, make_project):
    user = launch(make_project(images()))
    user.drag((20, 20), (30, 60))
    user.press("Ctrl+Shift+Left")
    assert drawn(user)[0].corners == (20, 20, 30, 60)


def test_the_canvas_pans_when_the_crosshair_meets_the_edge(launch, make_project):
    user = launch(make_project(squares()))
    canvas = user.page.canvas
    user.press("G")
    before = canvas.viewport.to_item(user.page.pointer.pixel)
    user.press(*["Shift+Up"] * 40)
    moved = canvas.viewport.to_item(user.page.pointer.pixel) - before
    assert user.page.pointer.pixel[1] == 0
    assert moved * canvas.viewport.scale == pytest.approx((0, -400))


def test_the_grid_the_error_map_and_the_start_point_answer_to_keys(launch):
    user = launch(sample_project(find_sample("forks")))
    user.open_tab("Compare")
    user.settle()
    items = list(user.study.items)
    tab_to(user, user.view.page.grid)
    user.press("Right", "Return")
    assert (user.workspace.item, user.view.tabs.choice) == (items[1], "Orient")
    tab_to(user, user.view.page.findChild(ShapePicker))
    user.press("Shift+Right", "Return")
    assert user.window.project.next_undo.item == items[1]
    user.view.open_page("Errors")
    user.settle()
    errors = user.view.page.maps.by_landmark[0]
    tab_to(user, errors)
    user.press(*["Up", "Left"] * 20, "Down", "Down", "Right", "Return")
    assert errors.chosen == (2, 1)


def test_a_table_is_sorted_and_a_cell_of_the_matrix_opened_by_keys(launch):
    user = launch(sample_project(find_sample("fruit")))
    user.open_tab("Compare")
    user.settle()
    table = user.view.panel.classes
    tab_to(user, table)
    user.press("Right", "Ctrl+Down")
    shown = [table.model().index(row, 1).data() for row in range(5)]
    assert shown == sorted(shown, reverse=True)
    user.view.panel.pages.setCurrentIndex(2)
    user.settle()
    tab_to(user, matrix := user.view.side.findChild(ConfusionMatrix))
    user.press("Down", "Return")
    user.settle()
    assert len(user.view.gallery.cases) == int(matrix.currentIndex().data())
