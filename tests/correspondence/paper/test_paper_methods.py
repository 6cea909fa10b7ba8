from dataclasses import replace

import numpy as np
import pytest

from gcm_studio.correspondence.alignment import Fix, align
from gcm_studio.correspondence.arclength import arclength
from gcm_studio.correspondence.method import Options, Problem
from gcm_studio.correspondence.paper import aias, euclidean, mdl
from gcm_studio.correspondence.paper.control_nodes import ControlNodes
from gcm_studio.correspondence.paper.descent import FINE, Stage, objective
from gcm_studio.correspondence.paper.mdl_invariant import mdl_invariant_cost
from gcm_studio.correspondence.paper.sampled_curves import Traces
from gcm_studio.correspondence.proposals.against_seeds import against_seeds
from gcm_studio.correspondence.registry import method_named
from gcm_studio.geometry.curve import Curve, geodesic_offset
from gcm_studio.metrics.gcm.geodesic import carry_landmark
from gcm_studio.metrics.gcm.parameterisation import Parameterisation
from gcm_studio.metrics.gcm.shape_model import ShapeModel, description_length, procrustes_align
from tests.support.cornered_shapes import cornered

BOTH = pytest.mark.parametrize("closed", [False, True])
COSTS = [
    euclidean.euclidean_cost,
    euclidean.euclidean_curvature_cost,
    mdl.mdl_cost,
    mdl.mdl_curvature_cost,
    mdl_invariant_cost,
    aias.aias_cost,
]
EVERY_METHOD = pytest.mark.parametrize(
    "name",
    [
        "euclidean",
        "euclidean-curvature",
        "mdl",
        "mdl-curvature",
        "mdl-invariant",
        "aias",
        "aias-mdl",
    ],
)


def gcm(positions, truth, closed):
    gamma = Parameterisation.of(positions, closed)
    return np.mean([carry_landmark(gamma, one)[1] for one in truth.T]) / (len(truth) - 1)


def traced(problem):
    start = Parameterisation.of(arclength(problem), problem.closed)
    return start, Traces.of(problem.curves, start, problem.alignment.mirrored, FINE.reach)


def warped(problem, seed=0):
    """Arclength, with nodes where the methods have theirs moved by up to 2% of the length."""
    moves = np.random.default_rng(seed).uniform(-0.02, 0.02, (len(problem.curves), 9))
    moves[:, [0, -1]] = moves[:, :1] * problem.closed
    along = [problem.t + np.interp(problem.t, np.linspace(0, 1, 9), row) for row in moves]
    return problem.alignment.positions(np.array(along), problem.closed)


@BOTH
@pytest.mark.parametrize("cost", COSTS)
@pytest.mark.parametrize(("count", "points", "held"), [(4, 40, 0), (20, 9, 0), (4, 40, 3)])
def test_gradients_agree_with_finite_differences(cost, closed, count, points, held):
    problem = Problem.of(cornered(count, closed=closed, mirrored=[1])[0], Options(points))
    _, traces = traced(problem)
    start = Parameterisation.of(warped(problem), closed)
    slides = np.full(count, closed) & (np.arange(count) != 5)
    nodes = ControlNodes(start, problem.t, 3, slides, held)
    random = np.random.default_rng(1)
    variables = random.normal(0, 0.1, nodes.shape).ravel()
    stage = Stage(cost, replace(FINE, cut_off=0.02**2))  # with modes on both sides of it
    gradient = objective(variables, nodes, traces, stage)[1]
    for way in random.normal(0, 1, (4, len(variables))):
        up, down = (objective(variables + h * way, nodes, traces, stage)[0] for h in (1e-7, -1e-7))
        assert gradient @ way == pytest.approx((up - down) / 2e-7, rel=1e-4, abs=1e-5)


@BOTH
def test_the_cost_of_mdl_is_the_description_length_that_users_are_shown(closed):
    problem = Problem.of(cornered(12, closed=closed, mirrored=[2])[0])
    start, traces = traced(problem)
    points = np.array([c.at(p) for c, p in zip(problem.curves, arclength(problem), strict=True)])
    model = ShapeModel.of(procrustes_align(points, problem.alignment.mirrored))
    cost = mdl.mdl_cost(traces.at(start.rising[:, :128]), FINE)[0]
    assert cost == pytest.approx(description_length(model.variances), rel=1e-3)


@BOTH
@EVERY_METHOD
def test_a_spoilt_start_on_copies_of_one_shape_is_put_right(name, closed):
    problem = Problem.of(cornered(1, closed=closed)[0] * 8)
    start = warped(problem)
    found = method_named(name).solve(replace(problem, start=start))

    def spread(positions):
        return geodesic_offset(positions, positions[0], closed=closed).std(axis=0).mean()

    assert spread(found) < 0.15 * spread(start)


