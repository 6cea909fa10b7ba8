import copy
import shutil
import zipfile
from types import SimpleNamespace

import numpy as np
import pytest
from msgspec.structs import replace
from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.errors import StudioError
from gcm_studio.locations import projects_folder
from gcm_studio.model.change import Change
from gcm_studio.model.edits import Edit
from gcm_studio.model.records import Assignment, BoxClass, Finished, Item, ItemCurve
from gcm_studio.model.settings import setting
from gcm_studio.project.landmarks.protocol import find_guide
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.assignments import work_of
from gcm_studio.project.team.packs.working import open_pack, write_return
from gcm_studio.storage.packs import archive
from tests.support.box_studies import A, B, box
from tests.support.landmark_studies import line, mark, shapes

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


def test_a_study_of_three_annotators_goes_from_set_up_to_report(lead):
    ana, ben, cai = (work(lead, name) for name in PLACES)
    assert "2 landmark marks on 2 specimens" in run("merge", lead, cai, ana)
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
    assert "ben" not in repr(archive.read_archive(lead.with_name("p.ana.gcmpack")).edits)


def test_a_changed_outline_is_merged_only_deliberately(lead):
    returned = work(lead, "ana")
    with OpenProject.open(lead) as project:
        project.add_import([ItemCurve("s0", "outline", line(120))])
    with pytest.raises(StudioError, match="changed since it was marked: shape 0"):
        run("merge", lead, returned)
    assert study_of(lead).annotators == []
    run("merge", lead, returned, "--accept-changed")
    assert study_of(lead).annotators == ["ana"]


def test_other_projects_and_other_annotators_marks_are_refused(lead):
    path = work(lead, "ana")
    good = archive.read_archive(path)
    archive.write_archive(path, archive.PackArchive("ab" * 16, good.label, good.edits), {})
    with pytest.raises(StudioError, match="another project"):
        run("merge", lead, path, "--accept-changed")
    foreign = [Edit(1, replace(good.edits[0].record, annotator="ben"), "ana", 0.0)]
    archive.write_archive(path, archive.PackArchive(good.project, good.label, foreign), {})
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
    with zipfile.ZipFile(path, "a") as zipped:
        zipped.writestr(name, bytes(1000), how)
    with pytest.raises(StudioError, match=cause):
        open_pack(path)
    assert not projects_folder().exists()


@pytest.mark.parametrize("limit", ["MAX_BYTES", "MAX_IMAGES", "MAX_LABEL_BYTES"])
def test_a_pack_past_a_limit_is_refused(lead, monkeypatch, limit):
    monkeypatch.setattr(archive, limit, 0)
    with pytest.raises(StudioError, match="over the limit"):
        open_pack(lead.with_name("p.ana.gcmpack"))


def give(lead, *records):
    with OpenProject.open(lead) as project:
        project.add_import(records)
    run("pack", lead, lead.parent)


def send(lead, *put, delete=(), file="ana.gcmreturn"):
    with OpenProject.open(open_pack(lead.with_name("p.ana.gcmpack")).folder, "ana") as own:
        own.apply(Change("mark", put, delete))
        write_return(own.store, own.study, lead.with_name(file))
    return lead.with_name(file)


def test_a_repeat_goes_out_in_its_place_and_comes_back_apart(lead):
    give(lead, Assignment("s1", "ana", 1, 1), Assignment("s0", "ana", 2, 2))
    own = study_of(open_pack(lead.with_name("p.ana.gcmpack")).folder)
    assert work_of(own, "ana") == [("s0", 1), ("s1", 1), ("s0", 2)]
    repeats = [mark(LINES, 0, "ana", n / 4, repeat=n) for n in (1, 2)]
    run("merge", lead, send(lead, *repeats))
    assert study_of(lead).data("s0").marks == repeats


