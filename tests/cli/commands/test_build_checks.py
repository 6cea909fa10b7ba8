"""`compare`, and the options by which `map` and `gcm` fail a build."""

import json

import numpy as np
import pytest
from typer.testing import CliRunner

from gcm_studio import Project
from gcm_studio.cli.registry import app
from gcm_studio.errors import StudioError
from gcm_studio.project.open_project import OpenProject
from tests.support.landmark_studies import line, mark, run_on, shapes
from tests.support.simulated_detectors import records_of, scene, study_with


@pytest.fixture(scope="module")
def boxes(tmp_path_factory):
    study = study_with(scene(np.random.default_rng(1), 24, {"old": 0.6, "new": 4}))
    with OpenProject.create(tmp_path_factory.mktemp("checks") / "boxes.gcm") as project:
        project.add_import(records_of(study), list(study.stored_runs.values()))
    return project.folder


@pytest.fixture(scope="module")
def lines(tmp_path_factory):
    curves, places = [line(100 + n) for n in range(8)], np.linspace(0.3, 0.65, 8)
    marks = [mark(curves, n, "a", place) for n, place in enumerate(places)]
    exact = run_on(curves, np.array([[0, place, 1] for place in places]), name="exact")
    with OpenProject.create(tmp_path_factory.mktemp("checks") / "lines.gcm") as project:
        project.add_import([*shapes(curves), *marks], [exact])
    return project.folder


def run(command, folder, options):
    return CliRunner().invoke(app, [command, str(folder), *options.split()], catch_exceptions=False)


def test_compare_prints_a_verdict_and_the_api_gives_its_json(boxes):
    options = "--against old --protocol voc12 --iou 0.75 --by light"
    text = run("compare", boxes, options).stdout
    assert "new is better than old" in text
    assert "night" in text
    found = Project(boxes).compare(against="old", protocol="voc12", iou=0.75, by="light")
    assert found == json.loads(run("compare", boxes, f"{options} --json").stdout)
    with pytest.raises(StudioError, match="needs two runs"):
        Project(boxes).compare(["old"])


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [
        ("--run old --fail-under 0.9", 3, "is below the limit of 0.9"),
        ("--run new --fail-under 0.1", 0, "is not below"),
        ("--run old --fail-if-worse-than new", 3, "FAILED: old is worse than new"),
        ("--run new --fail-if-worse-than old", 0, "Passed: new is better than old"),
    ],
)
def test_map_fails_a_build(boxes, options, code, words):
    result = run("map", boxes, f"{options} --json")
    assert (result.exit_code, words in result.stderr) == (code, True)
    assert json.loads(result.stdout)["checks"][0]["passed"] == (code == 0)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("--fail-under 35", "between 0 and 1"),
        ("--fail-under nan", "between 0 and 1"),
        ("--fail-if-worse-than new", "with itself"),
        ("--fail-if-worse-than old --where light=night", "too little ground truth"),
    ],
)
def test_a_check_that_cannot_be_made_is_an_error(boxes, options, words):
    with pytest.raises(StudioError, match=words):
        run("map", boxes, f"--run new {options}")


@pytest.mark.parametrize(
    ("options", "code", "words"),
    [  # Eight places 0.05 apart differ by 0.15 on average.
        ("--fail-over 14", 3, "15.0000% of outline, is above"),
        ("--fail-over 16", 0, "is not above"),
        ("--fail-if-worse-than exact", 3, "worse than exact: gcm, in % of outline, +15.0000"),
        ("--run exact --fail-if-worse-than arclength", 0, "exact is better than arclength"),
    ],
)
def test_gcm_fails_a_build(lines, options, code, words):
    result = run("gcm", lines, options)
    assert (result.exit_code, words in result.stderr) == (code, True)
