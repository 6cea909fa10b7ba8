import json
from dataclasses import replace

import numpy as np
import pytest

from gcm_studio import Project, StudioError
from gcm_studio.correspondence.method import Options
from gcm_studio.correspondence.registry import method_named
from gcm_studio.model.records import Annotator, ItemCurve, LandmarkCorrection
from gcm_studio.model.runs import Correspondence
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.corresponding import Request, correspond, remarks_on
from gcm_studio.project.correspondences.runs import find_run, with_mirroring
from gcm_studio.project.correspondences.user_method import own_method
from gcm_studio.project.gcm.summary import gcm_summary
from gcm_studio.project.open_project import OpenProject
from tests.support.cornered_shapes import cornered
from tests.support.landmark_studies import blob, changed, line, mark, run_on, shapes

LINES = [line(100)] * 4
PLACES = [0.25, 0.5, 0.5, 0.75]
RECORDS = [
    *shapes(LINES),
    *(mark(LINES, k, "a", place) for k, place in enumerate(PLACES)),
    *(mark(LINES, k, "b", PLACES[k]) for k in (0, 1)),
]
STUDY = Study.of(RECORDS)
UNCHANGED = own_method(lambda curves, closed, start: start)


@pytest.fixture
def project(tmp_path):
    with OpenProject.create(tmp_path / "p.gcm") as opened:
        opened.add_import(RECORDS)
    return Project(tmp_path / "p.gcm")


def test_a_run_from_some_shapes_marks_is_also_scored_on_the_others():
    run = correspond(STUDY, Request(method_named("handmade"), annotator="b"))
    study = STUDY.with_runs([run])
    found = gcm_summary(study, "handmade")
    assert found["seeds"] == ["shape 0", "shape 1"]
    assert "marks on 2 specimens" in found["notes"][0]
    fair = found["without_seeds"]
    assert (fair["shapes"], fair["terms"]) == (2, 2)
    assert (fair["geodesic"], fair["percent_of_arclength"]) == pytest.approx((25, 100))
    uncounted = gcm_summary(changed(study, [Annotator("b", counted=False)]), "handmade")
    assert (uncounted["seeds"], uncounted["without_seeds"], uncounted["notes"]) == ([], None, [])


def test_a_refined_run_remembers_the_marks_behind_its_start():
    start = run_on(LINES, [[0, 0.1, 1]] * 4, used_items=("s1",), used_annotators=("b",))
    run = correspond(STUDY.with_runs([start]), Request(UNCHANGED, start_from="given"))
    assert run.positions.tolist() == start.positions.tolist()
    assert (run.used_items, run.used_annotators) == (("s1",), ("b",))
    assert json.loads(run.options)["start_from"] == "given"


def test_a_start_that_lacks_a_shape_is_refused():
    study = STUDY.with_runs([run_on(LINES[:3], [[0, 1]] * 3)])
    with pytest.raises(StudioError, match="lacks “shape 3”"):
        correspond(study, Request(UNCHANGED, start_from="given"))


def test_one_specimen_is_not_enough():
    with pytest.raises(StudioError, match="needs two specimens"):
        correspond(Study.of(shapes(LINES[:1])), Request(UNCHANGED))


def test_the_user_is_told_of_shapes_left_out_and_of_another_curves_run():
    ring = ItemCurve("s0", "outline", blob(np.random.default_rng(0), closed=True))
    study = changed(STUDY, [ring]).with_runs([run_on(LINES, [[0, 1]] * 4, curve="vein")])
    left_out, replaced = remarks_on(study, correspond(study, Request(UNCHANGED, "given")))
    assert "left out: 1" in left_out
    assert "on the curve “vein”" in replaced


def test_a_watcher_sees_each_iteration_and_can_stop_the_work():
    def stop(_share, so_far):
        if so_far is not None:
            raise InterruptedError(so_far.positions.shape)

    with pytest.raises(InterruptedError, match=r"\(4, 16\)"):
        correspond(STUDY, Request(method_named("elastic"), options=Options(points=16)), stop)


