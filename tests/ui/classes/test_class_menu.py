from PIL import Image
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from gcm_studio.model.records import BoxClass, Item
from gcm_studio.project.classes.guide import examples_of
from gcm_studio.ui.classes.load_dialog import LoadClassesDialog
from tests.support.box_studies import box
from tests.ui.user import LEFT


def choose(user, title):
    menu = user.view.classes.menu
    user.push(user.view.classes.more_button)
    (action,) = (one for one in menu.actions() if one.text().startswith(title))
    QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())
    user.activate()


def names(user):
    return [one.name for one in user.study.classes.values()]


def test_a_list_is_explained_merged_loaded_and_locked(launch, make_project, tmp_path):
    Image.new("RGB", (100, 100), "red").save(tmp_path / "a.png")
    records = [Item("a", "a", 0, "../a.png", 100, 100), BoxClass("cat", "RBC")]
    user = launch(make_project([*records, box((20, 20, 60, 60))]))
    user.open_tab("Mark")
    classes = user.view.classes
    assert not classes.guide.isVisible()
    user.click(40, 40)
    user.push(classes.example_button)
    user.settle()
    assert len(examples_of(user.study, "cat")) == len(classes.guide.examples.pictures) == 1
    choose(user, "Instructions")
    user.dialog.text.setFocus()
    user.type("<b>No nucleus")
    user.push(user.dialog.save_button)
    assert classes.guide.isVisible()
    assert classes.guide.text.text() == "<b>No nucleus"

    for answer, expected in (("usual", ["RBC"]), ("other", ["RBC", "rbc"])):
        user.activate()
        classes.new_name.setFocus()
        user.type("rbc")
        user.press("Return")
        user.push(getattr(user.dialog, answer))
        assert names(user) == expected
    user.activate()
    user.drag((70, 70), (90, 90))
    choose(user, "Merge")
    user.click_row(user.dialog.tree, 1, 2)
    QApplication.focusWidget().setCurrentIndex(0)
    assert user.dialog.outcome.text() == "Merges rbc into RBC."
    user.push(user.dialog.go)
    assert {state.label for state in user.view.states.values()} == {"cat"}
    user.workspace.undo()
    assert len({state.label for state in user.view.states.values()}) == 2

    (tmp_path / "classes.txt").write_text("WBC\nRBC")
    LoadClassesDialog(user.window, user.workspace, tmp_path / "classes.txt").open()
    user.settle()
    user.press("Return")
    assert names(user) == ["WBC", "RBC", "rbc"]
    choose(user, "Lock")
    assert not classes.new_name.isVisible()
    assert classes.lock_button.isVisible()
