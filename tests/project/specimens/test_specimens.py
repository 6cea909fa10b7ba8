import csv
import zipfile

import pytest
from msgspec.structs import replace
from PIL import Image

from gcm_studio import Project
from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import (
    Assignment,
    Box,
    BoxClass,
    Finished,
    Item,
    ItemField,
    Landmark,
    LandmarkMark,
)
from gcm_studio.project.images.scales import set_scale
from gcm_studio.project.items.item_changes import remove_items, rename_items
from gcm_studio.project.items.subsets import subset_notes, subset_where
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.specimens.from_boxes import BoxChoice, plan_specimens

BOXES = {
    "low": Box("tray", "ann", "low", "wing", 10, 50, 30, 70),
    "right": Box("tray", "ann", "right", "wing", 50, 8, 70, 28),
    "left": Box("tray", "ann", "left", "wing", 10, 12, 30, 32),
}


@pytest.fixture
def project(tmp_path):
    Image.new("L", (100, 80)).save(tmp_path / "tray.png")
    with OpenProject.create(tmp_path / "trays.gcm", "ann") as opened:
        opened.add_import(
            [
                Item("tray", "tray", 0, "../tray.png", 100, 80, scale=0.5),
                Item("bare", "bare", 1),
                ItemField("tray", "site", "north"),
                BoxClass("wing", "wing"),
                Landmark("tip", "tip"),
                *BOXES.values(),
            ]
        )
        yield opened


def make(project, **choice):
    plan = plan_specimens(project.study, BoxChoice(project.study.items, **choice))
    project.apply(plan.change)
    return plan


def put(project, *records, delete=()):
    project.apply(Change("edit", records, delete))


def by_box(project):
    study = project.study
    return {study.regions[id].box: study.items[id] for id in study.specimens_on.get("tray", ())}


def names(study):
    return [item.name for item in study.items.values()]


def mark(project, box, x, y):
    put(project, LandmarkMark(by_box(project)[box].id, "ann", "tip", x, y))


def test_boxes_become_specimens_in_reading_order_once_and_in_one_step_of_undo(project):
    make(project)
    assert list(by_box(project)) == ["left", "right", "low"]
    assert names(project.study.for_task("landmarks")) == ["tray #1", "tray #2", "tray #3", "bare"]
    assert names(project.study.for_task("boxes")) == ["tray", "bare"]
    assert not subset_notes(project.study.for_task("landmarks"))
    (note,) = subset_notes(subset_where(project.study, "site=north").for_task("landmarks"))
    assert note.startswith("Covers 3 of 4 specimens")
    (note,) = subset_notes(subset_where(project.study, "site=north"))
    assert note.startswith("Covers 1 of 2 images and 3 of 4 specimens")
    assert make(project).change.put == ()
    project.undo()
    assert names(project.study) == ["tray", "bare"]
    assert project.study.for_task("landmarks") is project.study


def test_two_users_who_make_specimens_at_once_get_one_of_each(project):
    with OpenProject.open(project.folder, "bo") as other:
        make(project)
        make(other, boxes=["low"])
    project.refresh()
    assert [item.name for item in by_box(project).values()] == ["tray #1", "tray #2", "tray #3"]
    assert not project.study.conflicts


def test_a_class_can_be_chosen_and_becomes_a_field(project):
    put(project, BoxClass("ruler", "ruler"), Box("tray", "ann", "r", "ruler", 0, 0, 90, 4))
    make(project, labels=["wing"])
    assert list(by_box(project)) == ["left", "right", "low"]
    first = by_box(project)["left"]
    assert (first.name, project.study.data(first.id).fields["class"]) == ("tray #1", "wing")


