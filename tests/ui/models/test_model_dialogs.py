import pytest
from PySide6.QtWidgets import QWidget

from gcm_studio.project.models import availability
from gcm_studio.project.models.settings import ModelSettings, model_settings
from gcm_studio.ui.models.download_prompt import DownloadPrompt, ensure_models
from gcm_studio.ui.models.models_dialog import ModelsDialog
from tests.support.stand_in_hub import SMALL, StandInHub, write_model


@pytest.fixture
def hub(monkeypatch, tmp_path):
    return StandInHub(monkeypatch, tmp_path / "hub")


@pytest.fixture
def window(qtbot):
    widget = QWidget()
    qtbot.addWidget(widget)
    return widget


def test_a_refusal_downloads_nothing_and_holds_until_the_user_asks(hub, window, monkeypatch):
    asked = []
    monkeypatch.setattr(DownloadPrompt, "exec", lambda prompt: asked.append(prompt))
    assert not ensure_models(window, [SMALL])
    assert not ensure_models(window, [SMALL])
    assert len(asked) == 1
    assert not ensure_models(window, [SMALL], ask_again=True)
    assert (len(asked), hub.downloads) == (2, [])


def test_a_failed_download_is_explained_and_can_be_tried_again(hub, window, qtbot):
    prompt, hub.fault = DownloadPrompt(window, [SMALL]), "No network."
    prompt.open()
    with qtbot.waitSignal(prompt.job.failed):
        prompt.download_button.click()
    assert (prompt.fault.text(), prompt.fault.isVisible()) == ("No network.", True)
    hub.fault = ""
    with qtbot.waitSignal(prompt.accepted):
        prompt.download_button.click()
    assert ensure_models(window, [SMALL])


def test_without_the_extra_only_an_explicit_request_shows_the_command(hub, window, monkeypatch):
    shown = []
    monkeypatch.setattr(availability, "has_extra", lambda: False)
    monkeypatch.setattr(ModelsDialog, "exec", lambda dialog: shown.append(dialog))
    assert (ensure_models(window, [SMALL]), shown) == (False, [])
    assert not ensure_models(window, [SMALL], ask_again=True)
    assert shown[0].command.isVisibleTo(shown[0])
    assert not shown[0].download_button.isEnabled()


def test_the_dialog_keeps_a_folder_and_turns_the_models_off(hub, window, qtbot, tmp_path):
    dialog = ModelsDialog(window, [SMALL])
    dialog.change(folder=str(tmp_path))
    assert dialog.states[SMALL].text() == "Not in the folder"
    write_model(tmp_path / "dinov2-small")
    with qtbot.waitSignal(dialog.job.done):
        dialog.download_button.click()
    assert (dialog.states[SMALL].text(), hub.downloads) == ("Ready", [])
    dialog.enabled.click()
    assert model_settings() == ModelSettings(enabled=False, folder=str(tmp_path))
    assert dialog.states[SMALL].text() == "Turned off"
