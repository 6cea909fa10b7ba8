import pytest

from gcm_studio import Project
from tests.support.discs import disc, photograph, save
from tests.ui.dropping import drop


@pytest.fixture
def photographs(tmp_path):
    (tmp_path / "wings").mkdir()
    for number in range(6):
        save(tmp_path / "wings" / f"{number}.png", photograph(disc((60 + number, 60))))
    return tmp_path / "wings"


def dropped(user, path):
    drop(user.window, path)
    user.qtbot.waitUntil(lambda: not user.dialog.reading)
    user.settle()
    return user.dialog


def finish(user, dialog):
    user.push(dialog.go)
    user.settle()
    user.activate()


def test_photographs_open_in_mark_and_take_named_landmarks_at_once(launch, photographs):
    user = launch()
    dialog = dropped(user, photographs)
    assert dialog.choice.task == "landmarks"
    finish(user, dialog)
    assert user.page.entry.id == "mark_landmarks"
    assert not user.view.scores.isVisible()
    for name, point in {"tip": (30, 40), "base": (90, 70)}.items():
        user.click(*point)
        user.type(name)
    assert not user.view.editor.curve.isVisible()
    user.push(user.view.editor.done)
    placed = {user.study.landmarks[m.landmark].name: m.point for m in user.workspace.data.marks}
    assert placed == {"tip": pytest.approx((30, 40)), "base": pytest.approx((90, 70))}
    user.push(user.view.hint.go)
    assert user.page.entry.id == "propose"
    user.open_tab("Review")
    assert not user.view.gcm.isVisible()


def test_the_choice_is_offered_next_time_and_each_project_keeps_its_own(launch, photographs):
    user = launch()
    dialog = dropped(user, photographs)
    user.push(dialog.choice.tasks.buttons["boxes"])
    finish(user, dialog)
    first = user.window.project.folder
    assert user.page.entry.id == "mark_boxes"
    user.window.close_project()
    dialog = dropped(user, photographs)
    assert dialog.choice.task == "boxes"
    user.push(dialog.choice.tasks.buttons["landmarks"])
    finish(user, dialog)
    assert user.page.entry.id == "mark_landmarks"
    user.window.open_project(first)
    assert user.page.entry.id == "mark_boxes"


def test_an_empty_project_takes_the_choice_and_later_images_ask_nothing(
    launch, make_project, photographs
):
    user = launch(make_project([]))
    finish(user, dropped(user, photographs / "0.png"))
    assert user.page.entry.id == "mark_landmarks"
    dialog = dropped(user, photographs / "1.png")
    assert not dialog.choice.isVisible()
    finish(user, dialog)
    assert len(user.study.items) == 2


def test_photographs_from_the_command_line_open_as_those_from_the_dialog_do(
    launch, photographs, tmp_path
):
    for name in ("first.gcm", "second.gcm"):
        Project(tmp_path / name).import_files(photographs)
    user = launch(tmp_path / "first.gcm")
    assert user.page.entry.id == "mark_landmarks"
    user.push(user.page.first_step.boxes)
    assert user.page.entry.id == "mark_boxes"
    user.window.open_project(tmp_path / "second.gcm")
    assert user.page.entry.id == "mark_boxes"
