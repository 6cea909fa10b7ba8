import numpy as np
import pytest

from gcm_studio.geometry.curve import Curve
from gcm_studio.metrics.gcm.pair_errors import landing, pair_errors
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.aligned_runs import AlignedRun, Aligner
from gcm_studio.project.gcm.scores import GcmScorer
from tests.support.landmark_studies import blob, changed, line, mark, run_on, shapes

SQUARE = Curve([[0, 0], [1, 0], [1, 1], [0, 1]], closed=True)


def scores(curves, runs=(), marks=(), landmarks=("tip",)):
    return GcmScorer().score(Study.of([*shapes(curves, landmarks), *marks], runs), "outline")


@pytest.mark.parametrize("closed", [True, False])
def test_turned_scaled_and_mirrored_copies_lie_on_one_another(closed):
    first = blob(np.random.default_rng(0), closed=closed)
    turned = 3 * first.vertices @ [[0.6, 0.8], [-0.8, 0.6]] + 40
    curves = [first, Curve(turned, closed=closed), Curve(turned * [-1, 1], closed=closed)]
    positions = [np.linspace(0, 1, 16, endpoint=not closed)] * 3
    run = AlignedRun(scores(curves, [run_on(curves, positions, mirrored=("s2",))])["given"])

    for shape in (1, 2):
        assert run.at(shape, [0.1, 0.73]) == pytest.approx(run.at(0, [0.1, 0.73]))
        assert run.project(shape, run.place(0, 0.4)) == pytest.approx(0.4)
    assert run.description_length == pytest.approx(0, abs=1e-9)


def test_a_stretch_over_the_start_is_found_in_a_run_that_goes_the_other_way():
    curves, quarters = [SQUARE] * 2, np.arange(4) / 4
    runs = [run_on(curves, [quarters] * 2), run_on(curves, [(0.5 - quarters) % 1] * 2, "back")]
    aligned = Aligner().align(scores(curves, runs))
    given, back = aligned["given"], aligned["back"]

    assert given.trace(0, 0.9, 1.2).positions[[0, -1]] == pytest.approx([0.9, 1.2])
    assert back.same_stretch(given, "s0", 0.9, 1.2) == pytest.approx((0.3, 0.6))
    assert back.same_stretch(given, "s0", 0.4, 0.7) == pytest.approx((0.8, 1.1))


def test_a_new_mark_aligns_nothing_again():
    curves, scorer, aligner = [line(1), line(2)], GcmScorer(), Aligner()
    study = Study.of(shapes(curves))
    before = aligner.align(scorer.score(study, "outline"))["arclength"]
    study = changed(study, [mark(curves, 0, "ann", 0.5)])
    assert aligner.align(scorer.score(study, "outline"))["arclength"] is before


def test_pair_errors_are_the_terms_of_gcm_and_go_the_short_way_round():
    curves = [SQUARE] * 3
    marks = [mark(curves, k, "ann", at) for k, at in enumerate([0.95, 0.05, 0.25])]
    marks += [mark(curves, k, "ann", at, "base") for k, at in enumerate([0.5, 0.7])]
    run = run_on(curves, [np.arange(4) / 4] * 3)
    score = scores(curves, [run], marks, ("tip", "base"))["given"]

    expected = [[np.nan, 0.15, 0.3], [0.15, np.nan, 0.2], [0.3, 0.2, np.nan]]
    np.testing.assert_allclose(pair_errors(score.carried), expected)
    assert landing(score.carried, 1)[0] == pytest.approx([0.1, 0.2])
    sums = [np.nansum(np.abs(landing(score.carried, k)), axis=0) for k in range(3)]
    np.testing.assert_allclose(sums, score.geodesic_fraction.sums)
