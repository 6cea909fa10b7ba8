import json

import numpy as np
import pytest
from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.review.outliers.finder import OutlierFinder
from gcm_studio.project.samples.catalogue import find_sample, sample_project
from tests.support.planted_errors import rates


@pytest.mark.slow
@pytest.mark.parametrize("on_curve", [True, False])
@pytest.mark.parametrize("annotators", [1, 2, 3, 11])
def test_planted_errors_are_flagged_and_clean_marks_are_not(annotators, on_curve):
    caught, false = rates(range(100, 108 if annotators < 4 else 101), annotators, on_curve=on_curve)
    assert caught >= 0.95
    assert false <= 0.02


def test_a_bump_that_slides_along_a_rigid_box_is_no_outlier():
    with OpenProject.open(sample_project(find_sample("box-bumps"))) as project:
        assert OutlierFinder().find(project.study) == []


def test_the_queue_holds_every_fish_mark_a_quarter_of_a_length_out(real_data, tmp_path):
    source, project = real_data / "observers/fish_observers/landmarks.csv", str(tmp_path / "f.gcm")
    CliRunner().invoke(app, ["import", project, str(source)])
    found = json.loads(CliRunner().invoke(app, ["suspects", project, "--json"]).stdout)["suspects"]
    queue = {(s["item"], s["annotator"], name) for s in found for name in s["landmarks"]}
    rows, far = np.loadtxt(source, str, delimiter=",", skiprows=1), set()
    for fish in set(rows[:, 0]):
        own = rows[rows[:, 0] == fish]
        points = own[:, 3:].astype(float)
        medians = np.array([np.median(points[own[:, 2] == name], axis=0) for name in own[:, 2]])
        out = np.hypot(*(points - medians).T) > np.ptp(medians[:, 0]) / 4
        far |= set(map(tuple, own[out, :3].tolist()))
    assert far
    assert far <= queue
