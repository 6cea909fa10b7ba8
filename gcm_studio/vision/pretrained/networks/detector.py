"""Any object detector that transformers can load."""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from PIL import Image
from transformers import (
    CONFIG_MAPPING,
    MODEL_FOR_OBJECT_DETECTION_MAPPING,
    AutoImageProcessor,
)

from gcm_studio.errors import StudioError
from gcm_studio.vision.pretrained.networks.loading import SAFELY, device, loaded, network
from gcm_studio.vision.pretrained.networks.timm_resnet import native_settings, native_weights


@dataclass(frozen=True)
class _LoadedDetector:
    model: Any
    processor: Any


def _load(folder: Path) -> _LoadedDetector:
    settings = json.loads((folder / "config.json").read_bytes())
    kind = settings.get("model_type")
    if kind not in CONFIG_MAPPING:
        raise StudioError("transformers does not know its kind, and a model's own code is not run")
    if CONFIG_MAPPING[kind] not in MODEL_FOR_OBJECT_DETECTION_MAPPING:
        raise StudioError(f"it is a {kind} model, not an object detector")
    if not (folder / "preprocessor_config.json").is_file():
        raise StudioError("there is no preprocessor_config.json")
    architecture = MODEL_FOR_OBJECT_DETECTION_MAPPING[CONFIG_MAPPING[kind]]
    if native := native_settings(settings):
        config = CONFIG_MAPPING[kind].from_dict(native)
        model = network(architecture, None, config=config, state_dict=native_weights(folder))
    else:
        model = network(architecture, folder)
    return _LoadedDetector(model, AutoImageProcessor.from_pretrained(folder, **SAFELY))


def load(folder: Path) -> dict[int, str]:
    """The name of each class number."""
    names = loaded(_load, folder).model.config.id2label
    return {int(number): str(name) for number, name in names.items()}


def detections(folder: Path, pixels: NDArray[np.uint8]) -> NDArray[np.float32]:
    """Rows of xmin, ymin, xmax, ymax as fractions of the image, then score and class number."""
    detector = loaded(_load, folder)
    inputs = detector.processor(images=Image.fromarray(pixels).convert("RGB"), return_tensors="pt")
    with torch.inference_mode():
        outputs = detector.model(**inputs.to(device()))
        (found,) = detector.processor.post_process_object_detection(outputs, threshold=0.0)
    columns = [found[name].float().cpu().numpy() for name in ("boxes", "scores", "labels")]
    return np.column_stack(columns)
