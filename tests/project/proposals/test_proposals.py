import csv

import numpy as np
import pytest
from typer.testing import CliRunner

from gcm_studio.cli.registry import app
from gcm_studio.correspondence.proposals.constraints import constrained
from gcm_studio.correspondence.proposals.shapes import Estimate
from gcm_studio.errors import StudioError
from gcm_studio.geometry.curve import Curve, geodesic_offset
from gcm_studio.model.records import Landmark, LandmarkMark, Orientation
from gcm_studio.model.study import Study
from gcm_studio.project.exporting import export
from gcm_studio.project.gcm.scores import GcmScorer
from gcm_studio.project.landmarks.truth import landmark_truth
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.proposals.accepting import accept, is_confident
from gcm_studio.project.proposals.propagation import current_proposals, follow, propagate
from gcm_studio.project.proposals.seed_choice import aligned, suggest_seeds
from tests.support.cornered_shapes import cornered
from tests.support.landmark_studies import changed, mark, shapes

NAMES = tuple("abcdefgh")


class Set:
    """Polygons with a landmark at each corner, marked on the first five."""

    def __init__(self, closed=True, count=10, seeds=range(5), **options):
        self.curves, self.truth = cornered(count, closed=closed, **options)
        self.closed = closed
        self.records = shapes(self.curves, NAMES) + [m for k in seeds for m in self.marks(k)]
        self.study = Study.of(self.records)

    def marks(self, k, annotator="ann", shift=0.0):
        places = zip(NAMES, self.truth[k], strict=True)
        return [mark(self.curves, k, annotator, at + shift, name) for name, at in places]

    def worst(self, proposals):
        offsets = [
            geodesic_offset(p.position, self.truth[int(s[1:]), NAMES.index(n)], closed=self.closed)
            for s, own in proposals.items()
            for n, p in own.landmarks.items()
        ]
        return np.abs(offsets).max()


