import csv
import json

import h5py
import numpy as np
import pytest
from msgspec.structs import replace
from pycocotools.coco import COCO

from gcm_studio.errors import StudioError
from gcm_studio.model.runs import Correspondence, Detections
from gcm_studio.project.exporting import export, export_choices
from gcm_studio.project.exporting.data_sets.poses import POSE_SETS

CURVES = (
    "shape,x,y / =a,0,0 / =a,10,0 / =a,10,10 / =a,0,10 / é,0.1,0 / é,9,0 / é,0.30000000000000004,7"
)
MARKS = (
    "shape,annotator,landmark,x,y,repeat / =a,@Ana,-tip,4,0.1,1 / =a,Ben,-tip,6,0,1 / "
    "=a,Ben,''+eye,5,5,2 / é,Ben,-tip,,,1"
)
BOXES = (
    "image,annotator,class,xmin,ymin,xmax,ymax,difficult / a.png,Ana,big cat,0.1,0.7,10.3,10,1 / "
    "a.png,Ben,big cat,2.1,0.7,10.3,10,1 / b.png,Ana,,,,,,"
)
RUN = "image,class,xmin,ymin,xmax,ymax,score / a,big cat,0.1,0.2,0.3,9,0.5 / b,big cat,1,1,5,5,0.25"


@pytest.fixture
def shapes(importer):
    importer(CURVES, closed=True)
    importer(MARKS)
    importer("shape,point,position / =a,1,0 / =a,2,0.1 / é,1,0.7 / é,2,0.9", "mdl.csv")
    return importer


@pytest.fixture
def boxes(importer):
    importer(BOXES)
    importer(RUN, "model.csv")
    return importer


def rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def test_shapes_come_back_the_same_with_no_options(shapes, tmp_path):
    out = tmp_path / "out"
    for what, name in [("curves", "c.csv"), ("marks", "m.tsv"), ("run", "mdl.csv")]:
        export(shapes.study, out / name, what)
    again, other = shapes.files(out), shapes.fresh()
    assert (again.records, again.runs) == ((), ())
    other.files(out)
    assert other.study.catalogue.records == shapes.study.catalogue.records
    for item in shapes.study.items:
        assert other.study.data(item).records == shapes.study.data(item).records
    assert other.study.runs(Correspondence)["mdl"].positions.tolist() == [[0, 0.1], [0.7, 0.9]]


def test_no_name_can_run_as_a_formula(shapes, tmp_path):
    export(shapes.study, tmp_path / "m.csv", "marks")
    first = rows(tmp_path / "m.csv")[0]
    assert (first["shape"], first["annotator"], first["landmark"]) == ("'=a", "'@Ana", "'-tip")
    assert list(shapes.study.landmarks) == ["-tip", "'+eye"]


def test_the_landmark_consensus_has_its_mean_and_sd(shapes, tmp_path):
    export(shapes.study, tmp_path / "c.csv", "consensus")
    tip, eye, absent = rows(tmp_path / "c.csv")
    numbers = [float(tip[column]) for column in ("n", "x", "y", "position", "sd")]
    assert numbers == pytest.approx([2, 5, 0.05, 0.125, np.sqrt(2)])
    assert (eye["position"], eye["sd"], absent["n"], absent["x"]) == ("", "", "0", "")
    assert "is a consensus" in shapes.fresh().files("c.csv").warnings[0]


def test_a_renamed_landmark_is_found_by_either_name(shapes, tmp_path):
    renamed = replace(shapes.study.landmarks["-tip"], name="apex")
    shapes.study = shapes.study.with_records({renamed.key: renamed})
    export(shapes.study, tmp_path / "m.csv", "marks")
    assert rows(tmp_path / "m.csv")[0]["landmark"] == "apex"
    assert shapes.files("m.csv").records == shapes(MARKS).records == ()


@pytest.mark.parametrize("suffix", ["csv", "json"])
def test_boxes_and_detections_come_back_the_same(boxes, tmp_path, suffix):
    out, other = tmp_path / "out", boxes.fresh()
    export(boxes.study, out / f"marks.{suffix}", "marks")
    export(boxes.study, out / f"model.{suffix}", "run")
    other.files(out)
    for item in boxes.study.items:
        ours, theirs = boxes.study.data(item), other.study.data(item)
        assert [replace(box, area=None) for box in theirs.boxes] == ours.boxes
        assert theirs.finished == ours.finished
    run = other.study.runs(Detections)["model"]
    assert (run.items, run.corners[0].tolist()) == (("a.png", "b.png"), [0.1, 0.2, 0.3, 9])
    assert boxes.files(out / f"model.{suffix}").runs == ()
    assert boxes.files(out).summary[0] == "Already in the project: 2 boxes."


