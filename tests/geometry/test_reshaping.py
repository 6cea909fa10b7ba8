import numpy as np
import pytest

from gcm_studio.geometry.curve import Curve
from gcm_studio.geometry.reshaping import closed_up, cut, joined, patched, pulled, smoothed

SQUARE = Curve([[0, 0], [4, 0], [4, 4], [0, 4]], closed=True)


def test_a_pull_moves_its_place_fully_and_nothing_past_its_reach():
    curve = pulled(SQUARE, 0.125, np.array([0, -1.0]), reach=1)
    x, y = curve.vertices.T
    assert curve.vertices[y.argmin()] == pytest.approx([2, -1])
    assert (y[np.abs(x - 2) >= 1] >= -1e-12).all()


def test_smoothing_takes_the_ripple_and_leaves_the_size_and_the_ends():
    angle = np.linspace(0, 2 * np.pi, 900, endpoint=False)
    points = (50 + 0.3 * np.sin(90 * angle))[:, None] * np.c_[np.cos(angle), np.sin(angle)]
    assert np.hypot(*smoothed(Curve(points, closed=True), 4).vertices.T) == pytest.approx(
        50, abs=0.02
    )
    arc = smoothed(Curve(points[:300], closed=False), 4)
    assert arc.vertices[[0, -1]] == pytest.approx(points[[0, 299]])


def test_cutting_twice_then_joining_and_closing_gives_the_shape_back():
    (opened,) = cut(SQUARE, 0.125)
    long, short = cut(opened, 0.25)
    assert (opened.closed, long.length, short.length) == (False, 12, 4)
    whole = closed_up(joined(long, Curve(short.vertices[::-1], closed=False)))
    assert whole.vertices.tolist() == [[4, 2], [4, 4], [0, 4], [0, 0], [2, 0], [4, 0]]


@pytest.mark.parametrize("way", [1, -1])
def test_a_patch_replaces_the_stretch_beside_it_even_across_the_start(way):
    inner = patched(SQUARE, np.array([[3.0, 0], [4, 1]])[::way])
    assert inner.vertices.tolist() == [[0, 0], [3, 0], [4, 1], [4, 4], [0, 4]]
    across = patched(SQUARE, np.array([[0.0, 1], [1, 0]])[::way])
    assert across.vertices.tolist() == [[1, 0], [4, 0], [4, 4], [0, 4], [0, 1]]
