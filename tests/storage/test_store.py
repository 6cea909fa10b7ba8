import shutil
import threading
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest

from gcm_studio.errors import StudioError
from gcm_studio.locations import app_data
from gcm_studio.model.records import LandmarkMark
from gcm_studio.storage import atomic, destinations, journal, timeouts, watcher
from gcm_studio.storage.hdf5.document import from_bytes
from gcm_studio.storage.hdf5.edit_tables import decode_edits
from gcm_studio.storage.store import PollResult, ProjectStore, is_project
from tests.storage.examples import (
    click,
    correspondence,
    detections,
    edit_files,
    edit_of,
    read,
    save,
    snapshot,
    wait_until,
)


def test_a_project_needs_a_folder_of_its_own(tmp_path):
    (tmp_path / "thesis.txt").write_text("precious")
    assert not is_project(tmp_path)
    with pytest.raises(StudioError, match="not empty"):
        ProjectStore.create(tmp_path)
    with pytest.raises(StudioError, match="cannot be made"):
        ProjectStore.create(tmp_path / "thesis.txt")
    for place in (tmp_path, tmp_path / "thesis.txt", tmp_path / "absent"):
        with pytest.raises(StudioError, match="no GCM Studio project"):
            ProjectStore.open(place)


def test_one_annotator_keeps_to_one_file_over_several_sittings(folder, move_to):
    edits = tuple(click(n) for n in range(3))
    for edit in edits:
        save(folder, edit)
    assert len(edit_files(folder)) == 1
    move_to("laptop")
    assert read(folder) == PollResult(edits)


def test_reading_writes_nothing(folder, tmp_path):
    save(folder, click(1))
    ProjectStore.open(folder).add_import([click(2)], [detections()])
    before = snapshot(folder), snapshot(app_data())
    assert len(read(folder).edits) == 2
    assert (snapshot(folder), snapshot(app_data())) == before


def test_a_poll_gives_only_what_is_new_and_reads_only_what_changed(folder, monkeypatch):
    save(folder, click(1, "ben"))
    with closing(ProjectStore.open(folder)) as store:
        store.poll()
        store.append("ana", [click(1)])
        store.flush()
        save(folder, later := click(2, "ben"))
        assert store.poll() == PollResult((later,))
        monkeypatch.setattr(watcher, "read_bytes", lambda path: pytest.fail(f"read {path}"))
        assert store.poll() == PollResult()


def test_a_burst_is_merged_and_is_not_called_saved_until_it_is(folder, monkeypatch):
    entered, proceed, writes, states = threading.Event(), threading.Event(), [], []

    def slow_replace(path, content):
        entered.set()
        proceed.wait(30)
        writes.append(path)
        return atomic.replace_file(path, content)

    monkeypatch.setattr(destinations, "replace_file", slow_replace)
    with closing(ProjectStore.open(folder)) as store:
        store.on_save_state = lambda: states.append((store.save_state.status, len(writes)))
        store.append("ana", [click(0)])
        entered.wait(30)
        for number in range(1, 50):
            store.append("ana", [click(number)])
        assert store.flush(timeout=0.01).status == "saving"
        proceed.set()
    assert states == [("saving", 0), ("saved", 4)]  # two saves, each to two places
    assert len(read(folder).edits) == 50


def test_a_save_converts_no_old_edits(folder, monkeypatch):
    save(folder, click(0))
    with closing(ProjectStore.open(folder)) as store:
        store.append("ana", [click(1)])
        store.flush()
        for module, name in [(journal, "encode_edits"), (destinations, "decode_edits")]:
            monkeypatch.setattr(module, name, None)
        store.append("ana", [click(2)])
        assert store.flush().status == "saved"


def test_a_failing_listener_does_not_stop_saving(folder):
    with closing(ProjectStore.open(folder)) as store:
        store.on_save_state = lambda: 1 / 0
        store.append("ana", [click(1)])
        assert store.flush().status == "saved"


def test_closing_ends_the_thread_and_refuses_further_edits(folder):
    before = set(threading.enumerate())
    store = ProjectStore.open(folder)
    store.append("ana", [click(1)])
    store.close()
    store.close()
    assert set(threading.enumerate()) <= before
    with pytest.raises(StudioError, match="closed"):
        store.append("ana", [click(2)])


def test_a_value_that_could_not_be_read_back_spoils_no_other_edit(folder):
    with closing(ProjectStore.open(folder)) as store:
        with pytest.raises(StudioError, match="not a finite number"):
            store.append("ana", [edit_of(LandmarkMark("leaf", "ana", "tip", np.nan, 0.0))])
        store.append("ana", [good := click(1)])
    assert read(folder) == PollResult((good,))


