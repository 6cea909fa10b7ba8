import json
import threading

import numpy as np
import pytest
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest

from gcm_studio.correspondence.method import Method, Step
from gcm_studio.model.runs import Correspondence
from gcm_studio.project.gcm.summary import gcm_summary
from gcm_studio.project.open_project import OpenProject
from gcm_studio.ui.compare.correspondences import run_method
from gcm_studio.ui.compare.correspondences.run_method import RunMethodPanel
from gcm_studio.ui.compare.gcm.gcm_panel import GcmPanel
from tests.support.landmark_studies import blob, line, mark, run_on, shapes

CURVES = [blob(np.random.default_rng(k), closed=True) for k in range(4)]
MARKS = [mark(CURVES, k, who, 0.2 + 0.02 * k) for k in range(4) for who in ("ann", "bo")]


@pytest.fixture
def user(launch, make_project):
    return launch(make_project([*shapes(CURVES), *MARKS]))


@pytest.fixture
def panel(user):
    panel = RunMethodPanel(user.workspace)
    panel.setParent(user.window)
    panel.resize(340, 600)
    panel.show()
    return panel


def choose(box, text):
    box.setFocus()
    QTest.keyClick(box, Qt.Key.Key_Home)
    for _ in range(box.findText(text)):
        QTest.keyClick(box, Qt.Key.Key_Down)
    assert box.currentText() == text


def test_a_run_is_stored_announced_and_plotted_from_arclength_to_its_own_gcm(user, panel):
    made = []
    panel.made.connect(made.append)
    panel.numbers["points"].selectAll()
    QTest.keyClicks(panel.numbers["points"], "32")
    user.push(panel.go)
    user.settle()
    assert made == ["elastic"]
    with OpenProject.open(user.window.project.folder) as again:
        assert again.study.runs(Correspondence)["elastic"].positions.shape == (4, 32)
    plotted = panel.plots.gcm.line.getData()[1]
    ends = [100 * gcm_summary(user.study, n)["geodesic_fraction"] for n in ("arclength", "elastic")]
    assert [plotted[0], plotted[-1]] == pytest.approx(ends)
    assert len(panel.plots.length.line.getData()[1]) == len(plotted)


def test_only_the_options_that_a_method_heeds_are_shown_and_used(user, panel):
    assert not panel.annotator.isVisible()
    choose(panel.method, "handmade")
    assert [name for name, box in panel.numbers.items() if box.isVisible()] == ["points"]
    choose(panel.annotator, "bo")
    user.push(panel.go)
    user.settle()
    run = user.study.runs(Correspondence)["handmade"]
    assert (run.used_annotators, json.loads(run.options)) == (("bo",), {"points": 128})


def test_a_run_is_replaced_only_by_typing_its_name(user, panel):
    choose(panel.method, "arclength")
    for _ in range(2):
        user.push(panel.go)
        user.settle()
    assert list(user.study.runs(Correspondence)) == ["arclength 2", "arclength 3"]
    QTest.keyClicks(panel.name, "arclength")
    user.push(panel.go)
    assert "Choose another name" in panel.status.text()
    QTest.keyClicks(panel.name, " 2")
    assert panel.go.text() == "Run and replace"


def test_the_plot_grows_during_a_run_and_cancelling_stores_nothing(user, panel, monkeypatch, qtbot):
    release = threading.Event()

    def slow(problem):
        positions = np.tile(problem.t, (4, 1))
        problem.report(Step(0.5, positions))
        release.wait(30)
        problem.report(Step(1.0))
        return positions

    monkeypatch.setattr(run_method, "method_named", lambda name: Method(name, "", slow))
    user.push(panel.go)
    qtbot.waitUntil(lambda: "→" in panel.plots.gcm.figure.text())
    user.push(panel.job.cancel_button)
    release.set()
    user.settle()
    assert not user.study.runs(Correspondence)
    assert "Cancelled" in panel.status.text()
    assert panel.go.isEnabled()


def test_the_gcm_panel_scores_a_seeded_run_on_the_other_marked_specimens(launch, make_project):
    lines = [line(100)] * 4
    marks = [mark(lines, k, "ann", place) for k, place in enumerate([0.1, 0.5, 0.75])]
    seeded = run_on(lines, [[0, 1]] * 4, used_items=("s0",))
    user = launch(make_project([*shapes(lines), *marks], [seeded]))
    user.settle()
    panel = next(one for one in user.window.findChildren(GcmPanel) if one.isVisible())
    assert not panel.figures.without_seeds.isVisible()
    choose(panel.runs, "given")
    user.settle()
    assert "marks on 1 specimen" in panel.figures.notes.text()
    assert "other 2 marked specimens: 25.0% of outline" in panel.figures.without_seeds.text()
