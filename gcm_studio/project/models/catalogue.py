"""The pretrained models that the program knows, each pinned to a revision."""

import re
from dataclasses import dataclass
from pathlib import Path

from gcm_studio.text import quoted
from gcm_studio.vision.pretrained.worker import ModelError

__all__ = ["DETR", "FEATURES", "MASKS", "Model", "ModelError", "detector_model"]

_HUB_NAME = re.compile(r"(?:https://huggingface\.co/)?(\w[\w.-]*/\w[\w.-]*)(?:@([\w.-]+))?/?")


@dataclass(frozen=True)
class Model:
    name: str  # on the hub, or the path of `folder`
    title: str
    network: str  # the module of `vision.pretrained.networks` that runs it
    revision: str | None = None
    megabytes: int | None = None
    sha256: str | None = None  # of its weights
    folder: Path | None = None  # if the user named one


FEATURES = Model(
    "facebook/dinov2-small",
    "DINOv2",
    "dino",
    "ed25f3a31f01632728cabb09d1542f84ab7b0056",
    88,
    "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
)
MASKS = Model(
    "facebook/sam2.1-hiera-tiny",
    "SAM 2.1",
    "sam",
    "de431c4043854a71d8101e17995dfe596bf101a5",
    156,
    "48c14467e5cf9e51870511feb72c89688e82dd74523142c0538b663e193ac2a7",
)
DETR = Model(
    "facebook/detr-resnet-50",
    "DETR",
    "detector",
    "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b",
    167,
    "830f5e2eeaada8c8c8281779dcc8ab12833972eb8514ed0a35be6c1d4420ad81",
)


def detector_model(name_or_folder: str | Path) -> Model:
    """From a folder, or a name on the hub with an optional @revision. Raises ModelError.

    >>> detector_model("someone/birds@v2").revision
    'v2'
    """
    text = str(name_or_folder).strip().strip('"')
    try:
        folder = Path(text).expanduser().resolve(strict=True) if text else None
    except (OSError, RuntimeError, ValueError):
        folder = None
    if folder and folder.is_dir():
        return Model(str(folder), folder.name, "detector", folder=folder)
    if folder or isinstance(name_or_folder, Path) or not (match := _HUB_NAME.fullmatch(text)):
        raise ModelError(
            f"{quoted(text)} is neither a folder nor a model's name such as {DETR.name}."
        )
    name, revision = match.groups()
    if name == DETR.name and revision in (None, DETR.revision):
        return DETR
    return Model(name, name.partition("/")[2], "detector", revision)
