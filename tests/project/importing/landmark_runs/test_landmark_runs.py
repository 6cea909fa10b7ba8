"""Predicted landmarks become a run, on the right specimens and landmarks, and never marks."""

import json

import numpy as np
import pytest

from gcm_studio.errors import InputError, StudioError
from gcm_studio.formats.format import ChoiceNeeded
from gcm_studio.model.records import RemovedRun
from gcm_studio.model.runs import LandmarkPredictions
from gcm_studio.project.detections.map_summary import summarise_map
from gcm_studio.project.study_summary import name_contents
from gcm_studio.report.study_tables import map_tables

LONG = "shape,landmark,x,y"
TRUE = [(10, 10), (50, 20), (30, 70)]
PREDICTED = [[11, 12], [51, 22], [31, 72]]
NAMES = ("tip", "fin", "eye")


def long(items=("a",), points=TRUE, names=NAMES):
    rows = [f"{i},{n},{x},{y}" for i in items for n, (x, y) in zip(names, points, strict=True)]
    return " / ".join([LONG, *rows])


def tps(points, name="a", more=""):
    rows = " / ".join(f"{x} {y}" for x, y in points)
    return f"LM={len(points)} / {rows} / ID={name}{more}"


def only_run(plan):
    (run,) = plan.runs
    assert isinstance(run, LandmarkPredictions)
    assert run.fault() is None
    return run


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("m.csv", long(points=PREDICTED, names=("LM1", "LM2", "LM3"))),
        ("m.csv", long(points=PREDICTED, names="012")),
        ("m.csv", "shape,point,x,y / a,0,11,12 / a,1,51,22 / a,2,31,72"),
        ("m.csv", "id,X0,X1,X2,Y0,Y1,Y2 / a,11,51,31,12,22,72"),
        ("m.tps", tps(PREDICTED)),
        ("m.nts", "1 1L 6 0 dim=2 / a / 11 12 51 22 31 72"),
    ],
)
@pytest.mark.parametrize("how", [{"run": "m"}, {"marks_are": "predictions"}])
def test_any_format_makes_a_run_and_nothing_else(importer, name, text, how):
    importer(tps(TRUE), "truth.tps")
    plan = importer(text, name, **how)
    run = only_run(plan)
    assert (run.name, run.items, run.points.tolist()) == ("m", ("a",), [PREDICTED])
    assert (plan.records, plan.warnings) == ((), ())
    assert name_contents(importer.study) == {"annotators": ["imported"], "runs": ["m"]}
    assert not importer(text, name, **how).runs
    removed = RemovedRun(run.id)
    assert name_contents(importer.study.with_records({removed.key: removed}))["runs"] == []


@pytest.mark.parametrize(
    "text",
    [
        f"{LONG},confidence / a,fin,,,0.1 / a,tip,1,2,0.9",
        "id,fin_x,fin_y,fin_likelihood,tip_x,tip_y,tip_likelihood / a,,,0.1,1,2,0.9",
    ],
)
def test_names_join_and_missing_stays_missing(importer, text):
    importer(long())
    plan = importer(text, run="m")
    run = only_run(plan)
    assert (run.landmarks, run.found.tolist()) == (("fin", "tip"), [[0, 1]])
    assert run.confidences.tolist() == [[0.1, 0.9]]
    assert plan.warnings == ("table.csv has no predictions of eye.",)


def test_numbered_confidences_follow_their_points(importer):
    importer(tps(TRUE), "truth.tps")
    text = "id,x0,y0,conf0,x1,y1,conf1,x2,y2,conf2 / a,1,2,0.5,3,4,0.6,5,6,0.7"
    assert only_run(importer(text, run="m")).confidences.tolist() == [[0.5, 0.6, 0.7]]


def test_an_order_must_be_confirmed(importer):
    importer(long())
    with pytest.raises(ChoiceNeeded, match=r"LM1 as tip, LM2 as fin.*--by-order"):
        importer(tps(PREDICTED), "m.tps", run="m", y_up=False)
    assert only_run(importer.files("m.tps", run="m", y_up=False, by_order=True)).landmarks == NAMES


def test_another_count_of_numbered_landmarks_is_not_joined_unasked(importer):
    importer(tps(TRUE), "truth.tps")
    with pytest.raises(ChoiceNeeded, match="It has 2 landmarks, and the protocol has 3"):
        importer(tps(PREDICTED[1:]), "m.tps", run="m")


def test_a_specimen_with_too_few_numbered_landmarks_counts_as_missing(importer):
    importer(" / ".join(tps(TRUE, name) for name in "abc"), "truth.tps")
    text = " / ".join([tps(PREDICTED[1:], "a"), tps(PREDICTED, "b"), tps(PREDICTED, "c")])
    assert only_run(importer(text, "m.tps", run="m")).found.sum(axis=1).tolist() == [0, 3, 3]


def test_a_tps_specimen_of_zeros_counts_as_missing(importer):
    importer(" / ".join(tps(TRUE, name) for name in "ab"), "truth.tps")
    run = only_run(importer(f"{tps([(0, 0)] * 3)} / {tps(PREDICTED, 'b')}", "m.tps", run="m"))
    assert dict(zip(run.items, run.found.sum(axis=1), strict=True)) == {"a": 0, "b": 3}


def test_truth_and_predictions_come_together_only_if_they_can_be_told_apart(importer):
    importer.write("truth.csv", long())
    for name in ("preds.csv", "output.csv"):
        importer.write(name, long(points=PREDICTED))
    with pytest.raises(InputError, match="Import the truth first"):
        importer.files("truth.csv", "output.csv", run="m")
    assert only_run(importer.files("preds.csv", "truth.csv", run="m")).points.tolist() == [
        PREDICTED
    ]
    assert {mark.point for mark in importer.study.data("a").marks} == set(TRUE)


