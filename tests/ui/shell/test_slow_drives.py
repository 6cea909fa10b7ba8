"""A read of the folder is held at an event, while the user goes on."""

import threading

import pytest

from gcm_studio.locations import app_data
from gcm_studio.model.records import Item
from gcm_studio.model.study import Study
from gcm_studio.project.open_project import OpenProject
from gcm_studio.storage import watcher
from tests.storage.examples import detections

PATIENCE = 30  # seconds, which only a failing test waits


class HeldRead:
    """Stops the read of the next file until `release`."""

    def __init__(self, monkeypatch):
        self.began, self.release, self.ended = (threading.Event() for _ in range(3))
        self._read = watcher.read_bytes
        monkeypatch.setattr(watcher, "read_bytes", self)

    def __call__(self, path):
        self.began.set()
        self.release.wait(PATIENCE)
        self.ended.set()
        return self._read(path)


@pytest.fixture
def user(launch, make_project, monkeypatch):
    """A colleague has added the item "b", which this user has not read yet."""
    monkeypatch.setattr("gcm_studio.ui.core.workspace._POLL_MILLISECONDS", 10**9)
    folder = make_project([Item("a", "first")])
    user = launch(folder)
    user.settle()
    with OpenProject.open(folder, "bo") as colleague:
        colleague.add_import([Item("b", "second", 1)])
    return user


def poll(user):
    user.workspace.poll()
    user.settle()


def logged():
    return (app_data() / "errors.log").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "rebuild",
    [lambda user: user.window.commands["theme_dark"].trigger(), lambda user: user.become("cy")],
    ids=["theme", "annotator"],
)
def test_a_read_outlasts_the_page_that_asked_for_it(user, monkeypatch, rebuild):
    read, page = HeldRead(monkeypatch), user.page
    user.workspace.poll()
    assert read.began.wait(PATIENCE)
    rebuild(user)
    assert user.page is not page
    read.release.set()
    poll(user)
    assert [one.item for one in user.workspace.worklist] == ["a", "b"]


def test_a_read_outlasts_a_fault_in_merging_it(user, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(Study, "with_records", lambda *_: 1 / 0)
        poll(user)
        poll(user)
    assert "scores may be out of date" in user.page.banner.text.text()
    assert logged().count("ZeroDivisionError") == 1
    poll(user)
    assert list(user.study.items) == ["a", "b"]
    assert not user.page.banner.isVisible()


def test_a_failing_listener_keeps_a_read_from_no_other_and_is_called_again(user):
    heard = []

    def fail_twice():
        heard.append(list(user.study.items))
        assert len(heard) > 2

    user.window.project.listeners.insert(0, fail_twice)
    poll(user)
    assert [one.item for one in user.workspace.worklist] == ["a", "b"]
    poll(user)
    assert heard == [["a", "b"]] * 3
    assert not user.page.banner.isVisible()


def test_a_run_is_saved_while_a_read_hangs(user, monkeypatch):
    read, project, run = HeldRead(monkeypatch), user.window.project, detections()
    user.workspace.poll()
    assert read.began.wait(PATIENCE)
    project.add_in_background(runs=[run])
    assert run.id in user.study.stored_runs
    assert project.store.flush().status == "saved"
    assert len(list((project.folder / "runs").glob("*.h5"))) == 1
    assert not read.ended.is_set()
    read.release.set()
