import csv
import math
import statistics

import pytest

from gcm_studio.model.records import Item
from gcm_studio.project.proposals.propagation import current_proposals
from gcm_studio.project.samples.catalogue import find_sample
from gcm_studio.ui.core.preferences import Preferences
from tests.ui.dropping import drop


def test_a_sample_opens_from_its_card_and_is_then_a_recent_project(launch):
    user = launch()
    user.push(user.window.centralWidget().samples.cards["profiles"])
    user.settle()
    assert len(user.study.items) == 22
    folder = user.window.project.folder
    assert folder == find_sample("profiles").project_folder.resolve()

    user.window.close_project()
    user.settle()
    user.window.centralWidget().recent.cards[folder].setFocus()
    user.press("Return")
    assert user.window.project.folder == folder


def test_a_sample_that_cannot_be_copied_says_why(launch):
    folder = find_sample("forks").project_folder
    folder.parent.mkdir(parents=True)
    folder.write_text("in the way")
    user = launch()
    user.push(user.window.centralWidget().samples.cards["forks"])
    user.settle()
    assert user.window.project is None
    assert "is not a project" in user.dialog.text.text()


def test_a_lost_project_is_flagged_and_can_be_taken_off_the_list(launch, make_project, tmp_path):
    kept, lost = make_project([Item("a", "a")]), tmp_path / "lost.gcm"
    for folder in (kept, lost):
        Preferences().note_opened(folder)
    user = launch()
    user.settle()
    recent = user.window.centralWidget().recent
    assert ["Not found" in recent.places[f].text() for f in (kept, lost)] == [False, True]
    user.push(recent.removers[lost])
    assert Preferences().recent_projects() == [kept]
    assert user.dialog is None


def test_a_dropped_project_opens(launch, make_project):
    user = launch()
    drop(user.window, make_project([Item("a", "a")]))
    assert list(user.study.items) == ["a"]


@pytest.mark.slow
def test_the_wings_open_with_proposals_near_their_true_landmarks(launch):
    user = launch()
    user.push(user.window.centralWidget().samples.cards["wings"])
    user.settle()
    view, study = user.window.page.view, user.study
    assert view.reviewing
    assert len(view.proposals.landmarks) == 12
    with (find_sample("wings").folder / "truth.csv").open() as file:
        truth = {(image, name): (x, y) for image, _, name, x, y in csv.reader(file)}
    errors = [
        math.dist((p.x, p.y), map(float, truth[study.items[item].name, study.landmarks[id].name]))
        for item, own in current_proposals(study).items()
        for id, p in own.landmarks.items()
    ]
    assert len(errors) == 15 * 12
    assert statistics.median(errors) < 3  # pixels, on wings of about 550
