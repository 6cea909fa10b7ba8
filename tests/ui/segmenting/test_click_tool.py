import numpy as np
import pytest
from PySide6.QtCore import Qt

from gcm_studio.model.records import BoxClass, Item
from gcm_studio.project.boxes.box_changes import BoxState, is_finished, own_boxes
from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.models import download_prompt
from tests.support.discs import disc, off_circle, photograph, save
from tests.support.stand_in_masks import StandInMasks

CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
RIGHT = Qt.MouseButton.RightButton
LEFT_DISC, RIGHT_DISC, BOTH = (20, 30, 60, 70), (100, 55, 130, 85), (20, 30, 130, 85)


@pytest.fixture
def sam(monkeypatch):
    stand_in = StandInMasks(monkeypatch)
    yield stand_in
    stand_in.gate.set()


@pytest.fixture
def folder(make_project, tmp_path):
    two = disc((40, 50), 20) + disc((115, 70), 15)
    for name, cover in {"a": two, "b": disc((50, 60), 30), "c": two}.items():
        save(tmp_path / f"{name}.png", photograph(cover))
    items = [Item(n, n, i, f"../{n}.png", 160, 120) for i, n in enumerate("abc")]
    return make_project([*items, BoxClass("cat", "cat", 0), BoxClass("dog", "dog", 1)])


@pytest.fixture
def user(launch, folder, sam):
    user = launch(folder)
    user.press("B")
    return user


def assert_boxes(study, item, *expected):
    found = [BoxState.of(box).corners for box in own_boxes(study, item, "ann")]
    assert len(found) == len(expected)
    assert np.allclose(sorted(found), sorted(expected), atol=0.6)


def test_each_click_gives_a_box_of_its_class_and_the_next_image_is_embedded_ahead(user, sam):
    user.settle()
    assert sam.embedded == [("a", 160, 120), ("b", 160, 120)]
    user.click(40, 50)
    user.click(40, 50)  # a double click is one object
    user.settle()
    assert_boxes(user.study, "a")
    user.press("2")
    user.drag((90, 45), (140, 100))
    user.settle()
    user.press("Return")
    assert_boxes(user.study, "a", LEFT_DISC, RIGHT_DISC)
    by_order = sorted(own_boxes(user.study, "a", "ann"), key=lambda box: box.order)
    assert [box.label for box in by_order] == ["cat", "dog"]
    assert not is_finished(user.study, "a", "ann")
    user.press("Ctrl+Z")
    assert_boxes(user.study, "a", LEFT_DISC)
    assert len(sam.embedded) == 2


def test_parts_are_added_removed_and_taken_back_and_masks_cycled(user):
    def shown():
        user.settle()
        return pytest.approx(user.page.canvas.tool.queue.open.mask.corners, abs=0.6)

    user.click(40, 50)
    assert shown() == LEFT_DISC
    user.press("V")
    assert shown() != LEFT_DISC
    user.press("V")
    user.click(115, 70, CTRL)
    assert shown() == BOTH
    user.drag((40, 50), (40, 50), button=RIGHT)
    user.press("Ctrl+Z")
    assert shown() == BOTH
    user.drag((115, 70), (115, 70), button=RIGHT)
    assert shown() == LEFT_DISC
    user.press("Ctrl+Z")
    user.drag((115, 70), (125, 70), button=RIGHT)  # pans
    assert shown() == BOTH
    user.click(115, 70, SHIFT)
    assert shown() == LEFT_DISC
    user.press("Esc", "D")
    assert_boxes(user.study, "a")


def test_a_click_prefers_the_mask_that_is_as_large_as_the_boxes_of_its_class(user):
    user.press("B")
    for corners in ((5, 100, 19, 114), (30, 100, 45, 115)):
        user.drag(corners[:2], corners[2:])
    user.press("B")
    user.click(40, 50)
    user.settle()
    left, _, right, _ = user.page.canvas.tool.queue.open.mask.corners
    assert right - left < 20
    user.press("Esc", "2")
    user.click(40, 50)
    user.settle()
    assert user.page.canvas.tool.queue.open.mask.corners == pytest.approx(LEFT_DISC, abs=0.6)


def test_early_clicks_are_answered_on_their_own_images(launch, folder, sam):
    sam.gate.clear()
    user = launch(folder)
    user.press("B")
    user.click(40, 50)
    user.click(115, 70)
    user.press("D")
    user.click(40, 50)
    user.press("D")
    assert user.page.running_job is not None  # so closing asks first
    sam.gate.set()
    user.settle()
    assert_boxes(user.study, "a", LEFT_DISC, RIGHT_DISC)
    assert_boxes(user.study, "b", (20, 30, 80, 90))
    assert_boxes(user.study, "c")
    assert [is_finished(user.study, item, "ann") for item in "abc"] == [True, True, False]
    assert len(sam.embedded) == len(set(sam.embedded))


def test_a_click_outlives_crashes_and_the_closing_of_the_window(user, sam, folder):
    user.settle()
    sam.crashes = 3
    user.click(40, 50)
    user.settle()
    assert user.view.prompt().title == "The model gave no answer"
    user.press("Return")
    user.quit()
    with OpenProject.open(folder) as project:
        assert_boxes(project.study, "a", LEFT_DISC)


def test_closing_stores_a_click_whose_answer_is_on_its_way(user, folder, monkeypatch):
    user.workspace.go_to(view="outline")
    user.press("5")
    user.settle()
    queue = user.page.canvas.tool.queue
    monkeypatch.setattr(queue._worker, "request", lambda _work: None)  # it never arrives
    user.click(40, 50)
    assert not queue.open.is_answered
    assert user.page.running_job is None
    user.quit()
    with OpenProject.open(folder) as project:
        vertices = project.study.data("a").curves["outline"].vertices
    assert off_circle(vertices, (40, 50), 20).max() < 0.4


def test_a_click_gives_an_outline_finer_than_a_pixel(user):
    user.workspace.go_to(view="outline")
    user.press("5")
    user.click(115, 70)
    user.drag((10, 20), (70, 80))  # starts afresh
    user.press("D")
    user.settle()
    assert off_circle(user.study.data("a").curves["outline"].vertices, (40, 50), 20).max() < 0.4
    assert not user.study.data("b").curves
    user.press("Ctrl+Z")
    assert user.study.curve_names == []


def test_without_the_model_the_tool_says_how_to_get_it(launch, folder, monkeypatch):
    asked = []
    monkeypatch.setattr(download_prompt, "ensure_models", lambda *_, **how: asked.append(how))
    user = launch(folder)
    user.press("B")
    assert user.view.prompt().title == "This tool needs the optional models"
    user.push(user.view.tools.controls.get)
    user.click(40, 50)
    assert asked == [{"ask_again": True}] * 2
    assert not user.page.canvas.tool.queue.objects
