import threading

import numpy as np
import pytest
from msgspec.structs import replace
from PySide6.QtCore import Qt

from gcm_studio.geometry.curve import Curve
from gcm_studio.locations import app_data
from gcm_studio.model.change import Change
from gcm_studio.model.records import Item, ItemCurve, Landmark, LandmarkMark
from gcm_studio.project.landmarks.marking import ItemMarking
from gcm_studio.ui.outlines import pick_tool
from gcm_studio.ui.outlines.flags import Flags
from tests.support.discs import CENTRE, RADIUS, disc, off_circle, photograph, save

SQUARE = Curve([[0, 0], [100, 0], [100, 100], [0, 100]], closed=True)
SHIFT = Qt.KeyboardModifier.ShiftModifier


def rim(degrees, out=0.0):
    turn = np.radians(degrees)
    return CENTRE + (RADIUS + out) * np.array([np.cos(turn), np.sin(turn)])


@pytest.fixture
def user(launch, make_project, tmp_path):
    covers = {"a": disc(), "b": disc() + disc((20, 20), 14), "c": 0 * disc()}
    for name, cover in covers.items():
        save(tmp_path / f"{name}.png", photograph(cover, noise=3 * (name != "c")))
    items = [Item(n, n, i, f"../{n}.png", 160, 120) for i, n in enumerate(covers)]
    user = launch(make_project(items))
    user.push(user.page.first_step.outlines)
    user.settle()
    return user


@pytest.fixture
def marked(launch, make_project):
    mark = LandmarkMark("a", "bob", "tip", 50.0, 0.0, 0.125, SQUARE.version)
    records = [Item("a", "a"), ItemCurve("a", "outline", SQUARE), mark]
    user = launch(make_project([*records, Landmark("tip", "tip", curve="outline")]))
    assert user.page.entry.tab == "Mark"
    assert not user.page.first_step.isVisible()
    user.open_tab("Outline")
    return user


def test_all_images_are_outlined_checked_on_a_contact_sheet_and_undone_in_one_step(user):
    user.push(user.view.batch.go)
    user.settle()
    assert off_circle(user.study.data("a").curves["outline"].vertices).max() < 0.25
    model = user.view.grid.model()
    assert [model.index(row, 0).data() for row in range(3)] == ["b", "c", "a"]
    user.click_row(user.view.grid, 0)
    assert user.view.prompt().hint == "The largest of 2 objects. Enter accepts it."
    user.click(20, 20)  # before the image has been read
    user.settle()
    assert off_circle(user.workspace.data.curves["outline"].vertices, (20, 20), 14).max() < 0.25
    assert not user.view.progress("b").flagged
    user.press("Ctrl+Z", "Ctrl+Z")
    assert user.study.curve_names == []


def test_the_tint_follows_the_threshold_and_a_pick_survives_moving_on(user):
    canvas = user.page.canvas

    def blue_at_centre():
        return (
            canvas.grab()
            .toImage()
            .pixelColor(*canvas.viewport.to_screen(CENTRE).astype(int))
            .blue()
        )

    assert blue_at_centre() > 120
    user.push(user.view.threshold.side.buttons["light"])
    assert blue_at_centre() < 60
    user.click(*CENTRE)
    user.settle()
    assert "background" in user.page.prompt_bar.remark.text()
    user.push(user.view.threshold.side.buttons["dark"])
    user.click(*CENTRE)
    user.press("D")
    user.settle()
    assert (list(user.study.data("a").curves), user.workspace.data.curves) == (["outline"], {})


def test_four_clicks_trace_a_disc_and_two_more_redo_a_stretch(user):
    user.press("2")
    user.click(*rim(0, 0.5))
    user.click(10, 10)
    user.press("Ctrl+Z")
    for degrees in (90, 180, 270, 0):
        user.click(*rim(degrees, 0.5))
    curve = user.workspace.data.curves["outline"]
    assert curve.closed
    assert off_circle(curve.vertices).max() < 0.5
    user.click(*rim(90), SHIFT)
    user.click(*rim(180), SHIFT)
    user.press("Return")
    chord = RADIUS * (1.5 * np.pi + np.sqrt(2))
    assert user.workspace.data.curves["outline"].length == pytest.approx(chord, rel=0.005)


