import pytest

from gcm_studio.model.runs import Detections
from gcm_studio.project.importing import ChoiceNeeded
from tests.support.data_sets import (
    coco_file,
    coco_results,
    values_of,
    write,
    yolo_run,
    yolo_set,
)

VOC = "<annotation><filename>{}.jpg</filename></annotation>"


@pytest.mark.parametrize("layout", ["{kind}/{split}", "{split}/{kind}"])
def test_yolo_folders_name_the_splits(importer, tmp_path, layout):
    importer.files(yolo_set(tmp_path / "set", {"train": "ab", "valid": "bc"}, layout))
    assert values_of(importer.study) == {
        "a.png": "train",
        "train/b.png" if layout[1] == "k" else "train/images/b.png": "train",
        "valid/b.png" if layout[1] == "k" else "valid/images/b.png": "valid",
        "c.png": "valid",
    }


@pytest.mark.parametrize("given", ["set", "set/data.yaml"])
def test_data_yaml_names_the_splits_of_its_lists_and_folders(importer, tmp_path, given):
    top = yolo_set(tmp_path / "set", {"day1": "ab", "day2": "c"})
    write(top / "train.txt", "./images/day1/a.png\n")
    write(top / "autosplit_val.txt", "./images/day1/b.png\n")
    yaml = "path: /gone\ntrain: train.txt\nval: autosplit_val.txt\ntest: ../set/images/day2\n"
    write(top / "data.yaml", f"{yaml}names: [cat]\n")
    plan = importer.files(given)
    assert values_of(importer.study) == {"a.png": "train", "b.png": "val", "c.png": "test"}
    assert not plan.warnings


@pytest.mark.parametrize("given", ["voc", "voc/Annotations"])
def test_voc_image_sets_name_the_splits(importer, tmp_path, given):
    for stem in ("001", "002", "003"):
        write(tmp_path / f"voc/Annotations/{stem}.xml", VOC.format(stem))
    lists = {"trainval": "001\n002\n003\n", "train": "001\n", "val": "002\n", "cat_val": "002 -1\n"}
    for name, text in lists.items():
        write(tmp_path / f"voc/ImageSets/Main/{name}.txt", text)
    importer.files(given)
    assert list(values_of(importer.study).values()) == ["train", "val", "trainval"]


def test_a_list_imported_later_replaces_splits_and_names_what_it_lacks(importer, tmp_path):
    importer.files(yolo_set(tmp_path / "set", {"train": "ab"}))
    plan = importer("b.png / z.png", "test.txt")
    assert values_of(importer.study) == {"a.png": "train", "b.png": "test"}
    assert "z.png" in plan.warnings[0]
    assert "b.png (train by test)" in plan.warnings[1]


@pytest.mark.parametrize("name", ["instances_{}.json", "{}/_annotations.coco.json"])
@pytest.mark.parametrize("together", [True, False])
def test_images_of_one_name_in_two_coco_files_stay_apart(importer, tmp_path, name, together):
    files = [coco_file(tmp_path / name.format(s), x) for s, x in (("train", 0), ("val2017", 50))]
    for paths in [files] if together else [[file] for file in files]:
        importer.files(*paths)
    study = importer.study
    found = [(study.data(i).fields["split"], study.data(i).boxes[0].xmin) for i in study.items]
    assert found == [("train", 0), ("train", 0), ("val2017", 50), ("val2017", 50)]
    assert not importer.files(*files).records


@pytest.fixture
def two_splits(importer, tmp_path):
    importer.files(coco_file(tmp_path / "train.json", 0), coco_file(tmp_path / "valid.json", 50))
    return importer


def joined_splits(study):
    (run,) = study.runs(Detections).values()
    return {study.data(item).fields["split"] for item in run.items}


@pytest.mark.parametrize(
    ("name", "left", "where"),
    [("results.json", 50, ()), ("val_results.json", 25, ()), ("results.json", 0, ("split=val",))],
)
def test_results_join_their_split_by_fit_name_or_option(two_splits, tmp_path, name, left, where):
    two_splits.files(coco_results(tmp_path / name, left), where=where)
    assert joined_splits(two_splits.study) == {"valid"}


@pytest.mark.parametrize(("name", "left"), [("results.json", 25), ("val_results.json", 0)])
def test_results_that_nothing_places_are_asked_about(two_splits, tmp_path, name, left):
    with pytest.raises(ChoiceNeeded, match=r"--where split=train .* --where split=valid"):
        two_splits.files(coco_results(tmp_path / name, left))


def test_yolo_predictions_join_their_split_where_stems_repeat(importer, tmp_path):
    top = yolo_set(tmp_path / "set", {"train": "12", "val": "12"})
    importer.files(top, yolo_run(tmp_path / "runs/val2/labels", "12"))
    assert joined_splits(importer.study) == {"val"}


def test_detections_outside_the_named_subset_are_skipped_and_named(importer, tmp_path):
    importer.files(yolo_set(tmp_path / "set", {"train": "a", "val": "b"}))
    plan = importer.files(yolo_run(tmp_path / "run", "ab"), where=("split=val",))
    assert joined_splits(importer.study) == {"val"}
    assert "Skipped 1 detection on 1 image outside split=val: a." in plan.warnings
