import json

import pytest

from gcm_studio.errors import InputError
from gcm_studio.model.runs import Detections
from gcm_studio.project.importing import ChoiceNeeded

HEADER = "image,class,xmin,ymin,xmax,ymax"
TRUTH = {
    "images": [
        {"id": 0, "file_name": "a.jpg", "width": 40, "height": 30},
        {"id": 7, "file_name": "b.jpg"},
    ],
    "categories": [{"id": 3, "name": "cat"}, {"id": 5, "name": "dog"}],
    "annotations": [
        {"image_id": 0, "category_id": 5, "bbox": [1, 2, 3, 4], "area": 9.5, "iscrowd": 1}
    ],
}


def boxes(importer, item):
    return [(b.label, b.xmin, b.ymin, b.xmax, b.ymax) for b in importer.study.data(item).boxes]


def only_run(importer):
    (run,) = importer.study.runs(Detections).values()
    return run


@pytest.mark.parametrize(
    "text",
    [
        f"{HEADER} / a,cat,1,2,4,6",
        "filename,width,height,label,x_min,y_min,x_max,y_max / a,640,480,cat,1,2,4,6",
        "image,class,x1,y1,x2,y2,score / a,cat,1,2,4,6,",
        "image,class,left,top,width,height / a,cat,1,2,3,4",
        "file,name,x0,y0,x1,y1 / a,cat,1,2,4,6",
        "image,class,x,y,w,h / a,cat,1,2,3,4",
    ],
)
def test_box_columns_go_by_their_common_names(importer, text):
    importer(text)
    assert boxes(importer, "a") == [("cat", 1, 2, 4, 6)]
    assert importer.study.items["a"].width == (640 if "640" in text else None)


def test_an_image_with_no_box_is_finished(importer):
    importer(f"{HEADER} / a,cat,1,2,4,6 / b,,,,,", annotator="Ana")
    assert [done.annotator for done in importer.study.data("b").finished] == ["Ana"]
    assert boxes(importer, "b") == []


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f"{HEADER} / a,cat,5,5,2,9", "line 2: the box has a negative width"),
        (f"{HEADER} / a,cat,0.1,0.1,0.5,0.5", "fractions of the image"),
        (f"{HEADER} / a,,1,2,4,6", "line 2: the box has no class"),
        (f"{HEADER},score / a,cat,1,2,4,6,0.5 / a,cat,1,2,4,6,", "line 3: the box has no score"),
    ],
)
def test_unusable_boxes_are_refused(importer, text, message):
    with pytest.raises(InputError, match=message):
        importer(text)


def test_side_by_side_columns_give_truth_and_a_run_in_file_order(importer):
    header = f"{HEADER},xmin_pred,ymin_pred,xmax_pred,ymax_pred"
    importer(f"{header} / b,cat,0,0,9,9,1,1,9,9 / a,cat,2,2,8,8,,,, / a,cat,,,,,3,3,5,5")
    run = only_run(importer)
    assert boxes(importer, "a") == [("cat", 2, 2, 8, 8)]
    assert run.corners.tolist() == [[1, 1, 9, 9], [3, 3, 5, 5]]
    assert not run.scored
    assert run.scores[0] > run.scores[1]


def test_boxes_with_no_scores_are_a_run_when_one_is_named(importer):
    importer(f"{HEADER} / a,cat,1,2,4,6", run="model")
    assert (only_run(importer).name, only_run(importer).scored) == ("model", False)
    assert not importer.study.items


def test_detections_match_names_loosely_and_the_rest_is_listed(importer):
    importer(f"{HEADER} / a.PNG,Cat,1,2,4,6 / one/x.png,Cat,1,2,4,6")
    plan = importer(f"{HEADER},score / a,cat,1,2,4,6,0.9 / two/x.png,owl,1,2,4,6,0.8")
    run = only_run(importer)
    assert (run.items, run.labels) == (("a.PNG", "two/x.png"), ("Cat", "owl"))
    assert [warning.rpartition(": ")[2] for warning in plan.warnings] == ["two/x.png.", "owl."]