@pytest.mark.parametrize("as_points", [False, True])
def test_a_users_function_is_stored_under_its_name_and_scored(project, as_points):
    def mine(curves, closed, start):
        assert (curves[0].tolist(), closed, start.shape) == ([[0, 0], [100, 0]], False, (4, 8))
        curves[0][:] = 7  # its own copy
        rows = [[0, place, 1] for place in PLACES]
        return [[(100 * p, 3) for p in row] for row in rows] if as_points else rows

    assert project.correspond(mine, points=np.int64(8)) == "mine"
    assert project.gcm("mine")["percent_of_arclength"] == 0


@pytest.mark.parametrize(
    ("result", "cause"),
    [
        (None, "4 rows"),
        ("text", "4 rows"),
        ({"a": 1}, "4 rows"),
        ([[0, 1]] * 3, "4 rows"),
        ([[0, 1]] * 3 + [[0, 0.5, 1]], "4 rows"),
        ([[0, 1j]] * 4, "4 rows"),
        (np.zeros((4, 5, 3)), "4 rows"),
        (np.zeros((4, 0, 2)), "fewer than two"),
        ([[0, 50, 100]] * 4, "from 0 to 1"),
        ([[0, 1], [0, np.nan], [0, 1], [0, 1]], "“shape 1”.*not a finite"),
        (np.full((4, 3, 2), np.nan), "“shape 0”.*not a finite"),
        ([[0, 0.5, 1]] * 3 + [[0, 0.6, 0.4]], "“shape 3”.*doubles back"),
        ([[0.5, 0.5]] * 4, "in one place"),
    ],
)
def test_rubbish_from_a_function_is_refused_and_nothing_is_stored(project, result, cause):
    with pytest.raises(StudioError, match=cause):
        project.correspond(lambda *_: result)
    assert project.info()["runs"] == 0


def test_a_functions_own_error_reaches_its_author(project):
    with pytest.raises(ZeroDivisionError):
        project.correspond(lambda *_: 1 / 0)


def test_a_named_method_takes_whole_numbers_and_warns_of_one_that_it_ignores(project):
    with pytest.raises(StudioError, match="points must be a whole number"):
        project.correspond(points=64.5)
    with pytest.warns(UserWarning, match="does not use the number of nodes"):
        assert project.correspond("handmade", nodes=3, points=9) == "handmade"
    with OpenProject.open(project.folder) as opened:
        assert opened.study.runs(Correspondence)["handmade"].positions.shape == (4, 9)


def test_handmade_follows_an_annotators_mark_and_not_a_reviewers_place():
    study = changed(STUDY, [LandmarkCorrection("s0", "tip", "override", "rev", x=90.0, y=0.0)])
    request = Request(method_named("handmade"), options=Options(points=5), annotator="a")
    assert correspond(study, request).positions[0].tolist() == [0, 0.125, 0.25, 0.625, 1]
    assert 0.9 in correspond(study, replace(request, annotator=None)).positions[0]


@pytest.mark.parametrize("closed", [False, True])
def test_a_run_from_a_file_knows_its_mirror_images(tmp_path, closed):
    with OpenProject.create(tmp_path / "p.gcm") as opened:
        opened.add_import(shapes(cornered(7, closed=closed, mirrored=[1, 4])[0]))
    project = Project(tmp_path / "p.gcm")
    with pytest.warns(UserWarning, match="2 mirror images, not reflected: shape 1, shape 4"):
        project.export(tmp_path / "run.csv", run="arclength")
    project.import_files(tmp_path / "run.csv", run="again")
    with OpenProject.open(project.folder) as opened:
        assert opened.study.runs(Correspondence)["again"].mirrored == ("s1", "s4")


def test_a_mirror_image_that_a_run_read_as_it_lies_is_not_flipped():
    curves = cornered(7, closed=True, mirrored=[1, 4])[0]
    study = Study.of(shapes(curves))
    positions = find_run(study, "arclength").positions.copy()
    positions[4] = positions[4, ::-1]
    assert with_mirroring(study, run_on(curves, positions)).mirrored == ("s1",)
