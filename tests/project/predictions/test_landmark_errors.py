"""The figures of a run of landmarks, against hand calculations."""

import json
from dataclasses import replace

import numpy as np
import pytest

from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Item, ItemCurve, ItemField, Landmark, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.predictions.errors import ErrorUnit, landmark_errors
from gcm_studio.project.predictions.sigmas import given_sigmas, measured_sigmas, write_sigmas
from gcm_studio.report.landmark_error_tables import error_tables
from gcm_studio.report.tables import table_text
from tests.project.predictions.test_pairing import PROTOCOL, SHAPE, at, marks, run_of, tray

NAMES = "wxyz"
APART = np.array([[2.0, 0.0], [2.0, 0.0], [0.0, 1.0], [0.0, 1.0]])  # either way from the mean


@pytest.fixture
def scored():
    items = [Item("x", "x", 0, scale=0.5), Item("y", "y", 1)]
    fields = [ItemField("x", "sex", "f"), ItemField("y", "sex", "m")]
    study = Study.of([*PROTOCOL, *items, *fields, *marks("x", SHAPE), *marks("y", 2 * SHAPE)])
    offsets = np.array([[[3, 4], [0, 1], [np.nan, np.nan]], [[0, 0], [6, 8], [0, 4]]])
    return study, run_of([("x", SHAPE + offsets[0]), ("y", 2 * SHAPE + offsets[1])])


def test_a_missing_landmark_fails_at_every_distance_and_is_in_no_mean(scored):
    errors = landmark_errors(*scored)
    found = errors.as_json()
    assert (found["mean"], found["median"], found["points"], found["missing"]) == (4, 4, 5, 1)
    assert found["within"] == pytest.approx({"2": 2 / 6, "5": 4 / 6, "10": 5 / 6, "20": 5 / 6})
    assert errors.curve(ErrorUnit.OWN, "c")[1][-1] == 0.5


def test_mm_cover_the_scaled_specimens_and_size_is_the_span(scored):
    found = landmark_errors(*scored).as_json()
    assert (found["mm"]["mean"], found["mm"]["within"]["4"]) == (1.5, 2 / 3)
    assert found["percent_of_size"]["mean"] == pytest.approx((10 + 2 + 0 + 10 + 4) / 5)
    assert "Errors in mm leave out 1 specimen with no scale." in found["remarks"]


def test_a_row_of_a_field_equals_the_score_of_its_subset(scored):
    study, run = scored
    sigmas = given_sigmas(study, 0.05)
    rows = landmark_errors(study, run, sigmas, by="Sex").by_value
    alone = landmark_errors(study.subset(["y"]), run, sigmas).overall
    assert (rows["m"].errors, rows["m"].oks) == (alone.errors, alone.oks)
    assert rows["f"].errors[ErrorUnit.OWN].mean == 3


def test_with_one_annotator_there_are_reasons_and_no_figures(scored):
    found = landmark_errors(*scored).as_json()
    assert (found["oks_map"], found["sds"], found["sigmas"]) == (None, None, None)
    assert "marked twice" in found["oks_reason"]
    assert "marked twice" in found["sd_reason"]


def test_a_tray_past_cocos_limit_is_scored_whole_but_its_oks_map_is_explained():
    shapes = [at(100 * n, 0) for n in range(25)]
    study = tray(*shapes)
    run = run_of([("tray", shape) for shape in shapes])
    errors = landmark_errors(study, run, given_sigmas(study, 0.05))
    assert (errors.overall.points, errors.overall.oks["AR"]) == (75, pytest.approx(0.8))
    assert "OKS mAP cannot reach 1" in errors.remarks[0]


def marked_twice(frames, **second):
    """In the common frame, the pooled variances are 4 in x and 1 in y."""
    records = [*PROTOCOL, *(Item(name, name) for name in NAMES)]
    for name, apart, frame in zip(NAMES, APART, frames, strict=True):
        records += marks(name, (SHAPE + apart) @ frame)
        records += marks(name, (SHAPE - apart) @ frame, **second)
    rows = [(name, (at(6, 4)) @ frame) for name, frame in zip(NAMES, frames, strict=True)]
    return Study.of(records), run_of(rows)


