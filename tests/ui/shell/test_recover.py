from gcm_studio.model.change import Change
from gcm_studio.model.records import Item
from gcm_studio.ui.shell import window as window_module
from gcm_studio.ui.shell.recover_dialog import RecoverDialog


def test_edits_made_after_a_rename_are_announced_on_closing_and_offered_on_opening(
    launch, make_project, monkeypatch
):
    folder = make_project([Item("a", "first")])
    user, questions = launch(folder), []
    window = user.window
    monkeypatch.setattr(window_module, "confirm", lambda _, text, __: not questions.append(text))
    renamed = folder.rename(folder.with_name("renamed.gcm"))
    window.project.apply(Change("rename", (Item("a", "second"),)))
    window.close_project()
    assert "on this computer only" in questions[0]

    def offer():
        (dialog,) = [one for one in window.findChildren(RecoverDialog) if one.isVisible()]
        return dialog

    window.open_project(renamed)
    assert "1 edit by ann" in offer().text.text()
    offer().later.click()
    assert user.page.header.saved.text() == "Edits to recover"
    window.commands["recover"].trigger()
    offer().leave_out.click()
    assert user.page.header.saved.text() == "Saved"
    assert window.project.study.items["a"].name == "first"
    window.commands["recover"].trigger()
    offer().add.click()
    assert window.project.study.items["a"].name == "second"
    assert not user.page.banner.isVisible()
