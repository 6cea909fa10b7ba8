import json

import pytest
import yaml
from msgspec.structs import replace
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from gcm_studio.project.comparing.summary import runs_side_by_side
from gcm_studio.project.exporting import export
from gcm_studio.project.study_summary import count_contents
from tests.project.importing.instances.test_coco_keypoints import (
    CROWD,
    FIRST,
    NAMES,
    SECOND,
    coco,
    results,
)


def edit(importer, *records):
    importer.study = importer.study.with_records({record.key: record for record in records})


def mark_of(study, number, landmark):
    (specimen,) = (item for item in study.items.values() if item.number == number)
    return study.data(specimen.id).marks_by("imported")[landmark]


def written(importer, tmp_path, **options):
    export(importer.study, tmp_path / "out.json", **options)
    return json.loads((tmp_path / "out.json").read_text())


@pytest.mark.parametrize("options", [{}, {"format": "coco-keypoints"}, {"what": "marks"}])
def test_coco_comes_back_as_it_was_but_for_the_edits(importer, tmp_path, options):
    text = coco(FIRST, SECOND, CROWD)
    importer(text, "truth.json")
    expected = json.loads(text)
    assert written(importer, tmp_path, **options) == expected
    study = importer.study
    edit(importer, replace(mark_of(study, 1, "nose"), x=20.5, y=30.0, occluded=True))
    edit(importer, replace(study.landmarks["nose"], name="snout"))
    expected["annotations"][0] |= {
        "keypoints": [5, 6, 2, 30, 6, 1, 20.5, 30, 1],
        "num_keypoints": 3,
    }
    expected["categories"][0]["keypoints"] = [*NAMES[:2], "snout"]
    assert written(importer, tmp_path, **options) == expected


def test_plain_specimens_and_a_run_load_together_in_pycocotools(importer, tmp_path):
    rows = "shape,landmark,x,y / a,tip,10,20 / a,base,50,80 / b,tip,30,30 / b,base,60,60"
    importer(rows, size=(100, 100))
    importer(rows, "model.csv", run="model")
    export(importer.study, tmp_path / "truth.json")
    export(importer.study, tmp_path / "run.json", run="model")
    truth = COCO(tmp_path / "truth.json")
    assert truth.anns[1]["bbox"] == [4, 14, 52, 72]
    assert truth.anns[1]["keypoints"] == [10, 20, 2, 50, 80, 2]
    scoring = COCOeval(truth, truth.loadRes(str(tmp_path / "run.json")), "keypoints")
    scoring.params.kpt_oks_sigmas = scoring.params.kpt_oks_sigmas[:2]
    scoring.evaluate()
    scoring.accumulate()
    scoring.summarize()
    assert scoring.stats[0] == pytest.approx(1)


def test_results_come_back(importer, tmp_path):
    importer(coco(FIRST), "truth.json")
    text = results([5, 7, 0.5, 0, 0, 0, 9, 9, 0.25])
    importer(text, "model.json")
    assert written(importer, tmp_path, run="model") == json.loads(text)


def test_yolo_pose_is_a_data_set_that_imports_again(importer, tmp_path):
    importer(coco(FIRST), "truth.json")
    export(importer.study, tmp_path / "out", format="yolo-pose")
    described = yaml.safe_load((tmp_path / "out" / "data.yaml").read_text())
    assert (described["kpt_shape"], described["flip_idx"]) == ([3, 3], [1, 0, 2])
    assert described["kpt_names"] == {0: NAMES}
    numbers = (tmp_path / "out" / "labels" / "a.txt").read_text().split()
    assert list(map(float, numbers)) == [
        0,
        0.2,
        0.2,
        0.4,
        0.4,
        0.05,
        0.06,
        2,
        0.3,
        0.06,
        1,
        0,
        0,
        0,
    ]
    assert not any(r.kind == "landmark_mark" for r in importer.files("out").records)


def test_keypoints_count_y_downward(importer, tmp_path):
    importer("LM=2 / 10 5 / 30 25 / ID=a", "a.tps", size=(100, 80))
    (annotation,) = written(importer, tmp_path)["annotations"]
    assert (annotation["keypoints"], annotation["bbox"]) == (
        [10, 75, 2, 30, 55, 2],
        [5, 50, 30, 30],
    )


@pytest.mark.parametrize("what", ["marks", "consensus"])
def test_the_long_table_has_occluded_only_where_a_mark_is(importer, tmp_path, what):
    out = tmp_path / "out.csv"
    importer("shape,landmark,x,y / a,tip,10,20 / a,base,50,80")
    export(importer.study, out, what)
    assert "occluded" not in out.read_text()
    importer("shape,landmark,x,y,occluded / a,tip,10,20,1 / a,base,50,80,0")
    export(importer.study, out, what)
    again = importer.fresh()
    again.files(out)
    assert {m.landmark for m in again.study.data("a").marks if m.occluded} == {"tip"}
    assert any("1 occluded" in line for line in export(again.study, tmp_path / "out.tps"))


def test_the_items_of_a_keypoint_file_are_its_images(importer, tmp_path):
    importer(coco(FIRST, SECOND), "truth.json")
    counts = count_contents(importer.study)
    assert (counts["items"], counts["images"], counts["specimens"]) == (1, 1, 2)
    for kind, names in {None: ["a.jpg"], "landmarks": ["a.jpg #1", "a.jpg #2"]}.items():
        export(importer.study, tmp_path / "items.csv", "items", kind=kind)
        assert (tmp_path / "items.csv").read_text("utf-8-sig").splitlines()[1:] == names


def test_warnings_name_what_is_left_out_and_no_more(importer, tmp_path):
    importer(coco(FIRST), "truth.json")
    importer(results([5, 7, 0.5, 0, 0, 0, 9, 9, 0.25]), "model.json")
    said = " ".join(export(importer.study, tmp_path / "yolo", format="yolo-pose"))
    assert "skeleton of the classes" in said
    assert "keypoints" not in said
    for name, file in {"deeplabcut": "a.csv", "dlib": "a.xml", "sleap": "a.slp"}.items():
        said = " ".join(export(importer.study, tmp_path / file, run="model", format=name))
        assert ("specimens' scores" in said) == (name != "sleap")


def test_a_comparison_of_boxes_says_that_it_ignores_keypoints(importer):
    importer(coco(FIRST), "truth.json")
    for name in ("one.json", "two.json"):
        importer(results([0] * 9, bbox=FIRST["bbox"]), name)
    notes = runs_side_by_side(importer.study.for_task("boxes"), None, None, "coco", None).notes()
    assert sum("scores its boxes only" in note for note in notes) == 2


@pytest.mark.parametrize("kind", [None, "boxes", "landmarks"])
def test_results_with_boxes_give_a_table_of_boxes_by_default(importer, tmp_path, kind):
    importer(coco(FIRST), "truth.json")
    importer(results([5, 7, 0.5, 0, 0, 0, 9, 9, 0.25], bbox=FIRST["bbox"]), "model.json")
    export(importer.study, tmp_path / "run.csv", run="model", kind=kind)
    assert ("xmin" in (tmp_path / "run.csv").read_text()) == (kind != "landmarks")
    assert ("keypoints" in written(importer, tmp_path, run="model", kind=kind)[0]) == (
        kind != "boxes"
    )
