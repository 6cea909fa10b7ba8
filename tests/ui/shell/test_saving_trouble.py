from gcm_studio.model.change import Change
from gcm_studio.model.records import Item
from gcm_studio.storage import backlog


def test_the_banner_holds_still_through_an_outage_and_goes_with_it(
    launch, make_project, qtbot, monkeypatch
):
    folder = make_project([Item("a", "first")])
    user = launch(folder)
    project, banner = user.window.project, user.page.banner
    away = folder.rename(folder.with_name("away"))
    project.apply(Change("rename", (Item("a", "second"),)))
    qtbot.waitUntil(lambda: "drive is not connected" in banner.text.text())
    with monkeypatch.context() as patch:
        patch.setattr(type(project.store), "save_state", backlog.SAVING)
        project.apply(Change("rename", (Item("a", "third"),)))
        assert "safe on this computer" in banner.text.text()
    project.refresh()
    assert "cannot be reached" in banner.text.text()
    away.rename(folder)
    project.store.flush()
    project.refresh()
    assert not banner.isVisible()
