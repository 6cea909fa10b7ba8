"""DINOv2: a feature vector for each patch of an image."""

from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import Dinov2Model

from gcm_studio.vision.pretrained.networks.loading import loaded, network, normalised


def _load(folder: Path) -> Any:
    return network(Dinov2Model, folder)


def load(folder: Path) -> None:
    loaded(_load, folder)


def features(folder: Path, pixels: NDArray[np.uint8]) -> NDArray[np.float16]:
    """(rows, columns, channels), of an RGB image that is a whole number of patches each way."""
    model = loaded(_load, folder)
    rows, columns = (length // model.config.patch_size for length in pixels.shape[:2])
    with torch.inference_mode():
        tokens = model(pixel_values=normalised(pixels)).last_hidden_state[0, -rows * columns :]
    return np.asarray(tokens.reshape(rows, columns, -1).cpu().numpy(), np.float16)
