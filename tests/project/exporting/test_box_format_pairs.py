"""For every pair of box formats: import, export and import again keeps all that both hold."""

import json
import os
from random import Random

import pytest

from gcm_studio.formats.registry import FORMATS
from gcm_studio.model.name_matching import path_parts
from gcm_studio.project.exporting import export
from tests.support.box_files import WRITE, random_photos

SEEDS = range(int(os.environ.get("GCM_STUDIO_FUZZ", "2")))
ATTRIBUTES = {"occluded", "colour"}
HOLDS = {
    "coco": {"difficult", "crowd", "segmentation", *ATTRIBUTES},
    "voc": {"difficult", *ATTRIBUTES},
    "cvat": {"difficult", "crowd", *ATTRIBUTES},
    "labelme": {"difficult", *ATTRIBUTES},
    "label-studio": set(),
    "open-images": {"crowd"},
    "csv": {"difficult", "crowd"},
    "yolo": set(),
    "text-xyxy": {"difficult"},
    "text-xywh": {"difficult"},
}
TARGETS = {each.name: each for each in FORMATS if "boxes" in each.subjects}


def as_coco(study, path):
    """The annotations of each image, by its stem, with the names of their classes."""
    export(study, path)
    data = json.loads(path.read_bytes())
    labels = {category["id"]: category["name"] for category in data["categories"]}
    return {
        path_parts(image["file_name"])[-1]: [
            box | {"label": labels[box["category_id"]]}
            for box in data["annotations"]
            if box["image_id"] == image["id"]
        ]
        for image in data["images"]
    }


def assert_same(found, box, held):
    x, y, width, height = found["bbox"]
    assert found["label"] == box.label
    assert (x, y, x + width, y + height) == pytest.approx(box.corners, abs=1e-7)
    assert bool(found.get("difficult")) == (box.difficult and "difficult" in held)
    assert bool(found["iscrowd"]) == (box.crowd and "crowd" in held)
    assert ("segmentation" in found) == ("segmentation" in held)
    for name in ATTRIBUTES & held:
        assert found["attributes"][name] == getattr(box, name)


@pytest.mark.parametrize("seed", SEEDS)
@pytest.mark.parametrize("source", WRITE)
def test_what_both_formats_hold_is_unchanged_and_the_rest_is_named(
    importer, tmp_path, source, seed
):
    photos = random_photos(Random(f"{source} {seed}"))
    boxes, size = (
        [box for photo in photos for box in photo.boxes],
        (photos[0].width, photos[0].height),
    )
    (tmp_path / "in").mkdir()
    WRITE[source](photos, tmp_path / "in")
    importer.files("in", format=source, size=size)
    expected = {p.stem: p.boxes for p in photos if p.boxes or source != "open-images"}

    for target, format in TARGETS.items():
        out = tmp_path / (target if format.file_per_image else target + format.suffixes[0])
        said = " ".join(export(importer.study, out, format=target))
        again = importer.fresh()
        again.files(out, format=target, size=size)
        found = as_coco(again.study, tmp_path / f"after {target}.json")
        assert found.keys() == expected.keys(), target
        for stem, own in expected.items():
            for after, before in zip(found[stem], own, strict=True):
                assert_same(after, before, HOLDS[source] & HOLDS[target])
        for name in HOLDS[source]:
            is_given = any(getattr(box, name, True) for box in boxes)
            assert (name in said) == (is_given and name not in HOLDS[target]), (target, name, said)
