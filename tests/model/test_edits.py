from hypothesis import given
from hypothesis import strategies as st

from gcm_studio.model.edits import Conflict, Edit, Ledger
from gcm_studio.model.records import Landmark

TIP, APEX, POINT = (Landmark("a", name) for name in ("tip", "apex", "point"))


def merged(*edits):
    ledger = Ledger()
    ledger.add(edits)
    return ledger


def test_an_edit_beats_the_one_that_it_replaces_whatever_the_clocks_say():
    ledger = merged(Edit(2, APEX, "ben", 0.0, replaces=(1,)), Edit(1, TIP, "ana", 99.0))
    assert (ledger.current(TIP.key), ledger.conflicts()) == (APEX, ())


def test_edits_made_without_sight_of_each_other_conflict_until_one_replaces_both():
    earlier, later = Edit(1, TIP, "ana", 1.0), Edit(2, APEX, "ben", 2.0)
    ledger = merged(later, earlier)
    assert ledger.conflicts() == (Conflict(later, (earlier,)),)
    assert ledger.add([ledger.next_edit(POINT, "ana")]) == {TIP.key: POINT}
    assert not ledger.conflicts()


def test_edits_that_agree_are_no_conflict():
    assert not merged(Edit(1, TIP, "ana", 1.0), Edit(2, TIP, "ben", 2.0)).conflicts()


def test_a_conflicting_deletion_never_hides_a_record():
    ledger = merged(Edit(1, TIP, "ana", 1.0), Edit(2, TIP, "ben", 2.0, deleted=True))
    assert ledger.current(TIP.key) == TIP


def test_an_edit_cannot_replace_one_of_another_record():
    ledger = merged(Edit(1, TIP, "ana", 1.0), Edit(2, Landmark("b", "base"), "ben", 2.0, (1,)))
    assert ledger.current(TIP.key) == TIP


def test_an_edit_seen_before_changes_nothing():
    edit = Edit(1, TIP, "ana", 1.0)
    assert merged(edit).add([edit]) == {}


@given(st.randoms(use_true_random=False))
def test_merging_gives_the_same_in_any_order_and_with_duplicates(rng):
    machines, edits = [Ledger() for _ in range(3)], []
    for number in range(20):
        ledger = rng.choice(machines)
        ledger.add(rng.sample(edits, rng.randint(0, len(edits))))
        record = Landmark(rng.choice("ab"), rng.choice("xyz"))
        replaces = ledger.next_edit(record, "ana").replaces
        edits.append(Edit(number, record, "ana", rng.randrange(3), replaces, rng.random() < 0.3))
        ledger.add(edits[-1:])
    expected = merged(*edits)
    replaced = {older for edit in edits for older in edit.replaces}
    for ledger in machines:
        ledger.add(rng.sample(edits, len(edits)))
        assert ledger.conflicts() == expected.conflicts()
        for key in {edit.record.key for edit in edits}:
            standing = [e.result for e in edits if e.record.key == key and e.id not in replaced]
            assert ledger.current(key) == expected.current(key)
            assert ledger.current(key) in standing
