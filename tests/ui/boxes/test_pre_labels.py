import pytest
from PySide6.QtWidgets import QFileDialog

from gcm_studio.model.change import Change
from gcm_studio.model.records import Finished
from gcm_studio.model.settings import setting
from gcm_studio.project.boxes.box_changes import BoxState, is_finished, own_boxes
from gcm_studio.project.boxes.truth import box_truth
from gcm_studio.project.detections.class_mapping import NEW_CLASS
from gcm_studio.project.team.packs.working import open_pack
from gcm_studio.ui.team.packs.packs_panel import PacksPanel
from tests.support.box_studies import box, run_of
from tests.ui.boxes.test_boxes import FAR, NEAR, images

THIRD, FAINT = (20, 120, 60, 160), (120, 20, 160, 60)
RUN = run_of((NEAR, 0.9), (FAR, 0.8), (THIRD, 0.7), (FAINT, 0.3), (NEAR, 0.9, "b", "wolf"))


def start(launch, folder):
    user = launch(folder)
    user.open_tab("Mark")
    user.view.pre_labels.fields.run.setFocus()
    user.press("Down")
    user.page.canvas.setFocus()
    return user


def proposed(user):
    return [(one.label, one.corners) for one in user.view.proposals.values()]


def test_edits_to_proposals_outlast_reopening_and_count_once_accepted(launch, make_project):
    folder = make_project(images(), [RUN])
    user = start(launch, folder)
    assert [user.view.drawn(id_).tag for id_ in user.view.ids][:2] == ["cat? 0.90", "cat? 0.80"]
    user.click(40, 40)
    user.drag((40, 40), (45, 40))
    user.click(150, 130)
    user.press("2", "N", "Del", "Ctrl+Z", "Ctrl+Y")
    user.drag((80, 70), (100, 90))
    edited = [("cat", (25, 20, 65, 60)), ("dog", FAR), ("dog", (80, 70, 100, 90))]
    user.press("D", "A")
    assert proposed(user) == edited
    assert not box_truth(user.study, "a").scored
    assert user.study.annotators == []
    user.quit()

    user = launch(folder)
    assert proposed(user) == edited
    assert user.view.prompt().title == "Check 3 proposals"
    user.press("Return")
    assert [(b.origin, b.proposed_by) for b in own_boxes(user.study, "a", "ann")] == [
        ("clicked", RUN.id),
        ("proposal", RUN.id),
        ("clicked", ""),
    ]
    assert [(true.label, true.corners) for true in box_truth(user.study, "a").boxes] == edited
    assert is_finished(user.study, "a", "ann")
    user.settle()
    assert "Accepted from this run: 2 of 3 true boxes" in user.view.live.scores.notes()[0]
    user.press("Ctrl+Z")
    assert proposed(user) == edited
    assert not box_truth(user.study, "a").scored


def test_the_confidence_the_classes_and_blindness_decide_what_is_shown(launch, make_project):
    user = start(launch, make_project(images(), [RUN]))
    panel = user.view.pre_labels
    panel.fields.confidence.setFocus()
    panel.fields.confidence.selectAll()
    user.type("0.3")
    user.press("Return")  # which ends the typing, and accepts nothing
    assert len(proposed(user)) == 4
    assert user.view.progress("a").text == "4 proposed"

    assert panel.note.text() == "Not shown: 1 detection of unknown classes."
    user.push(panel.map_button)
    user.dialog.table.choose("wolf", NEW_CLASS)
    user.dialog.table.choose("cat", "dog")
    user.push(user.dialog.save_button)
    assert {label for label, _ in proposed(user)} == {"dog"}
    user.press("D")
    assert [user.study.classes[label].name for label, _ in proposed(user)] == ["wolf"]
    assert not panel.note.isVisible()

    user.press("N", "Right")
    user.workspace.apply(Change("mark blind", put=(setting("blind", True),)))
    assert proposed(user) == []
    assert not panel.isVisible()
    assert user.view.progress("a").text == "not marked"


def test_proposals_add_to_imported_boxes_and_a_deleted_one_stays_away(launch, make_project):
    there = [box((22, 20, 62, 60), "imported", origin="imported"), Finished("a", "imported")]
    user = start(launch, make_project([*images(), *there], [RUN]))
    assert proposed(user) == [("cat", FAR), ("cat", THIRD)]
    user.press("H", "Return")
    assert len(proposed(user)) == 2
    user.press("Return")
    assert user.study.annotators == ["imported"]
    assert len(box_truth(user.study, "a").boxes) == 3
    user.click(150, 130)
    user.press("Del")
    assert proposed(user) == []
    assert len(box_truth(user.study, "a").boxes) == 2


@pytest.mark.slow
def test_a_pack_made_in_the_window_opens_with_its_pre_labels(
    launch, make_project, tmp_path, monkeypatch
):
    lead = launch(make_project(images(), [RUN]), "lead")
    lead.open_tab("Team")
    panel = lead.window.findChild(PacksPanel)
    panel.recipient.setEditText("ben")
    panel.pre_labels.run.setFocus()
    lead.press("Down")
    panel.pre_labels.confidence.setValue(0.75)
    monkeypatch.setattr(QFileDialog, "getExistingDirectory", lambda *_: str(tmp_path / "out"))
    panel.make_button.click()
    lead.settle()
    lead.dialog.close()
    lead.quit()
    ben = launch(open_pack(next((tmp_path / "out").iterdir())).folder)
    assert proposed(ben) == [("cat", NEAR), ("cat", FAR)]
    ben.press("Return")
    accepted = own_boxes(ben.study, "a", "ben")
    assert [BoxState.of(one).corners for one in accepted] == [NEAR, FAR]
    assert {one.proposed_by for one in accepted} == {RUN.id}
