import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gcm_studio.geometry.curve import Curve, geodesic_offset
from gcm_studio.metrics.landmarks.consensus import mean_position
from gcm_studio.model.records import Annotator, Item, ItemCurve, Landmark, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.landmarks import truth as module
from gcm_studio.project.landmarks.truth import LandmarkTruthCache, landmark_truth
from tests.support.landmark_studies import changed, line, mark, shapes

LINES = [line(100), line(200)]
SQUARE = [Curve([[0, 0], [25, 0], [25, 25], [0, 25]], closed=True)]


def truth_of(curves, *records):
    return landmark_truth(Study.of([*shapes(curves), *records]))


def test_mean_wraps_past_the_start_of_a_closed_curve():
    truth = truth_of(SQUARE, mark(SQUARE, 0, "a", 0.98), mark(SQUARE, 0, "b", 0.04))
    assert (truth.position[0, 0], truth.x[0, 0], truth.y[0, 0]) == pytest.approx((0.01, 1, 0))
    assert truth.sd[0, 0] == pytest.approx(3 * 2**0.5)


@given(st.lists(st.floats(0, 1), min_size=1, max_size=7))
def test_no_position_lies_closer_to_the_marks_than_their_mean(positions):
    def squares(at):
        return (geodesic_offset(positions, np.asarray(at)[..., None], closed=True) ** 2).sum(-1)

    mean = mean_position(np.array(positions), True)
    assert squares(mean) <= squares(np.linspace(0, 1, 2000)).min() + 1e-12


def test_repeats_are_averaged_so_that_each_annotator_counts_once():
    repeats = [mark(SQUARE, 0, "a", 0.9), mark(SQUARE, 0, "a", 0.1, repeat=2)]
    alone = truth_of(SQUARE, *repeats)
    assert alone.n[0, 0] == 1
    assert np.isnan(alone.sd[0, 0])
    truth = truth_of(SQUARE, *repeats, mark(SQUARE, 0, "b", 0.2))
    assert (truth.position[0, 0], truth.sd[0, 0]) == pytest.approx((0.1, 10 * 2**0.5))


def test_an_unmoved_proposal_counts_for_the_mean_and_never_for_the_sd():
    marks = [mark(LINES, 0, "a", 0.1), mark(LINES, 0, "b", 0.3)]
    truth = truth_of(LINES, *marks, mark(LINES, 0, "c", 0.8, origin="proposal"))
    assert (truth.n[0, 0], truth.sd_count[0, 0]) == (3, 2)
    assert (truth.position[0, 0], truth.sd[0, 0]) == pytest.approx((0.4, 10 * 2**0.5))


def test_absent_votes_and_annotators_left_out_do_not_move_the_mean():
    others = [LandmarkMark("s0", "b", "tip"), mark(LINES, 0, "c", 0.9), Annotator("c", False)]
    truth = truth_of(LINES, mark(LINES, 0, "a", 0.1), *others)
    assert (truth.n[0, 0], truth.absent[0, 0], truth.position[0, 0]) == (1, 1, 0.1)
    assert truth.n[1, 0] == 0
    assert np.isnan(truth.x[1, 0])


@pytest.mark.parametrize("curve", ["", "outline"])
def test_free_landmarks_and_items_without_the_curve_get_a_covariance(curve):
    marks = [LandmarkMark("i", "a", "eye", 0, 0), LandmarkMark("i", "b", "eye", 6, 8)]
    truth = landmark_truth(Study.of([Item("i", "i"), Landmark("eye", "eye", curve=curve), *marks]))
    assert (truth.x[0, 0], truth.y[0, 0]) == (3, 4)
    assert truth.covariance[0, 0].tolist() == [[18, 24], [24, 32]]
    assert truth.rms[0, 0] == truth.sd[0, 0] == pytest.approx(50**0.5)
    assert np.isnan(truth.position[0, 0])


def test_marks_are_projected_again_when_the_curve_changes():
    truth = truth_of(LINES, mark(LINES, 0, "a", 0.5), ItemCurve("s0", "outline", line(500)))
    assert truth.position[0, 0] == pytest.approx(0.1)


def test_the_cache_recomputes_only_the_edited_item_and_leaves_old_results_alone(monkeypatch):
    study, cache = Study.of([*shapes(LINES), mark(LINES, 0, "a", 0.1)]), LandmarkTruthCache()
    first = cache.of(study)
    assert cache.of(study) is first
    calls, compute = [], module._truth_of
    monkeypatch.setattr(module, "_truth_of", lambda *a: calls.append(a) or compute(*a))
    second = cache.of(changed(study, [mark(LINES, 1, "a", 0.7)]))
    assert [len(grids) for grids, *_ in calls] == [1]
    assert second.position[:, 0].tolist() == [0.1, 0.7]
    assert first.n[:, 0].tolist() == [1, 0]
