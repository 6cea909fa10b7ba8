"""A class keeps its number in YOLO exports, whatever is done to the list of classes."""

import pytest
import yaml

from gcm_studio.project.boxes import class_changes
from gcm_studio.project.exporting import export

SIZE = (50, 50)
HEADER = "image,class,xmin,ymin,xmax,ymax"


def names(importer):
    export(importer.study, importer.folder / "out", format="yolo")
    return list(yaml.safe_load((importer.folder / "out/data.yaml").read_text())["names"].values())


def change(importer, make):
    made = make(importer.study)
    importer.study = importer.study.with_records({record.key: record for record in made.put})


@pytest.mark.parametrize("source", ["table", "yolo"])
def test_numbers_outlast_reordering_retiring_and_adding(importer, source):
    if source == "table":
        importer(f"{HEADER} / a,cat,1,2,3,4 / a,dog,5,6,7,8", size=SIZE)
    else:
        importer.write("set/classes.txt", "cat / dog")
        importer("1 0.5 0.5 0.2 0.2", "set/a.txt", size=SIZE)
    for name in ("fox", "ant"):
        change(importer, lambda study, name=name: class_changes.add_class(study, name))
    for name in ("dog", "ant", "ant", "ant"):
        label = class_changes.class_named(importer.study, name)
        change(importer, lambda study, own=label: class_changes.reorder_class(study, own, -1))
    change(importer, lambda study: class_changes.retire_class(study.classes["cat"]))
    change(importer, lambda study: class_changes.add_class(study, "bee"))
    assert next(iter(importer.study.classes.values())).name == "ant"
    assert names(importer) == ["cat", "dog", "fox", "ant", "bee"]


def test_a_later_import_does_not_renumber_and_says_so(importer):
    importer(f"{HEADER} / a,cat,1,2,3,4", size=SIZE)
    importer.write("set/classes.txt", "dog / cat")
    plan = importer("0 0.5 0.5 0.2 0.2", "set/b.txt", size=SIZE)
    assert names(importer) == ["cat", "dog"]
    assert "dog is 1, not 0" in plan.warnings[-1]


@pytest.mark.parametrize(
    ("listing", "number", "expected"),
    [
        ("cat\n\ndog\n", 2, ["cat", "1", "dog"]),
        ("\ncat\ndog\n", 2, ["0", "cat", "dog"]),
        ("cat\n\ndog\n", 1, ["cat", "dog"]),
        ("cat\r\r\ndog\r\r\n\r\n", 1, ["cat", "dog"]),
    ],
)
def test_a_blank_line_in_a_list_shifts_no_class(importer, listing, number, expected):
    importer.write("set/classes.txt", listing)
    importer(f"{number} 0.5 0.5 0.2 0.2", "set/a.txt", size=SIZE)
    assert [box.label for box in importer.study.data("a").boxes] == ["dog"]
    assert names(importer) == expected


@pytest.mark.parametrize("name", ["classes.txt", "_darknet.labels"])
def test_a_list_with_no_boxes_makes_the_classes(importer, name):
    importer("dog / cat", name)
    assert [label.name for label in importer.study.classes.values()] == ["dog", "cat"]
    importer(f"{HEADER} / a,cat,1,2,3,4", size=SIZE)
    assert names(importer) == ["dog", "cat"]