def rows_of(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


@pytest.mark.parametrize("closed", [True, False])
@pytest.mark.parametrize(("method", "within"), [("learned", 0.01), ("paper", 0.025)])
def test_corners_are_found_whatever_the_start_and_direction(closed, method, within):
    given = Set(closed, count=8)
    proposal_set, (run, dense) = propagate(given.study, method=method)
    assert {item: tuple(own.landmarks) for item, own in proposal_set.proposals.items()} == {
        f"s{k}": NAMES for k in (5, 6, 7)
    }
    assert given.worst(proposal_set.proposals) < within
    assert ((run.expected >= 0) & (run.expected < within)).all()
    assert dense.used_items == run.seeds == ("s0", "s1", "s2", "s3", "s4")
    assert dense.positions.shape == (8, 128)


def test_a_landmark_with_no_corner_is_placed_by_the_layout():
    """It lies 2 above the base on a plain side, however high the triangle is."""
    heights = [5.0, 8.5, 6.5, 5.5, 7.5, 4.8, 8.0]
    curves = [Curve([[0, 0], [10, 0], [2, height]], closed=True) for height in heights]
    records = shapes(curves, "abcd")
    for k, (curve, height) in enumerate(zip(curves, heights, strict=True)):
        records.append(Orientation(f"s{k}", "outline", curve.version, 0, True, False))
        points = [(0, 0), (10, 0), (10 - 16 / height, 2), (2, height)] if k < 5 else []
        for name, point in zip("abcd", points, strict=False):
            records.append(mark(curves, k, "ann", float(curve.project(point)), name))
    proposal_set, _ = propagate(Study.of(records))
    found = [proposal_set.proposals[item].landmarks["c"].y for item in ("s5", "s6")]
    assert found == pytest.approx([2.0, 2.0], abs=0.1)


def test_the_expected_error_is_large_for_a_landmark_that_the_seeds_place_anyhow():
    given = Set()
    shifts = [0.0, 0.04, -0.04, 0.03, -0.02]
    loose = [mark(given.curves, k, "ann", given.truth[k, 1] + s, "b") for k, s in enumerate(shifts)]
    proposal_set, _ = propagate(changed(given.study, loose))
    assert proposal_set.run.expected.argmax() == 1
    assert proposal_set.run.expected[1] > 0.015
    for own in proposal_set.proposals.values():
        assert max(own.landmarks, key=lambda name: own.landmarks[name].uncertainty) == "b"


def test_seeds_may_lack_landmarks_and_be_marked_by_several_annotators():
    given = Set(seeds=range(4))
    absent = [LandmarkMark("s0", "ann", "c"), LandmarkMark("s1", "ann", "f")]
    two = given.marks(4, "bea", 0.01) + given.marks(4, "cy", -0.01)
    proposal_set, (_, dense) = propagate(changed(given.study, absent + two))
    assert proposal_set.proposals.keys() == {f"s{k}" for k in range(5, 10)}
    assert given.worst(proposal_set.proposals) < 0.01
    assert dense.used_annotators == ("ann", "bea", "cy")


def test_a_landmark_that_no_seed_has_is_named_and_not_proposed():
    given = Set()
    proposal_set, _ = propagate(changed(given.study, [Landmark("z", "spur", 9, "outline")]))
    assert "spur" in proposal_set.warnings[0]
    assert "z" not in proposal_set.proposals["s7"].landmarks


@pytest.mark.parametrize("closed", [True, False])
def test_a_mirror_image_is_flagged_and_still_marked_rightly(closed):
    given = Set(closed, mirrored=(2, 7))
    proposal_set, _ = propagate(given.study)
    assert proposal_set.run.mirrored == ("s7",)
    assert not is_confident(proposal_set.proposals["s7"], 1.0)
    assert given.worst(proposal_set.proposals) < 0.01


def test_free_landmarks_follow_the_curve():
    given = Set()
    eyes = [
        c.at(at[[0, 2, 6]]).mean(axis=0) for c, at in zip(given.curves, given.truth, strict=True)
    ]
    marks = [LandmarkMark(f"s{k}", "ann", "eye", *eyes[k].tolist()) for k in range(5)]
    proposal_set, _ = propagate(changed(given.study, [Landmark("eye", "eye", 9), *marks]))
    for k in range(5, 10):
        eye = proposal_set.proposals[f"s{k}"].landmarks["eye"]
        assert eye.position is None
        assert np.hypot(eye.x - eyes[k][0], eye.y - eyes[k][1]) < 0.01 * given.curves[k].length
    assert 0 < proposal_set.run.expected[-1] < 0.01


def test_too_few_seeds_are_refused_by_name():
    with pytest.raises(StudioError, match=r"Too few seeds: only .shape 0."):
        propagate(Set(seeds=[0]).study)
    with pytest.raises(StudioError, match=r"No landmark is marked on the seed .shape 8."):
        propagate(Set().study, ["s0", "s1", "s8"])


def test_a_seed_with_swapped_marks_is_named_and_does_no_harm():
    given = Set()
    swap = [mark(given.curves, 1, "ann", given.truth[1, j], n) for j, n in ((2, "f"), (5, "c"))]
    study = changed(given.study, swap)
    proposal_set, _ = propagate(study)
    (warning,) = proposal_set.warnings
    assert all(word in warning for word in ("order", "shape 1", "c", "f"))
    assert given.worst(proposal_set.proposals) < 0.01
    with pytest.raises(StudioError, match="order of landmarks"):
        propagate(study, ["s0", "s1"])


def test_one_correction_puts_a_misread_shape_right():
    given = Set()
    wrong = Orientation("s7", "outline", given.curves[7].version, (given.truth[7, 0] + 0.45) % 1)
    study = changed(given.study, [wrong])
    proposal_set, _ = propagate(study)
    assert given.worst({"s7": proposal_set.proposals["s7"]}) > 0.1
    refitted = proposal_set.refit(changed(study, given.marks(7)[:1]), "s7")
    assert tuple(refitted.landmarks) == NAMES[1:]
    assert given.worst({"s7": refitted}) < 0.01


@pytest.mark.parametrize("method", ["learned", "paper"])
def test_one_correction_turns_an_open_curve_that_was_read_backward(method):
    given = Set(closed=False, count=6)
    backward = bool(aligned(given.study, "outline")[1].alignment.way[5] < 0)
    wrong = Orientation("s5", "outline", given.curves[5].version, forward=backward)
    study = changed(given.study, [wrong])
    proposal_set, _ = propagate(study, method=method)
    assert given.worst(proposal_set.proposals) > 0.5
    assert given.worst({"s5": proposal_set.refit(changed(study, given.marks(5)[:1]), "s5")}) < 0.025


def test_the_less_certain_of_two_crossed_landmarks_gives_way_and_a_pin_holds():
    dense = np.linspace(0, 1, 128)[None]
    rough = Estimate(np.array([[0.5, 0.4, 0.7, 0.8]]), np.array([[0.1, 0.01, 0.01, 0.01]]), dense)
    pins = np.array([[np.nan, np.nan, np.nan, 0.6]])
    result = constrained(rough, pins, np.array([0.3, 0.4, 0.7, 0.8]), closed=False)
    assert result.landmarks.tolist() == [[0.4, 0.4, 0.6, 0.6]]


def test_accepting_keeps_marks_joins_the_seeds_and_stays_out_of_the_sd():
    given = Set()
    proposal_set, runs = propagate(given.study)
    assert landmark_truth(given.study.with_runs(runs)).n[5:].sum() == 0
    own = given.marks(6, shift=0.01)[0]
    study = changed(given.study, [own])
    step = accept(study, "ann", {"s6": proposal_set.proposals["s6"]})
    assert [(m.landmark, m.origin) for m in step.put] == [(n, "proposal") for n in NAMES[1:]]
    study = changed(study, step.put)
    assert own in study.data("s6").marks
    later = follow(study, proposal_set.run)
    assert later.seeds[5:] == ("s6",)
    assert "s6" not in later.proposals
    again, _ = propagate(study, proposal_set.run.seeds)
    assert follow(study, again.run).seeds == later.seeds
    sd = landmark_truth(changed(study, given.marks(6, "bea"))).sd[6]
    assert np.isnan(sd).tolist() == [False] + [True] * 7


def test_shapes_added_later_get_proposals():
    given = Set()
    early = Study.of(r for r in given.records if r.key[1] != "s9")
    _, runs = propagate(early)
    proposals = current_proposals(given.study.with_runs(runs))
    assert "s9" in proposals
    assert given.worst(proposals) < 0.01


def test_the_marks_of_a_finished_shape_that_is_no_seed_are_not_read():
    given, seeds = Set(seeds=range(10)), [f"s{k}" for k in range(5)]
    (held, (_, dense)), (bare, _) = propagate(given.study, seeds), propagate(Set().study)
    assert held.proposals == bare.proposals
    assert dense.used_items == tuple(seeds)


def test_accepted_proposals_are_no_fair_test_of_the_run_that_made_them():
    given = Set()
    proposal_set, runs = propagate(given.study)
    accepted = accept(
        given.study, "ann", {item: proposal_set.proposals[item] for item in ("s5", "s6")}
    )
    study = changed(given.study.with_runs(runs), [*accepted.put, *given.marks(8), *given.marks(9)])
    score = GcmScorer().score(study, "outline")["semi-automatic"]
    assert score.without_seeds.items == ("s8", "s9")


def test_suggested_seeds_cover_each_kind_of_shape_and_keep_what_is_marked():
    def oblong(width):
        return Curve([[0, 0], [width, 0], [width, 1], [0, 1]], closed=True)

    curves = [oblong(width) for width in (1, 1.05, 1.1, 1.15, 3, 3.1, 3.2, 12, 12.5, 13)]
    kinds = {f"s{k}": kind for k, kind in enumerate("aaaabbbccc")}
    study = Study.of(shapes(curves))
    assert sorted(kinds[item] for item in suggest_seeds(study, 3)) == ["a", "b", "c"]
    assert suggest_seeds(changed(study, [mark(curves, 9, "ann", 0.0)]), 3)[0] == "s9"


@pytest.mark.parametrize("closed", [True, False])
def test_semilandmarks_pass_through_the_landmarks_and_lie_evenly_between(closed, tmp_path):
    given = Set(closed)
    study = given.study.with_runs(propagate(given.study)[1])
    (warning,) = export(study, tmp_path / "s.csv", "semilandmarks", points=40)
    assert "40 of the landmarks are proposals" in warning
    rows = rows_of(tmp_path / "s.csv")
    assert len(rows) == 400
    own = [row for row in rows if row["shape"] == "shape 3"]
    at = {row["at_landmark"]: k for k, row in enumerate(own) if row["at_landmark"]}
    positions = np.array([float(row["position"]) for row in own])
    assert positions[[at[name] for name in NAMES]] == pytest.approx(given.truth[3])
    low, high = sorted(at.values())[2:4]
    steps = geodesic_offset(positions[low + 1 : high + 1], positions[low:high], closed=closed)
    assert steps == pytest.approx(steps[0])


def test_the_command_stores_proposals_that_export_after_reopening(tmp_path):
    given, folder, out = Set(), tmp_path / "p.gcm", tmp_path / "p.csv"
    with OpenProject.create(folder) as project:
        project.add_import(given.records)
    seeds = "shape 0, shape 1,shape 2,shape 3"
    result = CliRunner().invoke(app, ["propagate", str(folder), "--seeds", seeds])
    assert "48 landmarks on 6 specimens, from 4 seeds" in result.stdout
    CliRunner().invoke(app, ["export", str(folder), str(out), "--what", "proposals"])
    rows = rows_of(out)
    assert list(rows[0]) == ["shape", "landmark", "x", "y", "position", "uncertainty"]
    found = np.array([float(row["position"]) for row in rows]).reshape(6, 8)
    assert np.abs(geodesic_offset(found, given.truth[4:], closed=True)).max() < 0.01
    result = CliRunner().invoke(app, ["propagate", str(folder), "--seeds", "shape 0,nobody"])
    assert "nobody" in str(result.exception)
