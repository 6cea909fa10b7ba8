"""The models extra, the hub's cache and downloads, for tests that run with or without them."""

import hashlib
import sys
from dataclasses import replace
from types import SimpleNamespace

from gcm_studio.project.models import availability, running
from gcm_studio.project.models.catalogue import FEATURES, ModelError
from gcm_studio.project.models.files import model_folder
from gcm_studio.project.models.settings import MODELS_VARIABLE

WEIGHTS = b"weights"
SMALL = replace(FEATURES, sha256=hashlib.sha256(WEIGHTS).hexdigest())


def write_model(folder, weights=WEIGHTS):
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "config.json").write_text("{}")
    (folder / "model.safetensors").write_bytes(weights)
    return folder


class StandInHub:
    def __init__(self, monkeypatch, folder):
        self.downloads, self.fault = [], ""
        constants = SimpleNamespace(HF_HUB_CACHE=str(folder))
        monkeypatch.delenv(MODELS_VARIABLE)
        monkeypatch.setitem(sys.modules, "huggingface_hub", SimpleNamespace(constants=constants))
        monkeypatch.setattr(availability, "has_extra", lambda: True)
        monkeypatch.setattr(availability, "_download", self._download)
        monkeypatch.setattr(running.worker, "call", lambda *_, **__: "CPU")

    def _download(self, model, progress, *, afresh):
        self.downloads.append(model.name)
        if self.fault:
            raise ModelError(self.fault)
        write_model(model_folder(model))
