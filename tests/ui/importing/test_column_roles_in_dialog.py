from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from tests.ui.dropping import drop


def settled(user):
    user.qtbot.waitUntil(lambda: not user.dialog.reading and not user.dialog.columns.loading)
    user.settle()
    return user.dialog


def choose(user, place, title):
    roles = user.dialog.columns.lists[place]
    QTest.mouseClick(roles, Qt.MouseButton.LeftButton)
    roles.view().setCurrentIndex(roles.model().index(roles.findText(title), 0))
    QTest.keyClick(roles.view(), Qt.Key.Key_Return)
    return settled(user)


def shown(dialog):
    return [each.currentText() or each.placeholderText() for each in dialog.columns.lists]


def test_a_refused_table_is_read_once_its_columns_are_chosen(launch, tmp_path):
    (tmp_path / "t.csv").write_text("fish,part,u,v\na,tip,1,2\na,fin,3,4\n")
    user = launch()
    drop(user.window, tmp_path / "t.csv")
    dialog = settled(user)
    assert dialog.columns.table.isVisible()
    assert (dialog.columns.table.item(2, 1).text(), dialog.go.isEnabled()) == ("fin", False)
    for place, title in enumerate(["Specimen or image", "Landmark", "x", "y"]):
        choose(user, place, title)
    assert "2 landmark marks on 1 specimen" in dialog.outcome.summary.toPlainText()
    user.push(dialog.go)
    user.settle()
    assert {m.landmark: m.point for m in user.study.data("a").marks} == {
        "tip": (1, 2),
        "fin": (3, 4),
    }


def test_a_table_that_was_read_shows_its_roles_and_they_can_be_changed(launch, tmp_path):
    (tmp_path / "t.csv").write_text("image,label,breed,x1,y1,x2,y2\na,dog,pug,1,2,3,4\n")
    user = launch()
    drop(user.window, tmp_path / "t.csv")
    dialog = settled(user)
    assert not dialog.columns.table.isVisible()
    user.push(dialog.columns.toggle)
    assert shown(dialog)[:4] == ["Specimen or image", "Class", "Field", "xmin"]
    assert shown(choose(user, 2, "Class"))[1:3] == ["Field", "Class"]
    assert "'label' on 1 image: dog" in dialog.outcome.summary.toPlainText()
    user.push(dialog.columns.reset)
    assert shown(settled(user))[1:3] == ["Class", "Field"]
