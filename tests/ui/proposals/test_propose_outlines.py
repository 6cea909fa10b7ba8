import threading

import numpy as np
import pytest

from gcm_studio.geometry.curve import Curve
from gcm_studio.model.records import Item, ItemCurve
from gcm_studio.project.outlines.reviewing import FoundOutline, unreviewed
from gcm_studio.ui.proposals.outlines import outlines_panel
from tests.support.discs import disc, off_circle, photograph, save

CENTRES = {"a": (60, 60), "b": (90, 55), "c": (75, 65), "d": (100, 60)}
RADIUS = 32
SQUARE = Curve([[10, 10], [50, 10], [50, 50], [10, 50]], closed=True)


@pytest.fixture
def items(tmp_path):
    for name, centre in CENTRES.items():
        save(tmp_path / f"{name}.png", photograph(disc(centre, RADIUS), noise=3))
    return [Item(n, n, i, f"../{n}.png", 160, 120) for i, n in enumerate([*CENTRES, "gone"])]


def at_the_seeds(user, seeds):
    user.push(user.view.batch.learn)
    user.settle()
    user.view.panel.seed_list.choose(seeds)
    user.workspace.go_to(seeds[0])
    user.settle()
    return user.view, user.view.panel


@pytest.mark.slow
def test_outlines_follow_a_seed_and_are_corrected_and_accepted(launch, make_project, items):
    user = launch(make_project(items))
    user.workspace.go_to(view="compare")
    assert not user.view.side.isVisible()
    user.push(user.view.to_outline)
    view, panel = at_the_seeds(user, ["a"])
    assert panel.method.text.text().startswith("Method: built-in")
    user.push(panel.seed_list.propose)
    assert "Mark at least one seed" in panel.message.text()
    user.click(*CENTRES["a"])
    user.settle()
    user.press("Return")
    user.settle()
    assert set(panel.waiting()) == {"b", "c", "d", "gone"}
    for name in "bcd":
        vertices = user.study.data(name).curves["outline"].vertices
        assert off_circle(vertices, CENTRES[name], RADIUS).max() < 1.5
    assert user.window.project.next_undo.label == "outline the object"

    assert user.workspace.item == "gone"
    assert view.prompt().title.startswith("Flagged")
    user.press("Return")
    first, order = user.workspace.item, list(panel.waiting())
    edge = np.add(CENTRES[first], (RADIUS, 0))
    user.drag(edge, np.add(edge, (3, 0)))
    assert (view.prompt().title, list(panel.waiting())) == ("Corrected", order)
    corrected = user.workspace.data.curves["outline"]
    user.press("Return")
    user.settle()
    assert panel.summary.text().startswith("3 to review. From 2 seeds")
    assert user.study.data(first).curves["outline"] == corrected

    panel.queue.limit_box.setValue(25)
    user.press("Ctrl+Return")
    assert list(unreviewed(user.study)) == ["gone"]
    user.press("Ctrl+Z")
    assert len(unreviewed(user.study)) == 3
    user.open_tab("Outline")
    assert view.state.progress(order[-1]).text == "unreviewed"
    user.open_tab("Propose")
    assert user.view is view


def test_wrong_outlines_are_replaced_on_request_and_cancelling_keeps_what_came(
    launch, make_project, items, monkeypatch
):
    proposed, cancelled = Curve(SQUARE.vertices + 5, closed=True), threading.Event()

    def propose(study, seeds, progress, *, found, items, **_):
        found(FoundOutline(items[0], "outline", proposed, 0.01))
        cancelled.wait(30)
        progress(0.5)

    monkeypatch.setattr(outlines_panel, "propose_outlines", propose)
    user = launch(make_project([*items[:4], *(ItemCurve(n, "outline", SQUARE) for n in CENTRES)]))
    user.open_tab("Outline")
    _, panel = at_the_seeds(user, ["a"])
    user.push(panel.seed_list.propose)
    assert "nothing to propose" in panel.message.text()
    assert panel.redo.text() == "Replace the 3 other outlines"
    panel.redo.setChecked(True)
    user.push(panel.seed_list.propose)
    user.qtbot.waitUntil(lambda: panel.arriving, timeout=30_000)
    user.push(panel.job.cancel_button)
    cancelled.set()
    user.settle()
    assert list(unreviewed(user.study)) == ["b"]
    assert panel.resume.text() == "Propose on the other 2"
    user.press("Ctrl+Z")
    assert [user.study.data(name).curves["outline"] for name in CENTRES] == [SQUARE] * 4
