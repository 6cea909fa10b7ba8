"""Everything follows a merge of classes, though no box is rewritten."""

import json

import pytest
import yaml
from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import (
    BoxClass,
    BoxCorrection,
    ClassMerge,
    DismissedCase,
    Item,
    PreLabel,
)
from gcm_studio.model.runs import Detections
from gcm_studio.project.boxes.class_changes import add_class, lock_classes, why_not_add
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.classes.remapping import remap_classes, renumber_classes, unmerge_class
from gcm_studio.project.detections.class_mapping import NEW_CLASS, class_names_of, map_classes
from gcm_studio.project.exporting import export
from gcm_studio.project.open_project import OpenProject
from tests.support.box_studies import A, B, applied, box, run_of, study_of

COCO = {
    "images": [{"id": 1, "file_name": "a.jpg", "width": 100, "height": 100}],
    "categories": [{"id": 3, "name": "kitten"}, {"id": 5, "name": "cat"}, {"id": 9, "name": "dog"}],
    "annotations": [
        {"id": n, "image_id": 1, "category_id": label, "bbox": [20 * n, 0, 10, 10]}
        for n, label in enumerate((3, 5, 9), start=1)
    ],
}


def labels(study):
    return [one.label for one in study.data("a").boxes]


def remapped(study, **names):
    return applied(study, remap_classes(study, names))


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def test_boxes_corrections_pre_labels_and_dismissals_follow():
    study = study_of(
        box(A, "ann", label="dog"),
        box(A, "ben"),
        BoxCorrection("a", "fix", "lead", (), "dog", *B),
        PreLabel("a", "ann", "p", "dog", *A, detected_label="dog", detected_corners=A),
        DismissedCase("a", "run", "missed dog 0.0 0.0 10.0 10.0", "lead"),
    )
    merged = remapped(study, dog="cat")
    assert list(merged.classes) == ["cat"]
    assert [one.label for one in box_truth(merged, "a").boxes] == ["cat", "cat"]
    assert [(one.label, one.edited) for one in merged.data("a").pre_labels] == [("cat", False)]
    cases = {one.case for one in merged.data("a").all(DismissedCase)}
    assert "missed cat 0.0 0.0 10.0 10.0" in cases


def test_a_merge_is_one_step_of_undo_and_holds_for_later_work(tmp_path):
    with OpenProject.create(tmp_path / "p.gcm", "lead") as lead:
        classes = [BoxClass("cat", "cat"), BoxClass("dog", "dog", 1)]
        lead.add_import([Item("a", "a"), *classes, box(A, "ann", label="dog")])
        with OpenProject.open(lead.folder, "ben") as ben:
            lead.apply(remap_classes(lead.study, {"dog": "cat"}))
            ben.apply(Change("draw", (box(B, "ben", label="dog"),)))
        lead.refresh()
        assert labels(lead.study) == ["cat", "cat"]
        lead.undo()
        assert labels(lead.study) == ["dog", "dog"]
        assert list(lead.study.classes.values()) == classes
        lead.redo()
    with OpenProject.open(tmp_path / "p.gcm") as again:
        assert labels(again.study) == ["cat", "cat"]


def test_chains_are_followed_and_parted_link_by_link():
    study = study_of(box(A, label="ant"), box(B, label="dog"), classes=("cat", "dog", "ant"))
    study = remapped(remapped(study, ant="dog"), dog="cat")
    assert labels(study) == ["cat", "cat"]
    study = applied(study, unmerge_class(study, study.catalogue.every_class["dog"]))
    assert labels(study) == ["dog", "dog"]


def test_colleagues_who_merge_in_opposite_ways_keep_a_class():
    study = study_of(box(A, label="dog"), ClassMerge("cat", "dog"), ClassMerge("dog", "cat"))
    assert (list(study.classes), labels(study)) == (["cat"], ["cat"])


def test_names_swap_and_a_run_that_joined_by_name_keeps_its_classes():
    run = run_of((A, 0.9, "a", "CAT"), (B, 0.8, "a", "dog"))
    study = remapped(study_of(runs=[run]), cat="dog", dog="cat")
    assert class_names_of(study, run) == {"CAT": "dog", "dog": "cat"}
    study = remapped(study, cat="pet", dog="pet")
    assert class_names_of(study, run) == {"CAT": "pet", "dog": "pet"}