@pytest.mark.parametrize(
    ("name", "format"), [("c.csv", "csv"), ("c", "text-xyxy"), ("c", "text-xywh")]
)
def test_the_box_consensus_can_be_imported(boxes, tmp_path, name, format):
    export(boxes.study, tmp_path / name, "consensus", format=format)
    other = boxes.fresh()
    other.files(name, format=format)
    (box,), empty = (other.study.data(item).boxes for item in other.study.items)
    assert (box.label, box.difficult, empty) == ("big cat", True, [])
    assert (box.xmin, box.xmax) == (pytest.approx(1.1), 10.3)


def test_pycocotools_reads_the_truth_and_the_results(boxes, tmp_path):
    export(boxes.study, tmp_path / "truth.json", "consensus")
    export(boxes.study, tmp_path / "run.json", "run")
    truth = COCO(tmp_path / "truth.json")
    results = truth.loadRes(json.loads((tmp_path / "run.json").read_text()))
    assert list(truth.anns) == [1]
    assert truth.imgs[results.anns[2]["image_id"]]["file_name"] == "b.png"


def test_one_flat_file_holds_consensus_and_marks(shapes, boxes, tmp_path):
    export(shapes.study, tmp_path / "all.h5", "consensus")
    with h5py.File(tmp_path / "all.h5") as file:
        assert list(file["landmark_marks/shape"].asstr()) == ["=a", "=a", "=a", "é"]
        assert file["landmark_consensus/sd"][0] == pytest.approx(np.sqrt(2))
        assert file["box_consensus/n"][:].tolist() == [2, 0]
        assert np.isnan(file["box_marks/xmin"][2])


def test_every_listed_export_is_written(shapes, boxes, tmp_path):
    shapes("image,xmin,ymin,xmax,ymax / a.png,,,, / b.png,,,,", size=(64, 48))
    choices = export_choices(shapes.study)
    assert [choice.run for choice in choices if choice.run] == ["arclength", "mdl", "model"]
    for number, choice in enumerate(choices):
        for each in choice.formats:
            out = tmp_path / f"{number} {each.name}{each.suffix}"
            if choice.what == "procrustes":
                with pytest.raises(StudioError, match="needs 3 specimens"):
                    export(shapes.study, out, choice.what, format=each.name)
                continue
            if each.name == "yolo-pose":
                with pytest.raises(StudioError, match="needs each image's size"):
                    export(shapes.study, out, choice.what, format=each.name, kind=choice.kind)
                continue
            options = {"kind": choice.kind}
            if choice.what == "marks" and each.name in (*POSE_SETS, "coco-keypoints"):
                options["annotator"] = "@Ana"  # these cannot tell annotators apart
            export(shapes.study, out, choice.what, choice.run, each.name, **options)
            assert out.exists()


@pytest.mark.parametrize(
    ("name", "arguments", "message"),
    [
        ("m.csv", {"what": "marks"}, "--kind"),
        ("m.csv", {"what": "run"}, "--run. The runs: arclength, mdl, model"),
        ("m.json", {"what": "curves"}, "names no format"),
        ("m", {"what": "marks", "kind": "boxes", "format": "text-xyxy"}, "tell annotators"),
        ("table.csv/m.csv", {"what": "curves"}, "cannot be written"),
    ],
)
def test_an_export_that_cannot_be_made_says_why(shapes, boxes, tmp_path, name, arguments, message):
    with pytest.raises(StudioError, match=message):
        export(shapes.study, tmp_path / name, **arguments)
    assert not (tmp_path / name).exists()


def test_results_made_from_our_coco_export_find_their_images(boxes, tmp_path):
    export(boxes.study, tmp_path / "truth.json", "consensus")
    truth = json.loads((tmp_path / "truth.json").read_text())
    ids = {"image_id": truth["images"][1]["id"], "category_id": truth["categories"][0]["id"]}
    plan = boxes(json.dumps([ids | {"bbox": [1, 2, 3, 4], "score": 1}]), "trained.json")
    assert (plan.runs[0].items, plan.runs[0].labels) == (("b.png",), ("big cat",))
    assert "COCO export" in plan.warnings[0]
