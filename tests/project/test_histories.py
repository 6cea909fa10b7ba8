"""Properties of random histories of changes, undo, redo and syncing."""

import random
import shutil
from contextlib import ExitStack

import pytest

from gcm_studio.project.open_project import OpenProject
from tests.project.histories import START, random_change, random_step, records_of, state_of


@pytest.fixture
def start(tmp_path):
    with OpenProject.create(tmp_path / "start.gcm") as project:
        project.add_import(START)
    return project.folder


def reopened(folder):
    with OpenProject.open(folder) as project:
        assert not project.warnings
        return state_of(project.study)


@pytest.mark.parametrize("seed", range(2))
def test_undo_and_redo_walk_through_the_states_that_there_were(start, seed):
    rng = random.Random(seed)
    states, now = [{record.key: record for record in START}], 0
    with OpenProject.open(start, "ana") as project:
        for _ in range(80):
            if (choice := rng.random()) < 0.5:
                project.apply(change := random_change(rng, "ana"))
                deleted = {record.key for record in change.delete}
                left = {key: record for key, record in states[now].items() if key not in deleted}
                states[now + 1 :] = [left | {record.key: record for record in change.put}]
                now += 1
            elif choice < 0.8:
                project.undo()
                now = max(now - 1, 0)
            else:
                project.redo()
                now = min(now + 1, len(states) - 1)
            assert state_of(project.study) == (states[now], ())
        project.store.flush()
        assert reopened(start) == (states[now], ())
        for step, expected in [(project.undo, states[0]), (project.redo, states[-1])]:
            while step():
                pass
            project.store.flush()
            assert state_of(project.study) == reopened(start) == (expected, ())


def deliver(content, project_folder, rng):
    (project_folder / "edits" / f"copy {rng.getrandbits(40)}.h5").write_bytes(content)


def unreplaced(edits):
    """By the definition: for each record, the results of the edits that no edit replaces."""
    replaced = {older for edit in edits for older in edit.replaces}
    results = {}
    for edit in edits:
        if edit.id not in replaced:
            results.setdefault(edit.record.key, set()).add(edit.result)
    return results


@pytest.mark.parametrize("seed", range(2))
@pytest.mark.slow
def test_copies_that_swap_files_in_any_order_end_as_one_study(start, tmp_path, seed):
    rng, files = random.Random(seed), []

    def share(project):
        project.store.flush()
        files.extend(p.read_bytes() for p in project.folder.glob(f"edits/{project.annotator}.*"))

    with ExitStack() as stack:
        projects = [
            stack.enter_context(
                OpenProject.open(shutil.copytree(start, tmp_path / place), annotator)
            )
            for place, annotator in [("office", "ana"), ("laptop", "ana"), ("lab", "ben")]
        ]
        for _ in range(45):
            random_step(rng, project := rng.choice(projects))
            if rng.random() < 0.2:
                share(project)
            if files and rng.random() < 0.2:
                deliver(rng.choice(files), project.folder, rng)
                project.refresh()
        older = files[:]
        for project in projects:
            share(project)
        for project in projects:
            post = files[len(older) :] + rng.sample(files, 2)
            for content in rng.sample(post, len(post)):
                deliver(content, project.folder, rng)
                project.refresh()
        records, conflicts = state = reopened(projects[0].folder)
        assert [state_of(project.study) for project in projects] == [state] * 3
        results = unreplaced(projects[0].store.history().edits)
    disputed = {key: sides for key, sides in results.items() if len(sides) > 1}
    assert disputed
    assert {c.shown.record.key: {e.result for e in (c.shown, *c.others)} for c in conflicts} == (
        disputed
    )
    assert records.keys() == {key for key, sides in results.items() if sides != {None}}
    assert all(record in results[key] for key, record in records.items())


@pytest.mark.parametrize("seed", range(3))
def test_redo_gives_back_what_undo_took_though_others_changed_it_since(start, seed):
    rng = random.Random(seed)
    with OpenProject.open(start, "ana") as here, OpenProject.open(start, "ana") as there:
        for one, other in [(here, there), (there, here)] * 2:
            for _ in range(6):
                random_step(rng, one)
            one.store.flush()
            other.refresh()
        before, undone = records_of(here.study), 0
        while here.undo():
            undone += 1
        for _ in range(undone):
            here.redo()
        assert undone
        assert records_of(here.study) == before
