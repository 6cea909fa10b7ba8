"""Where a model's files are: in a folder of the user's, or in the cache of the Hugging Face hub."""

import hashlib
import json
from functools import cache
from pathlib import Path

from gcm_studio.project.models.catalogue import Model
from gcm_studio.project.models.settings import model_settings

_WEIGHTS = "model.safetensors"


def own_folder(model: Model) -> Path | None:
    """The user's folder for it. With one, nothing is downloaded, even if it is missing there."""
    if model.folder or not (chosen := model_settings().folder):
        return model.folder
    top = Path(chosen).expanduser().absolute()
    places = (top / model.name.partition("/")[2], top / model.name, _snapshot(top, model))
    return next((place for place in places if place.is_dir()), places[0])


def model_folder(model: Model) -> Path:
    """It may not exist yet."""
    return own_folder(model) or _snapshot(hub_cache(), model)


def hub_cache() -> Path:
    from huggingface_hub import constants

    return Path(constants.HF_HUB_CACHE)


def missing_file(folder: Path) -> str | None:
    """The first of the files of a model that is not there."""
    try:
        index = json.loads((folder / f"{_WEIGHTS}.index.json").read_bytes())
        weights = sorted(set(index["weight_map"].values()))
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        weights = [_WEIGHTS]
    return next((name for name in ("config.json", *weights) if not (folder / name).is_file()), None)


def is_damaged(model: Model) -> bool:
    """Whether a download is not what its pinned revision holds. It reads the weights, once."""
    if model.sha256 is None or own_folder(model):
        return False
    folder = model_folder(model)
    try:
        json.loads((folder / "config.json").read_bytes())
        status = (folder / _WEIGHTS).stat()
        return _digest(folder / _WEIGHTS, status.st_size, status.st_mtime_ns) != model.sha256
    except (OSError, ValueError):
        return True


def unfinished_files(model: Model) -> set[Path]:
    """The files that the hub's client is writing, or was when it was stopped."""
    return set(_repository(hub_cache(), model).glob("blobs/*.incomplete"))


def weights_key(model: Model) -> str:
    """Names its weights in the cache of results."""
    if (folder := own_folder(model)) is None:
        return f"{model.name}@{model.revision if model.sha256 else model_folder(model).name}"
    files = [file.stat() for file in sorted(folder.glob("*.safetensors")) if file.is_file()]
    return f"{folder} {[(status.st_size, status.st_mtime_ns) for status in files]}"


def _repository(hub: Path, model: Model) -> Path:
    return hub / f"models--{model.name.replace('/', '--')}"


def _snapshot(hub: Path, model: Model) -> Path:
    repository = _repository(hub, model)
    revision = model.revision or "main"
    if (reference := repository / "refs" / revision).is_file():
        revision = reference.read_text(encoding="ascii", errors="replace").strip()
    return repository / "snapshots" / revision


@cache
def _digest(file: Path, _size: int, _changed: int) -> str:
    with file.open("rb") as content:
        return hashlib.file_digest(content, "sha256").hexdigest()
