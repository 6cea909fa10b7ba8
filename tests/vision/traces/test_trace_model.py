import numpy as np
import pytest

from gcm_studio.geometry.curve import Curve
from gcm_studio.project.proposals.curve_proposer import distance_from
from gcm_studio.vision.pyramid import Pyramid
from gcm_studio.vision.traces.model import TracedImage, TraceModel

Y, X = np.mgrid[:200, :200] + 0.5


def ellipse(half_height, closed, way=1):
    """A dark ellipse on light ground. Its upper edge, or all of it, is the curve."""
    inside = np.hypot((X - 100) / 80, (Y - 100) / half_height)
    pixels = (130 + 80 * np.tanh(40 * (inside - 1))).astype(np.uint8)
    turns = np.linspace(0, 2 * np.pi if closed else np.pi, 200, endpoint=not closed)
    rise = way if closed else 1  # a closed curve runs clockwise, on a mirror image too
    points = np.c_[100 - way * 80 * np.cos(turns), 100 - rise * half_height * np.sin(turns)]
    landmarks = 100 + np.array([[-80, 0], [80, 0], [-30, 25]]) * (way, 1.0)
    return TracedImage(Pyramid(pixels), landmarks, Curve(points, closed=closed))


@pytest.mark.parametrize("way", [1, -1])
@pytest.mark.parametrize("closed", [False, True])
def test_the_curve_is_laid_on_an_edge_that_the_landmarks_do_not_show(closed, way):
    model = TraceModel([ellipse(h, closed) for h in (38, 44)], (0, None if closed else 1))
    wanted = ellipse(52, closed, way)
    laid = model.predict(wanted.image, wanted.landmarks)
    assert distance_from(wanted.curve, laid.curve) < 0.5
    assert laid.curve.at(0.25) == pytest.approx(wanted.curve.at(0.25), abs=2)
    blank = model.predict(Pyramid(np.full((200, 200), 99, np.uint8)), wanted.landmarks)
    assert blank.match < 0.1 < 0.8 < laid.match
    assert model.predict(wanted.image, wanted.landmarks * [[np.nan], [1], [1]]) is None
