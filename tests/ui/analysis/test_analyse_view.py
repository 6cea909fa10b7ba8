import math
from xml.etree import ElementTree

from PySide6.QtWidgets import QFileDialog

from gcm_studio.project.gcm.human_baseline import human_baseline
from gcm_studio.ui.compare.gcm.gcm_panel import GcmPanel
from gcm_studio.ui.compare.gcm.live_baseline import LiveBaseline
from tests.support.box_studies import A, B, box, study_of
from tests.support.landmark_studies import line, mark, shapes

NAMES = ("=1+1", "<b>$\\frac$ & 鮫_%")


def study():
    curves = [line(100), line(100)]
    places = [(k, n, m) for k in (0, 1) for n in (0, 1) for m in (0, 1)]
    marks = [
        mark(curves, k, NAMES[n], 0.2 + 0.4 * m + 0.02 * n * (1 + k + m), NAMES[m])
        for k, n, m in places
    ]
    return [*shapes(curves, NAMES), *marks]


def test_the_worst_landmark_leads_to_its_marks_and_the_baseline(launch, make_project, qtbot):
    user = launch(make_project(study()))
    user.open_page("Observer error")
    user.settle()
    user.click_row(user.view.table, 0)
    assert (user.workspace.item, user.workspace.landmark) == ("s1", NAMES[1])
    user.settle()
    panel = user.view.side.findChild(GcmPanel)
    qtbot.waitUntil(lambda: "median" in panel.baseline_line.text(), timeout=60_000)
    baseline = user.workspace.shared(LiveBaseline)
    assert all(math.isnan(one.percent_of_arclength) for one in baseline.annotators)  # not shown
    user.push(panel.tabs.buttons["annotators"])
    qtbot.waitUntil(lambda: baseline.fresh, timeout=60_000)
    assert panel.table.model().rowCount() == 2
    expected = [one.percent_of_arclength for one in human_baseline(user.workspace.study, "outline")]
    assert [one.percent_of_arclength for one in baseline.annotators] == expected


def test_awkward_names_stay_text_in_the_report(launch, make_project, tmp_path, monkeypatch):
    out, files = tmp_path / "r.html", tmp_path / "r files"
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(out), ""))
    user = launch(make_project(study()))
    user.open_page("Report")
    user.view.report.files.click()
    user.push(user.view.report.save)
    user.settle()
    assert "&lt;b&gt;$\\frac$ &amp; 鮫_%" in out.read_text("utf-8")
    assert "<b>$" not in out.read_text("utf-8")
    assert set(NAMES) <= set(ElementTree.parse(files / "landmarks.svg").getroot().itertext())
    assert (files / "landmarks.png").read_bytes().startswith(b"\x89PNG")
    assert "\n'=1+1," in (files / "team.csv").read_text("utf-8")
    assert r"\$\textbackslash{}frac\$ \& 鮫\_\%" in (files / "team.tex").read_text("utf-8")


def test_box_agreement_leads_to_the_image_where_annotators_differ(launch, make_project):
    same = [box(A, who, item) for who in ("ann", "bo") for item in "ab"]
    boxes = study_of(*same, box(B, "ann", "b"), box(B, "bo", "b", "dog"), items="ab")
    parts = (boxes.catalogue, *boxes.by_item.values())
    user = launch(make_project([record for part in parts for record in part.records.values()]))
    user.open_page("Agreement")
    user.settle()
    cell = user.view.table.model().index
    assert [cell(0, column).data() for column in range(3)] == ["ann", "bo", "0.667"]
    user.push(user.view.tabs.buttons["Class disagreements"])
    assert [cell(0, column).data() for column in range(3)] == ["cat", "dog", "1"]
    user.click_row(user.view.table, 0)
    assert (user.page.entry.id, user.workspace.item) == ("review_boxes", "b")
