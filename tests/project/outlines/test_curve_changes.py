import numpy as np
import pytest

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import (
    Item,
    ItemCurve,
    Landmark,
    LandmarkCorrection,
    LandmarkMark,
    Orientation,
)
from gcm_studio.model.runs import Correspondence
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.runs import coverage, find_run
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.outlines.changes import rename_curve, set_curves
from gcm_studio.project.outlines.impact import consequences
from tests.support.landmark_studies import line, shapes

SQUARE = Curve([[0, 0], [100, 0], [100, 100], [0, 100]], closed=True)
# Its top is 4 higher, and it starts elsewhere and runs the other way.
TALLER = Curve([[100, 100], [100, -4], [0, -4], [0, 100]], closed=True)


@pytest.fixture
def project(tmp_path):
    records = [Landmark(name, name, k, "outline") for k, name in enumerate(("top", "base"))]
    for item in "abc":
        records += [Item(item, item), ItemCurve(item, "outline", SQUARE)]
    for who, x in (("ann", 40.0), ("bob", 60.0)):
        records.append(LandmarkMark("a", who, "top", x, 0.0, x / 400, SQUARE.version))
        records.append(LandmarkMark("a", who, "base", 50.0, 100.0, 0.625, SQUARE.version))
    records.append(LandmarkCorrection("b", "top", "override", "cy", x=30.0, y=0.0))
    records.append(Orientation("b", "outline", SQUARE.version, start=0.5))
    run = Correspondence(
        name="old",
        items=("a", "b"),
        curve_versions=(SQUARE.version,) * 2,
        positions=np.tile([0, 0.25, 0.5, 0.75], (2, 1)),
    )
    with OpenProject.create(tmp_path / "study.gcm") as opened:
        opened.add_import(records, [run])
        yield opened


def test_everyones_marks_go_to_their_nearest_places_and_undo_brings_the_run_back(project):
    change = set_curves(project.study, "a", "pull", {"outline": TALLER})
    assert consequences(project.study, change).lines == [
        "2 marks by ann, bob will move to the nearest place on the new curve, "
        "by up to 4 units: top.",
        "1 run will be out of date: old.",
    ]
    project.apply(change)
    truth = landmark_truth(project.study)
    assert [*truth.x[0], *truth.y[0]] == pytest.approx([50, 50, -4, 100])
    assert coverage(project.study, find_run(project.study, "old")).out_of_date == ("a",)
    project.undo()
    assert landmark_truth(project.study).y[0, 0] == 0
    assert coverage(project.study, find_run(project.study, "old")).out_of_date == ()


def test_an_override_stays_and_a_fixed_orientation_is_named(project):
    change = set_curves(project.study, "b", "pull", {"outline": TALLER})
    _, oriented = consequences(project.study, change).lines
    assert "orientation" in oriented
    before = landmark_truth(project.study).y[1, 0]
    project.apply(change)
    assert landmark_truth(project.study).y[1, 0] == before


def test_opening_a_marked_curve_warns_and_an_unmarked_one_does_not(project):
    opened = {"outline": Curve(SQUARE.path, closed=False)}
    marked, unmarked = (
        consequences(project.study, set_curves(project.study, item, "cut", opened)).lines
        for item in "ac"
    )
    assert marked[0] == "While it is open and most others are closed, gcm will leave it out."
    assert unmarked == []


def test_a_retired_landmark_follows_its_curve_to_a_new_name():
    study = Study.of([*shapes([line(1)]), Landmark("old", "old", 1, "outline", retired=True)])
    put = rename_curve(study, ["s0"], "outline", "rim").put
    landmarks = [one for one in put if isinstance(one, Landmark)]
    assert {one.id: one.curve for one in landmarks} == {"tip": "rim", "old": "rim"}
