import doctest
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import gcm_studio

ROOT = Path(__file__).parent.parent


def test_the_examples_in_the_manual_run(tmp_path, monkeypatch):
    shutil.copytree(ROOT / "sample_projects", tmp_path / "sample_projects")
    monkeypatch.chdir(tmp_path)
    page = str(ROOT / "docs" / "python.md")
    result = doctest.testfile(page, module_relative=False, encoding="utf-8")
    assert result.attempted > 0
    assert result.failed == 0


def test_every_public_method_is_in_the_manual():
    page = (ROOT / "docs" / "python.md").read_text(encoding="utf-8")
    methods = [name for name in vars(gcm_studio.Project) if not name.startswith("_")]
    assert [name for name in methods if f"`{name}(" not in page] == []


def test_the_api_does_not_load_qt():
    script = "import sys; from gcm_studio import Project; sys.exit('PySide6' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], check=False).returncode == 0


def test_bad_input_names_its_line_and_makes_no_project(tmp_path):
    (tmp_path / "a.csv").write_text("shape,x,y\na,0,0\na,one,1\n")
    with pytest.raises(gcm_studio.InputError) as raised:
        gcm_studio.Project(tmp_path / "a.gcm").import_files(tmp_path / "a.csv", closed=False)
    assert raised.value.line == 3
    assert not (tmp_path / "a.gcm").exists()
