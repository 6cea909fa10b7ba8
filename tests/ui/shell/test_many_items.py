"""Long lists: what loads when, and what is done bit by bit or off the window's thread."""

import threading

import numpy as np
import pytest
from PIL import Image

from gcm_studio.model.change import Change
from gcm_studio.model.records import Annotator, Assignment, BoxClass, Finished, Item
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.assignments import WorkItem, assignments_of
from gcm_studio.ui.images import loader
from gcm_studio.ui.shell import item_list
from gcm_studio.ui.widgets.edit_bar import AT_ONCE, EditBar

COUNT = 300
ITEMS = [Item(str(n), f"image {n}", n, f"../{n}.png", 8, 6) for n in range(COUNT)]


@pytest.fixture
def reads(monkeypatch):
    """The numbers of the files that were read, whole and as thumbnails."""
    read = {"whole": [], "small": []}

    def reader(kind):
        def note(path, *_):
            assert threading.current_thread() is not threading.main_thread()
            read[kind].append(int(path.stem))
            return np.asarray(Image.new("RGB", (8, 6)))

        return note

    monkeypatch.setattr(loader, "read_full_depth", reader("whole"))
    monkeypatch.setattr(loader, "read_thumbnail", reader("small"))
    return read


@pytest.fixture
def user(launch, make_project, reads):
    done = [Finished(str(n), "ann") for n in range(COUNT) if n % 100 != 50]
    user = launch(make_project([*ITEMS, BoxClass("cat", "cat"), Annotator("bo"), *done]))
    user.settle()
    return user


def rows_in_sight(user):
    view = user.page.items.list
    area = view.viewport().rect()
    return range(view.indexAt(area.topLeft()).row(), view.indexAt(area.bottomLeft()).row() + 1)


def test_only_the_image_in_sight_and_the_next_are_read(user, reads):
    assert reads["whole"] == [0, 1]
    user.press("D")
    user.settle()
    user.workspace.go_to("200")
    user.settle()
    assert reads["whole"] == [0, 1, 2, 200, 201]


def test_only_the_thumbnails_in_sight_and_the_next_few_are_read(user, reads):
    assert sorted(reads["small"]) == list(range(rows_in_sight(user).stop + 3))
    reads["small"].clear()
    bar = user.page.items.list.verticalScrollBar()
    bar.setValue(bar.maximum() // 2)
    user.settle()
    rows = rows_in_sight(user)
    assert sorted(reads["small"]) == list(range(rows.start, rows.stop + 3))


def test_a_filter_fills_in_bit_by_bit_and_can_be_stepped_through_meanwhile(user, monkeypatch):
    monkeypatch.setattr(item_list, "_FILTER_SECONDS", 0)
    items = user.page.items
    items.state.buttons["to do"].click()
    assert items.shown == []
    items.step(1)
    assert user.workspace.item == "50"
    user.qtbot.waitUntil(lambda: items.shown == [WorkItem("50"), WorkItem("150"), WorkItem("250")])
    assert items.list.model().rowCount() == 3
    assert items.list.currentIndex().data() == "image 50"


def test_a_list_that_arrives_is_followed_and_a_mark_leaves_it_alone(user):
    user.workspace.apply(Change("give", put=(Assignment("7", "ann"), Assignment("3", "ann", 1, 1))))
    turns = user.workspace.worklist
    assert turns == user.page.items.shown == [WorkItem("7"), WorkItem("3")]
    user.drag((1, 1), (5, 5))
    assert len(user.workspace.data.boxes) == 1
    assert user.workspace.worklist is turns


def test_much_work_is_assigned_in_the_background_as_one_step(user):
    user.open_tab("Team")
    user.settle()
    user.push(user.view.annotators.assign)
    user.dialog.repeats.setValue(0)
    user.dialog.go.click()
    assert not assignments_of(user.study, "bo")
    user.settle()
    assert user.dialog is None
    assert [one.given for one in user.view.annotators.team] == [COUNT, COUNT]
    user.workspace.project.store.flush()
    with OpenProject.open(user.workspace.project.folder) as again:
        assert assignments_of(again.study, "bo") == assignments_of(user.study, "bo")
    user.press("Ctrl+Z")
    assert not assignments_of(user.study, "bo")


@pytest.mark.parametrize("interruptions", [1, 2])
def test_a_large_change_is_made_from_the_study_as_it_is_by_then(user, interruptions):
    workspace, bar, ended = user.workspace, EditBar(user.workspace), []
    bar.setParent(user.page)
    names = [f"newcomer {n}" for n in range(interruptions)]

    def interrupt():
        if names:
            workspace.apply(Change("add", put=(Annotator(names.pop()),)))

    def give_to_all(study):
        annotators = study.catalogue.all(Annotator)
        return Change("give", put=tuple(Assignment("0", one.name) for one in annotators))

    bar.ended.connect(interrupt)
    bar.apply("Giving", give_to_all, records=AT_ONCE + 1, then=lambda: ended.append(True))
    user.settle()
    assert ended == [True]
    assert len(user.study.data("0").assignments) == 1 + interruptions
