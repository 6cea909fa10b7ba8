import pytest

from gcm_studio.metrics.detections.ap_metrics import ApMetric, Scoring
from gcm_studio.model.records import ItemField
from gcm_studio.model.runs import Detections
from gcm_studio.project.detections.error_analysis.summary import summarise_audit
from gcm_studio.project.detections.map_summary import summarise_by, summarise_map
from gcm_studio.project.detections.scores import BoxScorer, score_boxes
from gcm_studio.project.items.subsets import as_chosen, subset_where
from tests.support.data_sets import image, write, yolo_run, yolo_set


@pytest.fixture
def data_set(importer, tmp_path):
    importer.files(yolo_set(tmp_path / "set", {"train": "abcd", "val": "wxyz"}))
    return importer


def voc(study):
    return summarise_map(study, protocol="voc12")


def test_a_run_is_scored_on_its_split_with_misses_where_it_found_nothing(data_set, tmp_path):
    data_set.files(yolo_run(tmp_path / "run", "wxy"))
    summary = voc(data_set.study)
    assert (summary.map, summary.images) == (0.75, 4)
    assert summary.notes == ["Scored on what the run covers, split=val: 4 of 8 images."]


def test_a_chosen_subset_overrides_what_the_run_covers(data_set, tmp_path):
    data_set.files(yolo_run(tmp_path / "run", "wxyz"))
    study = data_set.study
    assert voc(subset_where(study, "split=train")).map == 0
    for everything in (as_chosen(study), subset_where(study, {"split": ["train", "val"]})):
        assert voc(everything).map == 0.5
        assert "4 other images count as missed" in voc(everything).notes[-1]


def test_a_project_with_no_split_field_goes_by_its_images_folders(data_set, tmp_path):
    data_set.files(yolo_run(tmp_path / "run", "wxyz"))
    study = data_set.study
    bare = study.with_records({("field", item, "split"): None for item in study.items})
    assert (bare.field_names, voc(bare).map) == ([], 1)
    assert voc(subset_where(bare, "split=train")).images == 4


@pytest.mark.parametrize(("sign", "expected"), [("none", 0.25), ("empty", 0.5), ("copy", 0.5)])
def test_with_no_splits_a_folder_covers_the_images_it_lists(importer, tmp_path, sign, expected):
    run = yolo_run(tmp_path / "predict/labels", "a")
    if sign == "empty":
        write(run / "b.txt")
    if sign == "copy":
        image(run.parent / "b.jpg")
    importer.files(yolo_set(tmp_path / "set", {"all": "abcd"}), run)
    assert voc(importer.study).map == expected


def test_the_subset_named_on_import_is_covered_and_rows_stay_within_it(data_set, tmp_path):
    data_set("image,site,lit / a,n,day / w,n,day / x,n,night / y,s,day")
    data_set.files(yolo_run(tmp_path / "run", "w"), where=("site=n",))
    assert voc(data_set.study).map == pytest.approx(1 / 3)
    rows = summarise_by(data_set.study, "lit", None, "voc12", None)
    assert {value: row.map for value, row in rows.items()} == {"day": 0.5, "night": 0}


def test_two_runs_are_compared_on_the_images_of_the_first(data_set, tmp_path):
    data_set.files(yolo_run(tmp_path / "one", "wxyz"), yolo_run(tmp_path / "two", "abwx"))
    summary = summarise_audit(data_set.study, "one", "voc12", against="two")
    assert summary.comparison.map == [1, 0.5]
    assert summary.comparison.found_only == {"cat": [2, 0]}


def test_the_live_score_follows_edits_of_boxes_and_splits(data_set, tmp_path):
    data_set.files(yolo_run(tmp_path / "run", "wxy"))
    study, scorer, scoring = data_set.study, BoxScorer(), Scoring(ApMetric.VOC12)
    run = study.runs(Detections)["run"]
    first, moved = scorer.score(study, run, scoring), ItemField("b.png", "split", "val")
    study = study.with_records({study.data("a.png").boxes[0].key: None})
    assert scorer.score(study, run, scoring).per_class["cat"] is first.per_class["cat"]
    for edit, expected in (
        ({study.data("z.png").boxes[0].key: None}, 1),
        ({moved.key: moved}, 0.75),
    ):
        study = study.with_records(edit)
        assert scorer.score(study, run, scoring).map == expected
        assert score_boxes(study, run, scoring).map == expected
