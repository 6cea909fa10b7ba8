import itertools

import pytest

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import Annotator, Finished
from gcm_studio.model.settings import setting
from gcm_studio.project.boxes import box_changes, class_changes
from gcm_studio.project.boxes.box_changes import BoxState
from gcm_studio.project.boxes.truth import box_truth
from tests.support.box_studies import A, B, applied, box, study_of


def corners(boxes):
    return [true.corners for true in boxes]


def test_one_annotators_boxes_pass_through_in_order_with_flags_and_area():
    truth = box_truth(study_of(box(B, crowd=True, area=7.0), box(A), box(A)), "a")
    assert corners(truth.boxes) == [B, A, A]
    assert (truth.boxes[0].crowd, truth.boxes[0].area, truth.boxes[0].sd) == (True, 7, None)


def test_a_group_has_median_edges_their_sd_and_the_voted_class_and_flags():
    study = study_of(
        box((0, 0, 10, 10), "ann", label="dog", difficult=True),
        box((1, 0, 10, 10), "bob", label="dog", difficult=True),
        box((2, 0, 10, 13), "cy", crowd=True),
    )
    (true,) = box_truth(study, "a").boxes
    assert (true.corners, true.n, true.label) == ((1, 0, 10, 10), 3, "dog")
    assert (true.difficult, true.crowd) == (True, False)
    assert true.sd == pytest.approx((1, 0, 0, 3**0.5))


def test_a_box_that_only_one_of_two_annotators_drew_is_disputed():
    truth = box_truth(study_of(box(A), box(B), box(A, "bob")), "a")
    assert (corners(truth.boxes), corners(truth.disputed)) == ([A], [B])


def test_the_share_of_annotators_that_a_box_needs_is_a_setting():
    records = [box(A), box(A, "bob"), Finished("a", "cy")]
    assert corners(box_truth(study_of(*records), "a").boxes) == [A]
    assert not box_truth(study_of(*records, setting("box_min_share", 0.9)), "a").boxes


def test_the_consensus_does_not_depend_on_who_drew_what():
    drawn = [[A, (6, 0, 16, 10)], [(3, 0, 13, 10)], [(1, 0, 11, 10), (8, 0, 18, 10)]]
    found = {
        tuple(corners(box_truth(study_of(*boxes), "a").boxes))
        for annotators in itertools.permutations("xyz")
        for boxes in [
            [box(c, who) for who, own in zip(annotators, drawn, strict=True) for c in own]
        ]
    }
    assert found == {((1, 0, 11, 10), (7, 0, 17, 10))}


def test_unfinished_boxes_count_only_where_nobody_has_finished():
    unfinished = Change("", put=(box(B, "bob"),))
    assert corners(box_truth(applied(study_of(), unfinished), "a").boxes) == [B]
    assert corners(box_truth(applied(study_of(box(A)), unfinished), "a").boxes) == [A]


def test_annotators_left_out_and_repeats_do_not_count():
    study = study_of(box(A), box(B, repeat=2), box(B, "bob"), Annotator("bob", counted=False))
    truth = box_truth(study, "a")
    assert (corners(truth.boxes), truth.annotators, truth.disputed) == ([A], ("ann",), ())


def test_a_correction_replaces_a_box_in_place_and_makes_no_annotator():
    study = study_of(box(A), box(B))
    moved = BoxState("dog", (1, 1, 9, 9))
    first = box_truth(study, "a").boxes[0]
    corrected = applied(study, box_changes.correct_true_box(study, "a", "lead", first, moved))
    truth = box_truth(corrected, "a")
    assert (corners(truth.boxes), truth.annotators) == ([moved.corners, B], ("ann",))
    assert corrected.data("a").boxes == study.data("a").boxes

    later = Change("", put=(box(A, "bob"), box(B, "bob"), Finished("a", "bob")))
    truth = box_truth(applied(corrected, later), "a")
    assert (corners(truth.boxes), truth.disputed) == ([moved.corners, B], ())


def test_a_disputed_box_can_be_accepted_and_then_rejected():
    study = study_of(box(A), Finished("a", "bob"))
    (disputed,) = box_truth(study, "a").disputed
    accept = box_changes.correct_true_box(study, "a", "lead", disputed, BoxState.of(disputed))
    study = applied(study, accept)
    (true,) = box_truth(study, "a").boxes
    truth = box_truth(applied(study, box_changes.reject_true_box(study, "a", "lead", true)), "a")
    assert (true.corners, truth.boxes, truth.disputed, truth.scored) == (A, (), (), True)


def test_editing_a_box_drops_its_imported_area():
    assert box_changes.edit_box(box(A, area=7.0), BoxState("cat", B)).put[0].area is None


def test_the_first_box_of_a_project_with_no_class_brings_one():
    study = study_of(classes=())
    study = applied(study, box_changes.draw_box(study, "a", "ann", BoxState("", A)))
    assert study.classes[box_truth(study, "a").boxes[0].label].name == "object"


def test_class_names_stay_distinct_and_a_retired_class_comes_back_with_its_id():
    study = study_of()
    with pytest.raises(StudioError, match="already"):
        class_changes.rename_class(study, study.classes["cat"], " dog ")
    study = applied(study, class_changes.retire_class(study.classes["cat"]))
    assert [label.id for label in class_changes.offered_classes(study)] == ["dog"]
    study = applied(study, class_changes.add_class(study, "cat"))
    assert [label.id for label in class_changes.offered_classes(study)] == ["cat", "dog"]
