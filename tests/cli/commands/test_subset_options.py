import csv
import json

import numpy as np
import pytest
from typer.testing import CliRunner

import gcm_studio
from gcm_studio.cli.registry import app
from gcm_studio.model.records import ItemField
from gcm_studio.model.runs import Correspondence
from gcm_studio.project.importing import import_into
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.proposals.propagation import current_proposals
from tests.support.data_sets import yolo_run, yolo_set
from tests.support.landmark_studies import blob, changed, mark, shapes


def command(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False)


def plain(*words):
    return json.loads(command(*words, "--json").stdout)


def study_in(folder):
    with OpenProject.open(folder) as project:
        return project.study


@pytest.fixture
def boxes(tmp_path):
    top = yolo_set(tmp_path / "set", {"train": "abc", "valid": "z"})
    import_into(tmp_path / "boxes.gcm", [top, yolo_run(tmp_path / "run", "z")])
    return tmp_path / "boxes.gcm"


@pytest.fixture
def curves():
    random = np.random.default_rng(0)
    return [blob(random, closed=True) for _ in range(8)]


@pytest.fixture
def fish(tmp_path, curves):
    """Five perch and three pike. Two annotators have marked four of the perch."""
    fields = [ItemField(f"s{k}", "species", "perch" if k < 5 else "pike") for k in range(8)]
    places = (("ann", 0.1), ("bob", 0.11))
    marks = [mark(curves, k, who, at + k / 100) for k in range(4) for who, at in places]
    with OpenProject.create(tmp_path / "fish.gcm") as project:
        project.add_import([*shapes(curves), *fields, *marks])
    return tmp_path / "fish.gcm"


def test_map_scores_the_runs_split_a_subset_or_each_value(boxes):
    result = plain("map", boxes, "--protocol", "voc12", "--by", "Split")
    assert result["map"] == 1
    assert {value: row["map"] for value, row in result["by"].items()} == {"train": 0, "valid": 1}
    assert plain("map", boxes, "--protocol", "voc12", "--all-images")["map"] == 0.25
    train = plain("audit", boxes, "--where", "split=train")
    assert train["notes"][0] == "Covers 3 of 4 images: those with split=train."
    assert train["errors"]["missed"]["count"] == 3
    assert command("map", boxes, "--by", "split").stdout.split()[-7:-4] == ["valid", "1.0000", "1"]
    assert gcm_studio.Project(boxes).map(protocol="voc12", by="split") == result


@pytest.mark.parametrize(
    ("where", "known"),
    [("site=a", "The fields: split"), ("split=test", "values: train, valid"), ("val", "FIELD=")],
)
def test_an_unknown_field_or_value_is_refused_with_the_known_ones(boxes, where, known):
    with pytest.raises(gcm_studio.StudioError, match=known):
        command("info", boxes, "--where", where)


def test_the_items_of_a_subset_are_exported_with_their_fields(boxes, tmp_path):
    command("export", boxes, tmp_path / "items.csv", "--what", "items", "--where", "split=val")
    with (tmp_path / "items.csv").open() as file:
        assert list(csv.reader(file)) == [["item", "split"], ["z.png", "valid"]]
    assert not import_into(boxes, [tmp_path / "items.csv"]).records


def test_scores_of_landmarks_name_their_subset(fish, tmp_path):
    where, note = ("--where", "species=perch"), "Covers 5 of 8 specimens: those with species=perch."
    assert plain("gcm", fish, *where)["notes"][0] == note
    assert plain("info", fish, *where)["items"] == 5
    assert note in command("suspects", fish, *where).stderr
    assert note in command("benchmark", fish, "--method", "arclength", *where).stdout
    command("report", fish, tmp_path / "report.html", *where)
    assert note in (tmp_path / "report.html").read_text("utf-8")
    rows = plain("statistics", fish, "--by", "species")["by"]
    assert (rows["perch"]["subset"], rows["pike"]["team"]) == (note, [])
    assert rows["perch"] == plain("statistics", fish, *where)
    assert command("statistics", fish, "--by", "species").stdout.split()[-2:] == ["pike", "3"]


def test_a_run_made_on_a_subset_is_stored_in_the_whole_project(fish):
    options = ("--method", "arclength", "--run", "even")
    command("correspond", fish, *options, "--where", "species=perch")
    result = command("correspond", fish, *options, "--where", "species=pike")
    assert "no longer has results on 5 specimens" in result.stderr
    study = study_in(fish)
    assert (len(study.items), study.runs(Correspondence)["even"].items) == (8, ("s5", "s6", "s7"))


@pytest.mark.parametrize(("species", "open"), [("perch", {"s4"}), ("pike", {"s5", "s6", "s7"})])
def test_proposals_stay_within_their_subset_as_marks_change(fish, curves, species, open):
    command("propagate", fish, "--where", f"species={species}")
    study = study_in(fish)
    assert current_proposals(study).keys() == open
    assert current_proposals(changed(study, [mark(curves, 0, "ann", 0.12)])).keys() == open


def test_a_pack_holds_only_the_subset(fish, tmp_path):
    result = command("pack", fish, tmp_path / "packs", "--where", "species=pike")
    assert [line[:16] for line in result.stdout.splitlines()] == [
        "ann: 3 specimens",
        "bob: 3 specimens",
    ]
