"""The baseline method: points equally spaced along each curve."""

from gcm_studio.correspondence.method import Method, Problem
from gcm_studio.geometry.arrays import Floats


def arclength(problem: Problem) -> Floats:
    """
    >>> from gcm_studio.correspondence.method import Curve, Options
    >>> bend = [[0, 0], [3, 0], [3, 1]]
    >>> curves = [Curve(bend, closed=False), Curve(bend[::-1], closed=False)]
    >>> arclength(Problem.of(curves, Options(points=5))).tolist()
    [[0.0, 0.25, 0.5, 0.75, 1.0], [1.0, 0.75, 0.5, 0.25, 0.0]]
    """
    return problem.alignment.positions(problem.t, problem.closed)


ARCLENGTH = Method("arclength", "Points equally spaced along each curve.", arclength, ("points",))
