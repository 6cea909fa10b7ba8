import math

import pytest

from gcm_studio.errors import StudioError
from gcm_studio.model.change import Change
from gcm_studio.model.records import Item, Landmark, LandmarkMark
from gcm_studio.project.open_project import OpenProject


@pytest.fixture
def project(tmp_path):
    with OpenProject.create(tmp_path / "study.gcm", "ana") as project:
        project.add_import([Item("a", "first"), Item("b", "second")])
        yield project


def mark(x, item="a", annotator="ana"):
    return LandmarkMark(item, annotator, "tip", x, 0.0)


def place(x, item="a", annotator="ana"):
    return Change("place tip", put=(mark(x, item, annotator),), item=item)


def marks(project):
    return [*project.study.data("a").marks, *project.study.data("b").marks]


def test_undo_and_redo_cross_items_and_say_where(project):
    for change in (place(1), place(2), place(3, "b")):
        project.apply(change)
    assert project.undo().item == "b"
    assert marks(project) == [mark(2)]
    assert project.undo().item == "a"
    assert marks(project) == [mark(1)]
    project.undo()
    assert (marks(project), project.undo()) == ([], None)
    while project.redo():
        pass
    assert marks(project) == [mark(2), mark(3, "b")]


def test_a_new_change_ends_redo(project):
    project.apply(place(1))
    project.undo()
    project.apply(place(2))
    assert (project.next_redo, project.redo()) == (None, None)


def test_each_annotator_undoes_and_changes_only_their_own_marks(project):
    project.apply(place(1))
    project.annotator = "ben"
    assert project.undo() is None
    with pytest.raises(StudioError, match="Only ana"):
        project.apply(Change("delete", delete=(mark(1),)))
    project.annotator = "ana"
    assert project.undo() == place(1)


def test_a_refused_change_leaves_undo_and_redo_as_they_were(project):
    project.apply(place(1))
    project.undo()
    with pytest.raises(StudioError, match="not a finite number"):
        project.apply(place(math.nan))
    assert (marks(project), project.next_undo, project.next_redo) == ([], None, place(1))


def test_listeners_see_the_new_study_and_the_new_step_of_undo(project):
    seen = []
    project.listeners.append(lambda: seen.append((marks(project), project.next_undo)))
    project.apply(place(1))
    project.refresh()
    assert seen == [([mark(1)], place(1))]


def test_two_annotators_see_each_others_marks_and_the_same_conflict(project):
    with OpenProject.open(project.folder, "ben") as other:
        for one, name in [(project, "apex"), (other, "point")]:
            one.apply(place(1, annotator=one.annotator))
            one.apply(Change("name", put=(Landmark("tip", name),)))
            one.store.flush()
        project.refresh()
        other.refresh()
        assert marks(project) == marks(other) == [mark(1), mark(1, annotator="ben")]
        assert project.study.landmarks == other.study.landmarks
        assert project.study.conflicts == other.study.conflicts != ()


def test_importing_the_same_again_stores_nothing(project):
    before = sorted(project.folder.rglob("*"))
    project.add_import([Item("a", "first")])
    assert sorted(project.folder.rglob("*")) == before


def test_of_records_repeated_in_one_import_the_last_stands(project):
    project.add_import([mark(1), mark(2)])
    assert (marks(project), project.study.conflicts) == ([mark(2)], ())
