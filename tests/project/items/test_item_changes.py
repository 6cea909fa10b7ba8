"""Renaming and removing items, and editing their fields."""

import numpy as np
import pytest
from msgspec.structs import replace

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import Assignment, Box, BoxClass, Item, ItemField
from gcm_studio.model.runs import Detections
from gcm_studio.model.settings import setting
from gcm_studio.project.detections.map_summary import summarise_map
from gcm_studio.project.exporting import ExportOptions, prepare_export
from gcm_studio.project.importing import ImportOptions, plan_import
from gcm_studio.project.items.field_changes import (
    delete_field,
    field_name,
    rename_field,
    set_fields,
)
from gcm_studio.project.items.item_changes import remove_items, rename_items, what_goes_with
from gcm_studio.project.items.live_subset import LiveSubset
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.assigning import AssignmentPlan, assign_items
from gcm_studio.project.team.assignments import assignments_of
from gcm_studio.project.team.packs.making import make_packs
from gcm_studio.storage.packs.archive import read_archive

NAMES = ("a", "b", "c")
SQUARE = (0.0, 0.0, 10.0, 10.0)


@pytest.fixture
def project(tmp_path):
    """The detector finds the boxes of a and c. Its best detection, on b, is false."""
    run = Detections(
        name="net",
        items=NAMES,
        labels=("cat",),
        item_index=np.arange(3),
        label_index=np.zeros(3, dtype=np.int64),
        corners=np.array([SQUARE, (50, 50, 60, 60), SQUARE], dtype=float),
        scores=np.array([0.8, 0.9, 0.7]),
    )
    records = [
        BoxClass("cat", "cat"),
        *(Item(name, name, order, width=99, height=99) for order, name in enumerate(NAMES)),
        *(Box(name, "bo", name, "cat", *SQUARE) for name in NAMES),
        *(ItemField(name, "site", site) for name, site in zip(NAMES, "NSN", strict=True)),
    ]
    with OpenProject.create(tmp_path / "study.gcm", "ann") as opened:
        opened.add_import(records, [run])
        yield opened


def exported_names(study, out):
    prepare_export(study, out, ExportOptions("consensus")).write()
    return [line.split(",")[0] for line in out.read_text("utf-8-sig").splitlines()[1:]]


def test_a_removed_image_leaves_no_trace_until_it_is_undone(project, tmp_path):
    assert what_goes_with(project.study, ["b"]) == [
        "1 box",
        "1 field value",
        "the results of 1 run (net)",
    ]
    project.apply(remove_items(project.study, ["b"], "image"))
    project.store.flush()
    with OpenProject.open(project.folder) as reopened:
        for study in (project.study, reopened.study):
            score = summarise_map(study, protocol="voc12")
            assert (score.map, score.notes) == (1.0, [])
            assert exported_names(study, tmp_path / "out.csv") == ["a", "c"]
            assert set(study.by_item) == {"a", "c"}
    project.undo()
    assert summarise_map(project.study, protocol="voc12").map == pytest.approx(4 / 9)
    assert exported_names(project.study, tmp_path / "out.csv") == ["a", "b", "c"]


def test_importing_a_removed_name_starts_afresh_and_says_so(project, tmp_path):
    project.apply(remove_items(project.study, ["b"], "image"))
    table = tmp_path / "boxes.csv"
    table.write_text("item,annotator,class,xmin,ymin,xmax,ymax\nb,cy,cat,1,2,3,4\n")
    plan = plan_import(project.study, project.folder, [table], ImportOptions())
    (new,) = (item for item in plan.study.items.values() if item.name == "b")
    assert [box.annotator for box in plan.study.data(new.id).boxes] == ["cy"]
    assert plan.study.data(new.id).fields == {}
    assert plan.study.runs(Detections)["net"].items == ("a", "c")
    assert any("without their old marks: b." in line for line in plan.warnings)


