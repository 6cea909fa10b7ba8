import os
import shutil
import time
from contextlib import closing

import pytest

from gcm_studio.locations import app_data
from gcm_studio.project.open_project import OpenProject
from gcm_studio.storage import atomic, destinations, watcher
from gcm_studio.storage.store import ProjectStore
from tests.storage.examples import click, detections, edit_files, read, save, snapshot


def a_month_later(monkeypatch):
    now = time.time
    monkeypatch.setattr(time, "time", lambda: now() + 32 * 86_400)


def test_a_recovered_file_goes_once_its_owner_saves_again(folder, full_disks, move_to):
    full_disks.append(folder)
    save(folder, first := click(1))
    full_disks.clear()
    read(folder)
    assert ".recovered-" in edit_files(folder)[0].name
    save(folder, second := click(2))
    (path,) = edit_files(folder)
    assert ".recovered-" not in path.name
    move_to("laptop")
    assert read(folder).edits == (first, second)


def test_a_lost_safety_file_is_whole_again_after_the_next_save(folder):
    save(folder, first := click(1))
    next(app_data().rglob("ana.*.h5")).unlink()
    save(folder, second := click(2))
    (path,) = edit_files(folder)
    path.unlink()
    assert set(read(folder).edits) == {first, second}


def test_a_damaged_safety_copy_of_a_run_is_made_again(folder):
    ProjectStore.open(folder).add_import([], [run := detections()])
    next(app_data().rglob(f"{run.id}.h5")).write_bytes(b"ruined")
    assert "made again from the project's folder" in read(folder).warnings[0]
    shutil.rmtree(folder / "runs")
    found = read(folder)
    assert ([one.id for one in found.runs], found.warnings) == ([run.id], ())


def test_a_damaged_file_is_restored_though_a_conflict_copy_holds_its_edits(folder):
    save(folder, click(1))
    (path,) = edit_files(folder)
    shutil.copy(path, path.with_name("conflicted copy.h5"))
    path.write_bytes(b"ruined")
    assert "back from the safety copy" in read(folder).warnings[0]
    assert not read(folder).warnings


def test_restored_files_and_drafts_are_kept_for_a_month(folder, monkeypatch):
    save(folder, click(1))
    edit_files(folder)[0].write_bytes(b"ruined")
    (draft := folder / "runs" / ".killed.h5.0123abcd.tmp").touch()
    (notes := folder / "edits" / "notes.damaged").touch()
    save(folder, click(2))
    (aside,) = (folder / "edits").glob("ana*.damaged")
    assert draft.exists()
    a_month_later(monkeypatch)
    save(folder, click(3))
    assert (aside.exists(), draft.exists(), notes.exists()) == (False, False, True)


def test_a_damaged_file_with_no_sound_copy_stays_and_so_does_its_warning(folder, monkeypatch):
    save(folder, click(1))
    edit_files(folder)[0].write_bytes(b"ruined")
    next(app_data().rglob("ana.*.h5")).unlink()
    with OpenProject.open(folder) as project:
        project.store.append("ana", [click(2)])
        project.store.flush()
        project.refresh()
        assert len(project.warnings) == 1
    a_month_later(monkeypatch)
    save(folder, click(3))
    assert [path.read_bytes() for path in (folder / "edits").glob("*.damaged")] == [b"ruined"]


@pytest.mark.parametrize("ending", ["completed", "deleted"])
def test_a_warning_goes_with_its_cause(folder, ending):
    save(folder, click(1, "ben"))
    (half := folder / "edits" / "mailed.h5").write_bytes(b"half")
    with OpenProject.open(folder) as project:
        seen = [len(project.warnings)]
        project.listeners.append(lambda: seen.append(len(project.warnings)))
        half.unlink()
        if ending == "completed":
            shutil.copy(edit_files(folder)[0], half)
        project.refresh()
    assert seen == [1, 0]


def test_a_file_that_was_only_touched_is_not_written_again(folder):
    with closing(ProjectStore.open(folder)) as store:
        store.append("ana", [click(1)])
        store.flush()
        os.utime(edit_files(folder)[0], (0, 0))
        before = snapshot(folder)
    assert snapshot(folder) == before


def test_a_file_that_is_replaced_straight_after_a_save_is_noticed(folder, monkeypatch, move_to):
    save(folder, first := click(1))
    (path,) = edit_files(folder)
    older = [path.read_bytes()]

    def replace_then_revert(target, content):
        status = atomic.replace_file(target, content)
        if target == path and older:
            atomic.replace_file(target, older.pop())
        return status

    monkeypatch.setattr(destinations, "replace_file", replace_then_revert)
    with closing(ProjectStore.open(folder)) as store:
        store.append("ana", [second := click(2)])
        store.flush()
    move_to("laptop")
    assert read(folder).edits == (first, second)


def test_edits_that_move_to_another_file_during_a_look_are_found(folder, monkeypatch, move_to):
    save(folder, edit := click(1))
    (path,) = edit_files(folder)
    real = watcher.read_bytes

    def move_then_read(wanted):
        if wanted == path:
            path.rename(path.with_name("moved.h5"))
        return real(wanted)

    monkeypatch.setattr(watcher, "read_bytes", move_then_read)
    move_to("laptop")
    assert read(folder).edits == (edit,)
