import json

import pytest
from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.errors import InputError, StudioError
from gcm_studio.storage.store import ProjectStore

MARKS = "shape,landmark,x,y\na,tip,5,0\na,eye,,\n"


def studio(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


@pytest.fixture
def files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "curves.csv").write_text("shape,x,y\na,0,0\na,10,0\na,10,10\n")
    (tmp_path / "marks.csv").write_text(MARKS)
    (tmp_path / "bad.csv").write_text(MARKS.replace("5", "five"))
    return tmp_path


def test_import_then_info_then_export(files):
    studio("import", "p.gcm", "curves.csv", "--open")
    assert "on the curve" in studio("import", "p.gcm", "marks.csv", "--annotator", "Ana").stdout
    assert json.loads(studio("info", "p.gcm", "--json").stdout) == {
        "items": 1,
        "curves": 1,
        "landmark_marks": 1,
        "boxes": 0,
        "annotators": 1,
        "runs": 0,
    }
    assert "Ana" in studio("info", "p.gcm").stdout
    studio("export", "p.gcm", "out.csv", "--what", "consensus")
    assert (files / "out.csv").read_text().splitlines()[1] == "a,tip,1,5.0,0.0,0.25,"


def test_a_failed_import_changes_nothing(files):
    with pytest.raises(InputError, match=r"bad\.csv, line 2"):
        studio("import", "p.gcm", "curves.csv", "bad.csv", "--open")
    assert not (files / "p.gcm").exists()
    studio("import", "p.gcm", "marks.csv")
    before = sorted((files / "p.gcm").rglob("*"))
    with pytest.raises(InputError):
        studio("import", "p.gcm", "curves.csv", "bad.csv", "--open")
    assert sorted((files / "p.gcm").rglob("*")) == before


def test_a_new_project_that_cannot_be_saved_leaves_no_folder(files, monkeypatch):
    def full_disk(*_):
        raise StudioError("The disk is full.")

    monkeypatch.setattr(ProjectStore, "add_import", full_disk)
    with pytest.raises(StudioError, match="full"):
        studio("import", "p.gcm", "marks.csv")
    assert not (files / "p.gcm").exists()


def test_an_export_never_replaces_a_file_of_the_project(files):
    studio("import", "p.gcm", "marks.csv")
    (edits,) = (files / "p.gcm" / "edits").glob("*.h5")
    for path in (edits, files / "p.gcm" / "project.h5"):
        for format in ("h5", "csv"):
            with pytest.raises(StudioError, match="own files"):
                studio("export", "p.gcm", path, "--format", format)
