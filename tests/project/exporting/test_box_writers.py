"""Each writer's output, read by another program and by ours."""

import numpy as np
import pytest
import yaml
from globox import AnnotationSet
from PIL import Image
from pycocotools.coco import COCO

from gcm_studio.errors import StudioError
from gcm_studio.metrics.boxes.consensus import corners_of
from gcm_studio.model.runs import Detections
from gcm_studio.project.exporting import export

HEADER = "image,class,xmin,ymin,xmax,ymax"
BOXES = [("a.png", "<é> & no", 48.5, 1, 333, 77.25), ("a.png", "sea lion", 0, 0, 0.01, 479)]
SIZE = (641, 479)


@pytest.fixture
def truth(importer):
    rows = " / ".join(",".join(map(str, box)) for box in BOXES)
    importer(f"{HEADER} / {rows} / b.png,,,,,", size=SIZE)
    return importer


def files_in(folder):
    paths = (path for path in folder.rglob("*.*") if path.is_file())
    return {path.relative_to(folder).as_posix(): path.read_text("utf-8") for path in paths}


def assert_holds_the_boxes(annotations, names=None):
    assert sorted(annotations.image_ids) == ["a.png", "b.png"]
    found = annotations["a.png"].boxes
    assert [names[int(b.label)] if names else b.label for b in found] == [b[1] for b in BOXES]
    np.testing.assert_allclose([b.ltrb for b in found], [b[2:] for b in BOXES], atol=1e-9)


def test_globox_reads_our_voc(truth, tmp_path):
    export(truth.study, tmp_path / "out", "consensus", format="voc")
    annotations = AnnotationSet.from_pascal_voc(tmp_path / "out")
    assert_holds_the_boxes(annotations)
    assert annotations["b.png"].image_size == SIZE
    assert all(map(str.isascii, files_in(tmp_path / "out").values()))  # whatever its code page


def test_globox_reads_our_yolo(truth, tmp_path):
    out = tmp_path / "out"
    export(truth.study, out, "consensus", format="yolo")
    for name in ("a.png", "b.png"):
        Image.new("L", SIZE).save(tmp_path / name)
    labels = AnnotationSet.from_yolo_v5(
        out / "labels", image_folder=tmp_path, image_extension=".png"
    )
    assert_holds_the_boxes(labels, yaml.safe_load(files_in(out)["data.yaml"])["names"])


def test_pycocotools_reads_our_coco(truth, tmp_path):
    export(truth.study, tmp_path / "out.json", "consensus")
    assert (tmp_path / "out.json").read_bytes().isascii()  # whatever its code page
    coco = COCO(tmp_path / "out.json")
    found = [
        (
            coco.imgs[box["image_id"]]["file_name"],
            coco.cats[box["category_id"]]["name"],
            box["bbox"],
        )
        for box in coco.loadAnns(coco.getAnnIds())
    ]
    assert found == [(*b[:2], [b[2], b[3], b[4] - b[2], b[5] - b[3]]) for b in BOXES]


@pytest.mark.parametrize("format", ["voc", "yolo"])
def test_truth_and_runs_come_back_with_nothing_changed(truth, tmp_path, format):
    truth(f"{HEADER},score / a,sea lion,1.5,2,30,40,0.123456789", "model.csv")
    export(truth.study, tmp_path / "truth", "consensus", format=format)
    export(truth.study, tmp_path / "model", "run", format=format)
    summary = truth.files("truth", "model").summary
    assert "Already in the project: 2 boxes." in summary
    assert "Already in the project: the run 'model'." in summary
    again = truth.fresh()
    again.files("truth", size=SIZE)
    boxes = again.study.data(next(iter(again.study.items))).boxes
    assert [(box.label, *corners_of(box)) for box in boxes] == [box[1:] for box in BOXES]
    assert not again.study.runs(Detections)


@pytest.mark.parametrize("names", ["names: [a, b, c, d, e, f]", ""])
def test_yolo_read_and_written_ten_times_moves_no_box_and_no_class(importer, tmp_path, names):
    lines = "5 0.479492 0.688771 0.955609 0.5955\n2 0.1 0.333333 0.000016 0.25\n"
    importer.write("0/labels/a.txt", lines)
    importer.write("0/data.yaml", names)
    for turn in range(10):
        importer = importer.fresh()
        importer.files(str(turn), size=SIZE)
        export(importer.study, tmp_path / str(turn + 1), "consensus", format="yolo")
    last = files_in(tmp_path / "10")
    assert last["labels/a.txt"] == lines
    assert yaml.safe_load(last["data.yaml"])["names"][5] == ("f" if names else "5")


@pytest.mark.parametrize("layout", ["{kind}/{split}", "{split}/{kind}"])
def test_a_yolo_export_keeps_the_training_split(importer, tmp_path, layout):
    for split in ("train", "val"):
        importer.write(f"set/{layout.format(kind='labels', split=split)}/1.txt", "0 .5 .5 .2 .2")
        folder = tmp_path / "set" / layout.format(kind="images", split=split)
        folder.mkdir(parents=True)
        Image.new("L", (9, 9), len(split)).save(folder / "1.png")
    importer.files("set")
    export(importer.study, tmp_path / "out", "consensus", format="yolo")
    files = files_in(tmp_path / "out")
    data = yaml.safe_load(files.pop("data.yaml"))
    assert set(files) == {
        f"{layout.format(kind='labels', split=s)}/1.txt" for s in ("train", "val")
    }
    assert data["val"] == layout.format(kind="images", split="val")


def test_names_cannot_lead_out_of_the_folder(importer, tmp_path):
    importer(f"{HEADER} / ../../a.png,c,1,2,3,4 / x/a.png,c,1,2,3,4")
    export(importer.study, tmp_path / "out", "consensus", format="voc")
    assert set(files_in(tmp_path / "out")) == {"__/__/a.xml", "x/a.xml"}


@pytest.mark.parametrize("format", ["voc", "yolo"])
def test_images_of_one_name_in_two_folders_come_back_apart(importer, tmp_path, format):
    importer(f"{HEADER} / x/a.png,c,1,2,3,4 / y/a.png,c,5,6,7,8", size=SIZE)
    export(importer.study, tmp_path / "out", "consensus", format=format)
    assert "Already in the project: 2 boxes." in importer.files("out").summary


def test_yolo_says_what_it_needs_and_what_it_loses(importer, tmp_path):
    importer(f"{HEADER},difficult / a,c,1,2,30,4,1")
    with pytest.raises(StudioError, match="size"):
        export(importer.study, tmp_path / "out", "consensus", format="yolo")
    importer(f"{HEADER} / a,,,,,", size=(10, 10))
    flag, edge = export(importer.study, tmp_path / "out", "consensus", format="yolo")
    assert "no difficult flag: 1 box" in flag
    assert "not clipped: 1 box" in edge
