import numpy as np
import pytest
from PySide6.QtCore import QRectF, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gcm_studio.project.boxes.box_changes import BoxState
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.ui.boxes.box_tags import TagPlaces
from gcm_studio.ui.boxes.pre_labels.choice import PreLabelChoice
from tests.support.box_studies import run_of
from tests.ui.boxes.test_boxes import FAR, NEAR, SHIFT, cells, draw, drawn, images

CTRL = Qt.KeyboardModifier.ControlModifier
MIDDLE = (80, 20, 110, 60)


@pytest.fixture
def user(launch, make_project):
    user = launch(make_project(images(("cat", "wild dog", "dog"))))
    for corners in (NEAR, MIDDLE, FAR):
        draw(user, corners)
    return user


def corners(user, item="a"):
    return [state.corners for state in drawn(user, item)]


def test_several_boxes_are_moved_relabelled_and_deleted_in_one_step_each(user):
    before, table = drawn(user), user.view.box_list.table
    user.drag((5, 5), (115, 70), CTRL)
    assert table.selected_rows == [0, 1]
    user.drag((40, 40), (10, 45))  # the image's edge stops both
    assert corners(user) == [(0, 25, 40, 65), (60, 25, 90, 65), FAR]
    user.click(150, 130, SHIFT)
    user.click(20, 45, CTRL)
    user.press("3")
    assert [state.label for state in drawn(user)] == ["cat", "dog", "dog"]
    user.press("Del")
    assert len(drawn(user)) == 1
    user.press("Ctrl+Z", "Ctrl+Z", "Ctrl+Z")
    assert drawn(user) == before

    table.sortByColumn(1, Qt.SortOrder.DescendingOrder)
    user.click_row(table, 0)
    assert user.view.states[user.view.selected].corners == FAR
    last = table.visualRect(table.model().index(1, 0)).center()
    QTest.mouseClick(table.viewport(), Qt.MouseButton.LeftButton, CTRL, last)
    user.press("Q")
    assert [row[0] for row in cells(table)] == ["cat · occluded", "cat · occluded", "cat"]

    user.open_tab("Review")
    user.press("Ctrl+A", "3", "Right")
    true = box_truth(user.study, "a").boxes
    assert {(box.label, box.corners[0], bool(box.attributes)) for box in true} == {
        ("dog", 21, True),
        ("dog", 81, False),
        ("dog", 121, True),
    }


def test_boxes_are_copied_with_their_attributes(user):
    user.click(40, 40)
    user.press("I")
    user.type("age")
    user.press("Tab")
    user.type("3")
    user.press("Return")
    user.press("Ctrl+C", "Ctrl+V")
    copy = drawn(user)[3]
    assert copy.attributes == '{"age": 3}'
    assert copy.corners[0] > NEAR[0]
    assert copy.corners[2] - copy.corners[0] == 40
    user.press("D", "Shift+V", "Shift+V")
    assert drawn(user, "b") == drawn(user, "a")
    user.press("Ctrl+Z")
    assert drawn(user, "b") == []
    user.press("Ctrl+V")
    assert drawn(user, "b") == [BoxState("cat", NEAR, attributes='{"age": 3}')]


def test_a_class_is_found_by_typing_and_escape_leaves_a_text_field(user):
    user.press("Ctrl+A", "/")
    user.type("DO")
    user.press("Return")
    assert {state.label for state in drawn(user)} == {"dog"}
    user.press("/")
    user.type("fox")
    user.press("Return")
    assert len(user.study.classes) == 3
    user.press("Down", "Return")
    assert {user.study.classes[state.label].name for state in drawn(user)} == {"fox"}
    user.activate()
    user.view.classes.new_name.setFocus()
    user.press("Esc")
    assert QApplication.focusWidget() is user.page.canvas
    user.press("1")
    assert {state.label for state in drawn(user)} == {"cat"}


def test_proposals_and_pasted_boxes_are_edited_together_and_wait_to_be_accepted(
    launch, make_project
):
    run = run_of((NEAR, 0.9), (FAR, 0.8))
    user = launch(make_project(images(), [run]))
    user.open_tab("Mark")
    user.workspace.shared(PreLabelChoice).choose(run.name)
    user.press("Ctrl+A", "2", "Q", "Ctrl+C", "Ctrl+V")
    assert (len(user.view.proposals), drawn(user)) == (4, [])
    user.press("Return")
    assert [(s.label, s.attributes) for s in drawn(user)] == [("dog", '{"occluded": true}')] * 4


def test_a_tag_hides_no_small_box_and_no_other_tag():
    box, above = (100, 100, 20, 20), (110, 80, 20, 18)
    places = TagPlaces(QRectF(0, 0, 400, 400), np.array([box, above], dtype=float))
    found = [places.take(QRectF(*box), 40, 15, below=False, needed=False) for _ in range(2)]
    assert found == [QRectF(99, 120, 40, 15), None]
    assert places.take(QRectF(*box), 40, 15, below=False, needed=True) == QRectF(99, 85, 40, 15)