@pytest.mark.parametrize("key", ["D", "Ctrl+2", "3"])
def test_a_trace_is_kept_on_leaving_and_can_be_closed_later(user, key):
    user.press("2")
    for degrees in (0, 90, 180):
        user.click(*rim(degrees))
    user.press(key)
    assert user.study.data("a").curves["outline"].length == pytest.approx(np.pi * RADIUS, rel=0.01)
    user.press("Ctrl+1", "A", "2")
    user.settle()
    for degrees in (180, 270, 0):
        user.click(*rim(degrees))
    user.press("Return")
    curve = user.study.data("a").curves["outline"]
    assert (curve.closed, curve.length) == (True, pytest.approx(2 * np.pi * RADIUS, rel=0.01))


def test_pulling_a_marked_curve_asks_first_and_leaves_the_click_as_it_was(marked):
    user, before = marked, marked.workspace.data.marks
    user.view._pull.reach = 200
    user.drag((50, 0), (50, 3))
    assert "1 mark by bob will move" in user.dialog.text.text()
    assert "by up to 3 units: tip" in user.dialog.text.text()
    (move,) = user.view.state.pending.moves
    assert [*move.start, *move.end] == pytest.approx([50, 0, 50, 3], abs=0.05)
    user.press("Esc")
    assert (user.workspace.data.curves["outline"], user.view.state.pending) == (SQUARE, None)
    user.drag((50, 0), (50, 3))
    user.press("Return")
    assert ItemMarking(user.study, "a", "bob").points()["tip"] == pytest.approx([50, 3], abs=0.05)
    assert user.workspace.data.marks == before
    user.press("Ctrl+Z")
    assert ItemMarking(user.study, "a", "bob").points()["tip"].tolist() == [50, 0]


def test_cut_join_close_and_rename(marked):
    user, panel = marked, marked.view.curves
    user.press("4")
    user.click(100, 30)
    user.click(100, 80)
    lengths = {name: curve.length for name, curve in user.workspace.data.curves.items()}
    assert lengths == pytest.approx({"outline": 350, "outline (2)": 50})
    user.push(panel.join)
    user.push(panel.shut)
    user.push(panel.rename)
    user.type("margin")
    user.press("Return")
    ((name, curve),) = user.workspace.data.curves.items()
    assert (name, curve.closed, curve.length) == ("margin", True, pytest.approx(400))
    assert user.study.landmarks["tip"].curve == "margin"
    user.press("Del")
    assert "1 mark will be kept with no curve" in user.dialog.text.text()
    user.press("Esc")


def test_every_kind_of_edit_is_one_step_of_undo_and_redo(user):
    panel, history = user.view.curves, [{}]

    def trace(*degrees):
        user.press("2")
        for each in degrees:
            user.click(*rim(each), SHIFT)
        user.press("Return")

    for edit in (
        lambda: user.click(*CENTRE),
        lambda: user.push(panel.smooth),
        lambda: trace(10, 80),
        lambda: (user.press("3"), user.drag(rim(180), rim(180, 6))),
        lambda: (user.press("4"), user.click(*rim(250))),
        lambda: user.click(*rim(300)),
        lambda: user.push(panel.join),
        lambda: user.push(panel.shut),
        lambda: user.push(panel.remove),
    ):
        edit()
        user.settle()
        assert user.workspace.data.curves != history[-1]
        history.append(user.workspace.data.curves)
    for key, states in (("Ctrl+Z", history[-2::-1]), ("Ctrl+Y", history[1:])):
        for state in states:
            user.press(key)
            assert user.workspace.data.curves == state


