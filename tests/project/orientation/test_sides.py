import csv
import json

import numpy as np
import pytest
from typer.testing import CliRunner

from gcm_studio import Project
from gcm_studio.cli.registry import app
from gcm_studio.errors import StudioError
from gcm_studio.formats.contents import Configurations, Contents, ItemEntry, Node, ProposalEntry
from gcm_studio.formats.protocol_file import read_protocol
from gcm_studio.model.records import (
    Item,
    ItemField,
    ItemSide,
    Landmark,
    LandmarkLink,
    LandmarkMark,
    ProtocolCurve,
    Trace,
)
from gcm_studio.model.study import Study
from gcm_studio.project.analysis.observations import observe
from gcm_studio.project.exporting import export
from gcm_studio.project.exporting.shapes.relabelling import relabelled
from gcm_studio.project.landmarks.protocol_reuse import adopt_protocol, write_protocol
from gcm_studio.project.landmarks.wireframe import link_columns
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.orientation.sides import reflections
from gcm_studio.project.review.outliers.finder import OutlierFinder
from gcm_studio.project.shape_space.space import ShapeOptions, shape_space
from tests.support.wings import wing_records

FACE = {"nose": (50, 10), "left": (20, 40), "right": (86, 44), "chin": (50, 90)}
JAWS = [
    ProtocolCurve("a", "left jaw", 0, start="left", end="chin", points=2),
    ProtocolCurve("b", "right jaw", 1, start="chin", end="right", points=2),
]


def faces():
    """Alike, and a little wider on the right."""
    pairs = {"left": "right", "right": "left"}
    for order, name in enumerate(FACE):
        yield Landmark(name, name, order, pair=pairs.get(name, ""))
    for n in range(6):
        yield Item(f"f{n}", f"f{n}", n, width=100, height=100)
        for name, (x, y) in FACE.items():
            yield LandmarkMark(f"f{n}", "ann", name, x, y + n * (name == "chin"))


def exported(study, out, **options):
    export(study, out, what="consensus", **options)
    with out.open(encoding="utf-8-sig") as file:
        rows = [row for row in csv.DictReader(file) if next(iter(row.values())) == "f0"]
    return [(row["landmark"], (float(row["x"]), float(row["y"]))) for row in rows]


def test_a_symmetric_specimen_is_reflected_and_relabelled_only_on_request(tmp_path):
    study = Study.of([*faces(), ItemSide("f0", "right")])
    assert exported(study, tmp_path / "plain.csv") == list(FACE.items())
    assert exported(study, tmp_path / "reflected.csv", reflect=True) == [
        ("nose", (50, 10)),
        ("left", (14, 44)),
        ("right", (80, 40)),
        ("chin", (50, 90)),
    ]


def test_statistics_count_a_relabelled_mark_for_its_partner():
    seen = observe(Study.of([*faces(), ItemSide("f0", "right")]))
    left = seen.point[(seen.item == 0) & (seen.landmark == 1)]
    assert (abs(left.real), abs(left.imag), seen.mirrored) == (86, 44, ["f0"])


def test_a_stated_side_says_which_half_is_reflected_and_settles_it_in_review():
    records = wing_records(mirrored=("w2", "w5"))
    study = Study.of([*records, ItemSide("w2", "left")])
    found = reflections(study)
    assert found.items == study.items.keys() - {"w2", "w5"}
    assert not found.relabelled | found.contradicted
    assert reflections(study.subset(["w2", "w3"])).items == {"w3"}
    settled = Study.of([*records, ItemSide("w2", "right")])
    assert [one.item for one in OutlierFinder().find(settled) if one.kind == "mirror"] == ["w5"]


def test_a_side_that_the_marks_contradict_stands_and_is_named():
    study = Study.of([*wing_records(), ItemSide("w1", "right")])
    found = reflections(study)
    assert found.items == found.contradicted == {"w1"}
    assert "show the other side" in found.remarks(study, {"w1"})[0]


