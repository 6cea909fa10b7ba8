from PySide6.QtWidgets import QFileDialog

from gcm_studio.model.records import Assignment
from gcm_studio.ui.panels.packs_panel import PacksPanel
from tests.landmark_studies import line, shapes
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
