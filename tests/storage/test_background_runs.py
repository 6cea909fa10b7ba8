from contextlib import closing

import pytest

from gcm_studio.errors import StudioError
from gcm_studio.locations import app_data
from gcm_studio.storage import watcher
from gcm_studio.storage.store import ProjectStore
from tests.storage.examples import click, detections, read, save


def test_a_run_is_not_saved_until_the_folder_has_it_and_each_fault_is_logged_once(
    folder, full_disks
):
    store, run = ProjectStore.open(folder), detections()
    full_disks += [folder, app_data() / "safety"]
    store.append_files([], [run])
    assert [store.flush().status for _ in range(3)] == ["failed"] * 3
    with pytest.raises(StudioError, match="No space left"):
        store.close()
    log = (app_data() / "errors.log").read_text(encoding="utf-8")
    assert log.count("Traceback") == log.count("OSError: [Errno 28]") == 2  # one for each place
    full_disks.pop()
    assert store.flush().status == "safety_only"
    full_disks.pop()
    assert store.flush().status == "saved"
    assert len(list((folder / "runs").glob("*.h5"))) == 1
    assert not store.poll().runs
    store.close()


def test_a_run_in_the_safety_copy_alone_reaches_the_folder_at_the_next_opening(
    folder, full_disks, move_to
):
    run, edit = detections(), click(1)
    with closing(ProjectStore.open(folder)) as store:
        full_disks.append(folder)
        store.append_files([edit], [run])
    full_disks.clear()
    read(folder)
    move_to("elsewhere")
    found = read(folder)
    assert ([one.id for one in found.runs], found.edits) == ([run.id], (edit,))


def test_a_read_that_is_cut_short_loses_nothing(folder, monkeypatch):
    edit, listings = click(1), [watcher.stored_files, lambda _: 1 / 0]
    save(folder, edit)
    with closing(ProjectStore.open(folder)) as store:
        with monkeypatch.context() as patch:
            patch.setattr(watcher, "stored_files", lambda path: listings.pop(0)(path))
            with pytest.raises(ZeroDivisionError):
                store.read()
        assert store.poll().edits == (edit,)
