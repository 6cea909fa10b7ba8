import numpy as np
import pytest
from PIL import Image
from typer.testing import CliRunner

from gcm_studio import Project, StudioError
from gcm_studio.cli.registry import app
from gcm_studio.model.records import BoxClass, Item
from gcm_studio.model.runs import Detections
from gcm_studio.project.detections.class_mapping import classes_of
from gcm_studio.project.models import running
from gcm_studio.project.open_project import OpenProject
from tests.support.stand_in_hub import StandInHub, write_model

NAMES = {0: "N/A", 1: "bird", 2: "boat", 3: "kite"}
FOUND = [
    [0.1, 0.2, 0.5, 1.3, 0.9, 1],
    [0.0, 0.0, 0.5, 0.5, 0.8, 2],
    [0.0, 0.0, 0.5, 0.5, 0.7, 3],
    [0.0, 0.0, 0.5, 0.5, 0.01, 1],
    [0.0, 0.0, 0.5, 0.5, 0.9, 0],
    [1.1, 0.0, 1.2, 0.5, 0.9, 1],
]


@pytest.fixture
def model(monkeypatch, tmp_path):
    def call(function, *_, **__):
        return NAMES if function.endswith(":load") else np.float32(FOUND)

    StandInHub(monkeypatch, tmp_path / "hub")
    monkeypatch.setattr(running.worker, "call", call)
    return write_model(tmp_path / "net")


def project_with(tmp_path, *records):
    Image.new("RGB", (100, 50)).save(tmp_path / "a.png")
    with OpenProject.create(tmp_path / "p.gcm") as project:
        project.add_import([Item("a", "a", image="../a.png"), *records])
    return Project(tmp_path / "p.gcm")


def stored(project):
    with OpenProject.open(project.folder) as opened:
        study = opened.study
    (run,) = study.runs(Detections).values()
    ids = classes_of(study, run)
    return run, {label: study.classes[id_].name for label, id_ in ids.items() if id_}


def test_boxes_are_in_each_items_coordinates_and_an_empty_project_gains_the_classes(
    tmp_path, model
):
    upward = Item("b", "b", image="../a.png", width=200, height=100, y_up=True)
    project = project_with(tmp_path, upward, Item("c", "lost", image="../lost.png"))
    with pytest.warns(UserWarning, match="1 image could not be read: lost"):
        assert project.detect(model) == "net"
    run, classes = stored(project)
    assert classes == {"bird": "bird", "boat": "boat", "kite": "kite"}
    assert (run.listed, len(run.scores)) == (("a", "b"), 6)
    birds = run.corners[run.label_index == run.labels.index("bird")]
    assert birds == pytest.approx(np.array([[10, 10, 50, 50], [20, 0, 100, 80]]), abs=1e-4)


def test_the_command_maps_classes_and_names_those_left_over(tmp_path, model):
    project = project_with(tmp_path, BoxClass("1", "Boat", 0))
    words = ["detect", str(project.folder), str(model), "--class", "Bird = gull", "--run", "r"]
    result = CliRunner().invoke(app, words, catch_exceptions=False)
    assert result.stdout == "Stored 3 detections on 1 image as the run 'r'.\n"
    assert "no class for kite (1)" in result.stderr
    assert stored(project)[1] == {"bird": "gull", "boat": "Boat"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"classes": {"birds": "gull"}}, "Did you mean bird"),
        ({"classes": {"bird": " "}}, "needs a name"),
        ({"classes": ["bird"]}, "a mapping"),
        ({"least_score": 50}, "between 0 and 1"),
    ],
)
def test_bad_options_change_nothing(tmp_path, model, options, message):
    project = project_with(tmp_path)
    before = project.info()
    with pytest.raises(StudioError, match=message):
        project.detect(model, **options)
    assert project.info() == before
