"""Runs a pretrained model in the worker process that they all share."""

import atexit
from typing import Any

from gcm_studio.project.models.availability import why_not_ready
from gcm_studio.project.models.catalogue import Model, ModelError
from gcm_studio.project.models.files import model_folder
from gcm_studio.vision.pretrained.worker import WorkerProcess

NETWORKS = "gcm_studio.vision.pretrained.networks"

worker = WorkerProcess()
atexit.register(worker.close)


def run_model(model: Model, function: str, *arguments: Any, urgent: bool = False) -> Any:
    """Call a function of its network's module, with its folder first. Raises ModelError."""
    if reason := why_not_ready(model):
        raise ModelError(reason)
    name, folder = f"{NETWORKS}.{model.network}:{function}", model_folder(model)
    try:
        return worker.call(name, folder, *arguments, urgent=urgent)
    except ModelError as error:
        failure = f"cannot be loaded from {folder}" if function == "load" else "failed"
        raise ModelError(f"{model.title} {failure}: {str(error).rstrip('.')}.") from error
