from random import Random

import numpy as np

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Annotator, Finished, Item, Landmark, LandmarkMark, RemovedRun
from gcm_studio.model.runs import Correspondence, Detections
from gcm_studio.model.study import Study

A, B = Item("a", "first", order=1), Item("b", "second", order=0)
MARK = LandmarkMark("a", "ana", "tip", 1.0, 0.5)


def run(created):
    return Correspondence(
        name="mine", created=created, items=(), curve_versions=(), positions=np.empty((0, 2))
    )


def test_items_keep_the_projects_order():
    assert list(Study.of([A, B]).items) == ["b", "a"]


def test_a_mark_waits_for_its_item():
    early = Study.of([MARK])
    assert early.annotators == []
    later = early.with_records({A.key: A})
    assert (later.annotators, later.data("a").marks) == (["ana"], [MARK])


def test_retiring_a_landmark_keeps_its_marks():
    study = Study.of([A, MARK, Landmark("tip", "Tip", retired=True)])
    assert (study.landmarks, study.data("a").marks) == ({}, [MARK])


def test_a_new_study_shares_what_an_edit_did_not_touch():
    before = Study.of([A, B, MARK, LandmarkMark("b", "ana", "tip")])
    after = before.with_records({MARK.key: None})
    assert after.catalogue is before.catalogue
    assert after.data("b") is before.data("b")
    assert (before.data("a").marks, after.data("a").marks) == ([MARK], [])


def test_repeats_and_annotators_are_kept_apart():
    again = LandmarkMark("a", "ana", "tip", repeat=2)
    data = Study.of([MARK, again, LandmarkMark("a", "ben", "tip")]).data("a")
    assert (data.marks_by("ana"), data.marks_by("ana", 2)) == ({"tip": MARK}, {"tip": again})


def test_annotators_count_unless_left_out():
    assert Study.of([Annotator("ana"), Annotator("ben", False)]).catalogue.left_out == {"ben"}


def test_the_newest_run_of_a_name_stands_until_it_is_removed():
    older, newer = run(1.0), run(2.0)
    study = Study.of([], [newer, older])
    assert (study.runs(Correspondence), study.runs(Detections)) == ({"mine": newer}, {})
    assert Study.of([RemovedRun(newer.id)], [newer, older]).runs(Correspondence) == {}


def test_a_mark_is_projected_again_once_its_curve_has_changed():
    short, long = (Curve([[0, 0], [end, 0]], closed=False) for end in (2, 4))
    mark = LandmarkMark("a", "ana", "tip", 1.0, 0.5, 0.4, short.version)
    assert (mark.position_on(short), mark.position_on(long)) == (0.4, 0.25)
    assert LandmarkMark("a", "ana", "tip").position_on(short) is None


def test_the_annotators_follow_any_run_of_edits_also_back_and_on_a_branch():
    random, studies = Random(0), [Study.of([Item("a", "a"), Item("b", "b")])]
    for _ in range(300):
        done = Finished(random.choice("abc"), random.choice("xyz"))
        record = Item("c", "c") if random.random() < 0.1 else done
        study = random.choice(studies[-3:]).with_records(
            {record.key: random.choice([record, None])}
        )
        annotators = {one.annotator for item in study.items for one in study.data(item).finished}
        assert study.annotators == sorted(annotators)
        studies.append(study)
