import numpy as np
import pytest
from PIL import Image

from gcm_studio.errors import InputError
from gcm_studio.metrics.boxes.consensus import corners_of
from gcm_studio.metrics.detections.ap_metrics import Scoring
from gcm_studio.model.runs import Detections
from gcm_studio.project.detections.scores import score_boxes

BOX = "0.5 0.5 0.5 0.2"
SIZE = (100, 50)


def write_image(importer, name, size=SIZE):
    path = importer.folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", size).save(path)


def drawn(importer):
    study = importer.study
    return [(b.item, b.label, *corners_of(b)) for id in study.items for b in study.data(id).boxes]


def scores(importer, name):
    return score_boxes(importer.study, importer.study.runs(Detections)[name], Scoring("voc12"))


@pytest.fixture
def tree(importer):
    importer.write("set/data.yaml", "path: / names: /   0: no /   1: 007 /   2: sea lion")
    for name, line in (("a", f"2 {BOX}"), ("b", "")):
        importer.write(f"set/labels/val/{name}.txt", line)
    for name in "abc":
        write_image(importer, f"set/images/val/{name}.png")
    return importer


@pytest.mark.parametrize("path", ["set", "set/labels", "set/labels/val", "set/data.yaml"])
def test_any_part_of_a_tree_finds_its_images_and_names(tree, path):
    plan = tree.files(path)
    assert drawn(tree) == [("a.png", "sea lion", 25, 20, 75, 30)]
    assert list(tree.study.classes) == ["no", "007", "sea lion"]
    assert all(item.image for item in tree.study.items.values())
    assert "Finished with no objects: 2 images." in plan.summary
    assert [warning.rpartition(": ")[2] for warning in plan.warnings] == ["1 image (c.png)."]
    assert not tree.files(path).records


def test_one_file_of_labels_says_nothing_of_the_other_images(tree):
    tree.files("set/labels/val/a.txt")
    assert list(tree.study.items) == ["a.png"]


@pytest.mark.parametrize("paths", [[["set"]], [["set/train"], ["set/valid"]]])
def test_images_of_one_name_in_two_splits_stay_apart(importer, paths):
    importer.write("set/data.yaml", "names: [cat, dog]")
    for number, split in enumerate(("train", "valid")):
        importer.write(f"set/{split}/labels/1.txt", f"{number} {BOX}")
        write_image(importer, f"set/{split}/images/1.png", (100 * (number + 1), 50))
    for each in paths:
        importer.files(*each)
    first, second = drawn(importer)
    assert first[0] != second[0]
    assert (first[1:], second[1:]) == (("cat", 25, 20, 75, 30), ("dog", 50, 20, 150, 30))


def test_labels_beside_their_images_with_a_list_of_names(importer):
    importer.write("set/classes.txt", "cat\r\ndog\r\n")
    importer.write("set/a.txt", f"1 {BOX} / 5 {BOX}")
    write_image(importer, "set/a.jpg")
    plan = importer.files("set")
    assert [box[:2] for box in drawn(importer)] == [("a.jpg", "dog"), ("a.jpg", "5")]
    assert plan.warnings == ("classes.txt has no name for 1 class in set: 5.",)


def test_with_no_size_labels_are_refused(importer):
    with pytest.raises(InputError, match=r"no image size is known for a.*--size"):
        importer(f"0 {BOX}", "a.txt")


@pytest.mark.parametrize("together", [True, False])
def test_predictions_join_the_truth_and_their_drawn_copies_are_skipped(tree, together):
    tree.write("runs/detect/predict/labels/a.txt", f"2 {BOX} 0.9")
    write_image(tree, "runs/detect/predict/a.jpg")
    for paths in [("set", "runs")] if together else [("set",), ("runs",)]:
        tree.files(*paths)
    assert len(tree.study.items) == 3
    assert scores(tree, "predict").map == 1


def test_a_run_with_its_own_numbering_joins_by_name(tree):
    tree.write("model/model.names", "Sea Lion")
    tree.write("model/a.txt", f"0 {BOX} 0.9")
    tree.files("set", "model")
    assert scores(tree, "model").map == 1


