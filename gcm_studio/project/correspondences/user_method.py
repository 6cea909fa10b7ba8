"""A user's Python function as a correspondence method."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from gcm_studio.correspondence.arclength import arclength
from gcm_studio.correspondence.method import Method, Problem
from gcm_studio.geometry.arrays import Floats
from gcm_studio.project.correspondences.corresponding import as_numbers

OwnFunction = Callable[[list[Floats], bool, Floats], ArrayLike]
"""From each curve's vertices, whether they are closed, and positions (n, m) to start from."""


def own_method(function: OwnFunction) -> Method:
    """The function gives positions (n, m), or points (n, m, 2) that are then put on the curves."""

    def solve(problem: Problem) -> Floats:
        curves = problem.curves
        start = arclength(problem) if problem.start is None else problem.start.copy()
        vertices = [curve.vertices.copy() for curve in curves]
        result = as_numbers(function(vertices, problem.closed, start))
        if result.ndim != 3 or result.shape[::2] != (len(curves), 2):
            return result
        if not np.isfinite(result).all():
            return np.asarray(result.sum(axis=2))  # so that the refusal names the shape
        return np.array([curve.project(row) for curve, row in zip(curves, result, strict=True)])

    return Method("function", "A function of your own.", solve, ("points",), refines=True)
