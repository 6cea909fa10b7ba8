"""Simulated annotators and models, and how often each verdict is given on them."""

from collections import Counter

import numpy as np

from gcm_studio.metrics.landmarks.consensus import plain_mean
from gcm_studio.metrics.predictions.verdict import equal_terms
from gcm_studio.model.runs import LandmarkPredictions
from gcm_studio.project.predictions.comparison import compare_landmarks, compare_overall
from gcm_studio.project.predictions.pairing import paired


def run_of(points, name="model"):
    """Predictions (specimens, landmarks, 2) for a study of `shape_studies`. NaN is missing."""
    n, k, _ = points.shape
    return LandmarkPredictions(
        name=name,
        items=tuple(f"s{row}" for row in range(n)),
        landmarks=tuple(f"L{column}" for column in range(k)),
        item_index=np.arange(n),
        xy=np.nan_to_num(points).reshape(n, -1),
        found=(~np.isnan(points[..., 0])).astype(np.int64),
    )


def pairs_of(study, points):
    return paired(study, run_of(points))


def errors(random, specimens, landmarks, makers, heavy):
    """Landmarks differ in their ellipses, and specimens in difficulty.

    Each maker also shifts a whole specimen, so its landmarks are not independent. Heavy tails are
    Student's t with 3 degrees of freedom.
    """
    shape = (specimens, landmarks, makers)
    x, y = random.normal(size=(2, *shape)) * random.uniform(0.5, 3, (2, 1, landmarks, 1))
    shift = random.normal(0, 0.7, (specimens, 1, makers, 2)) @ [1, 1j]
    tails = np.sqrt(3 / random.chisquare(3, shape)) if heavy else 1
    return ((x + 1j * y) * tails + shift) * random.lognormal(0, 0.3, (specimens, 1, 1))


def verdict_rates(trials, specimens, annotators, *, landmarks=19, times=1, heavy=False):
    """Shares of trials: "worse", "any worse" (some landmark), "each worse", and so for "better"."""
    random, seen = np.random.default_rng([specimens, annotators]), Counter()
    for _ in range(trials):
        made = errors(random, specimens, landmarks, annotators + 1, heavy)
        terms = equal_terms(made[..., 1:], times * made[..., 0])
        both = plain_mean(terms.model), plain_mean(terms.annotator)
        seen[str(compare_overall(*both).difference.verdict)] += 1
        rows = compare_landmarks([""] * landmarks, terms.model, terms.annotator)
        for verdict, count in Counter(row.difference.verdict for row in rows).items():
            seen[f"any {verdict}"] += 1
            seen[f"each {verdict}"] += count / landmarks
    return Counter({key: count / trials for key, count in seen.items()})
