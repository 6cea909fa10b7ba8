from collections import Counter
from random import Random

import pytest

from gcm_studio.errors import StudioError
from gcm_studio.model.records import Annotator, Assignment, Item, Landmark, LandmarkMark
from gcm_studio.model.study import Study
from gcm_studio.project.team.assigning import AssignmentPlan, assign_items
from gcm_studio.project.team.assignments import team_of, work_of
from gcm_studio.project.team.members import (
    AnnotatorProgress,
    add_annotators,
    remove_annotator,
    team_progress,
)
from tests.support.landmark_studies import changed

ANNOTATORS = [f"p{n}" for n in range(7)]


def items(count, *more):
    landmarks = [Landmark("a", "a"), Landmark("b", "b")]
    return Study.of([*(Item(f"i{n}", f"i{n}", n) for n in range(count)), *landmarks, *more])


def assigned(study, annotators=ANNOTATORS, each=None, share=0.0, seed=0):
    change = assign_items(
        study, AssignmentPlan(annotators, list(study.items), each, share), Random(seed)
    )
    return changed(study, change.put, change.delete)


def test_someone_who_was_given_nothing_has_every_item_once():
    study = items(2, Assignment("i1", "bo", 2, 1), Assignment("i1", "bo", 1, 0))
    assert work_of(study, "ann") == [("i0", 1), ("i1", 1)]
    assert work_of(study, "bo") == [("i1", 1), ("i1", 2)]


@pytest.mark.parametrize("seed", range(5))
def test_each_item_goes_to_k_annotators_and_their_loads_differ_by_at_most_one(seed):
    study = assigned(items(40), each=3, seed=seed)
    lists = [work_of(study, annotator) for annotator in ANNOTATORS]
    assert Counter(entry.item for own in lists for entry in own) == dict.fromkeys(study.items, 3)
    assert sorted(map(len, lists)) == [17] * 6 + [18]


@pytest.mark.parametrize("seed", range(5))
def test_annotators_repeat_the_same_items_well_after_the_first_repeat_in_orders_of_their_own(seed):
    study = assigned(items(40), share=0.2, seed=seed)
    lists = [work_of(study, annotator) for annotator in ANNOTATORS]
    assert len({tuple(own) for own in lists}) == 7
    (twice,) = {frozenset(entry.item for entry in own if entry.repeat == 2) for own in lists}
    assert len(twice) == 8
    for own in lists:
        assert len(own) == 48
        assert all(own.index((item, 2)) - own.index((item, 1)) > 10 for item in twice)
    assert not all(entry.repeat == 2 for own in lists for entry in own[-8:])


def test_assigning_again_keeps_what_was_begun_and_other_annotators_lists():
    first = assigned(items(12), share=0.25)
    begun = work_of(first, "p0")[:3]
    marks = [LandmarkMark(item, "p0", "a", 1.0, 1.0, repeat=repeat) for item, repeat in begun]
    second = assigned(changed(first, marks), ANNOTATORS[:3], each=1, seed=1)
    assert work_of(second, "p0")[:3] == begun
    firsts = [entry.item for annotator in ANNOTATORS[:3] for entry in work_of(second, annotator)]
    assert sorted(firsts) == sorted(first.items)
    assert work_of(second, "p6") == work_of(first, "p6")


@pytest.mark.parametrize(
    ("annotators", "each", "cause"),
    [([], None, "at least one"), (ANNOTATORS, 8, "1 and 7"), (["p"] * 50_001, None, "limit")],
)
def test_an_assignment_that_cannot_be_made_is_refused(annotators, each, cause):
    with pytest.raises(StudioError, match=cause):
        assigned(items(2), annotators, each)


def test_progress_counts_the_repeats_of_an_annotators_own_list():
    given = [Assignment("i0", "bo"), Assignment("i0", "bo", 2), Assignment("i1", "bo")]
    marks = [LandmarkMark(item, "bo", one) for item in ("i0", "i2") for one in "ab"]
    marks += [LandmarkMark("i0", "bo", "a", repeat=2), LandmarkMark("i2", "cy", "a")]
    assert team_progress(items(3, Annotator("al"), *given, *marks), "landmarks") == [
        AnnotatorProgress("al"),
        AnnotatorProgress("bo", given=3, repeats=1, done=1, begun=1, marks=5),
        AnnotatorProgress("cy", begun=1, marks=1),
    ]


def test_annotators_are_added_once_and_those_with_marks_stay():
    study = items(1, LandmarkMark("i0", "Bo", "a"))
    study = changed(study, add_annotators(study, " Al  Li,bo;\ncy\tCY,").put)
    assert team_of(study) == ["Al Li", "Bo", "cy"]
    assert team_of(changed(study, delete=remove_annotator(study, "cy").delete)) == ["Al Li", "Bo"]
    with pytest.raises(StudioError, match="has made marks"):
        remove_annotator(study, "Bo")