@pytest.mark.parametrize(
    ("second", "basis"),
    [({"annotator": "Bo"}, "inter-observer"), ({"repeat": 2}, "intra-observer")],
)
def test_sds_are_pooled_over_turned_and_mirrored_specimens(second, basis):
    frames = [np.eye(2), [[0, 1], [-1, 0]], [[0.6, 0.8], [0.8, -0.6]], [[-1, 0], [0, 1]]]
    errors = landmark_errors(*marked_twice(np.array(frames), **second))
    assert errors.distances[ErrorUnit.SD] == pytest.approx(np.full((4, 3), 5.0))
    assert errors.sd_basis == basis


def test_on_a_curve_the_error_runs_along_it_and_past_its_start():
    square = Curve([[0, 0], [100, 0], [100, 100], [0, 100]], closed=True)
    records = [Landmark("a", "a", curve="outline")]
    for name in NAMES:
        records += [Item(name, name), ItemCurve(name, "outline", square)]
        records += [LandmarkMark(name, who, "a", x, 0.0) for who, x in (("Ann", 1.0), ("Bo", 3.0))]
    run = run_of([(name, at(-1, 4)) for name in NAMES])
    found = landmark_errors(Study.of(records), run).distances[ErrorUnit.SD]
    assert found == pytest.approx(np.full((4, 1), 6 / np.sqrt(2)))


@pytest.mark.parametrize("name", ["sigmas.json", "sigmas.csv"])
def test_measured_sigmas_follow_cocos_definition_and_can_be_read_back(tmp_path, name):
    study, run = marked_twice([np.eye(2)] * 4, annotator="Bo")
    sigmas = measured_sigmas(study)
    assert list(sigmas.values.values()) == pytest.approx([np.sqrt((16 + 4) / 2 / 1200)] * 3)
    assert landmark_errors(study, run).sigmas == sigmas
    write_sigmas(study, sigmas, tmp_path / name)
    assert given_sigmas(study, str(tmp_path / name)).values == sigmas.values


@pytest.mark.parametrize(
    "text",
    [
        "[.1, .2, .3]",
        "0,1; 0,2; 0,3",
        "0.1\r\n0.2\r\n0.3\r\n",
        "\ufeffLandmark;Sigma\r\nC;0,3\r\na;0,1\r\nb;0,2\r\n",
        "a\t0.1\nb\t0.2\nc\t0.3",
        '{"c": 0.3, "b": 0.2, "a": 0.1}',
        '{"sigmas": [0.1, 0.2, 0.3]}',
    ],
)
def test_sigmas_are_read_as_users_save_them(scored, tmp_path, text):
    (tmp_path / "s.txt").write_bytes(text.encode())
    assert given_sigmas(scored[0], tmp_path / "s.txt").values == {"a": 0.1, "b": 0.2, "c": 0.3}


@pytest.mark.parametrize(
    ("choice", "cause"),
    [
        ("0.1,0.2", "2 sigmas for 3 landmarks"),
        ("0", "above 0"),
        ([0.1, float("nan"), 26], "that of b, c"),
        ("coco", "17 landmarks"),
        ("measured", "marked twice"),
        ("absent.json", "no file"),
        ("x" * 300, "no file"),
    ],
)
def test_unusable_sigmas_are_refused_with_the_cause(scored, choice, cause):
    with pytest.raises(StudioError, match=cause):
        given_sigmas(scored[0], choice)


@pytest.mark.parametrize("lacking", ["items", "landmarks", "marks", "rows", "points"])
def test_too_little_data_gives_no_figure_and_no_error(lacking):
    study, run = marked_twice([np.eye(2)] * 4, annotator="Bo")
    study, run = {
        "items": (Study(), run),
        "landmarks": (study, replace(run, landmarks=tuple("def"))),
        "marks": (Study.of([*PROTOCOL, Item("x", "x")]), run),
        "rows": (study, run.without(NAMES)),
        "points": (study, replace(run, found=0 * run.found)),
    }[lacking]
    errors = landmark_errors(study, run)
    found = json.loads(json.dumps(errors.as_json(), allow_nan=False))
    assert (found["mean"], found["missing"]) == (None, 12 if lacking == "points" else 0)
    assert all(table_text(table, 5) for table in error_tables(errors))
