"""COCO, labelme and Open Images files as other programs really write them."""

import json

import numpy as np
import pytest
from pycocotools import mask as masks

from gcm_studio.formats.boxes.coco.shapes import box_around
from gcm_studio.metrics.boxes.consensus import corners_of
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.exporting import export
from gcm_studio.project.review.outliers.boxes import box_outliers, correct_boxes

HEADER = "image,class,xmin,ymin,xmax,ymax"


def coco(*annotations, name="a", categories=({"id": 1, "name": "cat"},)):
    boxes = [{"id": n, "image_id": 1, "category_id": 1} | a for n, a in enumerate(annotations, 1)]
    images = [{"id": 1, "file_name": name}]
    return json.dumps({"images": images, "categories": categories, "annotations": boxes})


def corners(importer):
    return [corners_of(box) for box in importer.study.data("a").boxes]


def comes_back(importer, tmp_path):
    export(importer.study, tmp_path / "out.json")
    return json.loads((tmp_path / "out.json").read_bytes()) == json.loads(
        (tmp_path / "a.json").read_bytes()
    )


def test_an_annotation_with_no_bbox_is_the_box_around_its_shape(importer, tmp_path):
    text = coco(
        {"bbox": [], "segmentation": [[5, 6, 9, 6, 7, 8], [20, 30, 21, 30, 21, 31]]},
        {"segmentation": {"size": [4, 5], "counts": [3, 2, 15]}},
        {"bbox": None, "keypoints": [0, 0, 0, 3, 4, 2, 8, 9, 1]},
    )
    assert "3 boxes with no bbox" in importer(text, "a.json").warnings[0]
    assert corners(importer) == [(5, 6, 21, 31), (0, 0, 2, 4), (3, 4, 8, 9)]
    assert comes_back(importer, tmp_path)


def test_an_image_whose_annotation_has_no_shape_is_not_empty(importer):
    assert "1 box skipped" in importer(coco({"bbox": []}), "a.json").warnings[0]
    assert not box_truth(importer.study, "a").scored


@pytest.mark.parametrize("seed", range(8))
def test_the_box_of_a_compressed_mask_is_that_of_pycocotools(seed):
    random, pixels = np.random.default_rng(seed), np.zeros((90, 70), np.uint8, order="F")
    for top, left, height, width in random.integers(0, 60, (3, 4)):
        pixels[top : top + height + 1, left : left + width + 1] = 1
    packed = masks.encode(pixels)
    x, y, width, height = masks.toBbox(packed)
    text = json.dumps({"segmentation": packed | {"counts": packed["counts"].decode()}})
    assert box_around(text) == (x, y, x + width, y + height)


@pytest.mark.parametrize("angle", [270.0, -90, "90.0"])
def test_a_rotation_from_cvat_gives_the_upright_box_and_comes_back(importer, tmp_path, angle):
    box = {"bbox": [10, 40, 60, 10], "attributes": {"rotation": angle}}
    text = coco(box, box | {"attributes": {"rotation": 0.0}})
    assert "1 box rotated" in importer(text, "a.json").warnings[0]
    assert corners(importer) == [(35, 15, 45, 75), (10, 40, 70, 50)]
    assert comes_back(importer, tmp_path)


def test_the_parent_category_of_roboflow_takes_no_name_from_a_class(importer, tmp_path):
    categories = [
        {"id": 0, "name": "bee", "supercategory": "none"},
        {"id": 1, "name": "bee", "supercategory": "bee"},
    ]
    importer(coco({"bbox": [1, 2, 3, 4]}, categories=categories), "a.json")
    assert [(c.name, c.source_id) for c in importer.study.classes.values()] == [("bee", "1")]
    assert comes_back(importer, tmp_path)


def test_predictions_join_names_with_an_upload_prefix(importer):
    name = "images\\3\\c0ffee12-yard.jpg"
    importer(coco({"bbox": [1, 2, 3, 4]}, name=name), "a.json")
    assert importer(f"{HEADER},score / yard.jpg,cat,1,2,4,6,1").runs[0].items == (name,)


def test_results_lose_only_a_bad_detection_and_name_what_is_not_read(importer):
    good = {"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4], "score": 0.5}
    results = [*[good] * 40, good | {"bbox": [9, 2, -3, 4]}, good | {"keypoints": [1, 2, 2]}]
    importer(coco({"bbox": [1, 2, 3, 4]}), "a.json")
    plan = importer(json.dumps(results), "model.json")
    assert len(plan.runs[0].scores) == 41
    assert "box 41" in plan.warnings[0]
    assert "Not read: keypoints." in plan.warnings[1]


def test_a_doubled_box_and_one_of_no_area_are_reported_and_listed_in_review(importer):
    plan = importer(f"{HEADER} / a,cat,1,2,4,6 / a,cat,1,2,4,6 / a,dog,1,2,4,6 / a,cat,7,7,7,9")
    assert ["1 box of no area" in plan.warnings[0], "given twice" in plan.warnings[1]] == [True] * 2
    flat, doubled = box_outliers(importer.study, "a")
    assert (flat.kind, doubled.kind) == ("no area", "duplicate")
    (correction,) = correct_boxes(importer.study, "a", doubled.boxes, "Ana", keep=False).put
    study = importer.study.with_records({correction.key: correction})
    assert (len(box_truth(study, "a").boxes), box_outliers(study, "a")) == (3, [flat])


def test_an_unknown_group_of_open_images_is_no_crowd(importer):
    importer("ImageID,LabelName,XMin,XMax,YMin,YMax,IsGroupOf / a,cat,0,.5,0,.5,-1", size=(8, 8))
    assert [box.crowd for box in importer.study.data("a").boxes] == [False]


def labelme(importer, stem, **shape):
    shape = {"label": "cat", "shape_type": "rectangle", "points": [[1, 2], [4, 6]]} | shape
    importer.write(f"set/{stem}.json", json.dumps({"shapes": [shape], "imagePath": stem}))


def test_labelme_rectangles_with_scores_are_a_run(importer):
    labelme(importer, "a", score=0.75)
    (run,) = importer.files("set").runs
    assert (run.scores.tolist(), importer.study.annotators) == ([0.75], [])


def test_a_labelme_image_with_only_polygons_is_not_empty(importer):
    labelme(importer, "a")
    labelme(importer, "b", shape_type="polygon", points=[[1, 1], [9, 1], [5, 9]])
    plan = importer.files("set")
    assert [box_truth(importer.study, name).scored for name in "ab"] == [True, False]
    assert any("with shapes but no box: b." in warning for warning in plan.warnings)