@pytest.mark.parametrize("merged_first", [False, True])
def test_exports_and_later_imports_follow(importer, merged_first):
    importer.write("truth.json", json.dumps(COCO))
    if merged_first:
        importer("kitten / cat / dog", "classes.txt")
    else:
        importer.files("truth.json")
    importer.study = remapped(importer.study, kitten="cat")
    importer.files("truth.json")
    study, out = importer.study, importer.folder / "out.json"
    assert [one.label for item in study.items for one in study.data(item).boxes] == [
        "cat",
        "cat",
        "dog",
    ]
    export(study, out, format="coco")
    written = json.loads(out.read_text())
    assert written["categories"] == COCO["categories"][1:]
    assert [one["category_id"] for one in written["annotations"]] == [5, 5, 9]

    found = [{"image_id": 1, "category_id": 3, "bbox": [20, 0, 10, 10], "score": 0.9}]
    importer(json.dumps(found), "results.json")
    (run,) = importer.study.runs(Detections).values()
    assert list(class_names_of(importer.study, run).values()) == ["cat"]
    export(importer.study, out, what="run", format="coco")
    assert [one["category_id"] for one in json.loads(out.read_text())] == [5]


def test_yolo_numbers_stay_until_renumbered(importer):
    def names(study):
        export(study, importer.folder / "out", format="yolo")
        return yaml.safe_load((importer.folder / "out/data.yaml").read_text())["names"]

    importer(json.dumps(COCO), "truth.json")
    study = remapped(importer.study, dog="cat")
    study = applied(study, add_class(study, "fox"))
    assert names(study) == {0: "kitten", 1: "cat", 2: "2", 3: "fox"}
    assert names(applied(study, renumber_classes(study))) == {0: "kitten", 1: "cat", 2: "fox"}


def test_why_a_class_may_not_be_added():
    study = remapped(study_of(), dog="cat")
    assert why_not_add(study, "fox") == ""
    assert "already" in why_not_add(study, " cat\xa0")
    assert "only in case" in why_not_add(study, "Cat")
    assert "merged into “cat”" in why_not_add(study, "dog")
    assert add_class(study, "Cat", despite_case=True).put[0].name == "Cat"


def test_a_locked_list_gains_no_class_by_any_way(importer):
    header, run = "image,class,xmin,ymin,xmax,ymax", run_of((A, 0.9, "a", "fox"))
    importer(f"{header} / a,RBC,1,2,3,4")
    study = importer.study = applied(importer.study, lock_classes(importer.study, True))
    for attempt in (
        lambda: add_class(study, "rbc", despite_case=True),
        lambda: remap_classes(study, {"RBC": "red"}),
        lambda: map_classes(study, run, {"fox": NEW_CLASS}),
        lambda: importer(f"{header} / b,fox,1,2,3,4"),
    ):
        with pytest.raises(StudioError, match="locked"):
            attempt()
    importer(f"{header} / b,rbc,1,2,3,4")
    assert [one.label for one in importer.study.data("b").boxes] == ["RBC"]


def test_a_script_merges_and_the_score_follows(tmp_path):
    folder, run = tmp_path / "p.gcm", run_of((A, 0.9, "a", "dog"), (B, 0.8, "a", "cat"))
    study = study_of(box(A), box(B, label="dog"))
    with OpenProject.create(folder) as project:
        records = [*study.catalogue.records.values(), *study.data("a").records.values()]
        project.add_import(records, [run])
    assert json.loads(command("map", folder, "--json"))["map"] == 0
    shown = json.loads(command("classes", folder, "--remap", "dog=cat", "--lock", "--json"))
    assert shown["locked"]
    assert [(c["name"], c["boxes"], c["merged"]) for c in shown["classes"]] == [("cat", 2, ["dog"])]
    assert json.loads(command("map", folder, "--json"))["per_class"] == pytest.approx({"cat": 1})
    assert "1 dog: 1 box" in command("classes", folder, "--unlock", "--unmerge", "dog")
