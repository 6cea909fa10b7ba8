import numpy as np
import pytest

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import (
    Item,
    ItemCurve,
    Landmark,
    LandmarkMark,
    OutlineProposal,
    ProtocolCurve,
    TpsLines,
    Trace,
)
from gcm_studio.model.study import Study
from gcm_studio.project.exporting.writing import export

MARKED = [
    Item("s", "s", y_up=True),
    Landmark("a", "a", 0),
    Landmark("b", "b", 1),
    LandmarkMark("s", "ann", "a", x=0, y=1),
    LandmarkMark("s", "ann", "b", x=12, y=1),
]
TRACED = [
    *MARKED,
    ProtocolCurve("z", "upper", 0, start="a", end="b", points=3),
    ProtocolCurve("y", "lower", 1, start="b", points=2),
    Trace("s", "ann", "z", (0, 1, 12, 1)),
    Trace("s", "ann", "y", (12, 1, 12, 9)),
]
POINTS = [[0, 1], [12, 1], [3, 1], [6, 1], [9, 1], [12, 5], [12, 9]]
SLIDERS = ["before,slide,after", "1,3,4", "3,4,5", "4,5,2", "2,6,7"]


def points_in(path):
    return np.array([row.split() for row in path.read_text().splitlines() if "=" not in row], float)


@pytest.mark.parametrize(("what", "heads"), [("semilandmarks", "LM=7"), ("consensus", "CURVES=2")])
def test_each_curve_has_its_own_count_and_its_sliders(tmp_path, what, heads):
    warnings = export(Study.of(TRACED), tmp_path / "out.tps", what)
    assert heads in (tmp_path / "out.tps").read_text()
    assert points_in(tmp_path / "out.tps") == pytest.approx(np.array(POINTS))
    assert (tmp_path / "out.sliders.csv").read_text().split() == SLIDERS
    assert not any("Left out" in line for line in warnings)


def test_a_table_gets_the_sliders_too(tmp_path):
    export(Study.of(TRACED), tmp_path / "out.csv", "semilandmarks")
    assert (tmp_path / "out.sliders.csv").read_text().split() == SLIDERS


@pytest.mark.parametrize(("name", "what"), [("o.csv", "consensus"), ("o.tps", "marks")])
def test_an_export_without_traces_says_so(tmp_path, name, what):
    assert "Left out 2 traces" in " ".join(export(Study.of(TRACED), tmp_path / name, what))


def test_a_trace_without_its_landmark_is_named(tmp_path):
    study = Study.of([*TRACED, LandmarkMark("s", "ann", "a")])
    warnings = " ".join(export(study, tmp_path / "o.csv", "curves"))
    assert "Left out 1 trace, as a landmark" in warnings
    assert "lower" in (tmp_path / "o.csv").read_text()


def test_an_imported_curve_keeps_its_points_and_an_unreviewed_one_is_named(tmp_path):
    curve = Curve([[1, 2], [2, 5], [9, 3]], closed=False)
    own = [ItemCurve("s", "jaw", curve), TpsLines("s", (), ("jaw",))]
    study = Study.of([*MARKED, *own, OutlineProposal("s", "jaw", curve.version)])
    warnings = export(study, tmp_path / "o.tps", "semilandmarks", points=0)
    assert points_in(tmp_path / "o.tps")[2:].tolist() == curve.vertices.tolist()
    assert "nobody has reviewed: s." in " ".join(warnings)
    assert "nobody has reviewed" not in " ".join(export(study, tmp_path / "o.csv", "consensus"))
