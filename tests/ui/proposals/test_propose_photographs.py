import threading
from dataclasses import replace

import numpy as np
import pytest
from msgspec import structs
from PIL import Image
from PySide6.QtCore import QEvent
from PySide6.QtWidgets import QApplication, QFileDialog, QLabel

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Item, ItemCurve, Landmark, LandmarkMark
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.proposals.image_proposer import ImageProposer
from gcm_studio.project.proposals.propagation import current_proposals
from gcm_studio.vision.landmarks import model
from scripts.make_samples.wings import LANDMARKS, wing_photograph
from tests.support.dotted_images import NAMES, SIZE, DotFinder, dots, dotted_records

SEEDS = ["s0", "s1", "s2"]


@pytest.fixture
def finder(monkeypatch):
    monkeypatch.setattr(model, "LandmarkModel", finder := DotFinder())
    monkeypatch.setattr(model, "working_side", lambda sizes, points: 128)
    return finder


@pytest.fixture
def records(finder, tmp_path):
    def of(count, seeds=3, scale=None):
        return [
            structs.replace(one, image=f"../{one.image}", scale=scale)
            if isinstance(one, Item)
            else one
            for one in dotted_records(tmp_path, count, seeds)
        ]

    return of


def at_the_seeds(launch, folder, seeds=SEEDS):
    user = launch(folder)
    user.open_tab("Propose")
    user.settle()
    user.view.seed_list.choose(list(seeds))
    user.workspace.go_to(seeds[0])
    return user


def propose(user):
    user.push(user.view.seed_list.propose)
    user.settle()


def stored(user, item, names=NAMES):
    marks = user.study.data(item).marks_by("ann")
    return np.array([marks[name].point for name in names])


def rows(user):
    table = user.view.panel.queue.table.model()
    return [table.index(row, 0).data() for row in range(table.rowCount())]


def test_photographs_are_reviewed_corrected_and_flagged(
    launch, make_project, records, finder, tmp_path
):
    Image.new("RGB", SIZE).save(tmp_path / "blank.png")
    odd = [Item(name, name, 9, f"../{name}.png", *SIZE) for name in ("blank", "gone")]
    user = at_the_seeds(launch, make_project(records(6) + odd), SEEDS[:1])
    view, panel = user.view, user.view.panel
    assert not view.seed_list.method.isVisible()
    propose(user)
    assert "Too few seeds" in panel.message.text()
    view.seed_list.choose(SEEDS)
    propose(user)
    assert view.expected.mean.text() == "mean 2.0 px"
    assert rows(user) == ["blank  (flagged)", "gone  (flagged)", "s5", "s4", "s3"]

    assert user.workspace.item == "blank"
    user.press("Return")
    assert "cannot be read" in panel.queue.reason.text()
    user.press("Return")
    assert (user.workspace.item, user.study.data("blank").marks) == ("s5", [])

    user.drag(dots(5)[1], (70, 30))  # the least certain, so that the rest would rank last
    user.settle()
    assert finder.predicted[-1][1] == pytest.approx((70, 30))
    assert rows(user)[2] == "s5"
    # A refit that comes in after the last repaint is not what the user accepts.
    late = {name: replace(each, x=1.0) for name, each in view.proposals.landmarks.items()}
    view.live._take_refit(("s5", replace(view.proposals, landmarks=late)))
    view.handlers()["confirm"]()
    assert stored(user, "s5") == pytest.approx(np.array([dots(5)[0], (70, 30), dots(5)[2]]))
    assert user.workspace.item == "s4"

    panel.queue.limit_box.setValue(25)
    user.push(panel.queue.accept_all)
    user.settle()
    assert list(view.live.queue()) == ["blank", "gone"]
    assert len(finder.learnt[-1]) == 6
    user.push(panel.queue.absent)
    assert [mark.point for mark in user.study.data("blank").marks] == [None] * 3
    assert list(view.live.queue()) == ["gone"]


def test_review_goes_on_while_proposals_arrive_and_a_cancelled_run_is_resumed(
    launch, make_project, records, monkeypatch
):
    gates, predict = {item: threading.Event() for item in ("s5", "s6")}, ImageProposer._predict

    def held_back(self, study, question):
        assert threading.current_thread() is not threading.main_thread()
        if question.item in gates:
            gates[question.item].wait(60)
        return predict(self, study, question)

    monkeypatch.setattr(ImageProposer, "_predict", held_back)
    folder = make_project(records(7, scale=0.01))
    user = at_the_seeds(launch, folder)
    view, panel = user.view, user.view.panel
    user.push(view.seed_list.propose)
    try:
        user.qtbot.waitUntil(lambda: rows(user) == ["s4", "s3"], timeout=60_000)
        assert view.expected.mean.text() == "mean 0.020 mm"
        QApplication.sendEvent(panel.queue.table, QEvent(QEvent.Type.Enter))
        gates["s5"].set()
        user.qtbot.waitUntil(lambda: len(rows(user)) == 3, timeout=60_000)
        assert rows(user) == ["s4", "s3", "s5"]
        QApplication.sendEvent(panel.queue.table, QEvent(QEvent.Type.Leave))
        assert rows(user) == ["s5", "s4", "s3"]
        user.press("Return", "Return")
        assert stored(user, "s5") == pytest.approx(dots(5))
        user.push(panel.job.cancel_button)
    finally:
        for gate in gates.values():
            gate.set()
    user.settle()
    assert rows(user) == ["s4", "s3"]
    assert panel.resume.text() == "Propose on the other 1"
    user.push(panel.resume)
    user.settle()
    assert rows(user) == ["s6", "s4", "s3"]
    assert (user.workspace.item, panel.resume.isVisible()) == ("s4", False)
    user.quit()
    with OpenProject.open(folder) as project:
        assert set(current_proposals(project.study)) == {"s3", "s4", "s6"}


