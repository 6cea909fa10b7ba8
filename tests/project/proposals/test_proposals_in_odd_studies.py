import numpy as np
import pytest

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import ItemCurve, Landmark, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.exporting.semilandmarks import semilandmarks
from gcm_studio.project.proposals.accepting import accept, is_confident
from gcm_studio.project.proposals.propagation import follow, propagate
from gcm_studio.project.proposals.seed_choice import suggest_seeds
from tests.project.proposals.test_proposals import NAMES, Set
from tests.support.landmark_studies import changed, mark, shapes


def inner(given, having, marked):
    """A second curve on some items, with one landmark."""
    curves = [Curve(curve.vertices / 2, closed=True) for curve in given.curves]
    records = [ItemCurve(f"s{k}", "inner", curves[k]) for k in having]
    marks = [mark(curves, k, "ann", given.truth[k, 2], "i") for k in marked]
    return [Landmark("i", "notch", 20, "inner"), *records, *marks]


def eyes(given, marked):
    middles = [curve.vertices.mean(axis=0).tolist() for curve in given.curves]
    marks = [LandmarkMark(f"s{k}", "ann", "eye", *middles[k]) for k in marked]
    return [Landmark("eye", "eye", 30), *marks]


@pytest.mark.parametrize(
    "oddity",
    [
        lambda given: [LandmarkMark(f"s{k}", "ann", "c") for k in range(5)],
        lambda given: inner(given, range(7), range(5)),
        lambda given: inner(given, range(10), [0]),
    ],
    ids=["absent on all seeds", "lacks a curve", "one seed on a curve"],
)
def test_an_accepted_shape_joins_the_seeds_though_a_landmark_cannot_be_proposed(oddity):
    given = Set()
    study = changed(given.study, oddity(given))
    proposal_set, _ = propagate(study)
    assert proposal_set.warnings
    study = changed(study, accept(study, "ann", {"s8": proposal_set.proposals["s8"]}).put)
    later = follow(study, proposal_set.run)
    assert later.seeds[5:] == ("s8",)
    assert later.warnings == proposal_set.warnings


def test_a_landmark_on_a_new_curve_does_not_stop_the_other_proposals():
    given = Set()
    run = propagate(given.study)[0].run
    later = follow(changed(given.study, inner(given, range(10), [])), run)
    assert tuple(later.proposals["s7"].landmarks) == NAMES
    assert "Too few seeds have landmarks on the curve 'inner'" in later.warnings[0]


@pytest.mark.parametrize(
    "oddity",
    [lambda given: [LandmarkMark(f"s{k}", "ann", "c") for k in range(4)], lambda g: eyes(g, [0])],
)
def test_a_landmark_that_one_seed_has_is_never_confident(oddity):
    given = Set(closed=False)
    proposal_set, _ = propagate(changed(given.study, oddity(given)))
    assert not any(is_confident(own) for own in proposal_set.proposals.values())
    assert "Only one seed has" in proposal_set.warnings[0]


def test_suggested_seeds_have_every_curve():
    given = Set(seeds=[])
    study = changed(given.study, inner(given, [1, 4, 7], []))
    assert sorted(suggest_seeds(study, 3)) == ["s1", "s4", "s7"]


def test_proposals_for_a_curve_that_was_redrawn_are_not_accepted():
    given = Set()
    proposal_set, _ = propagate(given.study)
    moved = ItemCurve("s7", "outline", Curve(given.curves[7].vertices + 5, closed=True))
    assert not accept(
        changed(given.study, [moved]), "ann", {"s7": proposal_set.proposals["s7"]}
    ).put


def test_semilandmarks_make_room_for_more_landmarks_than_points(tmp_path):
    found = semilandmarks(Set(seeds=range(10)).study, tmp_path, points=6)
    assert len(found.configurations.nodes) == 16
    assert "16 points" in found.warnings[0]


def test_semilandmarks_export_with_free_landmarks_alone(tmp_path):
    given = Set()
    study = Study.of(shapes(given.curves, []) + eyes(given, range(5)))
    found = semilandmarks(study.with_runs(propagate(study)[1]), tmp_path, points=40)
    assert found.configurations.points.shape == (10, 41, 2)
    assert not np.isnan(found.configurations.points).any()
    assert "elastic" in found.warnings[0]
