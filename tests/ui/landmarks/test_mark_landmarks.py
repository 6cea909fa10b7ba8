import numpy as np
import pytest
from PySide6.QtCore import Qt

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Item, ItemCurve, Landmark

SQUARE = [[0, 0], [100, 0], [100, 100], [0, 100]]


def squares(names="abc", landmarks=3, closed=True):
    for order, name in enumerate(names):
        yield Item(name, name, order)
        yield ItemCurve(name, "outline", Curve(SQUARE, closed=closed))
    for n in range(landmarks):
        yield Landmark(f"L{n}", f"point {n}", n, "outline")


def marks(user, item="a", annotator="ann"):
    return user.study.data(item).marks_by(annotator)


def test_a_click_snaps_to_the_curve_and_moves_on(launch, make_project):
    user = launch(make_project(squares()))
    assert user.page.prompt_bar.title.text() == "1 of 3: point 0"
    user.hover(40, 6)
    assert user.view.tool.target == pytest.approx([40, 0])
    user.click(40, 6)
    mark = marks(user)["L0"]
    assert (mark.x, mark.y, mark.position) == pytest.approx((40, 6, 0.1))
    assert user.page.prompt_bar.title.text() == "2 of 3: point 1"


def test_ten_landmarks_on_three_specimens_take_32_gestures(launch, make_project):
    user = launch(make_project(squares(landmarks=10)))
    for item in "abc":
        for n in range(10):
            user.click(5 + 10 * n, 0)
        if item != "c":
            user.press("D")
    assert user.gestures == 32
    for item in "abc":
        positions = [marks(user, item)[f"L{n}"].position for n in range(10)]
        assert positions == pytest.approx((5 + 10 * np.arange(10)) / 400)


def test_a_click_on_an_earlier_mark_places_the_next_but_a_drag_moves_it(launch, make_project):
    user = launch(make_project(squares()))
    user.click(20, 0)
    user.click(20, 0)
    assert marks(user)["L1"].position == pytest.approx(0.05)
    user.drag((20, 0), (100, 60))
    assert marks(user)["L0"].position == pytest.approx(0.4)
    assert user.workspace.landmark == "L2"


def test_a_stray_click_on_a_finished_item_moves_nothing(launch, make_project):
    user = launch(make_project(squares(landmarks=1)))
    user.click(20, 0)
    user.click(70, 100)
    assert marks(user)["L0"].position == pytest.approx(0.05)


def test_arrows_walk_the_last_mark_round_a_corner(launch, make_project):
    user = launch(make_project(squares()))
    pixel = 1 / user.page.canvas.viewport.scale
    user.click(100 - 5 * pixel, 0)
    user.press("Shift+Right", "Right")
    assert marks(user)["L0"].point == pytest.approx((100, 6 * pixel))
    user.press("Up")
    assert marks(user)["L0"].point == pytest.approx((100, 5 * pixel))


def test_a_nudge_stops_at_the_end_of_an_open_curve(launch, make_project):
    user = launch(make_project(squares(closed=False)))
    user.click(0.5, 0)
    user.press("Shift+Left")
    assert marks(user)["L0"].position == 0


def test_absent_and_delete(launch, make_project):
    user = launch(make_project(squares()))
    user.press("M")
    assert marks(user)["L0"].point is None
    user.click(50, 0)
    user.press("Backspace")
    assert set(marks(user)) == {"L0"}
    assert user.workspace.landmark == "L1"


def test_undo_and_redo_cross_items(launch, make_project):
    user = launch(make_project(squares()))
    user.click(10, 0)
    user.press("D")
    user.click(30, 0)
    user.press("Ctrl+Z", "Ctrl+Z")
    assert (user.workspace.item, user.workspace.landmark) == ("a", "L0")
    assert not marks(user, "a")
    assert not marks(user, "b")
    user.press("Ctrl+Shift+Z", "Ctrl+Y")
    assert user.workspace.item == "b"
    assert marks(user, "b")["L0"].x == pytest.approx(30)


def test_a_click_after_redo_places_the_next_landmark(launch, make_project):
    user = launch(make_project(squares()))
    user.click(10, 0)
    user.press("Ctrl+Z", "Ctrl+Y")
    user.click(60, 0)
    assert [mark.x for mark in marks(user).values()] == pytest.approx([10, 60])


def test_reopening_returns_to_the_same_item_and_landmark(launch, make_project):
    folder = make_project(squares())
    user = launch(folder)
    user.press("D", "N", "N")
    user.quit()
    user = launch(folder)
    assert (user.workspace.item, user.workspace.landmark) == ("b", "L2")


def test_the_protocol_is_made_by_clicking_and_naming(launch, make_project):
    user = launch(make_project(squares(landmarks=0)))
    user.press("D")
    user.click(100, 1)
    user.type("<b>corner & more")
    user.click(50, 50)
    user.type("middle")
    user.click(0, 50, Qt.KeyboardModifier.ShiftModifier)
    user.push(user.view.editor.done)
    made = [(landmark.name, landmark.curve) for landmark in user.study.landmarks.values()]
    assert made == [("<b>corner & more", "outline"), ("middle", ""), ("Landmark 3", "")]
    assert user.view.protocol.guide.guide.item == "b"
    assert len(marks(user, "b")) == 3
    user.press("D")
    assert user.page.prompt_bar.title.text() == "1 of 3: <b>corner & more"
    user.click(97, 40)
    user.click(45, 55)
    free = marks(user, "c")[list(user.study.landmarks)[1]]
    assert (free.point, free.position) == (pytest.approx((45, 55)), None)


def test_a_retired_landmark_keeps_its_marks(launch, make_project):
    user = launch(make_project(squares()))
    user.click(10, 0)
    user.push(user.view.protocol.edit)
    user.click_row(user.view.editor.list, 0)
    user.push(user.view.editor.later)
    assert list(user.study.landmarks) == ["L1", "L0", "L2"]
    user.push(user.view.editor.remove)
    assert list(user.study.landmarks) == ["L1", "L2"]
    assert marks(user)["L0"].x == pytest.approx(10)


def test_zoom_and_pan_do_not_change_where_a_click_lands(launch, make_project):
    user = launch(make_project(squares()))
    user.press("+")
    before = user.page.canvas.viewport
    user.drag((50, 50), (50, 80), button=Qt.MouseButton.RightButton)
    assert user.page.canvas.viewport.centre == pytest.approx((50, 20))
    assert user.page.canvas.viewport.scale == before.scale
    user.click(48, 2)
    assert marks(user)["L0"].point == pytest.approx((48, 2))


def test_two_windows_see_each_others_marks(launch, make_project, qtbot):
    folder = make_project(squares())
    first, second = launch(folder, "ann"), launch(folder, "bo")
    first.click(10, 0)
    second.click(14, 0)
    for user in (first, second):
        qtbot.waitUntil(lambda user=user: user.study.annotators == ["ann", "bo"])
        qtbot.waitUntil(lambda user=user: user.page.header.saved.text() == "Saved")


def test_a_click_on_an_item_with_nothing_to_see_places_no_mark(launch, make_project):
    user = launch(make_project([Item("a", "a"), Landmark("tip", "tip", curve="")]))
    user.open_tab("Mark")
    user.click(0, 0)
    assert not user.workspace.data.marks
