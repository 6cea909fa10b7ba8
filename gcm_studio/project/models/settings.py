"""Whether this user wants the pretrained models, and the folder that holds their own copies."""

import os
from pathlib import Path

import msgspec

from gcm_studio.errors import StudioError
from gcm_studio.locations import app_data

MODELS_VARIABLE = "GCM_STUDIO_MODELS"
"""`off`, `on`, or a folder of models. It takes the place of the saved settings."""


class ModelSettings(msgspec.Struct, frozen=True):
    enabled: bool = True
    folder: str = ""  # empty for the hub


def model_settings() -> ModelSettings:
    if value := os.environ.get(MODELS_VARIABLE, "").strip():
        if value.lower() in ("off", "0", "no", "false"):
            return ModelSettings(enabled=False)
        return ModelSettings(folder="" if value.lower() in ("on", "1", "yes", "true") else value)
    try:
        return msgspec.json.decode(_file().read_bytes(), type=ModelSettings)
    except (OSError, msgspec.DecodeError):
        return ModelSettings()


def save_model_settings(settings: ModelSettings) -> None:
    try:
        _file().parent.mkdir(parents=True, exist_ok=True)
        _file().write_bytes(msgspec.json.encode(settings))
    except OSError as error:
        raise StudioError(f"Cannot save {_file()}: {error.strerror}.") from error


def _file() -> Path:
    return app_data() / "models.json"
