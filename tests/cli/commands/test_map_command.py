import json

import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.project.open_project import OpenProject
from tests.support.box_studies import A, B, box, run_of, study_of


@pytest.fixture
def run_map(tmp_path):
    study = study_of(box(A), box(B), items="ab")
    records = [*study.catalogue.records.values(), *study.data("a").records.values()]
    with OpenProject.create(tmp_path / "pets.gcm") as project:
        project.add_import(records, [run_of(((0, 0, 10, 6), 0.9), (A, 0.8, "b"))])
    return lambda *options: CliRunner().invoke(app, ["map", str(project.folder), *options])


def test_json_is_alone_on_standard_output_and_notes_go_to_standard_error(run_map):
    result = run_map("--run", "model", "--protocol", "voc07", "--json")
    summary = json.loads(result.stdout)
    assert summary["map"] == pytest.approx(6 / 11)
    assert summary["per_class"] == {"cat": pytest.approx(6 / 11), "dog": None}
    assert "1 detection on images with no truth" in result.stderr


def test_coco_takes_the_mean_of_ten_thresholds_unless_given_one(run_map):
    assert json.loads(run_map("--json").stdout)["map"] == pytest.approx(0.3 * 51 / 101)
    assert json.loads(run_map("--iou", "0.55", "--json").stdout)["map"] == pytest.approx(51 / 101)


def test_text_keeps_the_protocol_and_threshold_beside_the_score(run_map):
    text = run_map("--protocol", "voc12", "--iou", "0.3").stdout
    assert text.startswith("mAP 0.5000 (voc12, IoU 0.30)")
    assert "undefined" in text


def test_the_protocol_may_be_typed_in_capitals(run_map):
    assert json.loads(run_map("--protocol", "VOC07", "--json").stdout)["protocol"] == "voc07"


def test_two_classes_of_one_name_keep_a_row_each(run_map, tmp_path):
    with OpenProject.open(tmp_path / "pets.gcm") as project:
        project.add_import([replace(one, name="pet") for one in project.study.classes.values()])
    summary = json.loads(run_map("--protocol", "voc07", "--json").stdout)
    assert summary["per_class"] == {"pet": pytest.approx(6 / 11), "pet (2)": None}