def test_a_mark_that_arrives_after_a_removal_waits_for_its_undo(project):
    project.apply(remove_items(project.study, ["b"], "image"))
    project.add_import([Box("b", "cy", "late", "cat", *SQUARE)])
    assert project.study.annotators == ["bo"]
    project.undo()
    assert [box.id for box in project.study.data("b").boxes] == ["b", "late"]


def test_the_guide_is_not_removed(project):
    project.apply(Change("guide", (setting("guide_item", "a"),)))
    with pytest.raises(StudioError, match="guide image"):
        remove_items(project.study, ["b", "a"], "image")


def test_renamed_images_keep_their_boxes_and_results(project, tmp_path):
    project.apply(rename_items(project.study, {"a": "b", "b": "a", "c": " d "}, "image"))
    assert exported_names(project.study, tmp_path / "out.csv") == ["b", "a", "d"]
    assert summarise_map(project.study, protocol="voc12").map == pytest.approx(4 / 9)


@pytest.mark.parametrize(("name", "cause"), [("c", "would be named 'c'"), (" ", "no name for a")])
def test_a_name_that_is_taken_or_blank_is_refused(project, name, cause):
    with pytest.raises(StudioError, match=cause):
        rename_items(project.study, {"a": name}, "image")


def test_fields_are_set_cleared_and_named_in_any_case(project):
    project.apply(set_fields(project.study, {"site": {"a": ""}, "age": {"a": " 3 ", "b": ""}}))
    assert [project.study.data(item).fields for item in "ab"] == [{"age": "3"}, {"site": "S"}]
    assert project.study.field_names == ["site", "age"]
    assert [field_name(project.study, typed) for typed in ("SITE", "Split")] == ["site", "split"]
    with pytest.raises(StudioError, match="already a field"):
        rename_field(project.study, "age", "Site")


def test_a_subset_follows_its_field_through_edits_and_their_undo(project):
    live = LiveSubset.of(project.study, [("site", "N")])
    seen = []

    def look():
        nonlocal live
        live = live.after(project.study)
        seen.append(("".join(live.study.items), live.study.conditions))

    project.listeners.append(look)
    project.apply(set_fields(project.study, {"site": {"a": "S"}}))
    project.apply(rename_field(project.study, "site", "place"))
    project.apply(delete_field(project.study, "place"))
    project.undo()
    project.undo()
    site, place = (("site", "N"),), (("place", "N"),)
    assert seen == [("c", site), ("c", place), ("abc", ()), ("c", place), ("c", site)]


def test_a_mark_changes_only_its_own_item_of_a_subset(project):
    before = LiveSubset.of(project.study, [("site", "N")])
    box = Box("b", "ann", "new", "cat", *SQUARE)
    project.apply(Change("outside", (box,)))
    assert before.after(project.study).study is before.study
    project.apply(Change("inside", (replace(box, item="a"),)))
    after = before.after(project.study).study
    assert after.catalogue is before.study.catalogue
    assert after.touched_since(before.study) == {"a"}
    assert len(after.data("a").boxes) == 2


def test_a_pack_of_a_subset_holds_its_images_and_no_fields(project, tmp_path):
    subset = LiveSubset.of(project.study, [("site", "N")]).study
    (file,) = make_packs(project.store, subset, ["cy"], tmp_path / "packs").files
    records = [edit.record for edit in read_archive(file).edits]
    assert [one.id for one in records if isinstance(one, Item)] == ["a", "c"]
    assert not any(isinstance(one, ItemField) for one in records)


def test_assigning_a_subset_keeps_the_assignments_outside_it(project):
    project.apply(Change("assign", (Assignment("b", "cy", order=5),)))
    project.apply(assign_items(project.study, AssignmentPlan(["cy"], ["a", "c"], outside={"b"})))
    first, *others = (one.item for one in assignments_of(project.study, "cy"))
    assert (first, sorted(others)) == ("b", ["a", "c"])