def test_numbers_with_no_names_count_coco_categories_from_zero(importer):
    importer(
        '{"images": [{"id": 1, "file_name": "a.jpg", "width": 100, "height": 50}], '
        '"categories": [{"id": 1, "name": "cat"}, {"id": 3, "name": "dog"}], '
        '"annotations": [{"image_id": 1, "category_id": 3, "bbox": [25, 20, 50, 10]}]}',
        "truth.json",
    )
    plan = importer(f"1 {BOX} 0.9", "model/a.txt")
    assert "0 is cat, 1 is dog" in plan.summary[0]
    assert scores(importer, "model").map == 1


def test_a_score_before_the_box_is_noticed(tree):
    tree.write("model/a.txt", f"2 0.95 {BOX}")
    assert any("score was taken" in line for line in tree.files("set", "model").warnings)
    assert scores(tree, "model").map == 1


@pytest.mark.parametrize(
    ("line", "cause"),
    [(f"1 {BOX} 0.9", "'007' lies on 'sea lion'"), ("2 0.1 0.1 0.1 0.1 0.9", "0 fit a true box")],
)
def test_a_score_of_zero_explains_itself(tree, line, cause):
    tree.write("model/a.txt", line)
    assert cause in tree.files("set", "model").warnings[-1]
    assert scores(tree, "model").map == 0
    assert cause in scores(tree, "model").notes()[0]


@pytest.mark.parametrize(
    ("line", "yaml"),
    [
        ("0 0.25 0.4 0.75 0.5 0.5 0.6", ""),
        (f"0 {BOX} 0.1 0.1 2", ""),
        (f"0 {BOX} 0.1 0.1", "kpt_shape: [1, 2]"),
    ],
)
def test_outlines_and_poses_give_their_boxes(importer, line, yaml):
    importer.write("data.yaml", f"names: [cat] / {yaml}")
    assert importer(line, "a.txt", size=SIZE).warnings
    assert drawn(importer) == [("a", "cat", 25, 20, 75, 30)]


@pytest.mark.parametrize(
    ("keypoints", "shape"),
    [("0.1 0.1 0.8 0.2 0.2 0.7", "[2, 3]"), ("0.1 0.1 0.2 0.2", " / - 2 / - 2")],
)
def test_predicted_poses_keep_their_scores_and_are_no_truth(importer, keypoints, shape):
    importer.write("data.yaml", f"names: [cat] / kpt_shape: {shape}")
    (run,) = importer(f"0 {BOX} {keypoints} 0.9", "a.txt", size=SIZE).runs
    assert (run.corners.tolist(), run.scores.tolist()) == ([[25, 20, 75, 30]], [0.9])
    assert drawn(importer) == []


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.txt", f"0 {BOX} / 0 0.5 0.5", "line 2.*it has 2 numbers"),
        ("a.txt", f"0 {BOX} / 0 {BOX} 0.9", "line 2.*has a score"),
        ("a.txt", f"0 {BOX} / 0 10 10 20 20", "line 2.*'10' is not a fraction"),
        ("a.txt", f"0 {BOX} / cat {BOX}", "line 2.*must be a number"),
        ("data.yaml", "names: [a", "damaged"),
        ("data.yaml", "names: " + "[" * 600, "nested too deeply"),
        ("data.yaml", "a: &a [x, x] / b: &b [*a, *a] / names: [*b, *b]", "must be a list"),
        ("other.names", "dog", "name its classes differently"),
    ],
)
def test_bad_yolo_is_refused_with_its_cause(importer, name, text, message):
    importer.write("set/a.txt", f"0 {BOX}")
    importer.write("set/data.yaml", "names: [cat]")
    importer.write(f"set/{name}", text)
    with pytest.raises(InputError, match=message):
        importer.files("set", size=SIZE)


def test_labels_that_numpy_saved_are_read(importer):
    np.savetxt(importer.folder / "a.txt", [[12, 0.5, 0.5, 1, 0.2]])
    importer.files("a.txt", size=SIZE)
    assert drawn(importer) == [("a", "12", 0, 20, 100, 30)]
