"""`landmark-error`, from files to figures."""

import json

import pytest
from typer.testing import CliRunner

from gcm_studio import Project, StudioError
from gcm_studio.cli.registry import app

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def table(path, shift):
    rows = (
        f"s{item},{name},{x * (1 + item / 9) + shift},{y + item * shift / 10}"
        for item in range(6)
        for name, x, y in (("tip", 10, 10), ("base", 90, 20), ("side", 40, 70))
    )
    path.write_text("\n".join(["shape,landmark,x,y", *rows]))
    return path


def output(project, *options):
    words = ["landmark-error", str(project.folder), *options]
    return CliRunner().invoke(app, words, catch_exceptions=False).stdout


@pytest.fixture
def project(tmp_path):
    project = Project(tmp_path / "project")
    project.import_files(table(tmp_path / "truth.csv", 0))
    project.import_files(table(tmp_path / "near.csv", 1), run="near")
    return project


def test_the_only_run_needs_no_name_and_the_api_gives_the_same(project):
    printed = json.loads(output(project, "--json"))
    assert printed == project.landmark_error("near")
    assert printed["mean"] == pytest.approx(sum((1 + n**2 / 100) ** 0.5 for n in range(6)) / 6)
    assert (printed["points"], list(printed["per_landmark"])) == (18, ["tip", "base", "side"])


def test_of_two_runs_one_must_be_named(project, tmp_path):
    project.import_files(table(tmp_path / "far.csv", 5), run="far")
    with pytest.raises(StudioError, match="near, far"):
        project.landmark_error()
    text = output(project, "--against", "near", "--sigmas", "0.05")
    assert "for far." in text
    assert "with the given sigmas" in text
    assert project.landmark_error(against="near")["against"]["run"] == "near"
