"""Files with columns and kinds that their reader does not know."""

import zipfile
from contextlib import contextmanager

import pytest

from gcm_studio.model.records import ItemRecord, LandmarkMark
from gcm_studio.storage.hdf5 import edit_tables
from gcm_studio.storage.hdf5.document import Document, from_bytes, to_bytes
from gcm_studio.storage.hdf5.run_tables import encode_run
from gcm_studio.storage.packs.archive import PackArchive, PackLabel, read_archive, write_archive
from tests.storage.examples import click, detections, edit_files, edit_of, read, save


class LaterMark(LandmarkMark, frozen=True, gc=False):
    later_note: str = ""


class LaterRecord(ItemRecord, frozen=True, gc=False):
    kind = "later_record"

    @property
    def key(self):
        return (self.kind, self.item)


MARK = LandmarkMark("leaf", "ana", "tip", 1.5, 2.5)
EDITS = [
    edit_of(LaterMark("leaf", "ana", "tip", 1.5, 2.5, later_note="torn")),
    edit_of(LaterRecord("leaf")),
]


@contextmanager
def later_version():
    with pytest.MonkeyPatch.context() as patch:
        for kind in (LaterMark, LaterRecord):
            patch.setitem(edit_tables.KINDS, kind.kind, kind)
        yield


def test_a_file_with_later_columns_and_kinds_shows_its_marks_and_survives_an_edit(folder):
    with later_version():
        save(folder, *EDITS)
    found = read(folder)
    assert [edit.record for edit in found.edits] == [MARK]
    assert ["only a newer GCM Studio shows" in warning for warning in found.warnings] == [True]
    save(folder, own := click(1))
    assert len(edit_files(folder)) == 2
    with later_version():
        found = read(folder)
    assert {edit.id for edit in found.edits} == {edit.id for edit in (*EDITS, own)}
    assert set(EDITS) <= set(found.edits)


def test_a_run_with_a_later_column_is_read_and_one_of_a_later_kind_is_named(folder):
    project = from_bytes((folder / "project.h5").read_bytes()).project
    table = encode_run(run := detections())["detections"]
    for kind in ("detections", "later_run"):
        document = Document(project, "run", {kind: {**table, "later": table["created"]}})
        (folder / "runs" / f"{kind}.h5").write_bytes(to_bytes(document))
    found = read(folder)
    assert [one.id for one in found.runs] == [run.id]
    assert ["later_run.h5 holds a kind of run" in warning for warning in found.warnings] == [True]


@pytest.mark.parametrize("content", ["pack", "return"])
def test_a_pack_carries_later_columns_and_kinds_past_an_older_reader(tmp_path, content):
    path, label = tmp_path / "work", PackLabel(1, content, "study", "ana", 0.0)
    with later_version():
        write_archive(path, PackArchive("0123abcd", label, EDITS), {})
        assert set(read_archive(path).edits) == set(EDITS)
    with zipfile.ZipFile(path) as archive:
        assert edit_tables.understood(from_bytes(archive.read("edits.h5")).tables)
    assert [edit.record for edit in read_archive(path).edits] == [MARK]
