import json

import numpy as np
import pytest

from gcm_studio.errors import InputError

NAMES = ["left_ear", "right_ear", "nose"]
CAT = {"id": 1, "name": "cat", "keypoints": NAMES, "skeleton": [[1, 3], [2, 3]]}
FISH = {"id": 2, "name": "fish", "keypoints": ["tail", "nose"]}
FIRST = {"bbox": [0, 0, 40, 40], "area": 900, "keypoints": [5, 6, 2, 30, 6, 1, 0, 0, 0]}
SECOND = {"bbox": [50, 0, 40, 40], "keypoints": [55, 6, 2, 80, 6, 2, 70, 30, 2]}
CROWD = {"bbox": [0, 50, 90, 40], "iscrowd": 1, "keypoints": [0] * 9}


def coco(*annotations, categories=(CAT,)):
    boxes = [{"id": n, "image_id": 7, "category_id": 1} | a for n, a in enumerate(annotations, 1)]
    images = [{"id": 7, "file_name": "a.jpg", "width": 100, "height": 100}]
    return json.dumps({"images": images, "categories": categories, "annotations": boxes})


def results(*keypoints, **more):
    shared = {"image_id": 7, "category_id": 1, "score": 0.5} | more
    return json.dumps([shared | {"keypoints": own} for own in keypoints])


def marks(study, name):
    (item,) = (item for item in study.items.values() if item.name == name)
    return {(m.annotator, m.landmark): (m.point, m.occluded) for m in study.data(item.id).marks}


def test_each_annotation_is_a_specimen_in_its_box(importer):
    importer(coco(FIRST, CROWD), "truth.json")
    study = importer.study
    assert marks(study, "a.jpg #1") == {
        ("imported", "left_ear"): ((5, 6), False),
        ("imported", "right_ear"): ((30, 6), True),
        ("imported", "nose"): (None, False),
    }
    regions = sorted(study.regions.values(), key=lambda region: region.crowd)
    assert [(r.corners, r.area, r.crowd) for r in regions] == [
        ((0, 0, 40, 40), 900, False),
        ((0, 50, 90, 90), None, True),
    ]
    assert {r.box for r in regions} == {box.id for box in study.data("a.jpg").boxes}
    assert study.catalogue.links == [("left_ear", "nose"), ("nose", "right_ear")]
    assert study.landmarks["left_ear"].pair == "right_ear"


def test_the_same_annotations_in_any_order_change_nothing(importer):
    importer(coco(FIRST, SECOND), "truth.json")
    assert importer.files("truth.json").records == ()
    plan = importer(coco(SECOND, FIRST), "again.json")
    assert {record.kind for record in plan.records} <= {"extras"}


def test_a_second_annotator_marks_the_same_specimens(importer):
    importer(coco(FIRST, SECOND), "ann.json", annotator="ann")
    importer(coco(SECOND | {"bbox": [52, 1, 40, 40]}), "bo.json", annotator="bo")
    assert len(importer.study.regions) == 2
    assert marks(importer.study, "a.jpg #2")["bo", "nose"] == ((70, 30), False)


def test_a_specimen_moves_with_the_box_that_a_later_file_corrects(importer):
    importer(coco(FIRST), "truth.json")
    importer(coco(FIRST | {"bbox": [2, 2, 40, 40]}), "truth.json")
    assert [region.corners for region in importer.study.regions.values()] == [(2, 2, 42, 42)]


def test_each_category_has_its_own_keypoints_in_truth_and_results(importer):
    fish = {"category_id": 2, "bbox": [0, 50, 40, 40], "keypoints": [1, 60, 2, 30, 60, 2]}
    importer(coco(FIRST, fish, categories=[CAT, FISH]), "truth.json")
    assert [key[1] for key in sorted(marks(importer.study, "a.jpg #2"))] == ["nose", "tail"]
    (run,) = importer(results([2, 61, 0.5, 31, 61, 0.25], category_id=2), "model.json").runs
    points = dict(zip(run.landmarks, run.points[0].tolist(), strict=True))
    assert (points["tail"], points["nose"]) == ([2, 61], [31, 61])


@pytest.mark.parametrize("more", [{"center": [1, 2], "scale": [1, 1]}, {"bbox": [0, 0, 9, 9]}])
def test_results_are_one_run_of_landmarks_in_which_zeros_are_missing(importer, more):
    importer(coco(FIRST), "truth.json")
    plan = importer(results([5, 7, 0.5, 0, 0, 0, 9, 9, 0], [0] * 9, **more), "model.json")
    (run,) = plan.runs
    assert np.isnan(run.points[..., 0]).tolist() == [[False, True, False], [True] * 3]
    assert run.confidences[0, 0] == 0.5
    assert not any("Not read" in line for line in plan.warnings)


def test_a_wrong_number_of_keypoints_is_named(importer):
    plan = importer(coco(FIRST, SECOND | {"keypoints": [1, 2, 2]}), "truth.json")
    assert "the keypoints of 1 box" in plan.warnings[0]
    assert (len(importer.study.regions), len(importer.study.data("a.jpg").boxes)) == (1, 2)
    with pytest.raises(InputError, match=r"has 2 keypoints, but .* has 3"):
        importer(results([1, 2, 1, 3, 4, 1]), "model.json")


def test_a_null_is_absent_with_a_warning_unless_it_is_flagged_absent(importer):
    keypoints = [None, 6, 2, None, None, 0, 9, 9, 2]
    plan = importer(coco(FIRST | {"keypoints": keypoints}), "truth.json")
    assert any("null in place of a number: 1 keypoint (" in line for line in plan.warnings)
    assert marks(importer.study, "a.jpg #1")["imported", "left_ear"] == (None, False)
