import shutil
from contextlib import closing

import msgspec
import pytest
from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.model.records import Item
from gcm_studio.project.open_project import OpenProject
from gcm_studio.storage import stranded
from gcm_studio.storage.identity import safety_copies
from gcm_studio.storage.packs.archive import PackLabel
from gcm_studio.storage.store import ProjectStore
from tests.storage.examples import click, detections, edit_files, read, save, snapshot


@pytest.fixture
def renamed(folder):
    """Renamed while open, after one click and before three more and a run."""
    save(folder, click(0))
    with closing(ProjectStore.open(folder)) as store:
        store.poll()
        new = folder.rename(folder.with_name("renamed.gcm"))
        store.append("ana", [click(1), click(2)])
        store.append("ben", [click(1, "ben")])
        store.append_files([], [detections()])
    return new


def offers(folder):
    with OpenProject.open(folder) as project:
        return list(project.store.stranded)


def recover(*arguments):
    return CliRunner().invoke(app, ["recover", *map(str, arguments)])


def test_stranded_work_is_named_and_not_merged_unasked(folder, renamed):
    found = read(renamed)
    assert (len(found.edits), found.runs) == (1, ())
    (warning,) = found.warnings
    assert "2 edits by ana, 1 edit by ben, 1 run (detector)" in warning
    assert f"from {folder}, which has been moved" in warning


def test_added_work_reaches_the_folder_under_its_authors_names(renamed, move_to):
    assert recover(renamed).output.startswith("1 (not added): 2 edits by ana")
    assert recover(renamed, "--add", 2).exit_code
    assert recover(renamed, "--add", 1).output.startswith("1 (added)")
    assert not offers(renamed)
    move_to("colleague")
    found = read(renamed)
    assert sorted(edit.author for edit in found.edits) == ["ana", "ana", "ana", "ben"]
    assert [run.name for run in found.runs] == ["detector"]


def test_declining_changes_neither_project_and_can_be_taken_back(folder, renamed):
    copy = shutil.copytree(renamed, folder.with_name("copy.gcm"))
    before = snapshot(copy), snapshot(safety_copies(folder))
    recover(copy, "--decline", 1)
    assert not read(copy).warnings
    assert (snapshot(copy), snapshot(safety_copies(folder))) == before
    assert recover(copy).output.startswith("1 (declined)")
    renamed.rename(folder)  # the drive is back
    assert len(read(folder).edits) == 4
    assert not offers(copy)


def test_a_true_copy_is_offered_nothing_that_the_original_holds(folder):
    copy = shutil.copytree(folder, folder.with_name("copy.gcm"))
    save(folder, click(0))
    assert not offers(copy)
    (file,) = edit_files(folder)
    file.rename(file.with_name("conflicted copy.h5"))
    assert not offers(copy)


def test_a_copy_of_a_full_folder_is_offered_only_what_that_could_not_take(folder, full_disks):
    copy = shutil.copytree(folder, folder.with_name("copy.gcm"))
    save(folder, click(0))
    full_disks.append(folder)
    save(folder, late := click(1))
    (work,) = offers(copy)
    assert (work.edits, work.folder, work.folder_exists) == ((late,), folder, True)


def test_a_safety_copy_with_no_note_of_its_folder_is_found(folder, renamed):
    (safety_copies(folder) / "folder.txt").unlink()
    (work,) = offers(renamed)
    assert (len(work.edits), work.folder) == (3, None)


def test_another_project_is_offered_nothing(folder, renamed):
    ProjectStore.create(folder).close()
    assert not offers(folder)
    assert len(offers(renamed)[0].edits) == 3


def test_a_pack_is_offered_only_its_own_annotators_work(renamed, monkeypatch):
    fields = dict.fromkeys(field.name for field in msgspec.structs.fields(PackLabel))
    monkeypatch.setattr(
        stranded, "pack_label", lambda _: PackLabel(**fields | {"annotator": "ben"})
    )
    (work,) = offers(renamed)
    assert ([edit.author for edit in work.edits], work.runs) == (["ben"], ())


def test_a_script_that_ends_with_edits_in_the_safety_copy_alone_says_so(folder, caplog):
    with OpenProject.open(folder) as project:
        folder.rename(folder.with_name("renamed.gcm"))
        project.add_in_background([Item("a", "first")])
    assert "safe on this computer" in caplog.text
