"""The default method: each curve is matched elastically to the running mean of all of them."""

import numpy as np

from gcm_studio.correspondence import soft_match
from gcm_studio.correspondence.curve_features import (
    POSITION_FEATURES,
    ResampledCurves,
    Singles,
    between,
    towards_mean,
)
from gcm_studio.correspondence.method import Method, Problem, Step
from gcm_studio.geometry.arrays import Bools, Floats

ROWS = 128  # points of the template, whatever number is asked for
BATCH = 32  # curves matched at once: this bounds the memory
_FIRST_WEIGHT = np.float32(1.5)
_CONVERGED = 0.0005  # of the length: the mean move of a point below which the work is done


def elastic(problem: Problem) -> Floats:
    closed, alignment = problem.closed, problem.alignment
    t = np.linspace(0.0, 1.0, ROWS, endpoint=not closed)
    outlines = ResampledCurves.of(problem.curves, alignment, soft_match.FINE * cells_of(closed))
    along = np.tile(t, (len(problem.curves), 1))
    batches = [slice(first, first + BATCH) for first in range(0, len(along), BATCH)]
    mean = towards_mean(outlines.points_at(along))
    share = 0.0
    for iteration in range(problem.options.iterations):
        mean = towards_mean(outlines.points_at(along), mean)
        features = [outlines.part(batch).features(along[batch], mean) for batch in batches]
        matched = [between(own, along[b], closed) for own, b in zip(features, batches, strict=True)]
        every = np.concatenate(matched)
        template = every.mean(axis=0)
        if iteration == 0:
            features, template = _first_template(features, every)
        matches = []
        for own, batch in zip(features, batches, strict=True):
            fit = soft_match.likelihoods(own, template, closed)
            held = np.flatnonzero(alignment.start_fixed[batch])
            soft_match.pin(fit, np.zeros_like(held), held, np.zeros(len(held)))
            matches.append(soft_match.mean_match(soft_match.posteriors(fit, closed), closed))
            problem.report(Step(share))
        before, along = along, _evenly_spread(np.vstack(matches), closed, alignment.start_fixed)
        positions = alignment.positions(resampled(along, problem.t, closed), closed)
        moved = float(np.abs(along - before).mean())
        share = max(
            share, (iteration + 1) / problem.options.iterations, _CONVERGED / (moved + 1e-12)
        )
        problem.report(Step(min(share, 1.0), positions))
        if moved < _CONVERGED:
            break
    return positions


def _first_template(features: list[Singles], matched: Singles) -> tuple[list[Singles], Singles]:
    """Features and template for the first match: the most typical curve, without its positions.

    A part that slides, such as a bump, is a blur in the first mean, and lies elsewhere on each
    curve. Matching to that mean would split the set by where that part is.
    """
    places = matched[:, :POSITION_FEATURES]
    typical = ((places - places.mean(axis=0)) ** 2).sum(axis=(1, 2)).argmin()
    turns = [own[:, POSITION_FEATURES:] * _FIRST_WEIGHT for own in features]
    return turns, matched[typical, POSITION_FEATURES:] * _FIRST_WEIGHT


def cells_of(closed: bool) -> int:
    return ROWS if closed else ROWS - 1


def resampled(along: Floats, t: Floats, closed: bool) -> Floats:
    """Rows (n, m) that are linear between equal steps of the parameter, at other values t."""
    if not closed:
        return np.array([np.interp(t, np.linspace(0.0, 1.0, len(row)), row) for row in along])
    laps = np.floor(t)
    return resampled(np.column_stack([along, along[:, 0] + 1.0]), t - laps, False) + laps


def _evenly_spread(along: Floats, closed: bool, start_fixed: Bools) -> Floats:
    """Reparameterise all the curves alike, so that their points are on average equally spaced.

    Otherwise the points would drift, and gather where the shapes agree best.
    """
    t = np.linspace(0.0, 1.0, along.shape[1], endpoint=not closed)
    mean = along.mean(axis=0)
    if not closed:
        return resampled(along, np.interp(t, mean + 1e-12 * t, t), closed)
    wanted = t + mean[0] if start_fixed.any() else t
    return resampled(along, wanted + np.interp(wanted, mean, t - mean, period=1.0), closed)


ELASTIC = Method(
    "elastic",
    "Matches each curve to the mean of all, by position, direction and curvature.",
    elastic,
    ("points", "iterations"),
)
