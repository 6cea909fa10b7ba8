import gc

import pytest

from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.core.preferences import Preferences
from gcm_studio.ui.shell.window import MainWindow
from tests.ui.user import User


@pytest.fixture(scope="session", autouse=True)
def _freeze_loaded_modules():
    """Keeps the collection after each test from going through every module again."""
    gc.collect()
    gc.freeze()


@pytest.fixture(autouse=True)
def _collect_on_this_thread():
    """As in the program, Qt objects must not be collected on a worker."""
    gc.disable()
    yield
    gc.collect()
    gc.enable()


@pytest.fixture
def make_project(tmp_path):
    def make(records, runs=(), name="study.gcm"):
        with OpenProject.create(tmp_path / name) as project:
            project.add_import(list(records), list(runs))
        return tmp_path / name

    return make


@pytest.fixture
def launch(qtbot):
    """Opens a window, on a project if one is given, and returns the `User` in front of it."""
    users = []

    def open_window(folder=None, annotator="ann"):
        Preferences().set("annotator", annotator)
        window = MainWindow(blank=folder is not None)
        window.resize(1366, 768)
        window.show()
        if folder is not None:
            window.open_path(folder)
        users.append(User(qtbot, window))
        users[-1].activate()
        return users[-1]

    yield open_window
    for user in users:
        user.quit()
