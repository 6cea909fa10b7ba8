import zipfile
from contextlib import closing
from pathlib import Path

import h5py
import pytest

from gcm_studio.errors import StudioError
from gcm_studio.locations import app_data
from gcm_studio.project.team.packs.working import open_pack
from gcm_studio.storage import identity
from gcm_studio.storage.packs.archive import read_archive, write_archive
from gcm_studio.storage.store import ProjectStore, is_project
from tests.storage.examples import click, edit_files, read, save, snapshot

PACK = Path(__file__).parent / "format_1" / "work.gcmpack"
REFUSAL = "format 99, which needs a newer GCM Studio"


def make_newer(path):
    if path.suffix == ".json":
        path.write_text('{"format": 99}')
    else:
        with h5py.File(path, "r+") as file:
            file.attrs["format"] = 99
    return path.read_bytes()


@pytest.mark.parametrize("spoil", [Path.unlink, lambda path: path.write_bytes(b"ruined")])
def test_a_newer_project_is_refused_though_its_project_file_is_lost(folder, spoil):
    save(folder, click(1))
    make_newer(edit_files(folder)[0])
    spoil(folder / "project.h5")
    assert is_project(folder)
    with pytest.raises(StudioError, match=REFUSAL):
        ProjectStore.open(folder)


def test_a_project_that_turns_newer_while_open_is_written_no_more(folder):
    with closing(ProjectStore.open(folder)) as store:
        make_newer(folder / "project.h5")
        before = snapshot(folder)
        store.append("ana", [click(1)])
        assert REFUSAL in store.flush().message
        with pytest.raises(StudioError, match=REFUSAL):
            store.add_import([click(2)])
    assert snapshot(folder) == before


def test_a_project_file_that_cannot_be_read_just_now_is_not_replaced(folder, monkeypatch):
    save(folder, click(1))
    newer, real = make_newer(folder / "project.h5"), identity.read_bytes

    def read_unless_busy(path):
        if path.name == "project.h5":
            raise PermissionError
        return real(path)

    monkeypatch.setattr(identity, "read_bytes", read_unless_busy)
    save(folder, click(2))
    assert (folder / "project.h5").read_bytes() == newer


def test_ones_own_file_in_a_newer_format_is_kept_in_both_places(folder):
    save(folder, click(1))
    paths = [*edit_files(folder), *app_data().rglob("ana.*.h5")]
    newer = [make_newer(path) for path in paths]
    assert REFUSAL in read(folder).warnings[0]
    for number in (2, 3):
        save(folder, click(number))
    for path, content in zip(paths, newer, strict=True):
        assert content in [one.read_bytes() for one in path.parent.glob("*.h5")]


@pytest.mark.parametrize("name", ["project.h5", "edits/pack.h5", "pack.json"])
def test_a_pack_is_not_unpacked_over_a_newer_format(name):
    folder = open_pack(PACK).folder
    make_newer(folder / name)
    before = snapshot(folder)
    with pytest.raises(StudioError, match=REFUSAL):
        open_pack(PACK)
    assert snapshot(folder) == before


def test_a_pack_of_a_newer_format_is_neither_read_nor_replaced(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "work.gcmpack", "w") as archive:
        archive.writestr("gcm-studio.json", '{"format": 99}')
    before = path.read_bytes()
    with pytest.raises(StudioError, match=REFUSAL):
        open_pack(path)
    with pytest.raises(StudioError, match=REFUSAL):
        write_archive(path, read_archive(PACK), {})
    assert path.read_bytes() == before
