"""A COCO file comes back as it came, but for what was edited."""

import copy
import json
from dataclasses import replace

import pytest
from pycocotools.coco import COCO

from gcm_studio.model.fields import items_where
from gcm_studio.model.runs import Detections
from gcm_studio.project.boxes.box_changes import BoxState, correct_true_box, draw_box, edit_box
from gcm_studio.project.boxes.class_changes import rename_class
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.exporting import export
from gcm_studio.project.imported_marks.originals import as_edited_by
from gcm_studio.project.importing import import_into
from gcm_studio.project.open_project import OpenProject


def data_set(prefix="", cat=3, dog=1):
    return {
        "info": {"year": 2020, "about": prefix},
        "type": "instances",
        "licenses": [{"id": 1, "name": "CC BY"}],
        "categories": [
            {"id": cat, "name": "cat", "supercategory": "pet", "keypoints": ["a"], "skeleton": []},
            {"id": dog, "name": "dog", "colour": [1, 2, 3]},
            {"id": 90, "name": f"{prefix}owl"},
        ],
        "images": [
            {"id": 7, "file_name": f"{prefix}b.jpg", "width": 99, "height": 80, "license": 1},
            {"id": 2, "file_name": f"{prefix}empty.jpg", "width": 99, "height": 80},
            {"id": 0, "file_name": f"{prefix}a é.jpg", "extra": {"site": [None, 1.5]}},
        ],
        "annotations": [
            {
                "id": 41,
                "image_id": 7,
                "category_id": cat,
                "bbox": [0.1, 0.7, 20.2, 10.100000000000001],
                "area": 101.25,
                "iscrowd": 0,
                "segmentation": [[1, 1, 20, 1, 20, 10]],
                "keypoints": [5, 5, 2],
                "attributes": {"occluded": True},
            },
            {"id": 5, "image_id": 0, "category_id": dog, "bbox": [1, 2, 3, 4]},
            {
                "id": 900100259690,
                "image_id": 7,
                "category_id": dog,
                "bbox": [30, 30, 5, 5],
                "iscrowd": 1,
                "segmentation": {"size": [80, 99], "counts": "0\\\\a1"},
            },
        ],
    }


def load(importer, data, name="truth.json"):
    return importer(json.dumps(data, indent=1), name)


def exported(study, tmp_path, *arguments):
    (tmp_path / "out.json").unlink(missing_ok=True)
    warnings = export(study, tmp_path / "out.json", *arguments)
    return json.loads((tmp_path / "out.json").read_bytes()), " ".join(warnings)


def apply(importer, change):
    importer.study = importer.study.with_records({record.key: record for record in change.put})


def split(study, name):
    return study.subset(items_where(study, [("split", name)]))


@pytest.mark.parametrize("what", ["consensus", "marks"])
def test_a_file_comes_back_from_a_stored_project_with_nothing_added(importer, tmp_path, what):
    path = importer.write("truth.json", json.dumps(data_set()))
    import_into(tmp_path / "p.gcm", [path])
    assert import_into(tmp_path / "p.gcm", [path]).records == ()
    with OpenProject.open(tmp_path / "p.gcm") as project:
        after, said = exported(project.study, tmp_path, what)
    assert (json.dumps(after), said) == (json.dumps(data_set()), "")


def test_ids_that_are_text_stay_text(importer, tmp_path):
    data = data_set()
    for entry, key in [(e, "id") for e in data["images"]] + [
        (e, key) for e in data["annotations"] for key in ("id", "image_id")
    ]:
        entry[key] = f"x{entry[key]}"
    load(importer, data)
    assert exported(importer.study, tmp_path) == (data, "")


@pytest.mark.parametrize("prefix", ["v", ""])
@pytest.mark.parametrize("together", [True, False])
def test_each_split_keeps_its_own_ids_and_one_file_gets_unique_ones(
    importer, tmp_path, prefix, together
):
    files = {"train": data_set(), "val": data_set(prefix, cat=1, dog=2)}
    files["val"]["annotations"][0]["bbox"] = [50, 50, 9, 9]
    paths = [importer.write(f"instances_{n}.json", json.dumps(d)) for n, d in files.items()]
    for some in [paths] if together else [[path] for path in paths]:
        importer.files(*some)
    for name, data in files.items():
        assert exported(split(importer.study, name), tmp_path) == (data, "")

    whole, said = exported(importer.study, tmp_path)
    for key, count in (("images", 6), ("annotations", 6), ("categories", 3 + bool(prefix))):
        assert len({entry["id"] for entry in whole[key]}) == len(whole[key]) == count
    assert len({image["file_name"] for image in whole["images"]}) == 6
    names = {category["id"]: category["name"] for category in whole["categories"]}
    assert [names[box["category_id"]] for box in whole["annotations"]] == ["cat", "dog", "dog"] * 2
    assert "New ids for 3 images" in said
    assert "New ids for 3 annotations" in said

    results = [{"image_id": 7, "category_id": 1, "bbox": [50, 50, 9, 9], "score": 1.0}]
    (run,) = importer(json.dumps(results), "model.json", where=("split=val",)).runs
    assert run.labels == ("cat",)


