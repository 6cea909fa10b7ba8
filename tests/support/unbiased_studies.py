"""Simulated studies in which no annotator has a bias, for the rate of false alarms."""

import numpy as np

from gcm_studio.metrics.landmarks.anova import tangent_coordinates, two_way_anova
from gcm_studio.metrics.landmarks.permutation import permutation_tests


def p_values(seed, *, repeats=1, kept=1.0, bias=0.0, permutations=999):
    """Three annotators mark six landmarks on ten ellipses, and err along the outline alone."""
    random = np.random.default_rng(seed)
    item, annotator, _ = np.indices((10, 3, repeats)).reshape(3, -1)
    angles = np.linspace(0, 2 * np.pi, 6, endpoint=False) + random.normal(0, 0.05, (10, 6))
    errors = random.normal(0, 1, (len(item), 6)) * [0.01, 0.01, 0.01, 0.01, 0.02, 0.03]
    along = angles[item] + errors
    along[annotator == 0, 0] += bias
    rows = random.random(len(item)) < kept
    values = tangent_coordinates((2 * np.cos(along) + 1j * np.sin(along))[rows])
    design = (values, item[rows], annotator[rows])
    return permutation_tests(two_way_anova(*design), *design, permutations)
