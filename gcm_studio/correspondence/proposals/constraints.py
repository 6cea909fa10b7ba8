"""The last steps of any proposal method: marked landmarks stay, and all keep their order."""

import numpy as np

from gcm_studio.correspondence.elastic import resampled
from gcm_studio.correspondence.handmade import through
from gcm_studio.correspondence.proposals.seeds import room_for
from gcm_studio.correspondence.proposals.shapes import Estimate
from gcm_studio.correspondence.soft_match import in_order
from gcm_studio.geometry.arrays import Floats


def constrained(rough: Estimate, pins: Floats, knots: Floats, closed: bool) -> Estimate:
    """The estimate with its pins held and its landmarks in order.

    Where two landmarks cross, the more uncertain one moves. The dense points pass through all.
    """
    pinned = ~np.isnan(pins)
    found = np.where(pinned, pins, rough.landmarks if closed else rough.landmarks.clip(0.0, 1.0))
    uncertainty = np.where(pinned, 0.0, rough.uncertainty)
    gaps = np.diff(found, axis=1, append=found[:, :1] + 1.0)
    for row in np.flatnonzero((gaps < 0).any(axis=1)):
        done = pins[row : row + 1].copy()
        for column in np.argsort(uncertainty[row])[pinned[row].sum() :]:
            (low,), (high,) = room_for(column, done, closed)
            done[0, column] = min(max(found[row, column], low), high)
        uncertainty[row] += np.abs(done[0] - found[row])
        found[row] = done[0]
    before, after = resampled(rough.dense, knots, closed), in_order(found, closed)
    dense = [through(*ends, closed) for ends in zip(before, after, rough.dense, strict=True)]
    return Estimate(found, uncertainty, in_order(np.array(dense), closed))


def rms_by_landmark(errors: Floats, least: float) -> Floats:
    """The RMS (L) of errors (S, L). A landmark with none takes the worst of the others'."""
    counts = (~np.isnan(errors)).sum(axis=0)
    rms: Floats = np.hypot(np.sqrt(np.nansum(errors**2, axis=0) / np.maximum(counts, 1)), least)
    return np.where(counts > 0, rms, rms.max())


def weighted_median(places: Floats, weights: Floats) -> Floats:
    """The median over the last axis of equally spaced places, each weight spread over its step.

    Unlike a mean, it never falls between two separate modes.

    >>> float(weighted_median(np.arange(4.0), np.array([0.25, 0, 0, 0.75])).round(3))
    2.833
    """
    below = np.cumsum(weights, axis=-1)
    cell = (below < 0.5).sum(axis=-1, keepdims=True)
    past = (np.take_along_axis(below, cell, -1) - 0.5) / np.take_along_axis(weights, cell, -1)
    first, second = places[..., :1], places[..., 1:2]
    return np.asarray(first + (second - first) * (cell + 0.5 - past))[..., 0]
