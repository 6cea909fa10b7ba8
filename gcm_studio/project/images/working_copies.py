"""Items' images at the size that a computation needs, and the items that span a set by them."""

import threading
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.errors import StudioError
from gcm_studio.formats.images.reading import image_size, read_draft
from gcm_studio.model.item_image import ItemImage, PixelFrame
from gcm_studio.model.study import Study
from gcm_studio.project.images.cache import cached
from gcm_studio.project.images.loading import cache_kind, image_path, image_window, load_image
from gcm_studio.project.images.pool import in_parallel
from gcm_studio.tasks import Progress, no_progress

_WORKING_COPY, _APPEARANCE = "working copy 1", "appearance 1"  # see `cached`
_LARGE = 2  # times the working side: a smaller image is decoded about as fast as its copy is read
_THUMBNAIL = 128  # pixels
_large_decodes = threading.Semaphore(4)  # at once, so that many cores need no more memory


def working_image(study: Study, item: str, side: int) -> ItemImage:
    """In 8 bits, grey or RGB, and at most `side` pixels each way. Raises StudioError."""
    path, window = image_path(study, item), image_window(study, item)
    region = study.regions.get(item)
    if max(image_size(path) if region else window.size) >= _LARGE * side:
        kind = cache_kind(study, item, f"{_WORKING_COPY} {side}")
        pixels = cached(path, kind, partial(_decoded_in_turn, study, item, side))
    else:
        pixels = _decoded(study, item, side)
    stretch = window.frame.stretch * window.size / pixels.shape[1::-1]
    frame = PixelFrame(stretch, window.frame.origin)
    return ItemImage(pixels, frame, region.corners if region else None)


def spanning_items(
    study: Study, count: int, chosen: Sequence[str] = (), progress: Progress = no_progress
) -> list[str]:
    """Items that span the set by appearance: `chosen` ones first. Unreadable ones are left out."""
    from gcm_studio.vision.appearance import spanning_images

    among = list(chosen if len(chosen) > count else study.items)
    vectors = dict(in_parallel(partial(_appearance, study), among, progress))
    readable = {item: vector for item in among if (vector := vectors[item]) is not None}
    if not readable:
        raise StudioError("None of the images can be read. Relink them first.")
    items, first = list(readable), set(chosen if len(chosen) <= count else ())
    rows = [row for row, item in enumerate(items) if item in first]
    table = np.array(list(readable.values()))
    return [items[row] for row in spanning_images(table, min(count, len(items)), rows)]


def _appearance(study: Study, item: str) -> NDArray[Any] | None:
    from gcm_studio.vision.appearance import appearance

    try:
        path, kind = image_path(study, item), cache_kind(study, item, _APPEARANCE)
        return cached(path, kind, lambda: appearance(_decoded_in_turn(study, item, _THUMBNAIL)))
    except StudioError:
        return None


def _decoded(study: Study, item: str, side: int) -> NDArray[Any]:
    from gcm_studio.vision.pyramid import reduced

    if item in study.regions:
        return reduced(load_image(study, item).pixels, side)
    return reduced(read_draft(image_path(study, item), side), side)


def _decoded_in_turn(study: Study, item: str, side: int) -> NDArray[Any]:
    with _large_decodes:
        return _decoded(study, item, side)
