import csv
import json

import pytest

from gcm_studio.project.importing import import_into


@pytest.fixture
def user(launch, tmp_path):
    """In front of the export dialog of a project in which two annotators drew one box."""
    rows = "image,annotator,class,xmin,ymin,xmax,ymax\na,Al,cat,0,0,10,10\na,Bo,cat,0,0,12,10\n"
    (tmp_path / "boxes.csv").write_text(rows)
    import_into(tmp_path / "pets.gcm", [tmp_path / "boxes.csv"])
    user = launch(tmp_path / "pets.gcm")
    user.press("Ctrl+E")
    return user


def save_as(user, name):
    user.activate()
    user.dialog.path.setFocus()
    user.dialog.path.selectAll()
    user.type(name)
    user.press("Return")
    user.settle()


def right_edges(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return [float(row["xmax"]) for row in csv.DictReader(file)]


def test_the_consensus_and_then_the_marks_go_beside_the_project(user, tmp_path):
    for keys in (["Return"], ["Down", "Return"]):
        user.press(*keys)
        user.settle()
    assert right_edges(tmp_path / "pets_box_consensus.csv") == [11]
    assert right_edges(tmp_path / "pets_box_marks.csv") == [10, 12]
    assert user.dialog.status.text() == "Saved pets_box_marks.csv."


def test_a_typed_suffix_chooses_the_format(user, tmp_path):
    save_as(user, "truth.json")
    (annotation,) = json.loads((tmp_path / "truth.json").read_text())["annotations"]
    assert annotation["bbox"] == [0, 0, 11, 10]


def test_a_file_is_replaced_only_when_the_user_says_so(user, tmp_path):
    (tmp_path / "old.csv").write_text("mine")
    save_as(user, "old")
    user.press("Return")
    user.settle()
    assert (tmp_path / "old.csv").read_text() == "mine"
    user.push(user.dialog.replace)
    user.settle()
    assert right_edges(tmp_path / "old.csv") == [11]


def test_the_dialog_grows_to_show_a_long_message(user):
    status = user.dialog.status
    status.setText("A warning that goes on. " * 30)
    user.settle()
    assert status.height() >= status.heightForWidth(status.width())


def test_a_place_that_cannot_be_written_is_explained(user):
    save_as(user, "boxes.csv/inside.csv")
    assert "cannot be written" in user.dialog.status.text()
    assert user.dialog.go.isEnabled()


def test_a_note_of_no_loss_needs_no_second_click(launch, tmp_path):
    (tmp_path / "in.tps").write_text("LM=3\n10 20\n-1 -1\n30 40\nID=a\n")
    import_into(tmp_path / "fish.gcm", [tmp_path / "in.tps"])
    user = launch(tmp_path / "fish.gcm")
    user.press("Ctrl+E")
    save_as(user, "out.tps")
    assert "-1 -1" in (tmp_path / "out.tps").read_text()
    assert user.dialog.status.text().startswith("Saved out.tps.\n1 absent")
