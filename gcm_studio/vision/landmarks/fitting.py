"""The shape that best agrees with both the heat maps and the shape model."""

from dataclasses import dataclass

import numpy as np

from gcm_studio.geometry.arrays import Bools, Floats
from gcm_studio.geometry.procrustes import Complexes

_ROUNDS = 6
_DAMPING = 0.6
_EXACT = 1e7  # the precision of a known point, in 1 / spans²


@dataclass(frozen=True, eq=False)
class ShapeFit:
    """All in the mean shape's frame."""

    points: Complexes  # the best guess
    spread: Floats  # the root mean square distance of each landmark from its guess
    evidence: Floats  # by landmark, the logarithm of its likelihood given the others


def fit_shape(
    mean: Complexes,
    covariance: Floats,
    places: Complexes,
    log_likelihood: Floats,
    known: Complexes,
) -> ShapeFit:
    """By expectation propagation: each landmark's map is weighed by where the others put it.

    `places` and `log_likelihood` are (landmarks, n). `known` has NaN where a landmark is unknown.
    """
    count = len(mean)
    fixed: Bools = ~np.isnan(known)
    offsets = places - mean[:, None]
    x, y = offsets.real, offsets.imag
    terms = np.stack([x, y, x * x, x * y, y * y], axis=1)
    cell = np.abs(places[:, 1] - places[:, 0]) ** 2 / 6  # a variance that no map can go below
    # Each map is stood in for by a Gaussian, kept as its precision and precision × mean.
    precision, pull = np.zeros((count, 2, 2)), np.zeros((count, 2, 1))
    precision[fixed] = _EXACT * np.eye(2)
    pull[fixed] = _EXACT * (known - mean)[fixed].view(np.float64).reshape(-1, 2, 1)
    prior, each = np.linalg.inv(covariance), np.arange(count)
    for round_ in range(_ROUNDS):
        joint = prior.reshape(count, 2, count, 2).copy()
        joint[each, :, each] += precision
        posterior = np.linalg.inv(joint.reshape(2 * count, -1))
        centres = (posterior @ pull.ravel()).reshape(count, 2, 1)
        own = np.linalg.inv(posterior.reshape(count, 2, count, 2)[each, :, each])
        others, others_pull = own - precision, own @ centres - pull
        factors = np.column_stack(
            [others_pull[..., 0], -others[:, 0, 0] / 2, -others[:, 0, 1], -others[:, 1, 1] / 2]
        )
        log_prior = (factors[:, None] @ terms)[:, 0]
        log_weights = log_likelihood + log_prior
        top = log_weights.max(axis=1, keepdims=True)
        weights = np.exp(np.maximum(log_weights - top, -60))
        total = weights.sum(axis=1, keepdims=True)
        weights /= total
        if round_ == _ROUNDS - 1:
            break
        moments = (terms @ weights[..., None])[..., 0]
        middle = moments[:, :2, None]
        scatter = moments[:, [2, 3, 3, 4]].reshape(count, 2, 2) - middle @ middle.mT
        matched = np.linalg.inv(scatter + cell[:, None, None] * np.eye(2))
        values, vectors = np.linalg.eigh(matched - others)
        wanted = vectors * np.maximum(values, 0)[:, None] @ vectors.mT
        wanted_pull = (wanted + others) @ middle - others_pull
        rate = _DAMPING * ~fixed[:, None, None]
        precision += rate * (wanted - precision)
        pull += rate * (wanted_pull - pull)
    points = _geometric_medians(places, weights, 4 * np.sqrt(cell))
    spread = np.sqrt((weights * np.abs(places - points[:, None]) ** 2).sum(axis=1))
    peak = (others_pull.mT @ np.linalg.solve(others, others_pull))[:, 0, 0] / 2
    mass = 2 * np.pi / np.sqrt(np.maximum(np.linalg.det(others), 1e-12)) / (6 * cell)
    evidence = top[:, 0] + np.log(total[:, 0]) - peak - np.log(mass)
    misses = pull / _EXACT - np.linalg.solve(others, others_pull)
    # However few the known points are, a shape that misses them must lose.
    surprise = np.log1p((misses.mT @ others @ misses)[fixed, 0, 0])
    evidence[fixed] -= surprise * count / (2 * max(1, fixed.sum()))
    return ShapeFit(np.where(fixed, known, points), np.where(fixed, 0, spread), evidence)


def _geometric_medians(places: Complexes, weights: Floats, softness: Floats) -> Complexes:
    """Unlike a mean, it does not fall between two peaks."""
    points = places[np.arange(len(places)), weights.argmax(axis=1)]
    for _ in range(4):
        shares = weights / (np.abs(places - points[:, None]) + softness[:, None])
        points = (shares * places).sum(axis=1) / shares.sum(axis=1)
    return np.asarray(points)
