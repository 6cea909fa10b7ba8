"""What YOLO's predict, track and val commands write."""

import json

import pytest
from PIL import Image

from gcm_studio import Project
from gcm_studio.formats.format import ChoiceNeeded
from gcm_studio.model.runs import Detections

SIZE = (100, 50)
BOX, CORNERS = "0.5 0.5 0.5 0.2", [25, 20, 75, 30]
POLYGON = "0.25 0.4 0.75 0.5 0.5 0.6"


@pytest.fixture
def truth(importer):
    importer.write("set/data.yaml", "names: [cat, dog, fox]")
    importer.write("set/labels/a.txt", f"0 {BOX} / 1 0.1 0.1 0.2 0.2")
    importer.files("set", size=SIZE)
    return importer


@pytest.mark.parametrize(
    "endings",
    [
        [f"{BOX} 0.9 1"],
        [f"{BOX} 0.9 2"],
        [f"{BOX} 0.9 17", f"{BOX} 0.9"],
        [f"{BOX} 0.9 -1"],
        [f"{POLYGON} 0.9 41", f"{POLYGON} 0.5 0.5 0.9 1"],
    ],
)
def test_a_track_id_after_the_score_is_named_and_skipped(truth, endings):
    plan = truth(" / ".join(f"0 {ending}" for ending in endings), "model/a.txt")
    (run,) = plan.runs
    assert run.corners.tolist() == [CORNERS] * len(endings)
    assert run.scores.tolist() == [0.9] * len(endings)
    assert any("track's id" in line for line in plan.warnings)
    assert not plan.records


def test_tracked_poses_are_a_run(truth):
    (run,) = truth(f"0 {BOX} 0.1 0.1 0.8 0.2 0.2 0.7 0.9 5", "runs/pose/track/labels/a.txt").runs
    assert (run.corners.tolist(), run.scores.tolist()) == ([CORNERS], [0.9])


def test_a_triangle_that_ends_on_the_bottom_edge_is_no_track(importer):
    importer("0 0.1 0.1 0.5 0.1 0.3 1", "a.txt", size=SIZE)
    (box,) = importer.study.data("a").boxes
    assert (box.xmin, box.ymin, box.xmax, box.ymax) == (10, 5, 50, 50)


@pytest.mark.parametrize(
    ("name", "ending"), [("runs/detect/exp2/labels/a.txt", ""), ("model/a.txt", " 7")]
)
def test_predictions_with_no_scores_never_replace_the_truth(truth, name, ending):
    with pytest.raises(ChoiceNeeded, match="predictions"):
        truth(f"0 0.5 0.5 0.5 0.25{ending}", name)
    plan = truth.files(name, marks_are="predictions")
    assert (len(plan.runs), plan.records) == (1, ())


def classes_of(importer, numbers, image_id="a"):
    boxes = ([25, 20, 50, 10], [0, 0, 20, 10], [80, 40, 5, 5])
    results = [
        {"image_id": image_id, "category_id": number, "bbox": box, "score": 0.9}
        for number, box in zip(numbers, boxes, strict=False)
    ]
    importer(json.dumps(results), "predictions.json")
    run = importer.study.runs(Detections)["predictions"]
    return [run.labels[place] for place in run.label_index]


@pytest.mark.parametrize("numbers", [(1, 2, 3), (1, 2), (0, 1, 2), (0, 1)])
def test_results_may_count_classes_from_0_or_from_1(truth, numbers):
    assert classes_of(truth, numbers) == ["cat", "dog", "fox"][: len(numbers)]


def test_a_wrong_class_stays_wrong(truth):
    assert classes_of(truth, (1, 1)) == ["dog", "dog"]


def test_results_of_a_model_that_was_trained_on_our_export_join(importer):
    importer("image,class,xmin,ymin,xmax,ymax / a,yak,25,20,75,30 / a,ant,0,0,20,10")
    assert classes_of(importer, (1, 2)) == ["yak", "ant"]


@pytest.mark.parametrize(("name", "image_id"), [("000139.jpg", 139), ("0001.jpg", 1)])
def test_a_stem_of_digits_is_found_without_its_zeros(importer, name, image_id):
    importer(f"image,class,xmin,ymin,xmax,ymax / 0000.jpg,cat,1,1,2,2 / {name},cat,25,20,75,30")
    assert classes_of(importer, (1,), image_id) == ["cat"]
    assert importer.study.runs(Detections)["predictions"].items == (name,)


def test_results_on_a_coco_truth_go_by_its_ids(importer):
    data = {
        "images": [{"id": 5, "file_name": "a.jpg"}],
        "categories": [{"id": 0, "name": "cat"}, {"id": 1, "name": "dog"}],
        "annotations": [{"image_id": 5, "category_id": 0, "bbox": [25, 20, 50, 10]}],
    }
    importer(json.dumps(data), "truth.json")
    assert classes_of(importer, (1,), image_id=5) == ["dog"]
    assert classes_of(importer, (1,), image_id="a") == ["cat"]


@pytest.mark.parametrize(
    ("number", "message", "ap"), [(1, "0 is pear, 1 is fig", 1), (2, "Nothing names", 0)]
)
def test_numbers_are_those_of_the_export_if_the_truth_had_only_names(tmp_path, number, message, ap):
    Image.new("RGB", (100, 100)).save(tmp_path / "a.png")
    truth = "image,class,xmin,ymin,xmax,ymax\na.png,pear,0,0,10,10\na.png,fig,40,40,60,60\n"
    (tmp_path / "truth.csv").write_text(truth)
    project = Project(tmp_path / "study.gcm")
    project.import_files(tmp_path / "a.png", tmp_path / "truth.csv")
    labels = tmp_path / "predict" / "labels"
    labels.mkdir(parents=True)
    (labels / "a.txt").write_text(f"{number} 0.5 0.5 0.2 0.2 0.9\n")
    with pytest.warns(UserWarning, match=r".") as warned:
        project.import_files(labels.parent)
    assert any(message in str(each.message) for each in warned)
    assert project.map("predict")["per_class"]["fig"] == pytest.approx(ap)
