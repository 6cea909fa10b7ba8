"""A specimen's image, ready for the tools that find edges in it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from gcm_studio.model.item_image import PixelFrame
from gcm_studio.model.records import Item, Region
from gcm_studio.project.images.loading import read_item_image
from gcm_studio.vision.outlines.thresholding import Channel, Foreground, Threshold


@dataclass(frozen=True, eq=False)
class Photo:
    pixels: NDArray[Any]
    shades: Foreground
    frame: PixelFrame


def read_photo(path: Path, item: Item, region: Region | None, channel: Channel) -> Photo:
    import scipy.ndimage  # noqa: F401  (here, so that the first trace does not wait for it)

    image = read_item_image(item, path, region)
    shades = Foreground.of(image.pixels, channel)
    shades.level(Threshold())  # cached, off the window's thread
    return Photo(image.pixels, shades, image.frame)
