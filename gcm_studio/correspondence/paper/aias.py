"""Affine-invariant shape: each curve is the subspace spanned by its x, its y and 1."""

from functools import partial

import numpy as np

from gcm_studio.correspondence.method import Method, Problem
from gcm_studio.correspondence.paper.descent import (
    COARSE,
    FINE,
    MIDDLE,
    Level,
    Stage,
    descend,
    solve,
)
from gcm_studio.correspondence.paper.euclidean import on_log_scale
from gcm_studio.correspondence.paper.mdl import mdl_cost
from gcm_studio.correspondence.paper.sampled_curves import Samples
from gcm_studio.correspondence.paper.superposition import centred
from gcm_studio.geometry.arrays import Floats

_DIMENSIONS = 3  # of the common subspace, besides the constant: a plane and one way to deform
_RIDGE = 1e-9  # a straight line spans one dimension only


def aias_cost(samples: Samples, level: Level) -> tuple[float, Floats]:
    """The mean squared sine of the angles between each shape's plane and the common subspace."""
    shapes = centred(samples.points)  # every subspace holds 1, so it is taken out of all
    count, points = shapes.shape
    spans = np.stack([shapes.real, shapes.imag], axis=1)
    whiten = np.linalg.inv(np.linalg.cholesky(spans @ spans.mT + _RIDGE * np.eye(2)))
    bases = whiten @ spans
    rows = bases.reshape(2 * count, points)
    common = _leading(rows, 2 if level == COARSE else min(_DIMENSIONS, count))
    inside = (rows @ common.T @ common).reshape(bases.shape)
    by_spans = -whiten.mT @ (inside - inside @ bases.mT @ bases) / count
    outside = 1.0 - float(np.vdot(inside, inside)) / (2 * count)
    return on_log_scale(outside, samples.pull_back(by_spans[:, 0] + 1j * by_spans[:, 1]))


def _leading(rows: Floats, count: int) -> Floats:
    """Orthonormal rows that span the subspace nearest to the given ones."""
    if len(rows) > rows.shape[1]:
        return np.linalg.eigh(rows.T @ rows)[1][:, -count:].T
    mixes = np.linalg.eigh(rows @ rows.T)[1][:, -count:]
    return np.linalg.qr(rows.T @ mixes)[0].T


def aias_mdl(problem: Problem) -> Floats:
    """Half of the iterations go to each."""
    levels = (COARSE, MIDDLE) if problem.start is None else (FINE, FINE)
    stages = [Stage(aias_cost, level) for level in levels] + [Stage(mdl_cost, FINE)] * 2
    return descend(problem, stages)


AIAS = Method(
    "aias",
    "Shapes as nearly alike as they can be, affine maps aside.",
    partial(solve, cost=aias_cost),
    refines=True,
)
AIAS_MDL = Method("aias-mdl", "aias, refined by mdl.", aias_mdl, refines=True)
