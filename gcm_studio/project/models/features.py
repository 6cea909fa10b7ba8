"""Feature grids of items' images, from DINOv2 or built in, through the cache."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.model.study import Study
from gcm_studio.project.images.cache import cached, content_key
from gcm_studio.project.images.loading import cache_kind, image_path, image_window
from gcm_studio.project.images.working_copies import working_image
from gcm_studio.project.models.catalogue import FEATURES
from gcm_studio.project.models.files import weights_key
from gcm_studio.project.models.running import run_model
from gcm_studio.vision.features import FeatureExtractor, FeatureGrid, in_whole_cells

SIDE = 448


class DinoFeatures:
    """DINOv2's patch tokens. `grid` raises ModelError."""

    cell = 14
    pretrained = True

    @property
    def name(self) -> str:
        return f"{weights_key(FEATURES)} 1"

    def grid(self, pixels: NDArray[Any], side: int) -> FeatureGrid:
        vectors = run_model(FEATURES, "features", in_whole_cells(pixels, side, self.cell))
        return FeatureGrid(vectors.astype(np.float32), pixels.shape[1], pixels.shape[0])


def item_features(
    study: Study, item: str, extractor: FeatureExtractor, side: int = SIDE
) -> FeatureGrid:
    """Of an item's image, in the pixels that `load_image` gives. Raises StudioError."""

    def compute() -> NDArray[np.float16]:
        pixels = working_image(study, item, side).pixels
        return extractor.grid(pixels, side).vectors.astype(np.float16)

    kind = cache_kind(study, item, f"features {extractor.name} {side}")
    vectors = cached(image_path(study, item), kind, compute)
    return FeatureGrid(vectors.astype(np.float32), *image_window(study, item).size)


def pixel_features(
    study: Study, item: str, extractor: FeatureExtractor, pixels: NDArray[Any], side: int = SIDE
) -> FeatureGrid:
    """Of a crop or other copy of an item's image, in the pixels of that. Raises StudioError."""
    vectors = cached(
        image_path(study, item),
        f"features {extractor.name} {side} {content_key(pixels)}",
        lambda: extractor.grid(pixels, side).vectors.astype(np.float16),
    )
    return FeatureGrid(vectors.astype(np.float32), pixels.shape[1], pixels.shape[0])