def test_boxes_come_back_with_a_new_class_and_an_older_file_undoes_nothing(lead):
    give(lead, BoxClass("cat", "cat"))
    slip, owl = box(A, "ana", "s0"), box(B, "ana", "s0", "owl")
    older = send(lead, slip, file="older.gcmreturn")
    newer = send(lead, BoxClass("owl", "owl", 1), owl, Finished("s1", "ana"), delete=(slip,))
    assert "Classes that they added: owl" in run("merge", lead, newer)
    assert "already" in run("merge", lead, older)
    study = study_of(lead)
    assert (study.data("s0").boxes, list(study.classes)) == ([owl], ["cat", "owl"])
    assert (study.data("s1").finished, study.conflicts) == ([Finished("s1", "ana")], ())


def test_boxes_on_an_image_of_another_size_are_held(lead):
    returned = send(lead, BoxClass("cat", "cat"), box(A, "ana", "s0"))
    give(lead, Item("s0", "shape 0", width=20, height=20))
    with pytest.raises(StudioError, match="changed since it was marked: shape 0"):
        run("merge", lead, returned)


def test_a_newer_pack_names_the_marked_items_that_it_changes(lead):
    send(lead, BoxClass("cat", "cat"), box(A, "ana", "s0"))
    give(lead, Item("s0", "shape 0", width=20, height=20))
    give(lead, ItemCurve("s1", "outline", line(7)))
    assert "changed: shape 0. " in open_pack(lead.with_name("p.ana.gcmpack")).warning
    assert not open_pack(lead.with_name("p.ana.gcmpack")).warning


def test_an_older_pack_does_not_replace_a_newer_one(lead):
    older = shutil.copy(lead.with_name("p.ana.gcmpack"), lead.with_name("older.gcmpack"))
    give(lead, Assignment("s2", "ana"))
    open_pack(lead.with_name("p.ana.gcmpack"))
    opened = open_pack(older)
    assert "newer pack" in opened.remark
    assert list(study_of(opened.folder).items) == ["s0", "s1", "s2"]


def test_a_reused_guide_travels_but_is_no_item(lead):
    guide = Item("g", "guide", image="../a.png", guide_only=True)
    give(lead, guide, setting("guide_item", "g"))
    folder = open_pack(lead.with_name("p.ana.gcmpack")).folder
    study = study_of(folder)
    assert (list(study.items), find_guide(study).item) == (["s0", "s1"], "g")
    assert (folder / study.items_and_guides["g"].image).read_bytes() == b"pixels"


def test_a_borrowed_edit_id_is_refused(lead):
    run("merge", lead, ben := work(lead, "ben"))
    good = archive.read_archive(path := work(lead, "ana"))
    borrowed = Edit(archive.read_archive(ben).edits[0].id, good.edits[0].record, "ana", 0.0)
    archive.write_archive(path, archive.PackArchive(good.project, good.label, [borrowed]), {})
    with pytest.raises(StudioError, match="the id of another"):
        run("merge", lead, path)
    assert study_of(lead).annotators == ["ben"]


@pytest.mark.parametrize("link", ["../a.png", "/a.png", "images/../../a.png"])
def test_a_pack_that_links_outside_itself_is_refused(lead, link):
    good = archive.read_archive(path := lead.with_name("p.ana.gcmpack"))
    linked = Edit(1, Item("x", "x", image=link), "", 0.0)
    archive.write_archive(path, archive.PackArchive(good.project, good.label, [linked]), {})
    with pytest.raises(StudioError, match="outside itself"):
        open_pack(path)
    assert not projects_folder().exists()


def test_members_that_share_their_bytes_are_refused(lead):
    path = lead.with_name("p.ana.gcmpack")
    with zipfile.ZipFile(path, "a") as zipped:
        zipped.writestr(f"images/{'0' * 16}.png", bytes(10_000))
        duplicate = copy.copy(zipped.filelist[-1])
        duplicate.filename = f"images/{'1' * 16}.png"
        zipped.filelist.append(duplicate)
    with pytest.raises(StudioError, match="more data than it holds"):
        open_pack(path)
    assert not projects_folder().exists()


def test_a_full_disk_is_named_and_nothing_is_left(lead, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=5))
    with pytest.raises(StudioError, match="needs 1 MiB"):
        open_pack(lead.with_name("p.ana.gcmpack"))
    assert not any((projects_folder() / "Packs").iterdir())
