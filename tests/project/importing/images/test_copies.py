"""A folder for each annotator, each with its own copies of the images."""

import json

import pytest
from PIL import Image

from gcm_studio.formats.format import ChoiceNeeded
from gcm_studio.model.records import Box, LandmarkMark
from gcm_studio.project.importing.images import copies

ANNOTATORS = ("ann", "bob", "cyd")
GREYS = {"a": (9, 9, 9), "b": (50, 99, 99)}  # ann's b is another image, of the same size


def labelme(kind, points):
    def text(name, x):
        shape = {"label": "cat", "shape_type": kind, "points": [[x, 5], *points]}
        return json.dumps({"imagePath": f"../images/{name}.bmp", "shapes": [shape]})

    return text


def voc(name, x):
    box = f"<bndbox><xmin>{x}</xmin><ymin>5</ymin><xmax>40</xmax><ymax>15</ymax></bndbox>"
    body = f"<filename>{name}.bmp</filename><object><name>cat</name>{box}</object>"
    return f"<annotation>{body}</annotation>"


def yolo(_, x):
    return f"0 {(x + 10) / 50} 0.5 0.4 0.5"


def table(name, x):
    return f"image,xmin,ymin,xmax,ymax / {name}.bmp,{x},5,40,15"


LAYOUTS = [
    (".", "{}.json", labelme("rectangle", [[40, 15]])),
    (".", "{}.json", labelme("point", [])),
    ("images", "labels/{}.json", labelme("point", [])),
    (".", "{}.xml", voc),
    ("JPEGImages", "Annotations/{}.xml", voc),
    (".", "{}.txt", yolo),
    ("images/val", "labels/val/{}.txt", yolo),
    ("train/images", "train/labels/{}.txt", yolo),
    ("images", "{}.csv", table),
]


def fill(importer, images, labels, text, annotators=ANNOTATORS):
    for x, annotator in enumerate(annotators):
        (importer.folder / annotator / images).mkdir(parents=True)
        for name, greys in GREYS.items():
            Image.new("L", (50, 20), greys[x]).save(
                importer.folder / annotator / images / f"{name}.bmp"
            )
            importer.write(f"{annotator}/{labels.format(name)}", text(name, x))


def marks_by_grey(importer):
    found = []
    for item in importer.study.items.values():
        records = importer.study.data(item.id).records.values()
        marks = [(r.annotator, r.xmin) for r in records if isinstance(r, Box)]
        marks += [(r.annotator, r.x) for r in records if isinstance(r, LandmarkMark)]
        with Image.open((importer.folder / "p.gcm" / item.image).resolve()) as image:
            found.append((image.getpixel((0, 0)), sorted(marks)))
    return sorted(found)


@pytest.mark.parametrize("together", [True, False])
@pytest.mark.parametrize("layout", LAYOUTS)
def test_marks_meet_on_identical_images_and_on_no_others(importer, layout, together):
    fill(importer, *layout)
    if together:
        importer.files(*ANNOTATORS, annotator_from="folder")
    else:
        for annotator in ANNOTATORS:
            importer.files(annotator, annotator=annotator)
    assert marks_by_grey(importer) == [
        (9, [("ann", 0), ("bob", 1), ("cyd", 2)]),
        (50, [("ann", 0)]),
        (99, [("bob", 1), ("cyd", 2)]),
    ]
    assert importer.files(*ANNOTATORS, annotator_from="folder").records == ()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_import_asks_which_annotators_the_folders_belong_to(importer, layout):
    fill(importer, *layout)
    with pytest.raises(ChoiceNeeded, match=r"ann.* and bob.* differ on") as asked:
        importer.files(*ANNOTATORS)
    assert [choice.label for choice in asked.value.choices] == ["Folders, such as ann"]


def test_an_image_that_is_in_two_splits_stays_in_both(importer):
    fill(importer, "images", "labels/{}.txt", yolo, annotators=("train", "valid"))
    importer.files("train", "valid")
    assert marks_by_grey(importer)[:2] == [(9, [("imported", 0)]), (9, [("imported", 1)])]


def test_a_folder_is_resolved_once_for_all_of_its_images(tmp_path, monkeypatch):
    asked = []
    real = copies.link_prefix
    monkeypatch.setattr(copies, "link_prefix", lambda *both: asked.append(both) or real(*both))
    found = copies.Copies(tmp_path / "p.gcm", [])
    images = ["images/a.png", "images/b.png", "p.gcm/c.png", "d.png"]
    links = [found.link(tmp_path / image) for image in images]
    assert links == ["../images/a.png", "../images/b.png", "c.png", "../d.png"]
    assert len(asked) == 3
