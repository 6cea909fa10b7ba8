"""The files in format_1*/ were written once. Fix the program, never them or their expectations."""

import json
import shutil
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.runs import Detections
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.packs.merging import judge_returns, merge
from gcm_studio.project.team.packs.working import open_pack
from tests.project.histories import records_of
from tests.storage.documented_reader import read_project
from tests.storage.examples import snapshot

EXAMPLE = Path(__file__).parent / "format_1"
EXPECTED = json.loads((EXAMPLE / "expected.json").read_text(encoding="utf-8"))
RECORDS, RUNS = EXPECTED["records"], EXPECTED["runs"]


@pytest.fixture
def old_project(tmp_path):
    return shutil.copytree(EXAMPLE / "study.gcm", tmp_path / "study.gcm")


def plain(value):
    if isinstance(value, Curve):
        return {"closed": value.closed, "vertices": value.vertices.tolist()}
    return np.asarray(value).tolist() if isinstance(value, tuple | np.ndarray) else value


def assert_same_rows(found, expected):
    assert found.keys() == expected.keys()
    for kind, rows in expected.items():
        assert len(found[kind]) == len(rows)
        assert [row for row in rows if row not in found[kind]] == []


def as_rows(things, example=RECORDS | RUNS):
    """By kind, and with the fields of the example alone."""
    rows = {}
    for thing in things:
        names = example[thing.kind][0]
        rows.setdefault(thing.kind, []).append({n: plain(getattr(thing, n)) for n in names})
    return rows


def assert_has_the_image(project):
    with Image.open(project.folder / project.study.items["a"].image) as image:
        assert np.asarray(image).ravel().tolist() == list(range(48))


def test_the_project_opens_whole(old_project):
    before = snapshot(old_project)
    with OpenProject.open(old_project) as project:
        study = project.study
    assert (project.warnings, snapshot(old_project)) == ([], before)
    assert_same_rows(as_rows(records_of(study).values()), RECORDS)
    assert_same_rows(as_rows(study.stored_runs.values()), RUNS)
    (conflict,) = study.conflicts
    assert as_rows(edit.record for edit in conflict.others) == EXPECTED["outvoted"]
    assert (list(study.items), list(study.runs(Detections))) == (["a", "b"], ["detector"])
    assert (study.settings.sigma_floor, study.settings.guide_item) == (0.002, "g")
    for row in RECORDS["orientation"]:
        assert study.data(row["item"]).curves[row["curve"]].version == row["curve_version"]
    assert_has_the_image(project)


def test_the_kinds_and_fields_that_were_added_open_whole(tmp_path):
    added = shutil.copytree(EXAMPLE.with_name("format_1_additions"), tmp_path / "added")
    records, runs = json.loads((added / "expected.json").read_text(encoding="utf-8")).values()
    with OpenProject.open(added / "study.gcm") as project:
        study = project.study
    assert project.warnings == []
    assert_same_rows(as_rows(records_of(study).values(), records), records)
    assert_same_rows(as_rows(study.stored_runs.values(), runs), runs)


def test_the_pack_opens():
    with OpenProject.open(open_pack(EXAMPLE / "work.gcmpack").folder) as project:
        rows = as_rows(records_of(project.study).values())
    assert [item["id"] for item in rows.pop("item")] in (["a", "g"], ["g", "a"])
    expected = {kind: RECORDS[kind] for kind in ("landmark", "class", "setting", "assignment")}
    assert_same_rows(rows, expected | {"curve": RECORDS["curve"][:1]})
    assert_has_the_image(project)


def test_the_returned_file_merges(old_project):
    with OpenProject.open(old_project) as lead:
        merge(lead, judge_returns(lead.store, lead.study, [EXAMPLE / "work.gcmreturn"]))
    marks = lead.study.data("a").marks_by("simulated 3", repeat=2)
    assert as_rows(marks.values()) == EXPECTED["returned"]


def test_the_manual_is_enough_to_read_it():
    records, runs = read_project(EXAMPLE / "study.gcm")
    assert_same_rows(records, RECORDS)
    assert_same_rows(runs, RUNS)
