import numpy as np
import pytest

from gcm_studio.project.exporting import export
from gcm_studio.project.importing import import_into, plan_import
from gcm_studio.project.landmarks.marking import ItemMarking
from gcm_studio.project.landmarks.protocol import move_on_guide
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.review.landmark_corrections import ItemCorrections, Slot
from tests.ui.imported_marks.test_correcting_boxes import choose

TPS = "LM=3\n290 100\n400 300\n100 350\nID=wing\n"
TWO_ANNOTATORS = "shape,annotator,landmark,x,y\n" + "".join(
    f"wing,{name},{landmark},{x + shift},{y}\n"
    for name, shift in (("eva", 0), ("max", 10))
    for landmark, x, y in (("tip", 290, 100), ("base", 400, 300), ("notch", 100, 350))
)


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "wings.tps").write_text(TPS)
    import_into(tmp_path / "study.gcm", [tmp_path / "wings.tps"])
    return tmp_path / "study.gcm"


@pytest.fixture
def open_mark(launch):
    def opened(*arguments):
        user = launch(*arguments)
        user.open_tab("Mark")
        return user

    return opened


def xs(study):
    return pytest.approx(landmark_truth(study).x[0].tolist(), nan_ok=True)


@pytest.mark.parametrize("name", ["ann", "imported"])
def test_a_moved_landmark_is_exported_where_it_was_put(open_mark, folder, tmp_path, name):
    user = open_mark(folder, name)
    assert user.view.progress("wing").text == "3 of 3"
    user.drag((290, 100), (330.6, 100))
    export(user.study, tmp_path / "out.tps")
    assert float((tmp_path / "out.tps").read_text().split()[1]) == pytest.approx(330.6)
    again = plan_import(user.study, folder, [tmp_path / "wings.tps"])
    assert xs(again.study) == [330.6, 400, 100]
    assert "Keeps 1 correction made in Mark." in again.summary


def test_absent_and_deleted_landmarks_are_restored_after_reopening(open_mark, folder, tmp_path):
    user = open_mark(folder)
    imported = user.study.data("wing").marks
    user.click(290, 100)
    user.press("M")
    user.click(400, 300)
    user.press("Delete")
    assert xs(plan_import(user.study, folder, [tmp_path / "wings.tps"]).study) == [
        np.nan,
        np.nan,
        100,
    ]
    user.quit()
    user = open_mark(folder)
    user.push(user.view.imported.restore)
    assert user.study.data("wing").marks == imported


def test_among_several_annotators_nothing_is_marked_before_one_is_chosen(open_mark, tmp_path):
    (tmp_path / "marks.csv").write_text(TWO_ANNOTATORS)
    import_into(tmp_path / "two.gcm", [tmp_path / "marks.csv"])
    user = open_mark(tmp_path / "two.gcm")
    before = user.study
    user.click(200, 200)
    user.press("M")
    assert user.study is before
    assert user.view.progress("wing").text == "marked 2 times"
    choose(user, "Correct the marks of max")
    user.drag((300, 100), (320, 100))
    assert xs(user.study) == [305, 405, 105]
    assert user.study.annotators == ["eva", "max"]


def test_swapped_and_overridden_landmarks_are_edited_as_review_left_them(open_mark, folder):
    with OpenProject.open(folder, "bob") as project:
        first, second, third = project.study.landmarks
        reviewing = ItemCorrections(project.study, "wing", "bob")
        project.apply(reviewing.swap(Slot("imported", first, 1), second))
        project.apply(reviewing.override(third, np.array([150.0, 300.0])))
    user = open_mark(folder)
    user.drag((400, 300), (380, 300))
    user.drag((150, 300), (170, 300))
    assert xs(user.study) == [380, 290, 170]


def test_a_mark_that_was_averaged_with_an_imported_one_can_replace_it(open_mark, folder):
    with OpenProject.open(folder, "ann") as project:
        marking = ItemMarking(project.study, "wing", "ann")
        project.apply(marking.place(next(iter(project.study.landmarks)), np.array([330.6, 100])))
    user = open_mark(folder)
    assert xs(user.study) == [310.3, 400, 100]
    user.push(user.view.imported.adopt)
    assert xs(user.study) == [330.6, 400, 100]


def test_moving_a_point_of_the_guide_adds_no_second_annotator(folder):
    with OpenProject.open(folder, "ann") as project:
        marking, first = (
            ItemMarking(project.study, "wing", "ann"),
            next(iter(project.study.landmarks)),
        )
        project.apply(move_on_guide(marking, first, np.array([330.6, 100])))
        assert xs(project.study) == [290, 400, 100]
