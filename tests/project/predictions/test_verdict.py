import json

import numpy as np
import pytest
from msgspec.structs import replace

from gcm_studio.project.predictions.errors import ErrorUnit
from gcm_studio.project.predictions.verdict import verdict_of
from gcm_studio.project.team.assigning import assign_again
from gcm_studio.project.team.assignments import WorkItem, work_of
from tests.support.shape_studies import marks_of, put, scattered, study_of
from tests.support.simulated_verdicts import pairs_of

SHAPES = scattered(24)
SECOND = marks_of(SHAPES + np.array([4, 0]), "ben")


def verdict(study, points):
    found = verdict_of(study, pairs_of(study, points), "model")
    json.dumps(found.as_json(), allow_nan=False)
    return found


def test_both_are_measured_from_the_mean_of_the_other_annotators():
    study = study_of(SHAPES, *SECOND, *marks_of(SHAPES + np.array([8, 0]), "cy"), scales=[0.5] * 24)
    found = verdict(study, SHAPES + np.array([3, 0]))
    # The others' means lie at 6, 4 and 2 px.
    assert [one.baseline for one in found.by_annotator] == pytest.approx([3, 0, 3])
    assert [one.error for one in found.by_annotator] == pytest.approx([1.5, 0.5, 0.5])
    assert [one.difference.verdict for one in found.by_annotator] == ["better", "worse", "better"]
    assert (found.unit, found.overall.difference.value) == ("mm", pytest.approx(2.5 / 3 - 2))


def test_it_is_in_the_wanted_unit_or_says_why_not():
    study = study_of(SHAPES, *SECOND, scales=[0.5] * 24)
    pairs = pairs_of(study, SHAPES)
    found = {unit: verdict_of(study, pairs, "model", unit) for unit in ErrorUnit}
    assert [one.unit for one in found.values()] == ["units", "mm", "% of size", "mm"]
    percent = np.mean(400 / pairs.size)
    assert [one.overall.baseline for one in found.values()] == pytest.approx([4, 2, percent, 2])
    assert [bool(one.remarks) for one in found.values()] == [False, False, False, True]


def test_each_landmark_has_its_own_verdict():
    points = SHAPES.copy()
    points[..., 0] += [2, 30, 6, 6, 6, 6, 6]
    found = verdict(study_of(SHAPES, *SECOND), points)
    assert found.sentence.endswith("worse on L1; better on L0; cannot be told apart on 5.")
    assert not found.advice


def test_leaving_out_predictions_does_not_help():
    apart = np.zeros_like(SHAPES)
    apart[..., 0] = np.linspace(1, 9, 24)[:, None]
    study, points = study_of(SHAPES, *marks_of(SHAPES + apart, "ben")), SHAPES + apart / 2
    assert verdict(study, points).overall.difference.verdict == "better"
    points[3:, 1:] = np.nan
    found = verdict(study, points)
    assert (found.missing, found.overall.difference.verdict) == (126, "worse")
    assert found.by_landmark["L1"].error > 21 * 9 / 24


def test_an_unmoved_proposal_is_no_annotators_mark():
    accepted = [replace(mark, origin="proposal") for mark in SECOND]
    found = verdict(study_of(SHAPES, *accepted), SHAPES + 1)
    assert (found.basis, found.remarks) == ("none", ["Left out 168 proposals accepted unmoved."])


def test_an_annotator_among_others_enters_with_the_first_repeat():
    study = study_of(SHAPES, *SECOND, *marks_of(SHAPES + 50, repeat=2))
    assert verdict(study, SHAPES).overall.baseline == pytest.approx(4)


def test_a_lone_annotator_is_told_what_to_repeat_and_the_repeats_are_used():
    study = study_of(SHAPES)
    found = verdict(study, SHAPES + 9)
    assert len(set(found.to_mark_again)) == 20
    assert "Have 20 specimens marked again" in found.advice

    study = put(study, assign_again(study, found.to_mark_again, "ana").put)
    repeats = [WorkItem(item, 2) for item in found.to_mark_again]
    assert work_of(study, "ana") == [*map(WorkItem, study.items), *repeats]
    assert not assign_again(study, found.to_mark_again, "ana").put

    again = [mark for mark in marks_of(SHAPES + 1, repeat=2) if mark.item in found.to_mark_again]
    found = verdict(put(study, again), SHAPES + 9)
    assert (found.basis, found.to_mark_again) == ("repeats", ())
    assert found.sentence.startswith("The run 'model' is worse than an annotator's repeats")


def test_five_specimens_are_too_few_however_bad_the_run():
    found = verdict(study_of(SHAPES[:5], *SECOND[:35]), SHAPES[:5] + 90)
    assert found.sentence.startswith("There are too few specimens")
    assert "Mark 15 more twice" in found.advice
