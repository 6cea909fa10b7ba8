import pytest

from gcm_studio.project.models import availability, running
from gcm_studio.project.models.availability import ModelState, Prepared, prepare, state
from gcm_studio.project.models.catalogue import DETR, ModelError, detector_model
from gcm_studio.project.models.files import model_folder, weights_key
from gcm_studio.project.models.settings import MODELS_VARIABLE, ModelSettings, save_model_settings
from tests.support.stand_in_hub import SMALL, StandInHub, write_model


@pytest.fixture
def hub(monkeypatch, tmp_path):
    return StandInHub(monkeypatch, tmp_path / "hub")


def test_a_model_is_downloaded_once_and_only_if_that_is_allowed(hub):
    assert "has not been downloaded" in prepare([SMALL], download=False).remark
    assert prepare([SMALL], wanted=False) == Prepared(usable=False)
    assert (hub.downloads, state(SMALL)) == ([], ModelState.NOT_DOWNLOADED)
    assert prepare([SMALL]) == prepare([SMALL]) == Prepared(usable=True)
    assert (hub.downloads, state(SMALL)) == ([SMALL.name], ModelState.READY)


def test_without_the_extra_the_remark_says_how_to_install_it(hub, monkeypatch):
    monkeypatch.setattr(availability, "has_extra", lambda: False)
    prepared = prepare([SMALL])
    assert (prepared.usable, hub.downloads) == (False, [])
    assert availability.install_command() in prepared.remark


def test_a_failed_download_or_load_leaves_the_built_in_method(hub, monkeypatch):
    hub.fault = "No network."
    assert prepare([SMALL]) == Prepared(False, "No network. The built-in method is used instead.")

    def fail(*_, **__):
        raise ModelError("OSError: a library is missing")

    hub.fault = ""
    monkeypatch.setattr(running.worker, "call", fail)
    assert "cannot be loaded" in prepare([SMALL]).remark


def test_damaged_weights_are_refused_or_downloaded_again(hub):
    write_model(model_folder(SMALL), b"wei")
    assert "is damaged" in prepare([SMALL], download=False).remark
    assert prepare([SMALL]).usable
    assert hub.downloads == [SMALL.name]


def test_the_variable_outranks_the_saved_settings(hub, monkeypatch):
    save_model_settings(ModelSettings(enabled=False))
    assert (state(SMALL), prepare([SMALL])) == (ModelState.OFF, Prepared(usable=False))
    monkeypatch.setenv(MODELS_VARIABLE, "on")
    assert prepare([SMALL]).usable


@pytest.mark.parametrize(
    "place",
    [
        "dinov2-small",
        "facebook/dinov2-small",
        f"models--facebook--dinov2-small/snapshots/{SMALL.revision}",
    ],
)
def test_a_folder_of_the_user_takes_the_place_of_the_hub(hub, tmp_path, place):
    of_the_hub = weights_key(SMALL)
    save_model_settings(ModelSettings(folder=str(tmp_path / "own")))
    assert "there is no config.json" in prepare([SMALL]).remark
    folder = write_model(tmp_path / "own" / place, b"fine-tuned")
    assert (prepare([SMALL]).usable, model_folder(SMALL), hub.downloads) == (True, folder, [])
    first = weights_key(SMALL)
    write_model(folder, b"tuned once more")
    assert len({of_the_hub, first, weights_key(SMALL)}) == 3


def test_pickled_weights_do_not_count(hub, tmp_path):
    folder = write_model(tmp_path / "old")
    (folder / "model.safetensors").rename(folder / "pytorch_model.bin")
    assert "there is no model.safetensors" in prepare([detector_model(folder)]).remark


def test_a_detector_is_named_as_people_paste_it(tmp_path):
    assert detector_model(" https://huggingface.co/facebook/detr-resnet-50/") == DETR
    assert detector_model(f'"{tmp_path}"').folder == tmp_path
    for wrong in ("", "detr", str(tmp_path / "absent"), tmp_path / "absent"):
        with pytest.raises(ModelError, match="neither a folder nor"):
            detector_model(wrong)
