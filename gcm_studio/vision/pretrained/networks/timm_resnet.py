"""Loads a DETR whose ResNet was saved by timm into transformers' own, which is the same network.

That spares users timm, and a torchvision that must match their torch.
"""

import re
from pathlib import Path
from typing import Any

from safetensors.torch import load_file

_DEPTHS = {
    "resnet18": [2, 2, 2, 2],
    "resnet34": [3, 4, 6, 3],
    "resnet50": [3, 4, 6, 3],
    "resnet101": [3, 4, 23, 3],
    "resnet152": [3, 8, 36, 3],
}
_FAMILY = ("detr", "conditional_detr", "deformable_detr", "table-transformer")
_OLD_SETTINGS = ("backbone", "backbone_kwargs", "use_timm_backbone", "use_pretrained_backbone")
_KEY = re.compile(
    r"(.*\bbackbone\..*?model\.)(?:layer(\d)\.(\d+)\.)?(conv|bn|downsample\.)(\d)(\.\w+)"
)


def native_settings(settings: dict[str, Any]) -> dict[str, Any] | None:
    """config.json with transformers' ResNet in place of timm's, or None if it has no such one."""
    backbone = settings.get("backbone_config") or {"model_type": "timm_backbone"}
    name = backbone.get("backbone") or settings.get("backbone")
    if (
        settings.get("model_type") not in _FAMILY
        or backbone.get("model_type") != "timm_backbone"
        or name not in _DEPTHS
        or settings.get("dilation")
    ):
        return None
    basic = name in ("resnet18", "resnet34")
    stages = [1, 2, 3, 4]
    if settings["model_type"] == "deformable_detr":
        stages = [2, 3, 4] if settings.get("num_feature_levels", 4) > 1 else [4]
    resnet = {
        "model_type": "resnet",
        "depths": _DEPTHS[name],
        "layer_type": "basic" if basic else "bottleneck",
        "hidden_sizes": [width * (1 if basic else 4) for width in (64, 128, 256, 512)],
        "out_indices": stages,
    }
    kept = {key: value for key, value in settings.items() if key not in _OLD_SETTINGS}
    return {**kept, "backbone_config": resnet}


def native_weights(folder: Path) -> dict[str, Any]:
    files = sorted(folder.glob("model*.safetensors"))
    return {_renamed(key): value for file in files for key, value in load_file(file).items()}


def _renamed(key: str) -> str:
    if not (match := _KEY.fullmatch(key)):
        return key
    start, stage, block, kind, number, end = match.groups()
    convolves = kind == "conv" or (kind == "downsample." and number == "0")
    part = "convolution" if convolves else "normalization"
    if stage is None:
        return f"{start}embedder.embedder.{part}{end}"
    layer = "shortcut" if kind == "downsample." else f"layer.{int(number) - 1}"
    return f"{start}encoder.stages.{int(stage) - 1}.layers.{block}.{layer}.{part}{end}"
