import pytest

from gcm_studio.metrics.gcm.parameterisation import Parameterisation, unwrap


@pytest.mark.parametrize(
    ("positions", "closed", "expected"),
    [
        ([0.9, 0.1, 0.5], True, [0.9, 1.1, 1.5, 1.9]),
        ([0.1, 0.9, 0.5], True, [0.1, -0.1, -0.5, -0.9]),
        ([0.0, 0.1, 0.8], True, [0.0, 0.1, 0.8, 1.0]),
        ([0.5, 1.0, 0.0, 0.2], True, [0.5, 1.0, 1.0, 1.2, 1.5]),
        ([0.2, 0.5, 0.5 - 1e-12, 0.7], True, [0.2, 0.5, 0.5, 0.7, 1.2]),
        ([0.9, 0.9, 0.2], False, [0.9, 0.9, 0.2]),
    ],
)
def test_runs_may_start_anywhere_go_either_way_pause_and_leap(positions, closed, expected):
    assert unwrap(positions, closed) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("positions", "closed", "cause"),
    [
        ([0.0, 0.5, 0.4, 1.0], False, "doubles back"),
        ([0.0, 0.5, 0.0], False, "doubles back"),
        ([0.0, 0.3, 0.2, 0.6, 0.8], True, "doubles back"),
        ([0.0, 0.4, 0.8, 0.2, 0.6], True, "doubles back"),
        ([0.3, 0.3, 0.3], True, "one place"),
        ([0.3, 0.3], False, "one place"),
        ([0.3], False, "fewer than two"),
        ([0.3, float("nan")], False, "finite"),
    ],
)
def test_unusable_rows_are_refused_with_the_cause(positions, closed, cause):
    with pytest.raises(ValueError, match=cause):
        unwrap(positions, closed)


def test_a_landmark_beyond_an_open_run_takes_the_t_of_that_end():
    gamma = Parameterisation.of([[0.2, 0.2, 0.8, 0.8]] * 2 + [[0.8, 0.8, 0.2, 0.2]] * 2, False)
    assert gamma.parameter_of([0.1, 0.9, 0.1, 0.9]).tolist() == [0, 1, 1, 0]


def test_coinciding_points_across_the_start_of_a_closed_run_give_their_middle():
    rows = [[0.3, 0.5, 0.7, 0.3, 0.3], [0.3, 0.3, 0.1, 0.7, 0.3]]
    assert Parameterisation.of(rows, True).parameter_of([0.3, 0.3]) == pytest.approx([0.8, 0.0])
