"""mAP on published data, against pycocotools and the VOC evaluation of detectron2."""

import json
from xml.etree import ElementTree

import pytest

from gcm_studio.model.records import Finished, Item
from gcm_studio.project.detections.map_summary import summarise_map
from tests.support.box_studies import box, run_of, study_of


def from_xywh(x, y, width, height):
    return (x, y, x + width, y + height)


def text_rows(folder):
    for file in sorted(folder.glob("*.txt")):
        for label, *numbers in map(str.split, file.read_text().strip().splitlines()):
            yield file.stem, label, [float(number) for number in numbers]


def text_study(truth, found, corners):
    boxes = [box(corners(*n), item=item, label=label) for item, label, n in text_rows(truth)]
    rows = [(corners(*n[1:]), n[0], item, label) for item, label, n in text_rows(found)]
    return named_study(boxes, rows, [file.stem for file in truth.glob("*.txt")])


def named_study(boxes, rows, items, *records):
    finished = (Finished(item, "ann") for item in items)
    classes = sorted({true.label for true in boxes})
    return study_of(*boxes, *finished, *records, items=items, classes=classes, runs=[run_of(*rows)])


def coco_study(file, truth, found):
    names = {category["id"]: category["name"] for category in file["categories"]}

    def place(row):
        return str(row["image_id"]), names[row["category_id"]]

    boxes = [
        box(from_xywh(*r["bbox"]), "ann", *place(r), crowd=bool(r.get("iscrowd")), area=r["area"])
        for r in truth
    ]
    rows = [(from_xywh(*r["bbox"]), r.get("score", 1), *place(r)) for r in found]
    ids = [str(image["id"]) for image in file["images"]]
    return named_study(boxes, rows, ids, *(Item(id_, id_, source_id=id_) for id_ in ids))


def cartucho_85(folder):
    return text_study(folder / "ground-truth", folder / "detection-results", lambda *n: n)


def padilla_worked(folder):
    return text_study(folder / "groundtruths", folder / "detections", from_xywh)


def padilla_voc100(folder):
    files = sorted((folder / "gts" / "pascalvoc_format").glob("*.xml"))
    boxes = [
        box(
            [thing.findtext(f"bndbox/{edge}") for edge in ("xmin", "ymin", "xmax", "ymax")],
            item=file.stem,
            label=thing.findtext("name"),
            difficult=thing.findtext("difficult") == "1",
        )
        for file in files
        for thing in ElementTree.parse(file).findall("object")
    ]
    names = (folder / "voc.names").read_text().split()
    found = text_rows(folder / "dets" / "abs_xyx2y2")
    rows = [(n[1:], n[0], item, names[int(label)]) for item, label, n in found]
    return named_study(boxes, rows, [file.stem for file in files])


def coco_val2014_100(folder):
    file = json.loads((folder / "instances_val2014_100.json").read_bytes())
    found = json.loads((folder / "instances_val2014_fakebbox100_results.json").read_bytes())
    return coco_study(file, file["annotations"], found)


@pytest.mark.parametrize("read", [cartucho_85, padilla_worked, padilla_voc100, coco_val2014_100])
def test_every_protocol_gives_the_reference_figures(real_data, read):
    folder = real_data / "boxes" / read.__name__
    study, expected = read(folder), json.loads((folder / "expected.json").read_bytes())
    figures = {name: None if v == -1 else v for name, v in expected["coco"]["stats"].items()}
    assert summarise_map(study).coco == pytest.approx(figures, abs=1e-12)
    for key in expected.keys() & {"iou_0.3", "iou_0.5"}:
        for protocol, figure in (("voc07", "11_point_exact_grid"), ("voc12", "all_point")):
            found = summarise_map(study, protocol=protocol, iou=float(key[4:]))
            voc = expected[key]["voc_detectron2"]
            per_class = {name: row[f"ap_{figure}"] for name, row in voc["per_class"].items()}
            assert found.map == pytest.approx(voc[f"map_{figure}"], abs=1e-12)
            assert found.per_class == pytest.approx(per_class, abs=1e-12)


def test_one_round_of_lvis_scores_against_the_other_as_in_pycocotools(real_data):
    folder = real_data / "boxes" / "lvis_double_200"
    file = json.loads((folder / "lvis_v1.0_val_doubly_annos_subset200.json").read_bytes())
    rounds = [[r for r in file["annotations"] if r["rater_id"] == who] for who in ("r1", "r2")]
    expected = json.loads((folder / "expected.json").read_bytes())["r2_against_r1"]["stats"]
    assert summarise_map(coco_study(file, *rounds)).coco == pytest.approx(expected, abs=1e-12)
