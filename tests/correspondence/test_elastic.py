import itertools
from dataclasses import replace

import numpy as np
import pytest

from gcm_studio.correspondence import soft_match
from gcm_studio.correspondence.alignment import Fix, align
from gcm_studio.correspondence.arclength import arclength
from gcm_studio.correspondence.elastic import elastic
from gcm_studio.correspondence.handmade import handmade
from gcm_studio.correspondence.method import Options, Problem
from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve, geodesic_offset
from gcm_studio.metrics.gcm.geodesic import carry_landmark
from gcm_studio.metrics.gcm.parameterisation import Parameterisation, unwrap
from tests.support.cornered_shapes import cornered
from tests.support.landmark_studies import line

BOTH = pytest.mark.parametrize("closed", [False, True])


def gcm(positions, truth, closed):
    gamma = Parameterisation.of(positions, closed)
    return np.mean([carry_landmark(gamma, one)[1] for one in truth.T]) / (len(truth) - 1)


@BOTH
def test_elastic_brings_corners_together_even_on_a_mirror_image(closed):
    curves, truth = cornered(40, closed=closed, mirrored=[3])
    problem = Problem.of(curves)
    found = elastic(problem)
    assert gcm(found, truth, closed) < 0.2 * gcm(arclength(problem), truth, closed)
    assert (found == elastic(problem)).all()


@BOTH
def test_elastic_spaces_points_equally_on_copies_of_one_shape(closed):
    problem = Problem.of(cornered(1, closed=closed)[0] * 3, Options(points=50))
    apart = geodesic_offset(elastic(problem), arclength(problem), closed=closed)
    assert np.abs(apart).max() < 0.003


def test_elastic_keeps_a_start_that_the_user_fixed():
    curves, _ = cornered(6, closed=True)
    start = (align(curves).start[2] + 0.05) % 1
    assert elastic(Problem(curves, align(curves, {2: Fix(start)})))[2, 0] == pytest.approx(start)


@pytest.mark.parametrize(
    "curves",
    [
        [line(1), line(1e9)],
        [Curve([[0, 0], [1, 0]], closed=True)] * 2,
        [Curve([[0, 0], [1, 0], [0, 0]], closed=False), line(1e-9)],
        [Curve(np.random.default_rng(k).random((200, 2)), closed=True) for k in range(3)],
    ],
)
def test_elastic_gives_degenerate_curves_points_in_order(curves):
    for row in elastic(Problem.of(curves, Options(iterations=4))):
        assert len(unwrap(row, curves[0].closed)) == 128 + curves[0].closed


def test_posteriors_equal_a_sum_over_every_match():
    rows, states = 4, 9
    fit = np.random.default_rng(0).random((rows, 2, states)).astype(np.float32)
    expected = np.zeros(fit.shape)
    for path in itertools.product(range(states), repeat=rows):
        steps = np.diff(path) + soft_match.FINE
        if steps.min() >= 0 and steps.max() <= 10:
            stretch = np.exp(-8 * (np.sqrt(steps / 4) - 1) ** 2).prod()
            expected[range(rows), :, path] += stretch * fit[range(rows), :, path].prod(axis=0)
    expected /= expected.sum(axis=2, keepdims=True)
    assert soft_match.posteriors(fit, closed=False) == pytest.approx(expected, abs=1e-6)


@BOTH
def test_handmade_passes_through_every_mark_whatever_the_shapes_suggest(closed):
    curves, truth = cornered(8, closed=closed)
    alignment = align(curves, {1: Fix(forward=bool(align(curves).way[1] < 0), start=0.4)})
    found = handmade(Problem(curves, alignment, landmarks=truth[:, [3, 0, 6, 1, 5]]))
    assert gcm(found, truth[:, [3, 0, 6, 1, 5]], closed) < 1e-9


def test_handmade_spaces_points_equally_and_passes_over_a_mark_out_of_order():
    marks = [[0.2, 0.5, 0.8], [0.3, 0.4, 0.7], [0.25, np.nan, 0.75], [0.1, 0.6, 0.05], [np.nan] * 3]
    problem = replace(Problem.of([line(1)] * 5, Options(points=9)), landmarks=np.array(marks))
    found = handmade(problem)
    assert found[0] == pytest.approx([0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 1])
    assert found[3] == pytest.approx([0, 0.05, 0.1, 0.35, 0.6, 0.7, 0.8, 0.9, 1])
    assert found[2] == pytest.approx(np.linspace(0, 1, 9))
    assert found[4] == pytest.approx(np.linspace(0, 1, 9))


def test_handmade_with_no_marks_says_so():
    problem = replace(Problem.of([line(1)] * 2), landmarks=np.full((2, 1), np.nan))
    with pytest.raises(StudioError, match="needs landmarks"):
        handmade(problem)


@BOTH
@pytest.mark.parametrize("seed", range(20))
def test_handmade_never_doubles_back_on_any_marks(closed, seed):
    random = np.random.default_rng(seed)
    marks = random.random((5, random.integers(1, 9))).round(1) % (1 + (not closed))
    marks[1:][random.random(marks[1:].shape) < 0.3] = np.nan
    problem = Problem.of(cornered(5, closed=closed)[0], Options(points=int(random.integers(4, 20))))
    for row in handmade(replace(problem, landmarks=marks)):
        assert abs(np.ptp(unwrap(row, closed))) <= 1 + 1e-9


def test_elastic_follows_a_bump_that_slides_far_along_a_box():
    def box(at):
        corners = [[0, 0], [10, 0], [10, 4], [at + 1, 4], [at, 6], [at - 1, 4], [0, 4]]
        return Curve(corners, closed=True)

    curves = [box(at) for at in (2.2, 2.6, 3.0, 3.4, 5.0, 6.6, 7.0, 7.4, 7.8)]
    found = elastic(Problem.of(curves))
    tips = [curve.at(row)[:, 1].argmax() for curve, row in zip(curves, found, strict=True)]
    assert np.ptp(tips) <= 1
