import threading

import pytest
from PySide6.QtWidgets import QFileDialog

from gcm_studio.model.edits import Edit
from gcm_studio.model.records import Assignment, Item, LandmarkMark
from gcm_studio.model.settings import setting
from gcm_studio.storage.store import PollResult
from gcm_studio.ui.analysis.report_panel import ReportPanel
from gcm_studio.ui.core.theme import colours
from gcm_studio.ui.exporting.export_dialog import ExportDialog
from gcm_studio.ui.widgets.dialogs import messages
from tests.support.box_studies import box
from tests.support.landmark_studies import line, shapes

SHAPES = shapes([line(100)] * 3)
BLIND = setting("blind", True)


@pytest.mark.parametrize(
    ("records", "middle"),
    [
        ([*SHAPES, LandmarkMark("s0", "bo", "tip", 900.0, 0.0)], 50),
        ([Item("a", "a"), box((0, 0, 900, 900), "bo")], 320),
    ],
)
def test_the_fitted_view_spans_others_marks_only_in_review(launch, make_project, records, middle):
    user = launch(make_project([*records, BLIND]))
    assert user.page.canvas.viewport.centre[0] == middle
    user.workspace.set_unblinded(True)
    user.settle()
    user.open_tab("Review")
    user.page.canvas.fit()
    assert user.page.canvas.viewport.centre[0] == 450
    user.open_tab("Mark")
    assert user.page.canvas.viewport.centre[0] == middle


def test_export_report_and_conflicts_wait_for_the_lead(launch, make_project, tmp_path, monkeypatch):
    user = launch(make_project([*SHAPES, BLIND]))
    edits = [Edit(n, LandmarkMark("s0", "bo", "tip", 9.0 * n, 0.0), "bo", 0.0) for n in (1, 2)]
    user.window.project.store.arrivals.append(PollResult(tuple(edits)))
    user.window.project.take_in_arrivals()
    assert not user.page.header.conflicts.isVisible()
    for command in ("export", "report"):
        user.window.commands[command].trigger()
        assert user.dialog.windowTitle() == "Marking is blind"
        user.dialog.accept()
    user.workspace.set_unblinded(True)
    assert user.page.header.conflicts.isVisible()
    user.window.commands["export"].trigger()
    assert isinstance(user.dialog, ExportDialog)
    user.dialog.reject()
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(tmp_path / "r"), ""))
    user.window.commands["report"].trigger()
    user.push(user.dialog.findChild(ReportPanel).save)
    user.settle()
    assert ">bo<" in (tmp_path / "r.html").read_text("utf-8")
    user.dialog.accept()


def test_the_next_annotator_stays_where_they_may(launch, make_project):
    user = launch(make_project([*SHAPES, Assignment("s2", "cy")]))
    user.press("D")
    user.open_tab("Review")
    user.become("bo")
    assert (user.page.entry.tab, user.workspace.item) == ("Review", "s1")
    user.open_tab("Mark")
    user.become("cy")
    assert (user.page.entry.tab, user.workspace.item) == ("Mark", "s2")


def test_the_leads_sight_does_not_pass_to_the_next_annotator(launch, make_project):
    user = launch(make_project([*SHAPES, BLIND]))
    user.workspace.set_unblinded(True)
    user.workspace.go_to("s1", view="review_landmarks")
    user.become("bo")
    assert (user.page.entry.tab, user.workspace.item) == ("Mark", "s1")
    assert user.workspace.blinded


def test_no_job_is_dropped_unasked(launch, make_project, monkeypatch, qtbot):
    user = launch(make_project(SHAPES))
    user.open_page("Report")
    asked, results, release, light = [], [], threading.Event(), colours()
    monkeypatch.setattr(messages, "confirm", lambda _, text, verb: asked.append(text))
    job = user.view.report.job
    job.done.connect(results.append)
    job.run("Waiting…", lambda _: release.wait(20))
    user.become("bo")
    assert not user.window.close_project()
    user.window.commands["theme_dark"].trigger()
    assert (user.workspace.annotator, asked) == ("ann", ["This has not finished: Waiting…"] * 2)
    release.set()
    qtbot.waitUntil(lambda: colours() != light)
    assert (results, user.page.entry.tab) == ([True], "Analyse")