def test_a_drive_that_vanishes_is_not_recreated_and_is_caught_up(folder, tmp_path, move_to):
    with closing(ProjectStore.open(folder)) as store:
        store.append("ana", [first := click(1)])
        store.flush()
        folder.rename(tmp_path / "away")
        assert [len(store.poll().warnings) for _ in range(2)] == [1, 0]
        store.append("ana", [second := click(2)])
        assert store.flush().status == "safety_only"
        assert not folder.exists()
        folder.mkdir()  # an empty mount point
        assert store.flush().status == "safety_only"
        folder.rmdir()
        (tmp_path / "away").rename(folder)
        wait_until(lambda: store.save_state.status == "saved")
        move_to("laptop")
        assert read(folder).edits == (first, second)


def test_a_drive_that_hangs_does_not_hold_up_the_safety_copy(folder, monkeypatch, move_to):
    answering = threading.Event()

    def hanging_replace(path, content):
        if path.is_relative_to(folder):
            answering.wait(30)
        return atomic.replace_file(path, content)

    monkeypatch.setattr(destinations, "replace_file", hanging_replace)
    monkeypatch.setattr(timeouts, "TIMEOUT_SECONDS", 0.05)
    edits = (click(1), click(2))
    with closing(ProjectStore.open(folder)) as store:
        for edit in edits:
            store.append("ana", [edit])
            assert store.flush().status == "safety_only"
        (kept,) = app_data().rglob("ana.*.h5")
        assert tuple(decode_edits(from_bytes(kept.read_bytes()).tables)) == edits
        answering.set()
        wait_until(lambda: store.save_state.status == "saved")
    move_to("laptop")
    assert read(folder).edits == edits


def test_edits_in_the_safety_copy_alone_reach_the_folder_on_opening(folder, full_disks, move_to):
    save(folder, first := click(1))
    full_disks.append(folder)
    before = snapshot(folder)
    save(folder, second := click(2))
    assert read(folder).edits == (first, second)
    assert snapshot(folder) == before
    full_disks.clear()
    read(folder)
    move_to("laptop")
    assert read(folder).edits == (first, second)


def test_closing_says_when_edits_are_kept_nowhere_and_can_be_tried_again(folder, full_disks):
    full_disks += [folder, app_data()]
    store = ProjectStore.open(folder)
    store.append("ana", [edit := click(1)])
    assert store.flush().status == "failed"
    with pytest.raises(StudioError, match="No space left"):
        store.close()
    full_disks.clear()
    store.close()
    assert read(folder).edits == (edit,)


def test_the_folder_alone_is_enough_to_be_saved(folder, full_disks):
    full_disks.append(app_data())
    with closing(ProjectStore.open(folder)) as store:
        store.append("ana", [edit := click(1)])
        assert store.flush().status == "saved"
    assert read(folder).edits == (edit,)


def test_a_copied_project_does_not_leak_into_the_original(folder, tmp_path):
    save(folder, shared := click(1))
    copy = shutil.copytree(folder, tmp_path / "copy.gcm")
    save(copy, click(2))
    assert read(folder).edits == (shared,)
    assert len(read(copy).edits) == 2


def test_a_project_made_again_in_the_same_place_starts_empty(folder):
    with closing(ProjectStore.open(folder)) as old:
        old.append("ana", [click(1)])
        old.flush()
        shutil.rmtree(folder)
        ProjectStore.create(folder)
        assert "another project" in old.flush().message
    assert read(folder) == PollResult()


def test_an_import_is_files_of_its_own_which_the_safety_copy_can_restore(folder, move_to):
    edit, runs = click(1), [detections(), correspondence()]
    store = ProjectStore.open(folder)
    store.add_import([edit], runs)
    assert store.poll() == PollResult()
    assert {path.stem for path in (folder / "runs").iterdir()} == {run.id for run in runs}
    shutil.rmtree(folder / "runs")
    edit_files(folder)[0].unlink()
    read(folder)
    move_to("laptop")
    found = read(folder)
    assert (found.edits, {run.id for run in found.runs}) == ((edit,), {run.id for run in runs})


def test_an_import_that_fails_leaves_nothing(folder, full_disks, monkeypatch):
    store, before = ProjectStore.open(folder), snapshot(folder)
    with pytest.raises(StudioError, match="does not list"):
        store.add_import([click(1)], [detections(item_index=np.array([0, 9]))])
    full_disks.append(folder / "runs")
    with pytest.raises(StudioError, match="No space left"):
        store.add_import([click(1)], [detections()])
    full_disks.clear()

    def rename_edits_only(source, target):
        if target.parent.name == "runs":
            raise OSError(5, "Input/output error")
        source.replace(target)

    monkeypatch.setattr(atomic, "rename", rename_edits_only)
    with pytest.raises(StudioError, match="Input/output error"):
        store.add_import([click(1)], [detections()])
    assert snapshot(folder) == before
    assert read(folder) == PollResult()


def test_replacing_waits_for_a_reader_that_holds_the_file(tmp_path, monkeypatch):
    refusals, real_replace = [PermissionError(), PermissionError()], Path.replace

    def replace_as_on_windows(source, target):
        if refusals:
            raise refusals.pop()
        real_replace(source, target)

    monkeypatch.setattr(Path, "replace", replace_as_on_windows)
    atomic.replace_file(tmp_path / "file", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"new"]
