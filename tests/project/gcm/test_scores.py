from itertools import permutations

import numpy as np
import pytest

from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Annotator, ItemCurve, Landmark, Orientation
from gcm_studio.model.settings import setting
from gcm_studio.model.study import Study
from gcm_studio.project.correspondences.runs import coverage, find_run
from gcm_studio.project.gcm.human_baseline import BaselineCache, human_baseline
from gcm_studio.project.gcm.scores import FIGURES, EuclideanScorer, GcmScorer
from gcm_studio.project.gcm.summary import gcm_summary, with_sigma
from gcm_studio.project.landmarks.truth import landmark_truth
from tests.support.landmark_studies import blob, changed, line, mark, run_on, shapes
from tests.support.undoing import undone

LINES = [line(100), line(200)]
BOTH = pytest.mark.parametrize("closed", [False, True])
NAMES = ("p", "q", "r")


def two_lines(*extra, runs=()):
    marks = [mark(LINES, 0, "a", 0.2), mark(LINES, 1, "a", 0.4)]
    return Study.of([*shapes(LINES), *marks, *extra], runs)


def simulated(seed, closed):
    """Eight shapes with gaps in their marks, and a run that goes either way from anywhere."""
    random = np.random.default_rng(seed)
    curves = [blob(random, closed=closed) for _ in range(8)]
    steps = random.uniform(0.05, 1, (8, 9)) ** 3
    rows = np.cumsum(steps, axis=1) / steps.sum(axis=1, keepdims=True)
    rows = (rows + random.random((8, 1))) % 1 if closed else 0.1 + 0.8 * rows
    rows[::3] = rows[::3, ::-1]
    marks = [
        mark(curves, k, annotator, centre + random.normal(0, 0.01), name)
        for k in range(8)
        for name, centre in zip(NAMES, random.random(3), strict=True)
        for annotator in "ab"
        if random.random() < 0.7
    ]
    return curves, rows, marks


def study_of(curves, rows, marks):
    return Study.of([*shapes(curves, NAMES), *marks], [run_on(curves, rows)])


def term_by_term(curves, rows, truth):
    closed, terms = curves[0].closed, {name: [] for name in FIGURES[:4]}
    gammas = []
    for k, row in enumerate(rows):
        way = -1 if k % 3 == 0 else 1
        steps = (way * np.diff(np.r_[row, row[0]] if closed else row)) % 1
        gammas.append((way, np.r_[0, np.cumsum(steps)]))
    grid = np.linspace(0, 1, len(gammas[0][1]))
    for j in range(len(NAMES)):
        for i, k in permutations(np.flatnonzero(truth.n[:, j]), 2):
            gone = gammas[i][0] * (truth.position[i, j] - rows[i, 0])
            t = np.interp(gone % 1 if closed else gone, gammas[i][1], grid)
            landed = rows[k, 0] + gammas[k][0] * np.interp(t, grid, gammas[k][1])
            error = abs(landed - truth.position[k, j])
            error = min(error % 1, -error % 1) if closed else error
            terms["geodesic_fraction"].append(error)
            terms["geodesic"].append(error * curves[k].length)
            chord = curves[k].at(landed) - curves[k].at(truth.position[k, j])
            terms["euclidean"].append(np.hypot(*chord))
            if truth.n[k, j] > 1:
                terms["mahalanobis"].append(error / max(truth.sd_fraction[k, j], 0.0005))
    return terms


def test_figures_equal_a_hand_calculation():
    # Means 0.25 and 0.4. The run carries them to 0.375 and 4/15: errors of 1/40 and 1/60.
    run = run_on(LINES, [[0, 0.5, 1], [0, 0.75, 1]])
    found = gcm_summary(two_lines(mark(LINES, 0, "b", 0.3), runs=[run]), "given")
    assert found["geodesic_fraction"] == pytest.approx(1 / 48)
    assert found["geodesic"] == found["by_landmark"][0]["geodesic"] == pytest.approx(10 / 3)
    assert found["euclidean"] == pytest.approx(10 / 3)
    assert found["mahalanobis"] == pytest.approx(1 / 60 / 0.005**0.5)
    assert found["percent_of_arclength"] == pytest.approx(100 / 48 / 0.15)
    assert (found["terms"], found["terms_without_sigma"]) == (2, 1)
    assert [row["geodesic"] for row in found["by_shape"]] == pytest.approx([5 / 3, 5])


@BOTH
@pytest.mark.parametrize("seed", range(8))
def test_figures_equal_the_definition_taken_term_by_term(seed, closed):
    curves, rows, marks = simulated(seed, closed)
    study = study_of(curves, rows, marks)
    found, terms = gcm_summary(study, "given"), term_by_term(curves, rows, landmark_truth(study))
    for name, values in terms.items():
        assert found[name] == pytest.approx(np.mean(values), rel=1e-10), name
    assert found["terms"] == len(terms["geodesic"])
    assert found["mahalanobis_terms"] == len(terms["mahalanobis"])


@BOTH
@pytest.mark.parametrize("run", ["given", "arclength"])
def test_gcm_is_unchanged_by_moving_rotating_restarting_or_reversing_curves(closed, run):
    curves, rows, marks = simulated(1, closed)
    turn = np.array([[0.6, 0.8], [-0.8, 0.6]])
    moved, moved_rows = [], []
    for k, curve in enumerate(curves):
        vertices = np.roll(curve.vertices, 7 * k * closed, axis=0)[:: (-1) ** k]
        moved.append(Curve(vertices @ turn + 40 * k, closed=closed))
        moved_rows.append(moved[k].project(curve.at(rows[k]) @ turn + 40 * k))
    moved_marks = []
    for old in marks:
        k = int(old.item[1:])
        position = moved[k].project(old.point @ turn + 40 * k)
        moved_marks.append(mark(moved, k, old.annotator, position, old.landmark))
    before = gcm_summary(study_of(curves, rows, marks), run)
    after = gcm_summary(study_of(moved, moved_rows, moved_marks), run)
    for name in FIGURES:
        assert after[name] == pytest.approx(before[name], rel=1e-7), name