def test_the_prompt_stops_waiting_when_proposing_is_refused(launch, make_project, records):
    user = at_the_seeds(launch, make_project(records(5)), [*SEEDS, "s3"])
    propose(user)
    assert user.view.panel.message.isVisible()
    shown = [one.text() for one in user.page.prompt_bar.findChildren(QLabel)]
    assert "This seed is marked" in shown


@pytest.mark.slow
def test_learning_again_can_be_cancelled(launch, make_project, records, finder, monkeypatch):
    user = at_the_seeds(launch, make_project(records(7)))
    propose(user)
    panel, run, gate = user.view.panel, user.view.live.run, threading.Event()
    monkeypatch.setattr(model, "LandmarkModel", lambda *given: gate.wait(60) and finder(*given))
    try:
        user.press("Return", "Return")
        user.qtbot.waitUntil(panel.stop.isVisible, timeout=60_000)
        user.push(panel.stop)
    finally:
        gate.set()
    user.settle()
    assert (user.view.live.run, rows(user)) == (run, ["s4", "s3"])
    assert not panel.stop.isVisible()


@pytest.mark.slow
def test_what_was_learnt_proposes_in_a_project_with_no_marks(
    launch, make_project, records, tmp_path, monkeypatch
):
    for ask in ("getSaveFileName", "getOpenFileName"):
        monkeypatch.setattr(QFileDialog, ask, lambda *_: (str(tmp_path / "w.gcmprotocol"), ""))
    user = at_the_seeds(launch, make_project(records(4)))
    propose(user)
    user.push(user.view.panel.files.save)
    user.settle()
    assert user.page.prompt_bar.remark.text() == "Saved w.gcmprotocol, with 3 seeds."
    user.quit()

    user = launch(make_project(records(2, seeds=0), name="next.gcm"))
    user.open_tab("Propose")
    user.settle()
    user.push(user.view.panel.files.open)
    user.settle()
    assert tuple(each.name for each in user.study.landmarks.values()) == NAMES
    first = user.view.live.run.id
    user.press("Ctrl+R")
    user.settle()
    assert user.view.live.run.id != first
    assert rows(user) == ["s1", "s0"]
    points = np.array([user.view.points()[id] for id in user.study.landmarks])
    assert points == pytest.approx(dots(int(user.workspace.item[1:])))


@pytest.mark.slow
def test_a_small_specimen_with_a_curve_is_zoomed_to_and_accepted_whole(
    launch, make_project, tmp_path
):
    wings = {f"s{k}": wing_photograph(k) for k in range(4)}
    made = [Landmark(name, name, k, "vein" * (k < 2)) for k, name in enumerate(LANDMARKS)]
    for k, item in enumerate(wings):
        pixels = np.pad(wings[item].pixels, ((400, 400), (400, 400), (0, 0)), mode="edge")
        Image.fromarray(pixels).save(tmp_path / f"{item}.png")
        points = wings[item].points + 400
        curve = Curve(points[:4], closed=False)
        made += [Item(item, item, k, f"../{item}.png", 1120, 1040), ItemCurve(item, "vein", curve)]
        for j, name in enumerate(LANDMARKS if item in SEEDS else ()):
            on_curve = (float(curve.project(points[j])), curve.version) if j < 2 else ()
            made.append(LandmarkMark(item, "ann", name, *points[j].tolist(), *on_curve))
    user = at_the_seeds(launch, make_project(made))
    whole = user.page.canvas.viewport.scale
    user.push(user.view.seed_list.propose)
    user.settle()
    assert user.workspace.item == "s3"
    assert user.page.canvas.viewport.scale > 1.5 * whole
    before, last = user.view.points(), list(LANDMARKS)[-1]
    user.drag(before[last], before[last] + (5, 4))
    user.settle()
    assert sum(not np.array_equal(user.view.points()[name], before[name]) for name in before) > 1
    user.press("Return")
    marks = user.study.data("s3").marks_by("ann")
    assert [marks[name].position is not None for name in LANDMARKS] == [True] * 2 + [False] * 10
    assert np.median(np.hypot(*(stored(user, "s3", LANDMARKS) - 400 - wings["s3"].points).T)) < 3


def test_an_image_is_proposed_once_its_file_is_back(
    launch, make_project, records, tmp_path, monkeypatch, qtbot
):
    monkeypatch.setattr("gcm_studio.ui.images.failed_images._LOOK_MILLISECONDS", 10)
    folder = make_project(records(5))
    away = (tmp_path / "s4.png").rename(tmp_path / "away.png")
    user = at_the_seeds(launch, folder)
    propose(user)
    assert (user.workspace.item, rows(user)) == ("s4", ["s4  (flagged)", "s3"])
    away.rename(tmp_path / "s4.png")
    qtbot.waitUntil(lambda: rows(user) == ["s4", "s3"])
    user.press("Return")
    assert stored(user, "s4") == pytest.approx(dots(4))
