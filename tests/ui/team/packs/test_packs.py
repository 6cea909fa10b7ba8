from PySide6.QtWidgets import QFileDialog

from gcm_studio.model.change import Change
from gcm_studio.model.records import Assignment, BoxClass, Item, ItemCurve
from gcm_studio.project.open_project import OpenProject
from gcm_studio.project.team.packs.making import make_packs
from gcm_studio.project.team.packs.working import open_pack, write_return
from gcm_studio.ui.boxes.class_list import ClassList
from gcm_studio.ui.team.packs.packs_panel import PacksPanel
from tests.support.landmark_studies import line, mark, shapes
from tests.ui.dropping import drop


def test_a_pack_goes_out_is_marked_and_comes_back(launch, make_project, tmp_path, monkeypatch):
    returned = tmp_path / "back.gcmreturn"
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path))
    monkeypatch.setattr(QFileDialog, "getSaveFileName", lambda *_: (str(returned), ""))
    lead = launch(make_project([*shapes([line(100), line(200)]), Assignment("s1", "ben")]))
    lead.window.commands["make_packs"].trigger()
    lead.push(lead.dialog.findChild(PacksPanel).make_button)
    lead.settle()
    while lead.dialog is not None:
        lead.dialog.accept()

    ben = launch()
    drop(ben.window, tmp_path / "study.ben.gcmpack")
    ben.settle()
    assert (ben.workspace.annotator, list(ben.study.items)) == ("ben", ["s1"])
    assert not ben.window.commands["switch_annotator"].isEnabled()
    assert not ben.view.protocol.edit.isVisible()
    assert not ben.page.header.tabs["landmarks"].buttons["Team"].isVisible()
    ben.activate()
    ben.click(50, 0)
    ben.push(ben.window.pack_bar.send_button)
    ben.settle()
    ben.push(ben.dialog.close_button)

    for summary in ("1 file: 1 merged.", "1 file: 1 with nothing new."):
        drop(lead.window, returned)
        lead.settle()
        assert lead.dialog.summary.text() == summary
        lead.push(lead.dialog.close_button)
    assert [(m.annotator, round(m.x)) for m in lead.study.data("s1").marks] == [("ben", 50)]


def test_work_on_a_changed_outline_waits_for_merge_anyway(launch, make_project, tmp_path):
    lead = launch(make_project(shapes([line(100)])))
    project, returned = lead.window.project, tmp_path / "back.gcmreturn"
    (pack,) = make_packs(project.store, project.study, ["ben"], tmp_path).files
    with OpenProject.open(open_pack(pack).folder, "ben") as own:
        own.apply(Change("mark", (mark([line(100)], 0, "ben", 0.5),)))
        write_return(own.store, own.study, returned)
    lead.workspace.apply(Change("edit", (ItemCurve("s0", "outline", line(120)),)))
    drop(lead.window, returned)
    lead.settle()
    assert (lead.dialog.summary.text(), lead.study.annotators) == ("1 file: 1 held back.", [])
    lead.push(lead.dialog.anyway)
    lead.settle()
    assert lead.dialog.summary.text() == "1 file: 1 merged."
    assert [one.x for one in lead.study.data("s0").marks] == [50]
    lead.push(lead.dialog.close_button)


def test_a_pack_of_boxes_offers_boxes_alone_under_the_leads_names(launch, make_project, tmp_path):
    records = [Item("a", "a", image="a.png", width=200, height=200), BoxClass("cat", "cat")]
    with OpenProject.open(make_project([*records, ItemCurve("a", "outline", line(9))])) as lead:
        (pack,) = make_packs(lead.store, lead.study, ["ben"], tmp_path).files
    ben = launch(open_pack(pack).folder)
    assert not ben.page.header.tasks.isVisible()
    tabs = ben.page.header.tabs["boxes"].buttons
    assert [title for title, tab in tabs.items() if tab.isVisible()] == ["Mark", "Review"]
    assert not ben.view.score.isVisible()
    assert not ben.page.findChild(ClassList).rename_button.isVisible()
    ben.drag((10, 10), (90, 90))
    assert [(one.annotator, one.label) for one in ben.study.data("a").boxes] == [("ben", "cat")]
