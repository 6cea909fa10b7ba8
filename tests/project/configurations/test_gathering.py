import numpy as np
import pytest

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import (
    Item,
    ItemCurve,
    Landmark,
    LandmarkMark,
    ProtocolCurve,
    TpsLines,
    Trace,
)
from gcm_studio.model.study import Study
from gcm_studio.project.configurations.gathering import ConfigurationCache, configurations

CORNERS = np.array([[10.0, 10], [50, 10], [60, 30], [15, 40]])
LANDMARKS = [Landmark(name, name, k) for k, name in enumerate("abcd")]
RIM = ProtocolCurve("rim", "rim", closed=True, start="a", points=5)


def specimen(name, points, who="ann", **item):
    marks = (LandmarkMark(name, who, k, x=x, y=y) for k, (x, y) in zip("abcd", points, strict=True))
    trace = Trace(name, who, "rim", tuple(points.ravel().tolist()))
    return [Item(name, name, ord(name), height=100, **item), *marks, trace]


def test_mirror_images_and_upward_y_give_corresponding_semilandmarks():
    study = Study.of([
        *LANDMARKS, RIM, *specimen("p", CORNERS), *specimen("q", CORNERS),
        *specimen("r", CORNERS * (-1, 1)), *specimen("s", CORNERS * (1, -1) + (0, 100), y_up=True),
    ])  # fmt: skip
    found = configurations(study)
    assert found.points[2] * (-1, 1) == pytest.approx(found.points[0])
    assert found.points[3] == pytest.approx(found.points[0])
    assert found.curves[0].real[3].at(1 / 6) == pytest.approx(found.points[0, 4])
    assert found.stored(3, found.points[3, 0]).tolist() == [10, 90]
    assert found.sliders.tolist() == [[0, 4, 5], [4, 5, 6], [5, 6, 7], [6, 7, 8], [7, 8, 0]]


def test_one_annotator_and_a_cache_that_follows_edits():
    study, cache = Study.of([*LANDMARKS, RIM, *specimen("p", CORNERS)]), ConfigurationCache()
    first = configurations(study, cache=cache).points
    study = study.with_records({r.key: r for r in specimen("p", CORNERS + 2, "bob")[1:]})
    assert configurations(study, annotator="bob", cache=cache).points == pytest.approx(first + 2)
    assert configurations(study, cache=cache).points == pytest.approx(first + 1, abs=0.15)
    assert configurations(study, curves=False).point_names == tuple("abcd")
    assert len(configurations(study, counts={"rim": 2}).point_names) == 6


def test_tps_curves_keep_their_points_and_outlines_are_spaced_between_landmarks():
    uneven, square = [[0, 0], [1, 0], [9, 0]], [[0, 0], [4, 0], [4, 4], [0, 4]]
    study = Study.of([
        Item("p", "p"), Item("bare", "bare", 1), Landmark("a", "a", curve="outline"),
        LandmarkMark("p", "ann", "a", x=4, y=0), TpsLines("p", (), ("jaw",)),
        ItemCurve("p", "jaw", Curve(uneven, closed=False)),
        ItemCurve("p", "outline", Curve(square, closed=True)),
    ])  # fmt: skip
    found = configurations(study, counts={"outline": 3})
    assert found.points[0, 1:4].tolist() == uneven
    assert sorted(found.points[0, 4:].round(9).tolist()) == [[0, 0], [0, 4], [4, 4]]
    assert found.sliders[:, 1].tolist() == [2, 4, 5, 6]
    assert found.complete.tolist() == [True, False]
