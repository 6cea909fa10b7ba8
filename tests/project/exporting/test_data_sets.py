"""Exports that are ready to train on, read back by globox and pycocotools."""

import json
from dataclasses import replace

import numpy as np
import pytest
import yaml
from globox import AnnotationSet
from PIL import Image, ImageOps
from pycocotools.coco import COCO

from gcm_studio.errors import StudioError
from gcm_studio.model.records import ItemField
from gcm_studio.model.splits import splits_of
from gcm_studio.project.exporting import export

SIZE = (40, 30)
# An image's shade is ten times the right edge of its box, which shows whether the two were paired.
IMAGES = {"day1/a.png": ("train", 11), "day1/b.png": ("val", 12), "day2/a.png": ("train", 13)}


def paint(path, shade, size=SIZE):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.new("L", size, shade).save(path)


def stored(importer):
    return replace(importer.study, folder=importer.folder / "p.gcm")


def data_set(importer, images=IMAGES):
    rows = [f"{name},cat,1,2,{edge},20" for name, (_, edge) in images.items()]
    for name, (_, edge) in images.items():
        paint(importer.folder / "photos" / name, 10 * edge)
    importer.files("photos")
    importer(" / ".join(["image,class,xmin,ymin,xmax,ymax", *rows]))
    ids = {item.image.partition("photos/")[2]: id for id, item in importer.study.items.items()}
    fields = [ItemField(ids[name], "split", split) for name, (split, _) in images.items() if split]
    importer.study = importer.study.with_records({each.key: each for each in fields})
    return stored(importer)


def paired_edges(annotations, folder):
    edges = []
    for each in annotations:
        (box,) = each.boxes
        with Image.open(folder / each.image_id) as image:
            assert image.getpixel((0, 0)) == round(10 * box.xmax)
        edges.append(round(box.xmax))
    return sorted(edges)


@pytest.mark.parametrize("mode", ["copy", "link"])
def test_yolo_has_each_split_with_its_images(importer, tmp_path, mode):
    out = tmp_path / "out"
    export(data_set(importer), out, format="yolo", images=mode)
    data = yaml.safe_load((out / "data.yaml").read_text())
    for split, edges in (("train", [11, 13]), ("val", [12])):
        images = out / data[split]
        labels = AnnotationSet.from_yolo_v5(
            out / "labels" / split, image_folder=images, image_extension=".png"
        )
        assert paired_edges(labels, images) == edges


def test_voc_has_image_sets(importer, tmp_path):
    out = tmp_path / "out"
    export(data_set(importer), out, format="voc", images="copy")
    every = AnnotationSet.from_pascal_voc(out / "Annotations")
    for split, edges in (("train", [11, 13]), ("val", [12]), ("trainval", [11, 12, 13])):
        stems = (out / "ImageSets" / "Main" / f"{split}.txt").read_text().splitlines()
        assert paired_edges([every[f"{s}.png"] for s in stems], out / "JPEGImages") == edges


@pytest.mark.parametrize(("images", "root"), [("copy", "out/images"), (None, "photos")])
def test_coco_has_a_file_for_each_split_and_one_root(importer, tmp_path, images, root):
    export(data_set(importer), tmp_path / "out", format="coco-splits", images=images)
    ids = []
    for split, edges in (("train", [11, 13]), ("val", [12])):
        path = tmp_path / "out" / "annotations" / f"instances_{split}.json"
        assert paired_edges(AnnotationSet.from_coco(path), tmp_path / root) == edges
        ids += COCO(path).getImgIds()
    assert sorted(ids) == [1, 2, 3]


def test_one_coco_file_has_one_root_and_says_that_it_merges_the_splits(importer, tmp_path):
    warnings = export(data_set(importer), tmp_path / "all.json")
    names = [
        each["file_name"] for each in json.loads((tmp_path / "all.json").read_text())["images"]
    ]
    assert sorted(names) == sorted(IMAGES)
    assert any("merges the splits train, val" in line for line in warnings)


@pytest.mark.parametrize("images", ["copy", None])
@pytest.mark.parametrize("format", ["yolo", "voc", "coco-splits"])
def test_splits_come_back_from_every_layout(importer, tmp_path, format, images):
    export(data_set(importer), tmp_path / "out", format=format, images=images)
    again = importer.fresh()
    again.files("out", size=SIZE)
    splits = splits_of(again.study)
    found = [(splits[id], box.xmax) for id in splits for box in again.study.data(id).boxes]
    assert sorted(found) == sorted(IMAGES.values())


def test_images_with_no_split_or_an_unusual_one_are_not_trained_on(importer, tmp_path):
    study = data_set(importer, {"a.png": ("train", 11), "b.png": ("", 12), "c.png": ("spare", 13)})
    warnings = export(study, tmp_path / "out", format="yolo", images="copy")
    data = yaml.safe_load((tmp_path / "out" / "data.yaml").read_text())
    assert (data["train"], data["val"], data["spare"]) == ("images/train", None, "images/spare")
    assert (tmp_path / "out" / "labels" / "unassigned" / "b.txt").exists()
    assert any("no split" in line and "b.png" in line for line in warnings)
    again = importer.fresh()
    again.files("out")
    assert splits_of(again.study) == {"a.png": "train", "b.png": "", "c.png": "spare"}


