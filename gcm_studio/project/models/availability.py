"""Whether the pretrained models can be used, and the download that makes them so."""

import sys
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum
from importlib.util import find_spec
from pathlib import Path

from gcm_studio.locations import bundled
from gcm_studio.project.models.catalogue import Model, ModelError
from gcm_studio.project.models.files import (
    is_damaged,
    missing_file,
    model_folder,
    own_folder,
    unfinished_files,
)
from gcm_studio.project.models.settings import model_settings
from gcm_studio.tasks import Progress, no_progress, part_of
from gcm_studio.vision.pretrained.worker import WorkerProcess

_LIBRARIES = ("torch", "transformers", "huggingface_hub")


class ModelState(Enum):
    OFF = "Turned off"
    NO_EXTRA = "Not installed"
    NOT_DOWNLOADED = "Not downloaded"  # or not in the user's folder
    READY = "Ready"


@dataclass(frozen=True)
class Prepared:
    usable: bool
    remark: str = ""  # why not, unless the user chose so


def has_extra() -> bool:
    return all(name in sys.modules or find_spec(name) for name in _LIBRARIES)


def install_command() -> str:
    """What a user types to add the extra to this installation."""
    script = bundled("scripts") / "run.py"
    python = sys.executable.replace("pythonw", "python")
    program = f'"{python}"' if " " in python else python
    if script.is_file() and Path(sys.prefix).resolve() == script.parents[1] / ".venv":
        return f'{program} "{script}" --with-models'
    return f'{program} -m pip install "gcm-studio[models]"'


def state(model: Model) -> ModelState:
    """It is quick, and needs neither torch nor the network."""
    if not model_settings().enabled:
        return ModelState.OFF
    if not has_extra():
        return ModelState.NO_EXTRA
    return ModelState.NOT_DOWNLOADED if missing_file(model_folder(model)) else ModelState.READY


def ready(*models: Model) -> bool:
    return all(state(model) is ModelState.READY for model in models)


def why_not_ready(model: Model) -> str:
    """A sentence, or nothing if it is ready."""
    match state(model):
        case ModelState.OFF:
            return "The pretrained models are turned off."
        case ModelState.NO_EXTRA:
            return f"The pretrained models are not installed (to add them: {install_command()})."
        case ModelState.NOT_DOWNLOADED if folder := own_folder(model):
            return f"{model.title} is not in {folder}: there is no {missing_file(folder)}."
        case ModelState.NOT_DOWNLOADED:
            return f"{model.title} has not been downloaded."
    return ""


def fetch(models: Sequence[Model], progress: Progress = no_progress) -> None:
    """Download those that are missing or damaged. Raises ModelError."""
    for done, model in enumerate(models):
        if state(model) in (ModelState.OFF, ModelState.NO_EXTRA) or own_folder(model):
            continue
        present = ready(model)
        if not present or is_damaged(model):
            share = part_of(progress, done / len(models), (done + 1) / len(models))
            _download(model, share, afresh=present)


def check_files(model: Model) -> None:
    """Raises ModelError unless they are all there, and whole."""
    if reason := why_not_ready(model):
        raise ModelError(reason)
    if is_damaged(model):
        raise ModelError(
            f"The download of {model.title} is damaged. "
            "To repair it, press Check in File > Pretrained models."
        )


def load(models: Sequence[Model], progress: Progress = no_progress, download: bool = True) -> str:
    """Download and load them, and name the device that they run on. Raises ModelError."""
    from gcm_studio.project.models.running import NETWORKS, run_model, worker

    if download:
        fetch(models, progress)
    for model in models:
        check_files(model)
    for model in models:
        run_model(model, "load")
    return str(worker.call(f"{NETWORKS}.loading:device_name"))


def prepare(
    models: Sequence[Model],
    wanted: bool = True,
    progress: Progress = no_progress,
    download: bool = True,
) -> Prepared:
    """Download and load them. If that fails, show the remark and run the built-in method."""
    if not wanted or not model_settings().enabled:
        return Prepared(usable=False)
    try:
        load(models, progress, download)
    except ModelError as error:
        return Prepared(False, f"{error} The built-in method is used instead.")
    return Prepared(usable=True)


def _download(model: Model, progress: Progress, *, afresh: bool) -> None:
    # A process of its own can be ended at once, whatever the network is doing.
    process, of_others = WorkerProcess(online=True), unfinished_files(model)
    try:
        function = "gcm_studio.vision.pretrained.hub:download"
        process.call(function, model.name, model.revision, afresh, progress=progress)
    except ModelError as error:
        cause = str(error).rstrip(".")
        raise ModelError(f"{model.name} could not be downloaded: {cause}.") from error
    finally:
        process.close()
        for file in unfinished_files(model) - of_others:  # the client never resumes one
            with suppress(OSError):
                file.unlink()
