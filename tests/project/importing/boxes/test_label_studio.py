import json

import pytest

from gcm_studio.metrics.boxes.consensus import corners_of
from gcm_studio.model.runs import Detections
from gcm_studio.project.exporting import export

SIZED = {"original_width": 400, "original_height": 200}
RECTANGLE = {"x": 20, "y": 20, "width": 30, "height": 20}


def region(shape, size=SIZED, **value):
    value = {**value, f"{shape}labels": ["hen"]}
    return {"from_name": "label", "type": f"{shape}labels", "value": value, **size}


def read(importer, *results, data=(), **options):
    tasks = [
        {"data": {"image": f"/data/{n}.jpg", **dict(data)}, "annotations": [{"result": result}]}
        for n, result in enumerate(results)
    ]
    return importer(json.dumps(tasks), "export.json", **options)


def boxes(importer, name="0.jpg"):
    return [corners_of(box) for box in importer.study.data(name).boxes]


@pytest.mark.parametrize("size", [SIZED, {}])
@pytest.mark.parametrize(
    ("shape", "value", "corners"),
    [
        ("rectangle", {"x": 50, "y": 40, "width": -30, "height": -20}, (80, 40, 200, 80)),
        ("rectangle", {**RECTANGLE, "rotation": 90}, (40, 40, 80, 160)),
        ("rectangle", {**RECTANGLE, "height": -20, "rotation": 90}, (80, 40, 120, 160)),
        ("polygon", {"points": [[10, 10], [30, 5], [20, 60]]}, (40, 10, 120, 120)),
        ("ellipse", {"x": 50, "y": 50, "radiusX": 10, "radiusY": 5}, (160, 90, 240, 110)),
        (
            "ellipse",
            {"x": 50, "y": 50, "radiusX": 10, "radiusY": 20, "rotation": 45},
            (160, 60, 240, 140),
        ),
    ],
)
def test_each_shape_gives_its_box_with_or_without_a_stated_size(
    importer, shape, value, corners, size
):
    read(importer, [region(shape, size, **value)], size=None if size else (400, 200))
    assert boxes(importer) == [corners]


@pytest.mark.parametrize("size", [SIZED, {}])
def test_a_polygon_reaches_a_coco_export_in_pixels(importer, tmp_path, size):
    read(importer, [region("polygon", size, points=[[10, 10], [30, 5], [20, 60]])], size=(400, 200))
    export(importer.study, tmp_path / "out.json")
    (annotation,) = json.loads((tmp_path / "out.json").read_text())["annotations"]
    assert annotation["segmentation"] == [[40, 20, 120, 10, 80, 120]]


def test_stated_and_unstated_sizes_may_be_mixed(importer):
    stated, unstated = (region("rectangle", size, **RECTANGLE) for size in (SIZED, {}))
    read(importer, [stated], [unstated], size=(100, 100))
    assert (boxes(importer), boxes(importer, "1.jpg")) == ([(80, 40, 200, 80)], [(20, 20, 50, 40)])


def test_a_brush_gives_the_box_around_its_pixels(importer):
    # From label-studio-sdk's mask2rle, for rows 1 to 2 and columns 2 to 4 of 6 by 4 pixels.
    rle = list(bytes.fromhex("00000060391bfe1f00b7ff6c02dffe1b0000"))
    read(importer, [region("brush", {"original_width": 6, "original_height": 4}, rle=rle)])
    assert boxes(importer) == [(2, 1, 5, 3)]


@pytest.mark.parametrize("found", [region("keypoint", x=5, y=5), region("brush", rle=[1, 2])])
def test_an_image_whose_object_gives_no_box_is_not_taken_for_empty(importer, found):
    choice = {"from_name": "day", "type": "choices", "value": {"choices": ["rain"]}}
    plan = read(importer, [found], [choice])
    assert [bool(importer.study.data(n).finished) for n in ("0.jpg", "1.jpg")] == [False, True]
    assert found["type"] in plan.warnings[0]
    assert "choices" in plan.warnings[0]


def test_a_polygon_inside_its_own_rectangle_is_no_second_object(importer):
    polygon = region("polygon", points=[[25, 25], [30, 35], [40, 30]]) | {"parentID": "r"}
    read(importer, [region("rectangle", **RECTANGLE) | {"id": "r"}, polygon])
    assert boxes(importer) == [(80, 40, 200, 80)]


def test_the_data_of_a_task_are_fields(importer):
    read(importer, [region("rectangle", **RECTANGLE)], data={"split": "val", "camera": 3})
    assert importer.study.data("0.jpg").fields == {"camera": "3", "split": "val"}


@pytest.mark.parametrize(("prefix", "joins"), [("9b1e04c7-", True), ("20240131-", False)])
def test_predictions_join_a_coco_export_whose_names_have_an_upload_prefix(importer, prefix, joins):
    name = f"images/1/{prefix}yard.jpg"
    data = {"images": [{"id": 0, "file_name": name}], "annotations": [], "categories": []}
    importer(json.dumps(data), "result.json")
    importer("image,class,xmin,ymin,xmax,ymax,score / yard.jpg,hen,1,2,3,4,0.9", "model.csv")
    assert (importer.study.runs(Detections)["model"].items == (name,)) == joins
