"""Loads networks from folders, onto the GPU if there is one."""

from collections.abc import Callable
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray

from gcm_studio.errors import StudioError
from gcm_studio.vision.pretrained.serving import checkpoint, importing

SAFELY = {"local_files_only": True, "trust_remote_code": False}

_MEAN = np.array([0.485, 0.456, 0.406], np.float32)  # of ImageNet
_DEVIATION = np.array([0.229, 0.224, 0.225], np.float32)
_KEPT_NETWORKS = 4

transformers.logging.set_verbosity_error()
torch.nn.modules.module.register_module_forward_pre_hook(lambda _layer, _input: checkpoint())


@cache
def device() -> Any:
    if torch.cuda.is_available():
        return torch.device("cuda")
    return torch.device("mps" if torch.backends.mps.is_available() else "cpu")


def device_name() -> str:
    return {"cuda": "GPU (CUDA)", "mps": "GPU (Metal)"}.get(device().type, "CPU")


def loaded(load: Callable[[Path], Any], folder: Path) -> Any:
    """What `load` gives, which is kept until a file in the folder changes."""
    stamp = tuple(file.stat().st_mtime_ns for file in sorted(folder.glob("*.safetensors")))
    with importing:
        return _loaded(load, folder, stamp)


@lru_cache(_KEPT_NETWORKS)
def _loaded(load: Callable[[Path], Any], folder: Path, _stamp: tuple[int, ...]) -> Any:
    return load(folder)


def network(kind: Any, folder: Path | None, **options: Any) -> Any:
    """A transformers class with the weights in `folder`, ready to run."""
    model, report = kind.from_pretrained(
        folder,
        use_safetensors=True,
        dtype=torch.float32,
        output_loading_info=True,
        **SAFELY,
        **options,
    )
    # transformers would fill them with random numbers.
    if missing := [key for key in report["missing_keys"] if "num_batches_tracked" not in key]:
        raise StudioError(f"{len(missing)} of its weights are missing, such as {min(missing)}")
    return model.to(device()).eval()


def normalised(pixels: NDArray[np.uint8]) -> Any:
    """An RGB image as a batch of one."""
    values = (pixels.astype(np.float32) / 255 - _MEAN) / _DEVIATION
    return torch.from_numpy(values).permute(2, 0, 1)[None].contiguous().to(device())
