import json

from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.model.records import BoxClass, Finished, Item, ItemField
from gcm_studio.project.boxes.truth import TruthCache
from gcm_studio.project.browsing.counts import BoxGroup, count_boxes
from gcm_studio.project.browsing.worst_first import counts_by_image, most_first
from gcm_studio.project.exporting import export
from gcm_studio.project.open_project import OpenProject
from tests.support.box_studies import A, B, box, study_of


def test_sizes_have_cocos_limits_and_go_by_an_imported_area():
    sides = [(0, 0, 31, 32), (0.1, 100, 32.1, 132), (200, 200, 296, 296)]
    counts = count_boxes(study_of(*map(box, sides), box((400, 400, 600, 600), area=50.0)))
    assert counts.by_class[1].sizes == {"small": 2, "medium": 1, "large": 1}
    assert counts.rows(BoxGroup("cat", "small")).tolist() == [0, 3]
    assert (counts.by_class[2].boxes, counts.images_of(BoxGroup("dog"))) == (0, [])
    assert count_boxes(study_of(items=())).by_class[0].boxes == 0


def test_disputed_boxes_put_an_image_first_and_are_not_counted():
    agreed = [box(A, who, item) for who in ("ann", "bob") for item in "bc"]
    study = study_of(*agreed, box(B, item="c"), items="abc")
    assert most_first(study, counts_by_image(study, TruthCache(), disputed=True)) == list("cba")
    counts = count_boxes(study)
    assert (len(counts.boxes), counts.disputed, counts.by_split[0].unmarked) == (2, 1, ["a"])


def test_identical_files_in_two_splits_are_named_by_counts_and_by_an_export(tmp_path):
    files = {"a": "same", "b": "same", "c": "twin", "d": "twin", "e": "else"}
    records = [BoxClass("cat", "cat"), box(A), box(A, item="b")]
    for order, (name, content) in enumerate(files.items()):
        (tmp_path / f"{name}.jpg").write_text(content)
        records += [Item(name, name, order, f"../{name}.jpg", 99, 99), Finished(name, "ann")]
        records.append(ItemField(name, "split", "val" if name in "be" else "train"))
    with OpenProject.create(tmp_path / "p") as project:
        project.add_import(records)
        warnings = export(project.study, tmp_path / "yolo", format="yolo")
    assert any("1 image (a (train) = b (val))" in warning for warning in warnings)
    found = json.loads(CliRunner().invoke(app, ["counts", str(tmp_path / "p"), "--json"]).stdout)
    assert found["identical"] == [
        [{"image": "a", "split": "train"}, {"image": "b", "split": "val"}]
    ]
    assert found["classes"]["cat"]["splits"] == {"train": 1, "val": 1}
    assert found["splits"]["train"] == {"images": 3, "boxes": 1, "empty": 2, "unmarked": 0}
    lines = CliRunner().invoke(app, ["counts", str(tmp_path / "p")]).stdout.splitlines()
    assert lines[2].split() == ["cat", "2", "2", "2", "0", "0", "1", "1"]
