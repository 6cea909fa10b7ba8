from contextlib import suppress
from threading import Event

import pytest
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QWidget

from gcm_studio.errors import StudioError
from gcm_studio.locations import projects_folder
from gcm_studio.model.records import Item
from gcm_studio.model.runs import Detections
from gcm_studio.project.importing import ImportOptions, import_into, plan_import
from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.core.theme import series_colour
from gcm_studio.ui.importing import outcome as import_outcome
from tests.ui.dropping import drop

CORNERS = ((0, 0), (4, 0), (4, 4), (0, 4))


@pytest.fixture
def squares(tmp_path):
    """Eight curves that could be open or closed."""
    rows = [f"{shape},{x},{y}\n" for shape in "abcdefgh" for x, y in CORNERS]
    (tmp_path / "squares.csv").write_text("shape,x,y\n" + "".join(rows))
    return tmp_path / "squares.csv"


@pytest.fixture
def project(squares, tmp_path):
    import_into(tmp_path / "study.gcm", [squares], ImportOptions(closed=True))
    return tmp_path / "study.gcm"


def marks_file(folder, x=2):
    (folder / "marks.csv").write_text(f"shape,landmark,x,y\na,tip,{x},0\n")
    return folder / "marks.csv"


def read(user):
    user.qtbot.waitUntil(lambda: user.dialog is None or not user.dialog.reading)
    user.settle()
    return user.dialog


def retype(user, field, text):
    user.activate()
    QTest.mouseClick(field, Qt.MouseButton.LeftButton)
    field.selectAll()
    user.type(text)


def test_a_new_project_from_a_dropped_file_asks_whether_its_curves_are_closed(launch, squares):
    user = launch()
    drop(user.window, squares)
    dialog = read(user)
    assert "open or closed" in dialog.outcome.question.text()
    assert not dialog.go.isEnabled()
    assert dialog.place.name.text() == "squares"

    user.push(dialog.outcome.answers[0])
    read(user)
    assert "8 closed curves" in dialog.outcome.summary.toPlainText()
    user.push(dialog.outcome.preview.later)
    assert [caption.text() for caption in dialog.outcome.preview.captions][:3] == ["g", "h", ""]
    assert not projects_folder().exists()

    retype(user, dialog.place.name, "Tiles v1.2")
    user.press("Return")
    user.settle()
    assert user.window.project.folder == (projects_folder() / "Tiles v1.2.gcm").resolve()
    assert user.study.data("a").curves["outline"].length == 16


