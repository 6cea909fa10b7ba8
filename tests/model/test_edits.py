from hypothesis import given
from hypothesis import strategies as st

from gcm_studio.model.edits import Conflict, Edit, EditLog
from gcm_studio.model.records import Landmark

TIP, APEX, POINT = (Landmark("a", name) for name in ("tip", "apex", "point"))


def merged(*edits):
    edit_log = EditLog()
    edit_log.add(edits)
    return edit_log


def test_an_edit_beats_the_one_that_it_replaces_whatever_the_clocks_say():
    edit_log = merged(Edit(2, APEX, "ben", 0.0, replaces=(1,)), Edit(1, TIP, "ana", 99.0))
    assert (edit_log.current(TIP.key), edit_log.conflicts()) == (APEX, ())


def test_edits_made_without_sight_of_each_other_conflict_until_one_replaces_both():
    earlier, later = Edit(1, TIP, "ana", 1.0), Edit(2, APEX, "ben", 2.0)
    edit_log = merged(later, earlier)
    assert edit_log.conflicts() == (Conflict(later, (earlier,)),)
    assert edit_log.add([edit_log.next_edit(POINT, "ana")]) == {TIP.key: POINT}
    assert not edit_log.conflicts()


def test_edits_that_agree_are_no_conflict():
    assert not merged(Edit(1, TIP, "ana", 1.0), Edit(2, TIP, "ben", 2.0)).conflicts()


def test_a_conflicting_deletion_never_hides_a_record():
    edit_log = merged(Edit(1, TIP, "ana", 1.0), Edit(2, TIP, "ben", 2.0, deleted=True))
    assert edit_log.current(TIP.key) == TIP


def test_an_edit_cannot_replace_one_of_another_record():
    edit_log = merged(Edit(1, TIP, "ana", 1.0), Edit(2, Landmark("b", "base"), "ben", 2.0, (1,)))
    assert edit_log.current(TIP.key) == TIP


def test_an_edit_seen_before_changes_nothing():
    edit = Edit(1, TIP, "ana", 1.0)
    assert merged(edit).add([edit]) == {}


@given(st.randoms(use_true_random=False))
def test_merging_gives_the_same_in_any_order_and_with_duplicates(rng):
    machines, edits = [EditLog() for _ in range(3)], []
    for number in range(20):
        edit_log = rng.choice(machines)
        edit_log.add(rng.sample(edits, rng.randint(0, len(edits))))
        record = Landmark(rng.choice("ab"), rng.choice("xyz"))
        replaces = edit_log.next_edit(record, "ana").replaces
        edits.append(Edit(number, record, "ana", rng.randrange(3), replaces, rng.random() < 0.3))
        edit_log.add(edits[-1:])
    expected = merged(*edits)
    replaced = {older for edit in edits for older in edit.replaces}
    for edit_log in machines:
        edit_log.add(rng.sample(edits, len(edits)))
        assert edit_log.conflicts() == expected.conflicts()
        for key in {edit.record.key for edit in edits}:
            unreplaced = [e.result for e in edits if e.record.key == key and e.id not in replaced]
            assert edit_log.current(key) == expected.current(key)
            assert edit_log.current(key) in unreplaced
