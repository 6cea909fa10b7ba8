"""The window's thread leaves the project's folder and its images alone: their drive may hang."""

import numpy as np
import pytest
from PIL import Image
from PySide6.QtWidgets import QApplication, QFileDialog

from gcm_studio.model.records import Box, BoxClass, Item, Landmark, LandmarkMark
from gcm_studio.storage.folder import stamp
from gcm_studio.ui.core.actions import COMMANDS
from gcm_studio.ui.landmarks.protocol_files import reuse_protocol, save_protocol
from gcm_studio.ui.shell import views
from tests.ui.file_access import FileAccessWatch

# These leave the project or the view, or have nothing to do with the project.
NOT_TRIED = ("quit", "close_", "new_", "open_", "theme_", "tab_", "launcher", "models", "manual")


@pytest.fixture
def folder(make_project, tmp_path):
    records = [Landmark("tip", "tip"), BoxClass("fly", "fly")]
    for order, name in enumerate("ab"):
        Image.fromarray(np.eye(40, dtype=np.uint8) * 255).save(tmp_path / f"{name}.png")
        records += [
            Item(name, name, order, f"../{name}.png", 40, 40),
            LandmarkMark(name, "bo", "tip", 9.0, 9.0),
            Box(name, "bo", name, "fly", 2.0, 2.0, 20.0, 20.0),
        ]
    return make_project(records)


@pytest.fixture
def watch(monkeypatch, tmp_path):
    """File dialogs answer with a place beside the project, or are cancelled."""
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "out"), ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: ("", ""))
    monkeypatch.setattr(QFileDialog, "getOpenFileNames", lambda *_: ([], ""))
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: "")
    return FileAccessWatch(monkeypatch, [tmp_path])


def go_through_views(user):
    """Clicks in each view, and gives each command in the first that has it. Returns the views."""
    tried, seen = set(), []
    for entry in views.VIEWS:
        user.page.show_view(entry.id)
        user.settle()
        seen.append(user.page.entry.id)
        if user.page.canvas.isVisible():
            user.drag((25, 25), (35, 35))
        for command in (one.id for one in COMMANDS if not one.id.startswith(NOT_TRIED)):
            if command not in tried and user.window.commands[command].isEnabled():
                tried.add(command)
                user.window.commands[command].trigger()
                while user.dialog or QApplication.activePopupWidget():
                    user.settle()
                    (QApplication.activePopupWidget() or user.dialog).close()
    return seen


def test_the_watch_sees_the_programs_access(watch, folder):
    with watch:
        stamp(folder)
    assert [line.split(":")[0] for line in watch.found] == ["gcm_studio.storage.folder"]


def test_opening_marking_saving_files_and_closing(launch, watch, folder, tmp_path, monkeypatch):
    with watch:
        user = launch(folder)
        user.page.show_view("mark_landmarks")
        user.settle()
        user.click(5, 5)
        save_protocol(user.workspace, user.page)
        (saved,) = tmp_path.glob("out*")
        monkeypatch.setattr(QFileDialog, "getOpenFileName", lambda *_: (str(saved), ""))
        reuse_protocol(user.workspace, user.page)
        user.dialog.reject()
        user.window.commands["export"].trigger()
        user.push(user.dialog.go)
        user.settle()
        user.dialog.reject()
        user.window.import_files([tmp_path / "a.png"], as_new=True)
        user.dialog.place.place.setText(str(tmp_path))
        user.settle()
        user.dialog.reject()
        assert user.window.close_project()  # to the recent projects
        user.settle()
    assert not watch.found


@pytest.mark.slow
def test_every_view_and_command(launch, watch, folder):
    with watch:
        seen = go_through_views(launch(folder))
    assert seen == [entry.id for entry in views.VIEWS]
    assert not watch.found