def test_boxes_are_read_as_the_user_says_and_their_images_are_found(launch, tmp_path):
    source = tmp_path / "pets"
    source.mkdir()
    (source / "one.txt").write_text("cat 10 10 30 40\n")
    Image.new("RGB", (80, 60), "red").save(source / "one.png")
    user = launch()
    user.push(user.window.centralWidget().new_button)
    drop(user.dialog, source)
    dialog = read(user)
    assert dialog.outcome.excerpt.text() == "cat 10 10 30 40"
    user.push(next(answer for answer in dialog.outcome.answers if "width" in answer.text()))
    read(user)
    tile = dialog.outcome.preview.tiles[0].grab().toImage()
    assert tile.pixelColor(tile.width() // 2 + 25, tile.height() // 2).name() == "#ff0000"

    retype(user, dialog.place.place, str(tmp_path / "deep" / "er"))
    user.press("Return")  # at once, before the files have been read again
    user.qtbot.waitUntil(lambda: user.window.project is not None)
    (item,) = user.study.items.values()
    (box,) = user.study.data(item.id).boxes
    assert (box.xmax, box.ymax) == (40, 50)
    assert user.window.project.folder.parent.name == "er"
    assert (user.window.project.folder / item.image).samefile(source / "one.png")


def test_marks_join_the_open_project_under_the_typed_name(launch, project, tmp_path):
    user = launch(project)
    drop(user.window, marks_file(tmp_path))
    retype(user, read(user).fields.annotator, "Bo")
    user.press("Return")
    user.qtbot.waitUntil(lambda: user.dialog is None)
    assert [(mark.annotator, mark.x) for mark in user.study.data("a").marks] == [("Bo", 2)]


def test_a_replacement_is_shown_before_it_is_made(launch, project, tmp_path):
    import_into(project, [marks_file(tmp_path)], ImportOptions(annotator="Bo"))
    user = launch(project)
    drop(user.window, marks_file(tmp_path, x=3))
    retype(user, read(user).fields.annotator, "Bo")
    user.press("Return")
    assert "Replaces 1 mark" in read(user).outcome.summary.toPlainText()
    user.press("Esc")
    assert [mark.x for mark in user.study.data("a").marks] == [2]


def test_what_a_colleague_added_meanwhile_is_not_overwritten(launch, project, tmp_path):
    user = launch(project)
    Image.new("RGB", (8, 6)).save(tmp_path / "a.png")
    drop(user.window, tmp_path / "a.png")
    dialog = read(user)
    with OpenProject.open(project, "Bo") as other:
        other.add_import([Item("a", "a", scale=0.5)])
    user.window.project.refresh()
    user.push(dialog.go)
    user.qtbot.waitUntil(lambda: user.dialog is None)
    assert (user.study.items["a"].scale, user.study.items["a"].width) == (0.5, 8)


def test_detections_take_the_typed_run_name(launch, project, tmp_path):
    (tmp_path / "d.csv").write_text("image,class,xmin,ymin,xmax,ymax,score\na,cat,0,0,2,2,0.5\n")
    user = launch(project)
    drop(user.window, tmp_path / "d.csv")
    retype(user, read(user).fields.run, "night")
    assert "Warning:" in read(user).outcome.summary.toPlainText()  # there is no such class
    user.push(user.dialog.go)
    user.qtbot.waitUntil(lambda: user.dialog is None)
    assert list(user.study.runs(Detections)) == ["night"]


def test_bad_input_is_one_message_and_can_be_corrected(launch, project, tmp_path):
    user = launch(project)
    before = user.study
    drop(user.window, marks_file(tmp_path, x="<b>two"))
    dialog = read(user)
    assert dialog.outcome.error.isVisible()
    assert "marks.csv, line 2" in dialog.outcome.error.text()
    user.press("Return")
    assert user.study is before

    marks_file(tmp_path)
    user.push(dialog.outcome.again)
    assert read(user).go.isEnabled()
    user.click_row(dialog.files.list, 0)
    user.press("Del")
    assert (dialog.files.paths, dialog.go.isEnabled()) == ([], False)


@pytest.mark.parametrize(
    ("name", "cause"), [("a/b", "cannot contain /"), (" ", "a name"), ("study", "already there")]
)
def test_a_name_that_cannot_be_used_is_explained(launch, project, tmp_path, name, cause):
    user = launch()
    drop(user.window, marks_file(tmp_path))
    retype(user, read(user).place.place, str(project.parent))
    retype(user, read(user).place.name, name)
    user.settle()
    assert cause in user.dialog.problem.text()
    assert not user.dialog.go.isEnabled()


def test_a_project_that_cannot_be_stored_leaves_no_folder(launch, tmp_path, monkeypatch):
    def full_disk(*_):
        raise StudioError("The disk is full.")

    monkeypatch.setattr(OpenProject, "add_import", full_disk)
    user = launch()
    drop(user.window, marks_file(tmp_path))
    user.push(read(user).go)
    assert read(user).problem.text() == "The disk is full."
    assert user.dialog.go.isEnabled()
    assert not list(projects_folder().iterdir())


def test_a_tps_file_for_each_annotator_is_previewed_on_its_image(launch, tmp_path):
    source = tmp_path / "wings"
    source.mkdir()
    Image.new("RGB", (100, 100), "black").save(source / "a.png")
    for annotator, x in (("AB", 20), ("C&D", 80)):
        text = f"LM=2\n{x} 10\n-1 -1\nIMAGE=a.png\nSCALE=0.5"
        (source / f"wings_{annotator}.tps").write_text(text)
    user = launch()
    drop(user.window, source)
    outcome = read(user).outcome
    assert outcome.question.text().startswith("wings_AB.tps and wings_C&D.tps differ on 'LM1'")
    user.push(outcome.answers[1])
    read(user)
    assert "by 2 annotators: AB, C&D" in outcome.summary.toPlainText()
    assert "C&amp;D" in outcome.preview.annotator_key.text()
    assert outcome.preview.facts[0].text() == "y up · 0.5 mm/px · 1 absent: LM2"

    tile = outcome.preview.tiles[0].grab().toImage()
    side = min(tile.width(), tile.height()) - 14  # of the image, inside its margins
    lower_left = (round(tile.width() / 2 - 0.3 * side), round(tile.height() / 2 + 0.4 * side))
    assert tile.pixelColor(*lower_left) == series_colour(0)


def test_advice_names_fields_and_not_flags(launch, tmp_path):
    (tmp_path / "leaf.txt").write_text("1 2\n3 4\n5 6\n")
    user = launch()
    drop(user.window, tmp_path / "leaf.txt")
    assert "say so under “Bare points”" in read(user).outcome.summary.toPlainText()


@pytest.mark.parametrize(
    ("field", "index", "line"),
    [
        ("y_up", 1, "y runs upward"),
        ("points", 2, "1 open curve"),
        ("closed", 1, "1 closed curve"),
        ("annotator_from", 1, "annotator: leaf"),
    ],
)
def test_a_choice_from_a_list_reads_the_files_again(launch, tmp_path, field, index, line):
    (tmp_path / "leaf.txt").write_text("".join(f"{x} {x % 2}\n" for x in range(20)))
    user = launch()
    drop(user.window, tmp_path / "leaf.txt")
    dialog = read(user)
    assert line not in dialog.outcome.summary.toPlainText()
    dialog.fields.boxes[field].setCurrentIndex(index)
    assert line in read(user).outcome.summary.toPlainText()


def test_only_the_fields_that_bear_on_the_files_are_shown(launch, project, tmp_path):
    def shown():
        fields = read(user).fields.findChildren(QWidget)
        return {field.accessibleName() for field in fields if field.isVisible()} - {""}

    (tmp_path / "a.tps").write_text("LM=1\n2 0\nID=z\nSCALE=0.5")
    user = launch(project)
    drop(user.window, tmp_path / "a.tps")
    always = {"Format", "In names", "In folders"}
    of_marks = {"Made by", "y runs", "Scale unit", "Annotators", "Annotator", "Image size"}
    assert shown() == always | of_marks
    user.dialog.fields.boxes["scale_unit"].setCurrentText("Centimetres")
    assert "one unit is taken as 5 mm" in read(user).outcome.summary.toPlainText()

    user.click_row(user.dialog.files.list, 0)
    user.press("Del")
    Image.new("RGB", (8, 6)).save(tmp_path / "a.png")
    drop(user.dialog, tmp_path / "a.png")
    assert shown() == {*always, "Scale unit"}


def test_cancel_stops_the_reading_itself(launch, squares, monkeypatch):
    begun, cancelled, ran_on, ended = (Event() for _ in range(4))

    def slow_plan(*arguments):
        begun.set()
        cancelled.wait(20)
        try:
            with suppress(StudioError):
                plan_import(*arguments)
            ran_on.set()
        finally:
            ended.set()

    monkeypatch.setattr(import_outcome, "plan_import", slow_plan)
    user = launch()
    drop(user.window, squares)
    assert begun.wait(20)
    user.dialog.cancel.click()
    cancelled.set()
    assert ended.wait(20)
    assert not ran_on.is_set()


@pytest.mark.parametrize("colleague", [[], [Item("new", "new", 99)]])
def test_the_window_lives_on_while_an_import_is_stored(
    launch, project, tmp_path, monkeypatch, colleague
):
    user, go_on = launch(project), Event()
    store = user.window.project.store
    write = store.add_import
    monkeypatch.setattr(store, "add_import", lambda *what: go_on.wait(20) and write(*what))
    drop(user.window, marks_file(tmp_path))
    read(user).go.click()
    assert not user.study.data("a").marks
    assert not user.dialog.cancel.isEnabled()
    with OpenProject.open(project, "Bo") as other:
        other.add_import(colleague)
    user.window.project.refresh()
    go_on.set()
    user.qtbot.waitUntil(lambda: user.dialog is None)
    assert [mark.x for mark in user.study.data("a").marks] == [2]
    assert len(user.study.items) == 8 + len(colleague)
