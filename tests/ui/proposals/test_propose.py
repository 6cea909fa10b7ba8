import numpy as np
import pytest

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.change import Change
from gcm_studio.model.records import Item, ItemCurve
from gcm_studio.project.landmarks.truth import landmark_truth
from tests.support.cornered_shapes import cornered
from tests.support.landmark_studies import mark, shapes

NAMES = tuple("abcdefgh")
CURVES, TRUTH = cornered(12, closed=True, mirrored=(9,))


def corners(item):
    k = int(item[1:])
    return CURVES[k].at(TRUTH[k])


def marked(user):
    truth = landmark_truth(user.study)
    return {item for item, n in zip(truth.items, truth.n, strict=True) if n.all()}


def test_five_specimens_are_marked_and_the_rest_reviewed(make_project, launch):
    folder = make_project(shapes(CURVES, NAMES))
    user = launch(folder)
    user.open_tab("Propose")
    user.settle()
    seeds = list(user.view.seed_list.seeds)
    assert len(seeds) == 5
    assert "s9" not in seeds
    for seed in seeds:
        assert user.workspace.item == seed
        for corner in corners(seed):
            user.click(*corner)
        user.press("Return")
    user.settle()

    queue = user.view.live.queue()
    assert len(queue) == 7
    assert marked(user) == set(seeds)
    assert user.view.expected.isVisible()
    assert user.view.expected.table.model().rowCount() == 8
    assert user.workspace.item == "s9"
    assert "mirror" in user.page.prompt_bar.title.text()

    before = user.view.points()
    wanted = CURVES[9].at(TRUTH[9, 2] + 0.04)
    user.drag(before["c"], wanted)
    user.settle()
    assert tuple(user.view.proposals.landmarks) == tuple("abdefgh")
    assert any(not np.array_equal(user.view.points()[name], before[name]) for name in "bd")
    user.press("Return")
    user.settle()
    marks = user.study.data("s9").marks_by("ann")
    assert [name for name in NAMES if marks[name].origin == "clicked"] == ["c"]
    assert marks["c"].point == pytest.approx(wanted)
    assert "s9" in user.view.live.proposal_set.seeds
    assert user.workspace.item == list(queue)[1]

    left = {item: user.view.live.of(item).landmarks.keys() for item in user.view.live.queue()}
    user.quit()
    user = launch(folder)
    user.settle()
    assert {item: own.landmarks.keys() for item, own in user.view.live.queue().items()} == left
    user.view.panel.queue.limit_box.setValue(2.0)
    user.push(user.view.panel.queue.accept_all)
    user.settle()
    confident = marked(user) - {*seeds, "s9"}
    assert len(confident) > 1
    for item in confident:
        points = [each.point for each in user.study.data(item).marks]
        assert np.abs(points - corners(item)).max() < 0.01 * CURVES[int(item[1:])].length
    user.press("Ctrl+Z")
    user.settle()
    assert marked(user) == {*seeds, "s9"}
    assert user.view.live.queue().keys() == left.keys()


def test_the_user_chooses_other_seeds_and_is_told_what_is_wrong_with_them(make_project, launch):
    marks = [mark(CURVES, k, "ann", TRUTH[k, j], n) for k in range(3) for j, n in enumerate(NAMES)]
    user = launch(make_project(shapes(CURVES, NAMES) + marks))
    user.open_tab("Propose")
    user.settle()
    seed_list = user.view.seed_list
    user.push(seed_list.propose)
    user.settle()
    assert "No landmark is marked on the seed" in user.view.panel.message.text()
    user.workspace.apply(Change("mark", (mark(CURVES, 0, "ann", TRUTH[0, 0] + 0.001, "a"),)))
    assert not user.view.panel.message.isVisible()
    for _ in range(2):
        user.click_row(seed_list.table, 3)
        user.push(seed_list.toggle)
    user.press("Ctrl+R")
    user.settle()
    assert not user.view.panel.message.isVisible()
    assert len(user.view.live.queue()) == 9

    item = user.workspace.item
    user.click(*user.view.points()["e"])
    user.press("M", "Return")
    assert user.study.data(item).marks_by("ann")["e"].point is None
    assert len(user.study.data(item).marks) == 8


@pytest.fixture
def reviewer(make_project, launch):
    marks = [mark(CURVES, k, "ann", TRUTH[k, j], n) for k in range(5) for j, n in enumerate(NAMES)]
    user = launch(make_project(shapes(CURVES, NAMES) + marks))
    user.open_tab("Propose")
    user.settle()
    user.press("Return")
    user.settle()
    return user


def test_the_specimen_shown_gets_new_proposals_when_its_curve_is_redrawn(reviewer):
    item = reviewer.workspace.item
    moved = Curve(CURVES[int(item[1:])].vertices + 500, closed=True)
    before = reviewer.view.points()
    reviewer.workspace.apply(Change("redraw", (ItemCurve(item, "outline", moved),)))
    assert not reviewer.view.proposals.landmarks
    reviewer.settle()
    after = reviewer.view.points()
    assert np.abs([after[name] - before[name] - 500 for name in NAMES]).max() < 0.01 * moved.length


def test_undoing_an_accept_brings_back_the_same_proposals_at_once(reviewer):
    item, shown = reviewer.workspace.item, reviewer.view.proposals
    reviewer.press("Return")
    reviewer.settle()
    reviewer.workspace.undo()
    assert (reviewer.workspace.item, reviewer.view.proposals) == (item, shown)
    reviewer.settle()
    assert reviewer.view.proposals == shown
    reviewer.press("Ctrl+Shift+Z")
    assert item not in reviewer.view.live.queue()


def test_quick_enters_accept_one_specimen_each_and_none_while_proposing(reviewer):
    reviewer.press("Return", "Return", "Return")
    assert len(marked(reviewer)) == 8
    reviewer.view.panel.propose()
    reviewer.view.handlers()["confirm"]()
    reviewer.settle()
    assert len(marked(reviewer)) == 8
    reviewer.become("bea")
    reviewer.open_tab("Propose")
    reviewer.settle()
    assert len(reviewer.view.live.queue()) == 4


def test_enter_after_typing_the_limit_returns_the_keys_to_the_review(reviewer):
    box = reviewer.view.panel.queue.limit_box
    box.setFocus()
    box.selectAll()
    reviewer.type("2")
    reviewer.press("Return")
    assert (box.value(), len(marked(reviewer))) == (2.0, 5)
    reviewer.press("Return")
    assert len(marked(reviewer)) == 6


def test_making_the_protocol_leads_back_to_the_seeds(make_project, launch):
    user = launch(make_project(shapes(CURVES, [])))
    user.open_tab("Propose")
    user.settle()
    propose = user.view
    user.click(*corners(user.workspace.item)[0])
    assert user.view is not propose
    user.view.handlers()["confirm"]()
    assert user.view is propose
    assert len(propose.seed_list.unfinished) == 4


def test_seeds_are_suggested_once_there_are_curves(make_project, launch):
    user = launch(make_project([Item("s0", "shape 0", 0), *shapes([], NAMES)]))
    user.open_tab("Propose")
    user.settle()
    assert user.view.panel.message.isVisible()
    user.workspace.project.add_import(shapes(CURVES, NAMES))
    user.settle()
    assert len(user.view.seed_list.seeds) == 5
    assert not user.view.panel.message.isVisible()