def test_specimens_follow_their_boxes_and_keep_their_marks(project):
    make(project)
    mark(project, "left", 12, 14)
    mark(project, "right", 60, 20)
    before = by_box(project)
    added = Box("tray", "ann", "new", "wing", 75, 50, 95, 70)
    put(project, replace(BOXES["left"], xmin=15), added, delete=(BOXES["right"], BOXES["low"]))
    plan = make(project)
    assert {what: found for what, found in plan.names.items() if found} == {
        "updated": ["tray #1"],
        "outside": ["tray #1"],
        "kept": ["tray #2"],
        "removed": ["tray #3"],
        "made": ["tray #4"],
    }
    assert project.study.data(before["left"].id).region.corners == (15, 12, 30, 32)
    assert project.study.data(before["left"].id).marks[0].point == (12, 14)
    put(project, replace(BOXES["right"], id="again", xmax=72), BOXES["low"])
    assert not make(project).warnings
    assert (by_box(project)["again"], by_box(project)["low"]) == (before["right"], before["low"])


def test_a_removed_specimen_comes_back_only_from_its_selected_box(project):
    make(project)
    mark(project, "low", 20, 60)
    low = by_box(project)["low"]
    project.apply(remove_items(project.study, [low.id], "specimen"))
    assert make(project).names["skipped"] == ["tray #3"]
    make(project, boxes=["low"])
    assert by_box(project)["low"] == low
    assert project.study.data(low.id).marks


def test_specimens_follow_their_image(project):
    make(project)
    project.apply(set_scale([by_box(project)["low"]], 0.25))
    put(project, replace(project.study.items["tray"], image="moved.png"))
    project.apply(rename_items(project.study, {"tray": "box 7"}, "image"))
    put(project, ItemField(by_box(project)["left"].id, "site", "own"))
    project.add_import([ItemField("tray", "site", "south")])
    study, items = project.study, by_box(project).values()
    assert [(one.name, one.image, one.scale) for one in items] == [
        (f"box 7 #{n}", "moved.png", 0.25) for n in (1, 2, 3)
    ]
    assert study.items["tray"].scale == 0.25
    assert [study.data(one.id).fields["site"] for one in items] == ["own", "south", "south"]
    project.apply(remove_items(study, ["tray"], "image"))
    assert names(project.study) == ["bare"]
    project.undo()
    assert project.study.items == study.items


def test_an_image_and_its_specimens_have_one_split(project):
    make(project)
    first, second, _ = (item.id for item in by_box(project).values())
    put(project, ItemField(first, "split", "val"))
    assert len(subset_where(project.study, "split=val").items) == 4
    with pytest.raises(StudioError, match="share one split"):
        put(project, ItemField(first, "split", "test"), ItemField(second, "split", "train"))


def test_exports_and_packs_have_the_items_of_their_task(project, tmp_path):
    project.add_import([Finished("bare", "ann")])
    api = Project(project.folder)
    api.export(tmp_path / "before.json")
    assert api.specimens("wing")["made"] == 3
    project.refresh()
    for box in BOXES.values():
        put(project, LandmarkMark(by_box(project)[box.id].id, "ann", "tip", box.xmin, box.ymin))
        put(project, Assignment(by_box(project)[box.id].id, "bo"))
    project.close()
    api.export(tmp_path / "after.json", kind="boxes")
    assert (tmp_path / "after.json").read_bytes() == (tmp_path / "before.json").read_bytes()
    with pytest.warns(UserWarning, match="bare|This format"):
        api.export(tmp_path / "wings.tps")
    lines = (tmp_path / "wings.tps").read_text().splitlines()
    assert [line for line in lines if line.startswith("IMAGE=")] == ["IMAGE=tray.png"] * 3
    assert [float(value) for value in lines[1].split()] == [10, 80 - 12]
    api.export(tmp_path / "items.csv", "items")
    rows = csv.DictReader((tmp_path / "items.csv").read_text("utf-8-sig").splitlines())
    assert [(row["item"], row["site"]) for row in rows] == [
        (f"tray #{n}", "north") for n in "123"
    ] + [("bare", "")]
    (pack,) = api.pack(tmp_path / "packs", guide_from_marks=True)
    with zipfile.ZipFile(pack) as archive:
        assert sum(name.startswith("images/") for name in archive.namelist()) == 1