@pytest.mark.parametrize("format", ["yolo", "voc", "coco-splits"])
def test_a_missing_image_is_left_out_and_named(importer, tmp_path, format):
    study = data_set(importer)
    (tmp_path / "photos" / "day2" / "a.png").unlink()
    warnings = export(study, tmp_path / "out", format=format, images="copy")
    assert any("missing" in line and "day2/a.png" in line for line in warnings)
    again = importer.fresh()
    again.files("out")
    assert sorted(b.xmax for id in again.study.items for b in again.study.data(id).boxes) == [
        11,
        12,
    ]


@pytest.mark.parametrize("suffix", ["jpg", "png", "tif"])
def test_an_image_that_exif_rotates_is_saved_upright(importer, tmp_path, suffix):
    image, exif = Image.new("L", SIZE), Image.Exif()
    image.paste(255, (0, 0, 16, 8))
    exif[0x0112] = 6
    image.save(tmp_path / f"a.{suffix}", exif=exif)
    importer.files(f"a.{suffix}")
    importer("image,class,xmin,ymin,xmax,ymax / a,cat,22,0,30,16")
    for _ in range(2):
        warnings = export(stored(importer), tmp_path / "out", format="yolo", images="link")
    assert any("EXIF" in line for line in warnings)
    with Image.open(tmp_path / "out" / "images" / f"a.{suffix}") as saved:
        assert saved.size == ImageOps.exif_transpose(saved).size == (30, 40)
        assert np.asarray(saved)[:16, 22:].min() > 200


def test_an_export_into_its_source_keeps_the_lists_of_a_shared_folder(importer, tmp_path):
    importer.write("set/data.yaml", "train: train.txt / val: val.txt / names: [cat]")
    for name, split in (("a", "train"), ("b", "val")):
        paint(tmp_path / "set" / "images" / f"{name}.png", ord(name))
        importer.write(f"set/labels/{name}.txt", "0 0.5 0.5 0.25 0.25\n")
        importer.write(f"set/{split}.txt", f"./images/{name}.png\n")
    importer.files("set")
    export(stored(importer), tmp_path / "set", format="yolo")
    assert yaml.safe_load((tmp_path / "set" / "data.yaml").read_text())["val"] == "val.txt"
    assert (tmp_path / "set" / "val.txt").read_text() == "./images/b.png\n"
    export(stored(importer), tmp_path / "out", format="yolo")
    assert (tmp_path / "out" / "labels" / "val" / "b.txt").exists()


def test_voc_exported_into_its_annotations_updates_the_lists_beside_them(importer, tmp_path):
    study = data_set(importer, {"a.png": ("train", 11), "b.png": ("val", 12)})
    export(study, tmp_path / "out", format="voc", images="link")
    swapped = [ItemField("a.png", "split", "val"), ItemField("b.png", "split", "train")]
    study = study.with_records({each.key: each for each in swapped})
    export(study, tmp_path / "out" / "Annotations", format="voc")
    assert (tmp_path / "out" / "ImageSets" / "Main" / "val.txt").read_text() == "a\n"


def test_an_earlier_split_cannot_leak_into_a_new_export(importer, tmp_path):
    study = data_set(importer)
    export(study, tmp_path / "out", format="yolo")
    moved = ItemField("b.png", "split", "train")
    with pytest.raises(StudioError, match=r"other files \(labels/val/b.txt\)"):
        export(study.with_records({moved.key: moved}), tmp_path / "out", format="yolo")


@pytest.mark.parametrize(("format", "suffix"), [("voc", "xml"), ("text-xyxy", "txt")])
def test_files_get_names_that_windows_can_hold(importer, tmp_path, format, suffix):
    names = ["aux.jpg", "12:30.jpg", "12_30.jpg", "é" * 200]
    importer(" / ".join(["image,class,xmin,ymin,xmax,ymax", *(f"{n},c,1,2,3,4" for n in names)]))
    warnings = export(importer.study, tmp_path / "out", format=format)
    *short, long = sorted(path.stem for path in (tmp_path / "out").iterdir())
    assert (short, len(long.encode()) <= 150) == (["12_30", "12_30_2", "aux_"], True)
    assert any(f"aux.jpg as aux_.{suffix}" in line for line in warnings)


@pytest.mark.parametrize(
    ("line", "shape"),
    [
        ("0 0.25 0.4 0.75 0.5 0.5 0.613457\n", ""),
        ("0 0.5 0.5 0.5 0.2 0.3 0.45 2.0 0.0 0.0 0.0\n", "kpt_shape: [2, 3]"),
        ("0 0.5 0.5 0.5 0.2 0.3 0.45 0.6 0.5\n", "kpt_shape: [2, 2]"),
    ],
)
def test_polygons_and_poses_come_back_or_are_named(importer, tmp_path, line, shape):
    importer.write("set/data.yaml", f"names: [cat] / {shape}")
    importer.write("set/labels/a.txt", line)
    importer.files("set", size=(641, 479))
    assert export(importer.study, tmp_path / "out", format="yolo") == []
    assert (tmp_path / "out" / "labels" / "a.txt").read_text() == line
    importer("image,class,xmin,ymin,xmax,ymax / b,cat,1,2,3,4", size=(641, 479))
    (warning,) = export(importer.study, tmp_path / "mixed", format="yolo")
    assert ("keypoints" if shape else "segmentation") in warning
    assert len((tmp_path / "mixed" / "labels" / "a.txt").read_text().split()) == 5


def test_images_go_only_with_a_data_set(importer, tmp_path):
    with pytest.raises(StudioError, match="YOLO, VOC or COCO"):
        export(data_set(importer), tmp_path / "out.csv", images="copy")