@BOTH
@EVERY_METHOD
def test_corners_come_together_and_points_do_not_gather(name, closed):
    curves, truth = cornered(12, closed=closed, mirrored=[3])
    problem = Problem.of(curves)
    found = method_named(name).solve(problem)
    assert gcm(found, truth, closed) < 0.7 * gcm(arclength(problem), truth, closed)
    steps = np.diff(Parameterisation.of(found, closed).rising)
    assert np.abs(steps.mean(axis=0) * steps.shape[1] - 1).max() < 0.05
    assert steps.min() > 0.3 / 128


def test_aias_costs_nothing_on_affine_images_at_their_true_points():
    corners = np.array([[0, 0], [4, 0], [5, 3], [2, 2], [0, 4]], float)
    maps = np.eye(2) + np.random.default_rng(0).uniform(-0.3, 0.3, (5, 2, 2))
    curves = [Curve(corners @ matrix, closed=False) for matrix in maps]
    t = np.linspace(0, 4, 128)
    true = np.array([np.interp(t, np.arange(5), curve.knots) for curve in curves])
    traces = Traces.of(curves, Parameterisation.of(true, False), np.zeros(5, bool), FINE.reach)
    samples = traces.at(true)
    assert aias.aias_cost(samples, FINE)[0] < 0.2
    assert euclidean.euclidean_cost(samples, FINE)[0] > 20


@BOTH
def test_only_mdl_invariant_ignores_a_reparameterisation_of_all_shapes_together(closed):
    problem = Problem.of(cornered(8, closed=closed)[0], Options(points=1024))
    start, traces = traced(problem)
    even = start.rising[:, :1] + problem.t
    crowded = even + 0.14 * np.sin(2 * np.pi * problem.t)

    def change(cost):
        return abs(cost(traces.at(crowded), FINE)[0] - cost(traces.at(even), FINE)[0])

    # What is left comes of summing over points in place of an integral.
    assert change(mdl_invariant_cost) < 0.1 * change(mdl.mdl_cost)


@EVERY_METHOD
def test_progress_is_reported_and_the_result_repeats(name):
    steps, solve = [], method_named(name).solve
    problem = Problem.of(cornered(6, closed=True)[0], Options(32, 4, 5))
    found = solve(replace(problem, report=steps.append))
    shares = [step.share for step in steps]
    assert shares == sorted(shares)
    assert shares[-1] == 1
    iterations = [step.positions for step in steps if step.positions is not None]
    assert len(iterations) == 5
    assert (iterations[-1] == found).all()
    assert (solve(problem) == found).all()


@EVERY_METHOD
@pytest.mark.parametrize("options", [Options(4, 127, 1), Options(16, 1, 3)])
def test_two_straight_lines_are_no_trouble(name, options):
    lines = [Curve([[0, 0], [3, 0]], closed=False), Curve([[1, 1], [2, 5]], closed=False)]
    problem = Problem.of(lines, options)
    assert method_named(name).solve(problem) == pytest.approx(arclength(problem), abs=1e-3)


def test_a_start_that_the_user_fixed_is_kept():
    curves, _ = cornered(6, closed=True)
    start = (align(curves).start[2] + 0.05) % 1
    found = mdl.MDL.solve(Problem(curves, align(curves, {2: Fix(start)})))
    assert found[2, 0] == pytest.approx(start)


@BOTH
def test_against_seeds_finds_the_corners_of_each_shape_alone(closed):
    curves, truth = cornered(9, closed=closed, mirrored=[1, 7])
    problem = Problem.of(curves)
    start, mirrored = arclength(problem), problem.alignment.mirrored
    corners = Parameterisation.of(truth[:5], closed)
    seeds = np.array([corners.on_shape(k, problem.t) for k in range(5)])
    seeds = curves[0].wrap(seeds)
    if closed:  # a rough guess at where the seeds' first corner is
        start = (start - start[:, :1] + truth[:, :1] + 0.02) % 1
    else:
        start = np.abs(truth[:, :1] - problem.t)

    def fit(rows):
        return against_seeds(
            curves[:5],
            seeds,
            curves[rows],
            start[rows],
            seeds_mirrored=mirrored[:5],
            others_mirrored=mirrored[rows],
        )

    def error(positions):
        gamma = Parameterisation.of(positions, closed)
        at = np.array([gamma.at(k / corners.cells) for k in range(8)]).T
        return np.abs(geodesic_offset(at, truth[5:], closed=closed)).mean()

    found = fit(slice(5, None))
    assert error(found) < 0.4 * error(start[5:])
    assert (fit(slice(7, 8))[0] == found[2]).all()
