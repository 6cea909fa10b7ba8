import numpy as np
import pytest
from msgspec.structs import replace
from scipy.interpolate import CubicSpline

from gcm_studio.errors import StudioError
from gcm_studio.formats.protocol_file import read_protocol
from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.spline import spline_spans
from gcm_studio.model.change import Change
from gcm_studio.model.records import Item, ItemCurve, Landmark, LandmarkMark, ProtocolCurve, Trace
from gcm_studio.model.settings import setting
from gcm_studio.model.study import Study
from gcm_studio.project.items.item_changes import what_goes_with
from gcm_studio.project.landmarks.protocol import find_guide
from gcm_studio.project.landmarks.protocol_reuse import adopt_protocol, write_protocol
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.members import team_progress
from gcm_studio.project.team.packs.making import make_packs
from gcm_studio.project.team.packs.merging import judge_returns, merge
from gcm_studio.project.team.packs.working import open_pack, write_return
from gcm_studio.project.traces.curves import adopted_curve, trace_curve
from gcm_studio.project.traces.guide import guide_curves

SULCUS = ProtocolCurve("s", "sulcus", start="A", end="B", points=7, instruction="Its upper edge")
PROTOCOL = [
    Item("a", "a"),
    Landmark("A", "head", 0, guide_x=0.0, guide_y=0.0),
    Landmark("B", "tail", 1, guide_x=8.0, guide_y=0.0),
    SULCUS,
    setting("guide_item", "a"),
]
SQUARE = Curve([[0, 0], [4, 0], [4, 4], [0, 4]], closed=True)


def work(name):
    marks = [LandmarkMark("a", name, "A", 0.0, 0.0), LandmarkMark("a", name, "B", 8.0, 0.0)]
    return [*marks, Trace("a", name, "s", (0.0, 0.0, 4.0, 3.0, 8.0, 0.0))]


def top_on_guide(study):
    (curve,) = guide_curves(study, find_guide(study)).values()
    return curve.at(0.5)


@pytest.mark.parametrize("closed", [False, True])
def test_the_spline_is_scipys(closed):
    knots = np.array([[0.0, 0], [3, 1], [4, 5], [-1, 2]])
    path = Curve(knots, closed=closed)
    known = CubicSpline(path.knots, path.path, bc_type="periodic" if closed else "natural")
    middles = known((path.knots[1:] + path.knots[:-1]) / 2)
    assert spline_spans(knots, closed=closed)[:, 12] == pytest.approx(middles)


def test_a_closed_trace_is_the_same_whichever_way_it_was_drawn():
    study = Study.of([Item("a", "a"), ProtocolCurve("r", "rim", closed=True)])
    ways = (0, 0, 4, 0, 4, 3), (0, 0, 4, 3, 4, 0)
    one, other = (trace_curve(study, Trace("a", "ann", "r", way)).at([0, 0.3]) for way in ways)
    assert one == pytest.approx(other)


def test_an_adopted_outline_is_cut_the_shorter_way_from_start_to_end():
    study = Study.of([*PROTOCOL, ItemCurve("a", "sulcus", SQUARE)])
    curve = adopted_curve(study, SULCUS, "a", {"A": (2, 0), "B": (0, 2)})
    assert curve.at([0, 0.5, 1]) == pytest.approx(np.array([[2, 0], [0, 0], [0, 2]]))


def test_a_specimen_is_done_once_its_curves_are_traced_or_absent():
    no_tail = [work("cy")[0], LandmarkMark("a", "cy", "B")]
    study = Study.of([*PROTOCOL, *work("ann"), *work("ben")[:2], *no_tail])
    progress = [(one.done, one.begun, one.marks) for one in team_progress(study, "landmarks")]
    assert progress == [(1, 0, 3), (0, 1, 2), (1, 0, 2)]
    assert "1 trace" in what_goes_with(study, ["a"])


def test_retiring_a_landmark_frees_that_end():
    study = Study.of([*PROTOCOL, *work("ann"), replace(PROTOCOL[2], retired=True)])
    assert trace_curve(study, work("ann")[2]).at(1).tolist() == [8, 0]


@pytest.mark.slow
def test_curves_go_out_in_a_pack_and_traces_come_back(tmp_path):
    with OpenProject.create(tmp_path / "study.gcm", "lead") as lead:
        lead.add_import(PROTOCOL)
        lead.apply(Change("mark", tuple(work("lead"))))
        (pack,) = make_packs(lead.store, lead.study, ["ana"], tmp_path / "packs").files
        with OpenProject.open(open_pack(pack).folder, "ana") as own:
            assert not own.study.data("a").traces
            assert top_on_guide(own.study) == pytest.approx([4, 3], abs=0.01)
            own.apply(Change("mark", tuple(work("ana"))))
            assert "1 trace" in write_return(own.store, own.study, tmp_path / "back.gcmreturn")
        merge(lead, judge_returns(lead.store, lead.study, [tmp_path / "back.gcmreturn"]))
        assert lead.study.data("a").traces == [work("ana")[2], work("lead")[2]]


def test_a_saved_protocol_brings_its_curves_but_bends_no_trace(tmp_path):
    write_protocol(Study.of([*PROTOCOL, *work("ann")]), tmp_path, tmp_path / "p.gcmprotocol")
    saved = read_protocol(tmp_path / "p.gcmprotocol")
    study = Study.of(adopt_protocol(Study(), tmp_path, saved, with_guide=True).put)
    (entry,) = study.protocol_curves.values()
    assert (entry.name, entry.points, entry.instruction) == ("sulcus", 7, "Its upper edge")
    assert [study.landmarks[end].name for end in entry.ends] == ["head", "tail"]
    assert top_on_guide(study) == pytest.approx([4, 3], abs=0.01)
    reversed_here = Study.of([*PROTOCOL, *work("ann"), replace(SULCUS, start="B", end="A")])
    with pytest.raises(StudioError, match="other ends"):
        adopt_protocol(reversed_here, tmp_path, saved, with_guide=False)
