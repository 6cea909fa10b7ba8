"""Masks from SAM: an image is embedded once, and then each prompt is answered quickly."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from gcm_studio.model.study import Study
from gcm_studio.project.images.cache import cached, content_key
from gcm_studio.project.images.loading import cache_kind, image_path, image_window
from gcm_studio.project.images.working_copies import working_image
from gcm_studio.project.models.catalogue import MASKS
from gcm_studio.project.models.files import weights_key
from gcm_studio.project.models.running import run_model
from gcm_studio.vision.features import resized_rgb
from gcm_studio.vision.pyramid import Singles

_SIDE = 1024  # of the square that SAM stretches an image to
_BOX_LABELS = (2, 3)


@dataclass(frozen=True, eq=False)
class Embedding:
    values: NDArray[np.float16]
    width: int  # of the image, in the pixels that prompts are given in
    height: int


@dataclass(frozen=True, eq=False)
class Masks:
    logits: Singles  # (k, 256, 256), stretched over the whole image; above 0 is inside
    scores: Singles  # (k) the IoU that SAM expects


def item_embedding(study: Study, item: str, urgent: bool = False) -> Embedding:
    """Of an item's image, in the pixels that `load_image` gives. Raises StudioError."""
    path, kind = image_path(study, item), cache_kind(study, item, _kind())
    values = cached(path, kind, lambda: _embedded(working_image(study, item, _SIDE).pixels, urgent))
    return Embedding(values, *image_window(study, item).size)


def pixel_embedding(
    study: Study, item: str, pixels: NDArray[Any], urgent: bool = False
) -> Embedding:
    """Of a crop of an item's image, in the pixels of that. Raises StudioError."""
    kind = f"{_kind()} {content_key(pixels)}"
    values = cached(image_path(study, item), kind, lambda: _embedded(pixels, urgent))
    return Embedding(values, pixels.shape[1], pixels.shape[0])


def predict_masks(
    embedding: Embedding,
    points: ArrayLike = (),
    labels: ArrayLike = (),
    box: ArrayLike | None = None,
    previous: Singles | None = None,
    several: bool = True,
    urgent: bool = False,
) -> Masks:
    """Three masks that the prompt may mean, or the best one. Raises ModelError.

    Args:
        points: (n, 2) as x, y.
        labels: (n) 1 for a point of the object, and 0 for one outside it.
        box: xmin, ymin, xmax, ymax.
        previous: One mask's logits, from an earlier answer that this one refines.
        urgent: A user waits for it, so background work pauses.
    """
    places, kinds = np.reshape(points, (-1, 2)), np.ravel(labels)
    if box is not None:
        places = np.concatenate([np.reshape(box, (2, 2)), places])
        kinds = np.concatenate([_BOX_LABELS, kinds])
    if not 0 < len(places) == len(kinds):
        raise ValueError("A prompt needs a box or points, and a label for each point.")
    # SAM adds half a pixel to each place, as it takes them for indices.
    scaled = places * (_SIDE / embedding.width, _SIDE / embedding.height) - 0.5
    prompt = (scaled.astype(np.float32), kinds.astype(np.int32), previous, several)
    return Masks(*run_model(MASKS, "masks", embedding.values, *prompt, urgent=urgent))


def _kind() -> str:
    return f"embedding {weights_key(MASKS)} 1"


def _embedded(pixels: NDArray[Any], urgent: bool) -> NDArray[np.float16]:
    square = resized_rgb(pixels, _SIDE, _SIDE)
    return np.asarray(run_model(MASKS, "embedding", square, urgent=urgent))
