import itertools

import numpy as np
import pytest

from gcm_studio.metrics.landmarks.anova import two_way_anova
from gcm_studio.metrics.landmarks.permutation import permutation_tests
from tests.support.unbiased_studies import p_values


@pytest.mark.slow
@pytest.mark.parametrize("design", [{}, {"repeats": 2, "kept": 0.8}])
def test_with_no_bias_one_study_in_twenty_is_significant(design):
    found = [p_values(seed, permutations=19, **design) for seed in range(600)]
    assert np.mean([p.annotator <= 0.05 for p in found]) == pytest.approx(0.05, abs=0.025)
    if design:
        assert np.mean([p.interaction <= 0.05 for p in found]) == pytest.approx(0.05, abs=0.025)


def test_a_bias_and_differences_between_specimens_are_found():
    found = p_values(0, bias=0.08)
    assert found.item == 0.001
    assert found.annotator < 0.01
    assert np.isnan(found.interaction)


def test_two_annotators_get_the_p_of_all_sign_flips_of_their_differences():
    differences = np.array([1.0, 2.0, -0.5, 0.7, 1.2, -0.3])
    flipped = [abs(differences @ signs) for signs in itertools.product((1, -1), repeat=6)]
    exact = np.mean(np.array(flipped) >= abs(differences.sum()) - 1e-12)
    values = (10 * np.arange(6)[:, None] + np.outer(differences, [0, 1])).reshape(-1, 1)
    design = (values, *np.indices((6, 2)).reshape(2, -1))
    found = permutation_tests(two_way_anova(*design), *design, 9999)
    assert found.annotator == pytest.approx(exact, abs=0.012)


def test_disagreement_between_annotators_is_no_signal_in_the_intra_observer_icc():
    random = np.random.default_rng(0)
    item, annotator, _ = np.indices((6, 4, 2)).reshape(3, -1)
    specimen, bias, noise = (random.normal(size=(n, 3000)) for n in (6, 4, 48))
    anova = two_way_anova(2 * specimen[item] + 3 * bias[annotator] + noise, item, annotator)
    assert (anova.repeatability, anova.agreement) == pytest.approx((4 / 5, 4 / 14), abs=0.01)
