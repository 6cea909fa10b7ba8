import pytest

from gcm_studio import Project
from gcm_studio.model.change import Change
from gcm_studio.model.records import (
    Assignment,
    Item,
    ItemSide,
    Landmark,
    LandmarkLink,
    LandmarkMark,
    Measurement,
)
from gcm_studio.project.measurements.table import measurement_table
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.packs.working import open_pack, write_return
from tests.project.team.packs.test_packs import run, study_of

SPAN = Measurement("m", "<b>span", "distance", ("a", "b"))


def test_measurements_links_and_sides_go_out_in_a_pack_and_the_report_has_the_values(tmp_path):
    lead, back = tmp_path / "p.gcm", tmp_path / "ana.gcmreturn"
    protocol = [Landmark("a", "a", 0), Landmark("b", "b", 1), LandmarkLink("a", "b"), SPAN]
    items = [Item("s", "s", scale=0.25), Item("t", "t", 1), Assignment("s", "ana")]
    with OpenProject.create(lead) as project:
        project.add_import([*protocol, *items, ItemSide("s", "right"), ItemSide("t", "left")])
    (pack,) = Project(lead).pack(tmp_path)
    with OpenProject.open(open_pack(pack).folder, "ana") as own:
        assert list(own.study.catalogue.measurements.values()) == [SPAN]
        assert list(own.study.catalogue.links) == [("a", "b")]
        assert {item: own.study.data(item).side for item in own.study.items} == {"s": "right"}
        marks = LandmarkMark("s", "ana", "a", 0, 0), LandmarkMark("s", "ana", "b", 111, 148)
        own.apply(Change("mark", marks))
        write_return(own.store, own.study, back)
    run("merge", lead, back)
    study = study_of(lead)
    assert not study.conflicts
    assert [study.data(item).side for item in "st"] == ["right", "left"]
    assert measurement_table(study).values[0, 1] == pytest.approx(185 / 4)
    run("report", lead, tmp_path / "report.html")
    page = (tmp_path / "report.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;span" in page
    assert "<b>span" not in page
    assert ">46.25<" in page
