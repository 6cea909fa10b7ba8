import zipfile

import numpy as np
import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from gcm_studio.cli.main import app
from gcm_studio.errors import StudioError
from gcm_studio.locations import projects_folder
from gcm_studio.model.change import Change
from gcm_studio.model.edits import Edit
from gcm_studio.model.records import Assignment, Item, ItemCurve
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.packs.working import open_pack, write_return
from gcm_studio.storage import parcel
from tests.landmark_studies import line, mark, shapes

LINES = [line(100), line(200), line(300)]
PLACES = {"ana": 0.2, "ben": 0.3, "cai": 0.4}


def run(*words):
    return CliRunner().invoke(app, list(map(str, words)), catch_exceptions=False).stdout


def study_of(folder):
    with OpenProject.open(folder) as project:
        return project.study


@pytest.fixture
def lead(tmp_path):
    (tmp_path / "a.png").write_bytes(b"pixels")
    given = [Assignment(f"s{k}", name) for name in PLACES for k in (0, 1)]
    with OpenProject.create(tmp_path / "p.gcm") as project:
        project.add_import([*shapes(LINES), *given, Item("s0", "shape 0", image="../a.png")])
    run("pack", tmp_path / "p.gcm", tmp_path)
    return tmp_path / "p.gcm"


def work(lead, name):
    path = lead.with_name(f"{name}.gcmreturn")
    with OpenProject.open(open_pack(lead.with_name(f"p.{name}.gcmpack")).folder, name) as own:
        own.apply(Change("mark", tuple(mark(LINES, k, name, PLACES[name]) for k in (0, 1))))
        write_return(own.store, own.study, path)
    return path


def test_a_study_of_three_people_goes_from_set_up_to_report(lead):
    ana, ben, cai = (work(lead, name) for name in PLACES)
    assert "2 landmark marks on 2 items" in run("merge", lead, cai, ana)
    assert run("merge", lead, ana, ben, cai).count("already") == 2
    study = study_of(lead)
    assert not study.conflicts
    np.testing.assert_allclose([m.x for m in study.data("s1").marks], [40, 60, 80])
    run("report", lead, lead.with_name("report.html"))
    page = lead.with_name("report.html").read_text(encoding="utf-8")
    assert all(f">{name}<" in page for name in PLACES)


def test_a_newer_pack_keeps_unsent_work_and_holds_nobody_elses(lead):
    work(lead, "ana")
    run("merge", lead, work(lead, "ben"))
    run("pack", lead, lead.parent)
    folder = open_pack(lead.with_name("p.ana.gcmpack")).folder
    study = study_of(folder)
    assert (list(study.items), study.annotators, study.conflicts) == (["s0", "s1"], ["ana"], ())
    assert (folder / study.items["s0"].image).read_bytes() == b"pixels"
    assert study.landmarks["tip"].guide_x is None
    assert "ben" not in repr(parcel.read_parcel(lead.with_name("p.ana.gcmpack")).edits)


def test_a_changed_outline_is_merged_only_deliberately(lead):
    returned = work(lead, "ana")
    with OpenProject.open(lead) as project:
        project.add_import([ItemCurve("s0", "outline", line(120))])
    with pytest.raises(StudioError, match="changed since it was marked: shape 0"):
        run("merge", lead, returned)
    assert study_of(lead).annotators == []
    run("merge", lead, returned, "--accept-changed")
    assert study_of(lead).annotators == ["ana"]


def test_other_projects_and_other_peoples_marks_are_refused(lead):
    path = work(lead, "ana")
    good = parcel.read_parcel(path)
    parcel.write_parcel(path, parcel.Parcel("ab" * 16, good.label, good.edits), {})
    with pytest.raises(StudioError, match="another project"):
        run("merge", lead, path, "--accept-changed")
    foreign = [Edit(1, replace(good.edits[0].record, annotator="ben"), "ana", 0.0)]
    parcel.write_parcel(path, parcel.Parcel(good.project, good.label, foreign), {})
    with pytest.raises(StudioError, match="other than ana's own"):
        run("merge", lead, path)
    assert study_of(lead).annotators == []


@pytest.mark.parametrize(
    ("name", "how", "cause"),
    [
        ("../outside.png", zipfile.ZIP_STORED, "no place"),
        ("images/../../outside.png", zipfile.ZIP_STORED, "no place"),
        (f"images/{'0' * 16}.png", zipfile.ZIP_DEFLATED, "compressed"),
    ],
)
def test_a_pack_with_a_bad_member_writes_nothing(lead, name, how, cause):
    path = lead.with_name("p.ana.gcmpack")
    with zipfile.ZipFile(path, "a") as archive:
        archive.writestr(name, bytes(1000), how)
    with pytest.raises(StudioError, match=cause):
        open_pack(path)
    assert not projects_folder().exists()


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_IMAGES", "MAX_LABEL_BYTES"])
def test_a_pack_past_a_limit_is_refused(lead, monkeypatch, limit):
    monkeypatch.setattr(parcel, limit, 0)
    with pytest.raises(StudioError, match="over the limit"):
        open_pack(lead.with_name("p.ana.gcmpack"))
