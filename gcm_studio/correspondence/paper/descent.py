"""The optimiser of the paper's methods: quasi-Newton steps on control nodes, coarse to fine."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
import scipy  # which loads its parts on first use

from gcm_studio.correspondence.arclength import arclength
from gcm_studio.correspondence.method import Problem, Step
from gcm_studio.correspondence.paper.control_nodes import ControlNodes
from gcm_studio.correspondence.paper.sampled_curves import Samples, Traces
from gcm_studio.geometry.arrays import Floats
from gcm_studio.metrics.gcm.parameterisation import Parameterisation
from gcm_studio.metrics.gcm.shape_model import CUT_OFF

STEPS_PER_ITERATION = 4
_STIFFNESS = 1.0  # keeps nodes in place where nothing else does


@dataclass(frozen=True)
class Level:
    """How coarsely a cost looks at the shapes."""

    cut_off: float  # variance that counts as noise
    reach: float  # of the chords that measure curvature, as a fraction of length
    curvature: float  # a factor on its cost: while shapes are far apart, it traps wrong corners


COARSE = Level(0.1**2, 0.06, 0.0)
MIDDLE = Level(0.03**2, 0.04, 1.0)
FINE = Level(CUT_OFF, 0.02, 1.0)

Cost = Callable[[Samples, Level], tuple[float, Floats]]
"""Gives its value, and its gradient by `Samples.along`."""


@dataclass(frozen=True)
class Stage:
    cost: Cost
    level: Level


def coarse_to_fine(cost: Cost) -> tuple[Stage, ...]:
    return Stage(cost, COARSE), Stage(cost, MIDDLE), Stage(cost, FINE)


def objective(
    variables: Floats, nodes: ControlNodes, traces: Traces, stage: Stage
) -> tuple[float, Floats]:
    """A stage's cost plus the stiffness, and the gradient. The variables come flattened."""
    placement = nodes.place(variables.reshape(nodes.shape))
    value, gradient = stage.cost(traces.at(placement.along), stage.level)
    stiffness = _STIFFNESS / placement.gaps.size
    return (
        value + stiffness * float(variables @ variables),
        nodes.pull_back(placement, gradient).ravel() + 2 * stiffness * variables,
    )


def descend(problem: Problem, stages: Sequence[Stage], held: int = 0) -> Floats:
    """The positions (n, points) that the stages lead to, which share the iterations equally.

    The first `held` shapes stay as they start.
    """
    first = arclength(problem) if problem.start is None else problem.start
    start = Parameterisation.of(first, problem.closed)
    slides = ~problem.alignment.start_fixed & problem.closed
    nodes = ControlNodes(start, problem.t, problem.options.nodes, slides, held)
    variables = np.zeros(nodes.shape).ravel()
    ends = np.arange(len(stages) + 1) * problem.options.iterations // len(stages)
    for stage, (begin, end) in zip(stages, pairwise(ends.tolist()), strict=True):
        if end > begin:
            variables = _run_stage(problem, nodes, stage, variables, range(begin, end))
    return _positions(nodes, variables)


def solve(problem: Problem, cost: Cost) -> Floats:
    """A given start is refined at the finest level alone, since the others would forget it."""
    return descend(problem, coarse_to_fine(cost) if problem.start is None else [Stage(cost, FINE)])


def _positions(nodes: ControlNodes, variables: Floats) -> Floats:
    return nodes.positions(nodes.place(variables.reshape(nodes.shape)))


def _run_stage(
    problem: Problem, nodes: ControlNodes, stage: Stage, variables: Floats, iterations: range
) -> Floats:
    traces = Traces.of(problem.curves, nodes.start, problem.alignment.mirrored, stage.level.reach)
    total, steps = problem.options.iterations, 0

    def share() -> float:
        return (iterations.start + steps / STEPS_PER_ITERATION) / total

    def evaluate(trial: Floats) -> tuple[float, Floats]:
        problem.report(Step(share()))
        return objective(trial, nodes, traces, stage)

    # scipy goes by the name of this parameter.
    def after_step(intermediate_result: "scipy.optimize.OptimizeResult") -> None:
        nonlocal steps
        steps += 1
        if steps % STEPS_PER_ITERATION == 0:
            problem.report(Step(share(), _positions(nodes, intermediate_result.x)))

    limits = {"maxiter": len(iterations) * STEPS_PER_ITERATION, "ftol": 1e-7, "gtol": 1e-9}
    result = scipy.optimize.minimize(
        evaluate, variables, jac=True, method="L-BFGS-B", callback=after_step, options=limits
    )
    found: Floats = result.x
    if steps % STEPS_PER_ITERATION or not steps:
        problem.report(Step(iterations.stop / total, _positions(nodes, found)))
    return found
