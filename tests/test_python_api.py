import doctest
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import gcm_studio
from gcm_studio.model.records import Landmark
from gcm_studio.project.open_project import OpenProject
from tests.support.landmark_studies import line, mark, shapes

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


@pytest.fixture
def lines(tmp_path):
    """Two landmarks of one name. On shapes 0 and 1, two people lie 0.1 to either side."""
    curves = [line(10)] * 3
    marks = [
        mark(curves, k, person, 0.2 + 0.1 * k + along + aside, landmark)
        for k in (0, 1)
        for person, aside in (("ana", -0.1), ("ben", 0.1))
        for landmark, along in (("tip", 0), ("end", 0.5))
    ]
    with OpenProject.create(tmp_path / "lines.gcm") as project:
        project.add_import([*shapes(curves), Landmark("end", "tip", 1, "outline"), *marks])
    return gcm_studio.Project(tmp_path / "lines.gcm")


def test_gcm_takes_the_commands_sigma_options(lines):
    assert lines.gcm()["mahalanobis"] == pytest.approx(0.1 / 0.02**0.5)
    floored = lines.gcm(sigma_floor=np.float32(0.5), pooled_sigma=True)
    assert floored["mahalanobis"] == pytest.approx(0.2)


def test_propagate_tells_landmarks_of_one_name_apart(lines):
    assert list(lines.propagate(method="Learned")) == ["tip", "tip (2)"]


def test_one_string_is_not_taken_for_a_list_of_seeds(lines):
    with pytest.raises(gcm_studio.StudioError, match="not one string"):
        lines.propagate("shape 0,shape 1")


def test_naming_a_run_exports_that_run(lines, tmp_path):
    lines.export(tmp_path / "out.csv", run="arclength")
    assert ",point," in (tmp_path / "out.csv").read_text().splitlines()[0]


def test_an_option_that_an_export_does_not_use_is_named(lines, tmp_path):
    with pytest.warns(UserWarning, match="--what run does not use --points"):
        lines.export(tmp_path / "out.csv", run="arclength", points=64)


def test_a_warning_about_the_folder_points_to_the_callers_line(lines):
    (lines.folder / "edits" / "broken.h5").write_bytes(b"not HDF5")
    with pytest.warns(UserWarning, match="broken.h5") as caught:
        lines.info()
    assert caught[0].filename == __file__


def test_a_report_refuses_an_impossible_iou_even_with_no_detections(lines, tmp_path):
    with pytest.raises(gcm_studio.StudioError, match="at most 1"):
        lines.report(tmp_path / "report.html", iou=50)