def test_a_second_file_corrects_or_adds_and_never_doubles(importer):
    first = f"{HEADER} / a,cat,0,0,10,10 / a,cat,0,0,10,10 / a,dog,50,50,60,60"
    assert importer(first).records == importer.fresh()(first).records
    assert importer(first).records == ()
    plan = importer(f"{HEADER} / a,cat,0,0,10,10 / a,dog,50,50,61,60 / a,owl,20,20,30,30")
    assert boxes(importer, "a")[2:] == [("dog", 50, 50, 61, 60), ("owl", 20, 20, 30, 30)]
    assert "Replaces 1 box by 'imported'." in plan.summary
    assert "keeps 1 earlier box" in plan.warnings[0]


def test_coco_truth_keeps_ids_sizes_areas_and_crowds(importer):
    importer(json.dumps(TRUTH), "truth.json")
    study = importer.study
    (box,) = study.data("a.jpg").boxes
    assert (box.label, box.xmax, box.ymax, box.area, box.crowd) == ("dog", 4, 6, 9.5, True)
    assert [(i.source_id, i.width) for i in study.items.values()] == [("0", 40), ("7", None)]
    assert [each.source_id for each in study.classes.values()] == ["3", "5"]
    assert study.data("b.jpg").finished


def test_coco_raters_are_annotators(importer):
    images = [{"id": 0, "file_name": "a.jpg", "rater_list": ["r1", "r2"]}]
    annotations = [TRUTH["annotations"][0] | {"rater_id": "r2"}]
    importer(json.dumps(TRUTH | {"images": images, "annotations": annotations}), "truth.json")
    data = importer.study.data("a.jpg")
    assert [done.annotator for done in data.finished] == ["r1", "r2"]
    assert [box.annotator for box in data.boxes] == ["r2"]


def test_coco_results_join_by_id_and_a_scored_data_set_by_name(importer):
    result = {"image_id": 7, "category_id": 3, "bbox": [1, 2, 3, 4], "score": 0.5}
    importer.write("a.json", json.dumps([result]))
    importer.write("truth.json", json.dumps(TRUTH))
    (run,) = importer.files(".").runs
    assert (run.items, run.labels, run.corners.tolist()) == (("b.jpg",), ("cat",), [[1, 2, 4, 6]])
    own_ids = {
        "images": [{"id": 7, "file_name": "a.jpg"}],
        "categories": [{"id": 3, "name": "dog"}],
        "annotations": [result],
    }
    (run,) = importer(json.dumps(own_ids), "b.json").runs
    assert (run.items, run.labels) == (("a.jpg",), ("dog",))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('{"images": [ / {"id": 1}, / ', "line 2: the JSON is cut short"),
        ('[ / {"image_id": 1, / "score": NaN}]', "line 3: JSON is malformed"),
        ('[{"image_id": 1, "category_id": 1}]', r"missing required field `bbox` - at `\$\[0\]`"),
        ('{"images": [{"id": 1}, {"id": 1}], "annotations": []}', "several images share an id: 1"),
    ],
)
def test_bad_coco_is_refused_with_its_place(importer, text, message):
    with pytest.raises(InputError, match=message):
        importer(text, "bad.json")


@pytest.mark.parametrize(("format", "far"), [("text-xyxy", (30, 40)), ("text-xywh", (31, 42))])
def test_text_files_need_their_form_named(importer, format, far):
    importer.write("labels/a.txt", "traffic light 1 2 30 40 difficult")
    importer.write("labels/b.txt", "")
    importer.write("labels/notes.txt", "Labelled / in week 3, 29 June 2020 / by us")
    with pytest.raises(ChoiceNeeded, match=r"--format text-xyxy.*--format text-xywh"):
        importer.files("labels")
    plan = importer.files("labels", format=format)
    assert boxes(importer, "a") == [("traffic light", 1, 2, *far)]
    assert importer.study.data("a").boxes[0].difficult
    assert importer.study.data("b").finished
    assert plan.warnings == ("Skipped 1 file of no known kind: notes.txt.",)


def test_text_files_with_scores_are_a_run_named_after_their_folder(importer):
    importer.write("yolo v8/a.txt", "14 .5 1 2 3 4")
    (run,) = importer.files("yolo v8", format="text-xyxy").runs
    assert (run.name, run.labels, run.scores.tolist()) == ("yolo v8", ("14",), [0.5])
    importer.write("yolo v8/b.txt", " / 14 1 2 3 4")
    with pytest.raises(InputError, match=r"b\.txt, line 2: this box has no score"):
        importer.files("yolo v8", format="text-xyxy")
