import threading

import pytest
from PySide6.QtCore import QUrl

from gcm_studio.locations import bundled
from gcm_studio.model.records import Item, Landmark
from gcm_studio.ui.widgets.dialogs import messages
from gcm_studio.ui.widgets.job_bar import JobBar
from tests.ui.boxes.test_boxes import images
from tests.ui.landmarks.test_mark_landmarks import squares


def menus(user):
    return {
        top.text().lstrip("&"): [one.text() for one in top.menu().actions() if one.isVisible()]
        for top in user.window.menuBar().actions()
        if top.isVisible()
    }


def test_menus_hold_what_the_view_answers_in_its_own_words(launch, make_project):
    user = launch()
    assert list(menus(user)) == ["File", "View", "Help"]
    assert user.window.menuBar().font().families() == user.window.font().families()
    user.window.open_project(make_project(images()))
    assert "Accept the proposals, or finish this image" in menus(user)["Edit"]
    assert "Landmark is absent" not in menus(user)["Edit"]
    assert "Next box" in menus(user)["Go"]
    assert not user.window.commands["undo"].isEnabled()
    user.drag((10, 10), (50, 50))
    assert user.window.commands["undo"].isEnabled()


def test_the_list_and_the_menus_say_specimen_or_image_by_the_task(launch, make_project):
    user = launch(make_project([*squares(), *list(images())[3:]]))
    for view, noun, title in (
        ("mark_landmarks", "specimen", "Specimens"),
        ("mark_boxes", "image", "Images"),
    ):
        user.page.show_view(view)
        assert user.page.items.title.text() == title
        assert {f"Next {noun}", f"Previous {noun}", f"Find {noun}"} <= set(menus(user)["Go"])
        assert user.window.commands["next_item"].toolTip().startswith(f"Next {noun} (D")
        user.press("A")
        assert user.page.prompt_bar.remark.text() == f"This is the first {noun}."


def test_a_success_does_not_look_like_a_warning(launch, make_project):
    user = launch(make_project(squares()))
    remark = user.page.prompt_bar.remark
    user.click(10, 0)
    user.press("Ctrl+Z")
    assert remark.property("role") == "good"
    user.press("A")
    assert remark.property("role") == "warning"


@pytest.mark.parametrize("command", ["report", "make_packs", "benchmark"])
def test_a_dialog_asks_before_it_drops_a_job(launch, make_project, monkeypatch, command):
    user, answers, release = launch(make_project(squares())), [True, False], threading.Event()
    monkeypatch.setattr(messages, "confirm", lambda *_: answers.pop())
    user.window.commands[command].trigger()
    job = user.dialog.findChild(JobBar)
    job.run("Waiting…", lambda _: release.wait(20))
    user.press("Esc")
    assert job.running
    user.dialog.close()
    release.set()
    assert (user.dialog, answers) == (None, [])


def test_help_opens_the_index_and_follows_links(launch):
    user = launch()
    user.press("Shift+F1")
    manual = user.dialog
    assert manual.text.toPlainText().startswith("The manual")
    manual.text.setSource(QUrl("team.md"))
    assert manual.text.toPlainText().startswith(manual.contents.currentItem().text())
    assert manual.text.verticalScrollBar().value() == 0
    manual.text.setSource(QUrl("detectors.md#kinds-of-error"))
    heading = manual.text.document().find("The kinds follow")
    assert 0 < manual.text.cursorRect(heading).top() < 100
    user.push(manual.back)
    assert manual.contents.currentItem().text() == "Teams and packs"


def test_the_manual_lists_every_page_and_none_is_too_wide(launch):
    user = launch()
    user.press("Shift+F1")
    manual, seen = user.dialog, set()
    for place in range(manual.contents.count()):
        manual.contents.setCurrentRow(place)
        seen.add(manual.text.source().fileName())
        assert manual.text.document().size().width() <= manual.text.viewport().width(), place
    assert seen == {page.name for page in bundled("docs").glob("*.md")}


def test_a_missing_image_is_named_by_its_plain_path(launch, make_project, tmp_path):
    user = launch(make_project([Item("a", "a", image="../gone.png"), Landmark("L0", "tip")]))
    user.settle()
    assert str(tmp_path / "gone.png") in user.page.canvas.notice.text.text()


def test_a_click_does_nothing_if_the_protocol_editor_stays_shut(launch, make_project):
    user = launch(make_project(squares(landmarks=0)))
    user.workspace.view_requested.disconnect()
    user.click(10, 0)
    assert not user.study.landmarks


def test_an_empty_project_offers_import_until_it_has_items(launch, make_project):
    user = launch(make_project([]))
    user.push(user.page.invitation.go)
    assert user.dialog.windowTitle() == "Import"
    user.press("Esc")
    user.window.project.add_import(list(images()), [])
    assert user.page.canvas.isVisible()
    assert not user.page.invitation.isVisible()
