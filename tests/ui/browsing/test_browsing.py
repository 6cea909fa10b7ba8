import pytest
from PySide6.QtCore import Qt
from PySide6.QtGui import QFontMetrics
from PySide6.QtTest import QTest

from gcm_studio.model.records import BoxClass, Finished, Item, ItemField
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.ui.shell.item_list import name_lines
from tests.support.box_studies import box, run_of
from tests.ui.user import LEFT

SMALL, LARGE, ELSEWHERE = (10, 10, 30, 30), (50, 50, 190, 190), (0, 150, 30, 190)


@pytest.fixture
def folder(make_project):
    """From 0.8, which has the best F1, a has no error, b has one and c has two."""
    records = [
        *(Item(name, name, order, width=200, height=200) for order, name in enumerate("abc")),
        *(BoxClass(name, name, order) for order, name in enumerate(("cat", "dog"))),
        *(ItemField(item, "split", "val" if item == "c" else "train") for item in "abc"),
        *(Finished(item, "ann") for item in "abc"),
        box(SMALL),
        box(SMALL, item="b"),
        box(LARGE, item="b", label="dog", order=1),
        box(SMALL, item="c"),
        box(LARGE, item="c", order=1),
    ]
    low = [(ELSEWHERE, 0.1, item) for item in "aaac"]
    return make_project(records, [run_of((SMALL, 0.9), (SMALL, 0.8, "b"), *low)])


def pick(user, combo, text):
    QTest.mouseClick(combo, LEFT)
    index = combo.model().index(combo.findText(text), 0)
    place = combo.view().visualRect(index).center()
    QTest.mouseMove(combo.view().viewport(), place)
    user.click_row(combo.view(), index.row())
    user.settle()
    assert not combo.view().isVisible()


def listed(user):
    user.settle()
    return "".join(one.item for one in user.page.items.shown)


def labels(user):
    return [one.label for item in "abc" for one in box_truth(user.study, item).boxes]


def test_the_list_goes_worst_first_from_a_confidence_that_is_remembered(launch, folder, qtbot):
    user = launch(folder)
    user.settle()
    bar, slider = user.page.items.bar, user.view.confidence_bar.control.slider
    score = user.view.panel.value.figure.text()
    assert [one.score for one in user.view.findings.findings] == [0.9]
    assert user.view.confidence_bar.left_out.text() == "Hides 3 detections here"
    pick(user, bar.order, "Most errors first")
    assert (listed(user), user.workspace.item) == ("cba", "c")
    user.press("D")
    assert user.workspace.item == "b"

    QTest.mouseClick(slider, Qt.MouseButton.MiddleButton, pos=slider.rect().bottomLeft())
    qtbot.waitUntil(lambda: listed(user) == "acb")
    assert user.view.progress("a").text == "3 FP, 0 missed"
    assert user.view.panel.value.figure.text() == score
    pick(user, bar.classes, "dog")
    assert listed(user) == "b"
    user.quit()

    user = launch(folder)
    user.settle()
    assert (listed(user), user.view.audits.confidence) == ("acb", 0)
    user.open_tab("Mark")
    pick(user, user.view.pre_labels.fields.run, "model")
    assert user.view.pre_labels.fields.confidence.value() == 0


def test_a_count_leads_to_crops_that_are_relabelled_and_deleted_in_bulk(launch, folder):
    user = launch(folder)
    user.open_page("Counts")
    user.settle()
    user.click_row(user.view.classes, 1, 3)  # small cats
    user.settle()
    view, grid = user.view, user.view.grid
    assert view.prompt().title == "cat, small: 3 boxes"
    QTest.mousePress(grid.viewport(), LEFT, pos=grid.crop_rect(1).center())
    QTest.mouseMove(grid.viewport(), grid.crop_rect(2).center())
    QTest.mouseRelease(grid.viewport(), LEFT, pos=grid.crop_rect(2).center())
    pick(user, view.new_class, "dog")
    assert labels(user) == ["cat", "dog", "dog", "dog", "cat"]
    assert [grid.tile_at(row).faded for row in range(3)] == [False, True, True]
    user.press("Ctrl+A", "Del")
    assert labels(user) == ["dog", "cat"]
    user.press("Ctrl+Z", "Ctrl+Z")
    user.settle()
    assert labels(user) == ["cat", "cat", "dog", "cat", "cat"]
    assert [grid.tile_at(row).remark for row in range(len(view.boxes))] == ["20 × 20 px"] * 3

    user.click_row(grid, 2)
    QTest.mouseDClick(grid.viewport(), LEFT, pos=grid.crop_rect(2).center())
    assert (user.workspace.item, user.view.states[user.view.selected].corners) == ("c", SMALL)
    user.open_page("Counts")
    user.settle()
    user.click_row(user.view.splits, 0, 1)  # the images of train
    assert (listed(user), user.page.items.bar.classes.currentText()) == ("ab", "train")
    pick(user, user.page.items.bar.classes, "Any class")
    assert listed(user) == "abc"


def test_a_long_name_takes_two_lines_and_keeps_both_ends(qapp):
    metrics, name = QFontMetrics(qapp.font()), "55be9c0d41f7a2e8b6c3d109.jpg"
    width = metrics.horizontalAdvance(name)
    assert name_lines(name, metrics, width) == [name]
    assert "".join(name_lines(name, metrics, width * 2 // 3)) == name
    first, last = name_lines(name, metrics, width // 3)
    assert (first[:5], last[-5:]) == ("55be9", "9.jpg")