def test_the_name_goes_to_detections_where_there_are_some(importer):
    importer.write("marks.csv", long())
    importer.write("found.csv", "image,class,score,xmin,ymin,xmax,ymax / a,cat,0.5,1,1,5,5")
    (run,) = importer.files("marks.csv", "found.csv", run="m").runs
    assert (run.kind, run.name, importer.study.annotators) == ("detections", "m", ["imported"])


def test_several_files_make_one_run(importer):
    importer(long("ab"))
    for name in "ab":
        importer.write(f"folds/{name}.csv", long(name, PREDICTED))
    assert only_run(importer.files("folds", run="m")).items == ("a", "b")


def test_two_annotators_are_no_run(importer):
    importer(long())
    with pytest.raises(InputError, match="comes twice"):
        importer(f"{LONG},annotator / a,tip,1,1,Ann / a,tip,2,2,Bob", run="m")


@pytest.mark.parametrize(
    ("ours", "theirs", "joined"),
    [
        ([r"test\X.jpg"], [r"./test\X.jpg"], [0]),
        (["test/X.jpg", "test/Y.jpg"], ["out/Y.png", "out/Z.png"], [1]),
        (["v1/1.png", "v2/1.png"], [r"C:\p\v2\1.png", r"C:\p\v3\1.png"], [1]),
        (
            ["labeled-data/v/1.png", "labeled-data/v/2.png"],
            ["labeled-data/w/1.png", "v/2.png"],
            [1],
        ),
    ],
)
def test_specimens_join_by_their_paths_and_the_rest_are_named(importer, ours, theirs, joined):
    importer(long(ours))
    plan = importer(long(theirs), run="m")
    assert only_run(plan).items == tuple(list(importer.study.items)[k] for k in joined)
    assert len(plan.warnings) == len(theirs) - len(joined)


def test_where_limits_the_specimens_and_no_match_is_an_error(importer):
    importer(long("ab"))
    importer("shape,split / a,train / b,test", "fields.csv")
    plan = importer(long("ab"), run="m", where=("split=test",))
    assert only_run(plan).items == ("b",)
    assert "outside" in plan.warnings[0]
    with pytest.raises(InputError, match="none of its specimens is in the project"):
        importer(long("z"), run="m")


def test_predictions_count_y_as_their_specimens_do(importer):
    upward = [(x, 100 - y) for x, y in PREDICTED]
    importer(long(names="123"))
    with pytest.raises(InputError, match="--size WxH"):
        importer(tps(upward), "m.tps", run="m")
    assert only_run(importer.files("m.tps", run="m", size=(80, 100))).points.tolist() == [PREDICTED]
    assert "upside down" in importer(long(points=upward, names="123"), run="n").warnings[0]


def test_a_later_truth_is_flipped_to_the_predictions(importer):
    importer(long(points=PREDICTED, names=("LM1", "LM2", "LM3")), run="m")
    assert importer.study.annotators == []
    importer(tps([(x, 100 - y) for x, y in TRUE]), "truth.tps", size=(80, 100))
    assert {mark.point for mark in importer.study.data("a").marks} == set(TRUE)


@pytest.mark.parametrize(("factor", "scale"), [(1, 0.5), (1, 5), (0.5, 1)])
def test_a_scale_converts_only_coordinates_in_other_units(importer, factor, scale):
    importer(tps(TRUE, more=" / SCALE=0.5"), "truth.tps")
    text = tps((np.array(PREDICTED) * factor).tolist(), more=f" / SCALE={scale}")
    assert only_run(importer(text, "m.tps", run="m")).points.tolist() == [PREDICTED]
    assert importer.study.items["a"].scale == 0.5


@pytest.mark.parametrize("keypoints", [["tip", "fin"], []])
@pytest.mark.parametrize("how", [{}, {"run": "results"}])
def test_map_and_report_score_the_boxes_of_coco_keypoint_results(importer, keypoints, how):
    box = {"image_id": 7, "category_id": 3, "bbox": [1, 1, 20, 20]}
    points = {"keypoints": [2, 2, 2, 9, 9, 2]} if keypoints else {}
    truth = {
        "images": [{"id": 7, "file_name": "a.jpg", "width": 50, "height": 50}],
        "categories": [{"id": 3, "name": "fish", "keypoints": keypoints}],
        "annotations": [{"id": 1, **box, **points}],
    }
    importer(json.dumps(truth), "truth.json")
    results = json.dumps([{**box, "score": 0.9, "keypoints": [0] * 6}])
    (run,) = importer(results, "results.json", **how).runs
    summary = summarise_map(importer.study, "results")
    assert summary.map == pytest.approx(1)
    table, _ = map_tables(importer.study.for_task("boxes"), "coco", None)
    reported = {column.title: column.values[0] for column in table.columns}
    assert reported["mAP"] == pytest.approx(1)
    if keypoints:
        assert "boxes only" in reported["Note"]
        assert not run.found.any()
        assert "boxes only" in summary.notes[0]
        assert "landmark-error" in summary.notes[0]


def test_map_points_to_landmark_error_for_a_run_with_no_boxes(importer):
    importer(long())
    importer(long(), run="m")
    with pytest.raises(StudioError, match="Use landmark-error"):
        summarise_map(importer.study, "m")


def test_a_tps_line_in_quotes_is_read(importer):
    importer('LM=1 / 1 2 / "IMAGE=test\\a (1).jpg" / ID=0', "ml-morph.tps")
    assert [item.name for item in importer.study.items.values()] == ["a (1).jpg"]
