import numpy as np
from msgspec import structs

from gcm_studio.model.records import Landmark
from gcm_studio.ui.proposals.run_choice import review_run
from tests.support.dotted_images import NAMES, dots, dotted_records
from tests.support.predicted_runs import run_of


def reviewing(launch, make_project, tmp_path, run):
    items = dotted_records(tmp_path, len(run.items), seeds=0)
    records = [structs.replace(one, image=f"../{one.image}") for one in items]
    records += [Landmark(name, name, k) for k, name in enumerate(NAMES)]
    user = launch(make_project(records, [run]))
    review_run(user.workspace, "net")
    user.settle()
    return user


def marks_on(user, item):
    marks = user.study.data(item).marks_by("ann")
    return {name: (*np.round(mark.point).tolist(), mark.origin) for name, mark in marks.items()}


def test_predictions_are_reviewed_least_confident_first(launch, make_project, tmp_path):
    lacking = np.vstack([dots(2)[:2], [np.nan, np.nan]])
    run = run_of(
        ("s0", dots(0), [0.99] * 3), ("s1", dots(1), [0.9, 0.4, 1]), ("s2", lacking, [1, 1, -1])
    )
    user = reviewing(launch, make_project, tmp_path, run)
    assert list(user.view.panel.waiting()) == ["s2", "s1", "s0"]
    user.press("Return")
    assert (user.workspace.item, user.view.prompt().title) == ("s2", "Not predicted: blue")
    user.click(42, 46)
    assert marks_on(user, "s2") == {
        "red": (22, 18, "proposal"),
        "green": (62, 18, "proposal"),
        "blue": (42, 46, "clicked"),
    }
    user.press("Return")
    user.drag((61, 17), (70, 30))
    user.settle()
    user.press("Return", "Ctrl+Return")
    assert marks_on(user, "s1") == {
        "red": (21, 17, "proposal"),
        "green": (70, 30, "clicked"),
        "blue": (41, 45, "proposal"),
    }
    assert user.view.prompt().title == "The review is finished"
    user.press("Ctrl+Z")
    assert list(user.view.panel.waiting()) == ["s0"]
    assert list(user.study.stored_runs) == [run.id]


def test_specimens_are_made_from_predicted_instances(launch, make_project, tmp_path):
    left = dots(0) / 2
    run = run_of(("s0", left, [0.9] * 3), ("s0", np.add(left, (45, 0)), [0.5] * 3))
    user = reviewing(launch, make_project, tmp_path, run)
    assert not user.view.panel.waiting()
    user.view.seed_list.choose(["s0"])
    panel = user.view.panel
    panel.least_score.setValue(0.6)
    assert panel.make.text() == "Make 1 specimen"
    panel.least_score.setValue(0.5)
    user.push(panel.make)
    user.settle()
    assert user.study.items[user.workspace.item].name == "s0 #2"
    user.press("Return")
    first, second = user.study.specimens_on["s0"]
    assert marks_on(user, second)["red"] == (55, 8, "proposal")
    assert user.workspace.item == first
    assert not user.view.panel.make.isVisible()
    assert not user.view.seed_list.seeds
