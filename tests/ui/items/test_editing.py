"""Editing fields, and renaming and removing items."""

from PySide6.QtCore import Qt
from PySide6.QtTest import QTest


def values(user, name):
    return [user.study.data(item).fields.get(name) for item in user.study.items]


def select(view, *rows):
    for row in rows:
        held = Qt.KeyboardModifier.ControlModifier if row != rows[0] else Qt.KeyboardModifier(0)
        place = view.visualRect(view.model().index(row, 0)).center()
        QTest.mouseClick(view.viewport(), Qt.MouseButton.LeftButton, held, place)


def test_a_new_field_is_set_on_the_rows_selected_in_a_sorted_table(user):
    user.press("Ctrl+T")
    table = user.dialog
    table.table.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
    select(table.table, 0, 2)
    user.push(table.add)
    user.type("age")
    user.press("Return")
    user.type("old")
    user.press("Return")
    assert values(user, "age") == [None, "old", None, "old"]
    user.push(table.delete_field)
    assert user.study.field_names == ["split", "camera"]
    user.push(table.undo)
    assert values(user, "age") == [None, "old", None, "old"]
    table.reject()


def test_typing_in_a_cell_moves_its_image_out_of_the_subset(user):
    user.workspace.choose_subset([("split", "train")])
    user.press("Ctrl+T")
    user.click_row(user.dialog.table, 0, 1)
    user.type("t")
    user.type("est")
    user.press("Return")
    user.settle()
    assert values(user, "split") == ["test", "train", "val", "val"]
    assert user.workspace.item == "cod_2"
    user.dialog.reject()


def test_a_pattern_is_previewed_before_it_fills_fields(user):
    user.press("Ctrl+T")
    user.push(user.dialog.fill)
    user.type("{species}_*")
    assert user.dialog.status.text() == "It fits 4 of 4 images."
    assert "species" not in user.study.field_names
    user.press("Return")
    assert values(user, "species") == ["cod", "cod", "eel", "eel"]
    user.dialog.reject()


def test_several_images_are_renamed_from_the_list(user):
    select(user.page.items.list, 0, 1)
    user.press("F2")
    user.type("cod_")
    user.dialog.new_text.setText("ling ")
    user.press("Return")
    assert [item.name for item in user.study.items.values()] == [
        "ling 1",
        "ling 2",
        "eel_3",
        "eel_4",
    ]


def test_removal_says_what_goes_and_is_undone(user):
    select(user.page.items.list, 1, 3)
    user.window.commands["remove_items"].trigger()
    assert "2 boxes, 4 field values, the results of 1 run (net)" in user.dialog.text.text()
    user.push(user.dialog.go)
    user.settle()
    assert (list(user.study.items), user.workspace.item) == (["cod_1", "eel_3"], "eel_3")
    assert user.view.live.scores.map == 1.0
    user.press("Ctrl+Z")
    user.settle()
    assert (len(user.study.items), user.view.live.scores.map) == (4, 0.5)
