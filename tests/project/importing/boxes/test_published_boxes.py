"""Files as other tools wrote them, against the readings that come with them."""

import json

import numpy as np
import pytest

from gcm_studio.errors import InputError
from gcm_studio.metrics.boxes.consensus import corners_of
from gcm_studio.metrics.detections.ap_metrics import Scoring
from gcm_studio.model.name_matching import path_parts
from gcm_studio.model.runs import Detections
from gcm_studio.project.detections.scores import score_boxes


def boxes_of(study):
    return [box for item in study.items for box in study.data(item).boxes]


def assert_same(found, expected, tolerance):
    def order(box):
        return (box[0], np.round(box[1], 1).tolist())

    found, expected = sorted(found, key=order), sorted(expected, key=order)
    assert [box[0] for box in found] == [box[0] for box in expected]
    np.testing.assert_allclose([b[1] for b in found], [b[1] for b in expected], atol=tolerance)


@pytest.mark.parametrize(
    "format", ["pascal_voc", "yolo", "labelme", "cvat", "label_studio", "open_images", "csv_rows"]
)
def test_each_sample_is_read_as_expected(real_data, importer, format):
    folder = real_data / "formats" / "boxes" / format
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    sizes = expected.pop("image_sizes", {})
    samples = {path.relative_to(folder).as_posix() for path in folder.rglob("*.*")}
    assert set(expected) == {n for n in samples if not n.startswith(("LIC", "expected", "coco8"))}
    for name, boxes in expected.items():
        importer, path = importer.fresh(), folder / name
        size = (1, 1) if format == "open_images" else sizes.get(path.stem)
        if size:
            with pytest.raises(InputError, match="no image size"):
                importer.files(path)
        importer.files(path, size=size)
        assert_same(
            [(box.label, corners_of(box)) for box in boxes_of(importer.study)],
            [(b["label"], b.get("xyxy") or b["xyxy_fraction"]) for b in boxes],
            tolerance=1e-5,
        )


def test_the_samples_keep_their_flags_and_annotators(real_data, importer):
    folder, other = real_data / "formats" / "boxes", importer.fresh()
    importer.files(folder / "pascal_voc/2007_000129.xml")
    assert sum(box.difficult for box in boxes_of(importer.study)) == 3
    other.files(folder / "label_studio/data.json")
    first = other.study.data(next(iter(other.study.items)))
    assert len({box.annotator for box in first.boxes}) == 2


@pytest.fixture
def padilla(real_data, importer):
    importer.folder = real_data / "boxes" / "padilla_voc100"
    importer.files("gts/pascalvoc_format")
    return importer


@pytest.mark.parametrize(
    "format",
    ["coco_format_v1", "coco_format_v2", "cvat_format", "openimages_format", "yolo_format"],
)
def test_every_truth_format_gives_the_boxes_of_the_voc_files(padilla, format):
    padilla.files(f"gts/{format}", annotator="other")
    by_source = {"imported": [], "other": []}
    for box in boxes_of(padilla.study):
        by_source[box.annotator].append(((path_parts(box.item), box.label), corners_of(box)))
    assert len(by_source["other"]) == 273
    assert_same(*by_source.values(), tolerance=1e-3)  # YOLO's files have six decimals


@pytest.mark.parametrize(
    ("paths", "format"),
    [
        (["dets/abs_xywh", "voc.names"], "text-xywh"),
        (["dets/abs_xyx2y2", "voc.names"], "text-xyxy"),
        (["dets/coco_format"], None),
        (["dets/rel_xywh"], None),
    ],
)
def test_the_voc_files_give_the_reference_scores(padilla, paths, format):
    padilla.files(*paths, format=format, run="model")
    run = padilla.study.runs(Detections)["model"]
    scores = [score_boxes(padilla.study, run, Scoring(each)).map for each in ("voc07", "voc12")]
    assert scores == pytest.approx([0.607511, 0.613875], abs=1e-6)