def test_semilandmarks_go_to_the_curve_between_the_partners(tmp_path):
    nodes = [*map(Node, FACE), *[Node("", "left jaw")] * 2, *[Node("", "right jaw")] * 2]
    numbers = np.arange(8.0)[None]
    table = Configurations([ItemEntry("f0")], nodes, np.dstack([numbers, numbers]), numbers)
    contents = Contents(path=tmp_path, configurations=table)
    found = relabelled(Study.of([*faces(), *JAWS]), contents, {"f0"})
    assert found.configurations.points[0, :, 0].tolist() == [0, 2, 1, 3, 7, 6, 5, 4]
    with pytest.raises(StudioError, match="counterpart of the curve 'left jaw'"):
        relabelled(Study.of([*faces(), JAWS[0]]), contents, {"f0"})


def test_the_wireframe_travels_in_a_saved_protocol(tmp_path):
    study = Study.of([*faces(), LandmarkLink("chin", "left"), LandmarkLink("left", "nose")])
    write_protocol(study, tmp_path, tmp_path / "p.gcmprotocol")
    saved = read_protocol(tmp_path / "p.gcmprotocol")
    other = Study.of(adopt_protocol(Study(), tmp_path, saved, with_guide=False).put)
    assert link_columns(other) == [(0, 1), (1, 3)]


@pytest.mark.slow
def test_the_command_sets_sides_by_name_field_and_mirror_images(tmp_path):
    fields = [ItemField("w0", "ear", "L"), ItemField("w1", "ear", "2")]
    with OpenProject.create(tmp_path / "p") as project:
        project.add_import([*wing_records(mirrored=("w2",)), *fields])

    def run(*options):
        return CliRunner().invoke(app, ["sides", str(tmp_path / "p"), "--json", *options])

    def sides(*options):
        return [one["side"] for one in json.loads(run(*options).stdout)["specimens"]][:3]

    assert sides("--field", "Ear") == ["left", None, None]
    assert sides("--field", "ear", "--right", "2") == ["left", "right", None]
    assert sides("--mirror-images", "left") == ["right", "right", "left"]
    assert sides("--all", "none", "--right", "w2") == [None, None, "right"]
    assert "No specimen is named" in str(run("--left", "w0", "--left", "nobody").exception)
    assert sides() == [None, None, "right"]


def test_proposed_semilandmarks_take_their_counterparts_names(tmp_path):
    names = ["left", "left jaw 1", "left jaw 2"]
    proposals = [ProposalEntry("f0", name, x, 0, None, 0) for x, name in enumerate(names)]
    contents = Contents(path=tmp_path, proposals=proposals)
    found = relabelled(Study.of([*faces(), *JAWS]), contents, {"f0"})
    renamed = [(one.landmark, one.x) for one in found.proposals]
    assert renamed == [("right", 0), ("right jaw 1", 2), ("right jaw 2", 1)]
    assert not found.warnings
    alone = relabelled(Study.of([*faces(), JAWS[0]]), contents, {"f0"})
    assert [one.landmark for one in alone.proposals] == ["right", *names[1:]]
    assert "no counterpart of 'left jaw'" in alone.warnings[0]


def test_the_shape_space_names_a_curve_with_no_counterpart():
    knots = (20, 40, 25, 70, 50, 90)
    records = [*faces(), JAWS[0], *(Trace(f"f{n}", "ann", "a", knots) for n in range(6))]
    for sides, expected in (([], False), ([ItemSide("f0", "right")], True)):
        remarks = " ".join(shape_space(Study.of([*records, *sides]), ShapeOptions()).remarks)
        assert ("no counterpart of 'left jaw'" in remarks) == expected


def test_python_sets_sides_and_lists_them(tmp_path):
    with OpenProject.create(tmp_path / "p.gcm") as opened:
        opened.add_import([*faces(), ItemField("f1", "code", "2")])
    project = Project(tmp_path / "p.gcm")
    project.sides(all="left", right="f0")
    with pytest.warns(UserWarning, match="gives no side"):
        project.sides(field="code", right=[2])
    listed = project.sides()["specimens"]
    assert [one["side"] for one in listed] == ["right"] * 2 + ["left"] * 4
    assert [one["name"] for one in listed if one["relabelled"]] == ["f0", "f1"]
    with pytest.raises(StudioError, match="No specimen is named"):
        project.sides(left=["nobody"])