def test_a_slow_pick_says_so_can_be_stopped_and_yields_to_the_next(user, monkeypatch):
    gate, pick = threading.Event(), pick_tool._pick
    monkeypatch.setattr(pick_tool, "_pick", lambda *args: gate.wait(20) and pick(*args))
    user.click(*CENTRE)
    assert user.view.prompt().title == "Finding its outline…"
    user.press("Esc")
    assert user.view.prompt().title == "Click the object"
    user.press("D")
    user.qtbot.waitUntil(lambda: user.view.state.photo is not None)
    user.click(*CENTRE)
    user.click(20, 20)
    gate.set()
    user.settle()
    assert off_circle(user.workspace.data.curves["outline"].vertices, (20, 20), 14).max() < 0.25
    user.press("Ctrl+Z")
    assert user.study.curve_names == []


def test_a_traced_loop_replaces_the_outline_and_an_offcut_does_not_name_the_next(user):
    user.click(*CENTRE)
    user.settle()
    user.press("2")
    for point in ((5, 5), (30, 5), (30, 20), (5, 5)):
        user.click(*point, SHIFT)
    assert user.workspace.data.curves["outline"].length == pytest.approx(40 + np.hypot(25, 15))
    user.click(100, 100, SHIFT)
    user.click(140, 100, SHIFT)
    user.press("Return")
    assert user.view.state.name == "outline (2)"
    user.press("D", "1")
    user.click(*CENTRE)
    user.settle()
    assert list(user.workspace.data.curves) == ["outline"]


def test_enter_accepts_an_uncertain_outline_and_goes_to_the_next_that_needs_one(user):
    user.push(user.view.batch.go)
    user.settle()
    user.click_row(user.view.grid, 0)
    user.press("Return")
    assert (user.view.progress("b").done, user.workspace.item) == (1, "c")
    assert "No object stands out" in user.view.prompt().hint


def test_from_images_alone_the_scale_leads_on_to_landmarks_and_not_to_boxes(user):
    user.push(user.view.scale)
    user.click(10, 10)
    user.click(110, 10)
    user.type("50")
    user.press("Return")
    user.view._finish()
    assert (user.page.entry.id, user.study.items["a"].scale) == (
        "mark_landmarks",
        pytest.approx(0.5),
    )


def test_outlining_again_with_nothing_to_do_says_how_to_replace(user):
    user.workspace.project.add_import([ItemCurve(item, "outline", SQUARE) for item in "abc"])
    user.settle()
    user.push(user.view.batch.go)
    user.settle()
    assert user.page.entry.id == "outline"
    assert "tick the box" in user.view.batch.outcome.text()


def test_the_note_on_a_missing_image_gives_the_cause_until_it_is_relinked(user):
    (user.workspace.project.folder / user.study.items["a"].image).unlink()
    user.push(user.view.batch.go)
    user.settle()
    assert user.view._state.note("a").startswith("Its file: the image cannot be read")
    relinked = replace(user.study.items["a"], image=user.study.items["b"].image)
    user.workspace.apply(Change("relink", (relinked,)))
    assert user.view._state.note("a") == ""


def test_flags_outlast_closing_the_project_until_they_are_accepted(user, launch):
    folder = user.workspace.project.folder
    user.push(user.view.batch.go)
    user.settle()
    user.quit()
    user = launch(folder)
    assert user.view.summary.text().endswith("Flagged to check: 2.")
    user.click_row(user.view.grid, 0)
    assert user.view.prompt().hint == "The largest of 2 objects. Enter accepts it."
    user.press("Return")
    study = user.study
    assert Flags(folder).note(study, "outline", "b") == ""
    assert Flags(folder).note(study, "outline", "c") != ""
    (stored,) = (app_data() / "outline-flags").iterdir()
    stored.write_text('{"outline": [')
    assert Flags(folder).note(study, "outline", "c") == ""