@BOTH
@pytest.mark.parametrize("seed", range(2))
def test_a_live_score_equals_a_fresh_one_after_any_edits_and_undos(seed, closed):
    curves, rows, marks = simulated(2, closed)
    study, random = study_of(curves, rows, marks), np.random.default_rng(seed)
    scorer, chords, annotators, earlier = GcmScorer(), EuclideanScorer(), BaselineCache(), []
    for step in range(50):
        k, name = random.integers(8), str(random.choice(NAMES))
        edit = mark(curves, k, str(random.choice(["a", "b"])), random.random(), name)
        rare = {
            10: Annotator("b", False),
            20: Landmark("q", "q", -1, "outline"),
            25: Orientation("s1", "outline", curves[1].version, 0.3 if closed else None, False),
            30: ItemCurve("s2", "outline", blob(random, closed=closed)),
            35: setting("pooled_sigma", True),
            36: Annotator("b", True),
            40: Landmark("r", "r", 2, "outline", retired=True),
        }
        if step not in rare and earlier and random.random() < 0.3:
            study = undone(study, earlier.pop())
        else:
            earlier.append(study)
            study = changed(study, delete=[edit]) if step % 3 else changed(study, [edit])
            study = changed(study, [rare[step]] if step in rare else [])
        if step % 8 == 0:
            kept = human_baseline(study, "outline", cache=annotators)
            assert repr(kept) == repr(human_baseline(study, "outline"))  # NaN equals itself so
        for run, live in scorer.score(study, "outline").items():
            fresh = gcm_summary(study, run)
            assert live.geodesic.value == fresh["geodesic"]
            assert live.mahalanobis.value == fresh["mahalanobis"]
            assert live.percent_of_arclength == fresh["percent_of_arclength"]
            assert chords.score(live).value == pytest.approx(fresh["euclidean"], rel=1e-12)


def test_sigma_has_a_floor_and_can_be_pooled():
    agreed = two_lines(mark(LINES, 0, "b", 0.2))
    found = gcm_summary(agreed)
    assert (found["mahalanobis"], found["terms_at_sigma_floor"]) == (pytest.approx(400), 1)
    assert gcm_summary(with_sigma(agreed, 0.1, None))["mahalanobis"] == pytest.approx(2)
    pooled = gcm_summary(with_sigma(two_lines(mark(LINES, 0, "b", 0.3)), None, True))
    assert pooled["mahalanobis"] == pytest.approx(0.15 / 0.005**0.5)
    assert pooled["terms_without_sigma"] == 0
    with pytest.raises(StudioError, match="floor"):
        with_sigma(agreed, 0.0, None)


@pytest.mark.parametrize("landmarks", [(), ("tip",)])
def test_figures_with_no_terms_are_undefined_and_say_why(landmarks):
    found = gcm_summary(Study.of([*shapes(LINES, landmarks), mark(LINES, 0, "a", 0.2)]))
    assert [found[name] for name in FIGURES] == [None] * 5
    assert "two of its specimens" in found["undefined"]["geodesic"]


def test_a_perfect_baseline_leaves_the_percentage_undefined():
    found = gcm_summary(two_lines(mark(LINES, 1, "a", 0.2)))
    assert (found["geodesic"], found["percent_of_arclength"]) == (0, None)
    assert found["undefined"].keys() == {"mahalanobis", "percent_of_arclength"}


def test_a_run_is_scored_and_compared_on_the_shapes_that_it_still_fits():
    curves = [*LINES, line(300), line(400)]
    marks = [mark(curves, k, "a", position) for k, position in enumerate([0.2, 0.4, 0.9, 0.1])]
    run = run_on(curves[:3], [[0, 1]] * 3)
    study = Study.of([*shapes(curves), *marks, ItemCurve("s2", "outline", line(350))], [run])
    assert (coverage(study, run).out_of_date, coverage(study, run).missing) == (("s2",), ("s3",))
    found = gcm_summary(study, "given")
    assert (found["terms"], found["percent_of_arclength"]) == (2, pytest.approx(100))
    assert "Out of date" in found["notes"][0]
    gone = changed(study, [ItemCurve(f"s{k}", "outline", line(9)) for k in range(3)])
    assert gcm_summary(gone, "given")["undefined"]["geodesic"] == "It fits none of the curves."


@pytest.mark.parametrize(("builder", "warned"), [("a", True), ("someone else", False)])
def test_a_run_built_from_the_marks_that_score_it_is_called_out(builder, warned):
    run = run_on(LINES, [[0, 1]] * 2, used_items=("s0",), used_annotators=(builder,))
    notes = gcm_summary(two_lines(runs=[run]), "given")["notes"]
    assert any("not a fair test" in note for note in notes) == warned


def test_a_run_that_doubles_back_does_not_stop_the_other_scores():
    study = two_lines(runs=[run_on(LINES, [[0, 0.5, 1], [0, 1, 0.5]])])
    scores = GcmScorer().score(study, "outline")
    assert scores["arclength"].geodesic.value == pytest.approx(30)
    assert scores["given"].geodesic.value is None
    assert "doubles back" in scores["given"].notes[0]


def test_arclength_is_computed_once_for_the_same_curves():
    study = two_lines()
    edited = changed(study, [mark(LINES, 0, "b", 0.5)])
    assert find_run(study, "arclength") is find_run(edited, "arclength")
    with pytest.raises(StudioError, match="The runs: arclength"):
        find_run(study, "mdl")
