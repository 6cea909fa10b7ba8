import numpy as np
import pytest

from gcm_studio.project.predictions.difference import run_difference
from tests.support.shape_studies import scattered, study_of
from tests.support.simulated_verdicts import pairs_of

SHAPES = scattered(20)
STUDY = study_of(SHAPES)


def test_runs_are_compared_on_the_points_that_both_predict():
    old, new = SHAPES + np.array([3, 4]), SHAPES[:18, :6] + np.array([0, 2])
    old[0, 0], new[0, 0], old[19] = np.nan, 900, 900
    found = run_difference(STUDY, pairs_of(STUDY, new), pairs_of(STUDY, old), "new", "old")
    assert found.overall.difference.interval == pytest.approx((-3, -3))
    assert (found.overall.points, found.only_run, found.only_baseline) == (107, 1, 32)
    assert found.sentence.startswith("new is better than old: 2.00 against 5.00 units")
    assert found.remarks[0] == "Left out 1 point that only new predicts: L0, on 1 specimen (s0)."


def test_a_run_cannot_be_told_from_itself():
    pairs = pairs_of(STUDY, SHAPES + 1)
    found = run_difference(STUDY, pairs, pairs, "a", "b")
    assert found.overall.difference.verdict == "cannot be told apart"
