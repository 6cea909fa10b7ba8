from dataclasses import replace

import numpy as np
import pytest
from typer.testing import CliRunner

from gcm_studio import Project, StudioError
from gcm_studio.cli.registry import app
from gcm_studio.metrics.detections.ap_metrics import Scoring
from gcm_studio.model.records import BoxClass, Item
from gcm_studio.project.detections.scores import BoxScorer
from gcm_studio.project.open_project import OpenProject
from tests.support.box_studies import A, B, run_of


@pytest.fixture
def project(tmp_path):
    run = run_of((A, 0.9), (B, 0.6), (B, 0.2))
    run = replace(run, labels=("kitten", "kite", "emu"), label_index=np.arange(3))
    with OpenProject.create(tmp_path / "study.gcm") as opened:
        opened.add_import([Item("a", "a"), BoxClass("cat", "cat")], [run])
    return Project(tmp_path / "study.gcm")


def test_the_command_and_python_add_to_one_mapping(project):
    words = ["map-classes", str(project.folder), "--class", "Kitten=Cat", "--leave-out", "kite"]
    lines = CliRunner().invoke(app, words).stdout.splitlines()
    assert lines == ["kitten: cat", "kite: (not counted)", "emu: (not counted)"]
    assert project.map_classes({"emu": "bird"}) == {"kitten": "cat", "kite": None, "emu": "bird"}
    assert project.map_classes({"emu": "cat"}) == {"kitten": "cat", "kite": None, "emu": "cat"}


@pytest.mark.parametrize(
    ("classes", "message"), [({"kiten": "cat"}, "Did you mean kitten"), ({"kite": " "}, "a name")]
)
def test_a_bad_mapping_changes_nothing(project, classes, message):
    with pytest.raises(StudioError, match=message):
        project.map_classes({"emu": "cat", **classes})
    assert project.map_classes() == {"kitten": None, "kite": None, "emu": None}


def test_a_class_that_is_left_out_is_not_called_unknown(project):
    project.map_classes({"kite": None, "kitten": "cat"})
    with OpenProject.open(project.folder) as opened:
        study = opened.study
    (run,) = study.stored_runs.values()
    notes = BoxScorer().score(study, run, Scoring()).notes()
    assert "Not scored: 1 detection with an unknown class (emu)." in notes
    assert "Not scored: 1 detection whose class was left out (kite)." in notes