def test_splits_with_the_same_lists_of_images_stay_apart_in_one_file(importer, tmp_path):
    for name in ("train", "val"):
        importer.write(f"set/{name}/_annotations.coco.json", json.dumps(data_set()))
    importer.files("set")
    whole, _ = exported(importer.study, tmp_path)
    names = [image["file_name"] for image in data_set()["images"]]
    expected = [f"{split}/{name}" for split in ("train", "val") for name in names]
    assert [image["file_name"] for image in whole["images"]] == expected


def test_annotation_ids_are_shifted_if_one_is_0(importer, tmp_path):
    data = data_set()
    data["annotations"][1]["id"] = 0
    load(importer, data)
    after, said = exported(importer.study, tmp_path)
    assert [box["id"] for box in after["annotations"]] == [42, 1, 900100259691]
    assert (after["images"], "raised by 1" in said) == (data["images"], True)


@pytest.mark.parametrize("view", ["Mark", "Review"])
@pytest.mark.parametrize("moves", [True, False])
def test_an_edited_box_keeps_its_extras_and_a_moved_one_is_named(importer, tmp_path, view, moves):
    load(importer, data_set())
    study, expected = importer.study, data_set()
    box = study.data("b.jpg").boxes[0]
    state = replace(BoxState.of(box), **({"corners": (1, 2, 11, 7)} if moves else {"label": "dog"}))
    if view == "Mark":
        apply(importer, as_edited_by(study, edit_box(box, state), "Ana"))
    else:
        true = box_truth(study, "b.jpg").boxes[0]
        apply(importer, correct_true_box(study, "b.jpg", "Ana", true, state))
    expected["annotations"][0] |= (
        {"bbox": [1, 2, 10, 5], "area": 50} if moves else {"category_id": 1}
    )
    after, said = exported(importer.study, tmp_path)
    assert after == expected
    assert ("The segmentation and keypoints of 1 box may no longer fit" in said) == moves


def test_a_new_box_and_a_renamed_class_change_nothing_else(importer, tmp_path):
    load(importer, data_set())
    state = BoxState("dog", (1, 1, 3, 3))
    apply(importer, draw_box(importer.study, "empty.jpg", "imported", state))
    apply(importer, rename_class(importer.study, importer.study.classes["cat"], "lynx"))
    expected = copy.deepcopy(data_set())
    expected["categories"][0]["name"] = "lynx"
    new = {"image_id": 2, "category_id": 1, "bbox": [1, 1, 2, 2], "area": 4, "iscrowd": 0}
    expected["annotations"].append(new | {"id": 900100259691})
    assert exported(importer.study, tmp_path) == (expected, "")


@pytest.mark.parametrize("name", ["out.csv", "out.h5"])
def test_other_formats_name_what_they_leave_out(importer, tmp_path, name):
    load(importer, data_set())
    said = " ".join(export(importer.study, tmp_path / name))
    for words in ("segmentation of 2 boxes", "keypoints, occluded of 1 box", "license", "info"):
        assert words in said
    assert "supercategory, keypoints, colour of the classes" in said


def test_truth_and_a_run_load_together_in_pycocotools(importer, tmp_path):
    load(importer, data_set())
    importer.write(
        "c.json", json.dumps({"images": [{"id": 7, "file_name": "c"}], "categories": []})
    )
    importer.files("c.json")
    rows = " / ".join(f"{name},cat,1,2,3,4,0.5" for name in ("b.jpg", "c", "unknown"))
    importer(f"image,class,xmin,ymin,xmax,ymax,score / {rows}", "model.csv")
    assert len(importer.study.runs(Detections)["model"].scores) == 3
    results, said = exported(importer.study, tmp_path, "run")
    export(importer.study, tmp_path / "all.json")
    truth = COCO(tmp_path / "all.json")
    (found,) = truth.loadRes(results).anns.values()
    assert truth.imgs[found["image_id"]]["file_name"] == "b.jpg"
    assert truth.cats[found["category_id"]]["name"] == "cat"
    assert "Left out 2 detections on images with no ground truth" in said
