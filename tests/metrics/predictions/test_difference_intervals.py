import numpy as np
import pytest
from scipy.stats import ttest_1samp

from gcm_studio.metrics.predictions.difference import difference_intervals
from tests.support.simulated_verdicts import verdict_rates


def interval(values):
    return difference_intervals(values[:, None], np.ones((len(values), 1), np.int64))[0]


@pytest.mark.parametrize("count", [60, 3000])
def test_many_normal_differences_give_students_interval(count):
    values = np.random.default_rng(1).normal(3, 1, count)
    low, high = ttest_1samp(values, 0).confidence_interval()
    assert interval(values) == pytest.approx([low, high], abs=0.08 * (high - low))


def test_six_specimens_give_no_interval():
    assert np.isnan(interval(np.arange(1.0, 7))).all()


def test_one_gross_error_does_not_hide_a_steady_loss():
    assert interval(np.r_[np.linspace(1, 2, 19), 1000])[0] > 1


@pytest.mark.slow
@pytest.mark.parametrize(("annotators", "heavy"), [(2, True), (4, False)])
def test_a_model_as_good_as_the_annotators_is_rarely_called_worse(annotators, heavy):
    rates = verdict_rates(200, 15, annotators, landmarks=6, heavy=heavy)
    assert max(rates["worse"], rates["any worse"], rates["any better"]) <= 0.06


@pytest.mark.parametrize("heavy", [False, True])
def test_a_model_with_twice_the_scatter_is_found(heavy):
    assert verdict_rates(20, 20, 2, landmarks=10, times=2, heavy=heavy)["worse"] >= 0.95
