import shutil
import subprocess
import sys

import numpy as np
import pytest
from PIL import Image
from PySide6.QtGui import QColor

from gcm_studio.locations import app_data
from gcm_studio.model.change import Change
from gcm_studio.model.records import Item, Landmark
from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.app import report_error
from gcm_studio.ui.core import theme
from gcm_studio.ui.core.actions import COMMANDS
from tests.ui.landmarks.test_mark_landmarks import marks, squares


def test_no_key_has_two_commands():
    keys = [key for command in COMMANDS for key in command.keys]
    assert len(keys) == len(set(keys))


def test_the_name_is_asked_once(launch, make_project):
    user = launch(make_project(squares()), annotator="")
    user.type("Ann  Lee ")
    user.press("Return")
    user.click(10, 0)
    assert user.study.annotators == ["Ann Lee"]
    assert user.window.preferences.text("annotator") == "Ann Lee"


def test_declining_to_give_a_name_returns_to_the_start_page(launch, make_project):
    user = launch(make_project(squares()), annotator="")
    user.press("Esc")
    assert user.window.project is None


def test_each_annotator_has_their_own_marks_and_undo(launch, make_project):
    user = launch(make_project(squares()))
    user.click(10, 0)
    user.become("bo")
    user.press("Ctrl+Z")
    user.click(30, 0)
    user.become("ANN")
    assert user.workspace.annotator == "ann"
    user.press("Ctrl+Z")
    assert not marks(user)
    assert marks(user, annotator="bo")["L0"].x == pytest.approx(30)


def test_an_unexpected_error_is_logged_and_shown_and_loses_no_mark(launch, make_project):
    folder = make_project(squares())
    user = launch(folder)
    user.click(10, 0)
    report_error(user.window, ZeroDivisionError("<b>planted</b>"))
    assert "<b>planted</b>" in user.dialog.text.text()
    assert "planted" in (app_data() / "errors.log").read_text()
    user.press("Esc")
    user.quit()
    assert marks(launch(folder))["L0"].x == pytest.approx(10)


def test_a_folder_that_is_no_project_gets_a_message(launch, tmp_path):
    user = launch(tmp_path)
    assert str(tmp_path) in user.dialog.text.text()


def test_a_vanished_folder_is_never_called_saved(launch, make_project, tmp_path, qtbot):
    folder = make_project(squares())
    user = launch(folder)
    shutil.move(folder, tmp_path / "away")
    user.click(10, 0)
    qtbot.waitUntil(lambda: user.page.header.saved.text() == "Kept on this computer only")
    assert user.page.banner.isVisible()
    shutil.move(tmp_path / "away", folder)
    qtbot.waitUntil(lambda: user.page.header.saved.text() == "Saved", timeout=20_000)


def test_a_conflict_is_shown_and_can_be_settled(launch, make_project):
    folder = make_project(squares())
    with OpenProject.open(folder, "bo") as one, OpenProject.open(folder, "cy") as other:
        for project, name in ((one, "tip"), (other, "apex")):
            project.apply(Change("rename", (Landmark("L0", name, 0, "outline"),)))
    user = launch(folder)
    unused = ({"tip", "apex"} - {user.study.landmarks["L0"].name}).pop()
    user.push(user.page.header.conflicts)
    user.click_row(user.dialog.table, 1)
    user.push(user.dialog.keep)
    assert user.study.landmarks["L0"].name == unused
    assert not user.page.header.conflicts.isVisible()


def test_the_filter_decides_what_the_next_item_is(launch, make_project):
    user = launch(make_project(squares(["fox", "owl", "ferret"])))
    user.press("Ctrl+F")
    user.type("f")
    user.press("Return", "D")
    assert user.workspace.item == "ferret"


def test_changing_the_theme_keeps_the_place_and_the_undo(launch, make_project):
    user = launch(make_project(squares()))
    user.press("D")
    user.click(10, 0)
    user.window.commands["theme_dark"].trigger()
    assert theme.colours() is theme.DARK
    assert (user.workspace.item, user.workspace.landmark) == ("b", "L1")
    user.press("Ctrl+Z")
    assert not marks(user, "b")


@pytest.mark.parametrize("y_up", [False, True])
def test_the_image_lies_under_the_coordinates_that_clicks_get(launch, make_project, y_up):
    items = [Item("a", "a", image="a.png", width=40, height=30, y_up=y_up), Landmark("L0", "tip")]
    folder = make_project(items)
    pixels = np.zeros((30, 40, 3), np.uint8)
    pixels[3, 7] = (255, 0, 0)
    Image.fromarray(pixels).save(folder / "a.png")
    user = launch(folder)
    user.settle()
    canvas = user.page.canvas
    x, y = canvas.viewport.to_screen((7.5, 30 - 3.5 if y_up else 3.5))
    assert canvas.grab().toImage().pixelColor(round(x), round(y)) == QColor("red")


def test_a_missing_image_leaves_the_item_usable(launch, make_project):
    items = [Item("a", "a", image="gone.png", width=40, height=30), Landmark("L0", "tip")]
    user = launch(make_project(items))
    user.settle()
    user.click(12, 20)
    assert marks(user)["L0"].point == pytest.approx((12, 20))


def test_the_first_views_load_no_readers_and_no_scipy():
    views = ["landmarks.mark_view", "boxes.mark_view", "compare.detections.compare_view"]
    modules = ", ".join(
        ["sys", *(f"gcm_studio.ui.{name}" for name in ["app", "start.start_page", *views])]
    )
    script = f"import {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert {"gcm_studio.formats.boxes.yolo", "scipy", "matplotlib", "typer"}.isdisjoint(loaded)


def test_numpy_is_not_loaded_before_the_window_can_limit_its_threads():
    script = "import sys, gcm_studio.cli.main, gcm_studio.cli.registry; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "gcm_studio.cli.window" in loaded
    assert "numpy" not in loaded
