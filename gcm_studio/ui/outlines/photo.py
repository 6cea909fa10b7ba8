"""A specimen's image, ready for the tools that find edges in it."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from gcm_studio.formats.images.reading import read_image
from gcm_studio.model.records import Item
from gcm_studio.project.outlines.frame import PixelFrame
from gcm_studio.vision.outlines.thresholding import Channel, Foreground, Threshold


@dataclass(frozen=True, eq=False)
class Photo:
    pixels: NDArray[Any]
    shades: Foreground
    frame: PixelFrame


def read_photo(path: Path, item: Item, channel: Channel) -> Photo:
    import skimage.graph  # noqa: F401  (here, so that the first trace does not wait for it)

    pixels = read_image(path)
    shades = Foreground.of(pixels, channel)
    shades.level(Threshold())  # cached, off the window's thread
    return Photo(pixels, shades, PixelFrame.of(item, pixels.shape))
