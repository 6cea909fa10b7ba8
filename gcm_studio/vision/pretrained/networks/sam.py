"""SAM 2: an image's embedding, and masks from that and a prompt."""

import math
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from transformers import Sam2Model

from gcm_studio.vision.pretrained.networks.loading import device, loaded, network, normalised
from gcm_studio.vision.pyramid import Singles

_LEVELS = ((32, 256, 256), (64, 128, 128), (256, 64, 64))  # of an embedding
_LARGEST_LOGIT = 32.0  # that it was trained to take back as a prompt


def _load(folder: Path) -> Any:
    return network(Sam2Model, folder)


def load(folder: Path) -> None:
    loaded(_load, folder)


def embedding(folder: Path, pixels: NDArray[np.uint8]) -> NDArray[np.float16]:
    """Of an RGB image of 1024 by 1024 pixels: its levels, one after the other."""
    with torch.inference_mode():
        levels = loaded(_load, folder).get_image_embeddings(normalised(pixels))
        return np.asarray(torch.cat([level.half().flatten() for level in levels]).cpu().numpy())


def masks(
    folder: Path,
    values: NDArray[np.float16],
    points: Singles,
    labels: NDArray[np.int32],
    previous: Singles | None,
    several: bool,
) -> tuple[Singles, Singles]:
    """Logits (k, 256, 256) and their expected IoU. Labels 2 and 3 mark the corners of a box."""

    def tensor(array: NDArray[Any]) -> Any:
        return torch.tensor(array[None, None], device=device())

    model = loaded(_load, folder)
    with torch.inference_mode():
        parts = tensor(values).flatten().float().split([math.prod(shape) for shape in _LEVELS])
        earlier = None if previous is None else previous.clip(-_LARGEST_LOGIT, _LARGEST_LOGIT)
        answer = model(
            image_embeddings=[p.view(1, *shape) for p, shape in zip(parts, _LEVELS, strict=True)],
            input_points=tensor(points),
            input_labels=tensor(labels),
            input_masks=None if earlier is None else tensor(earlier),
            multimask_output=several,
        )
    return answer.pred_masks[0, 0].cpu().numpy(), answer.iou_scores[0, 0].cpu().numpy()
