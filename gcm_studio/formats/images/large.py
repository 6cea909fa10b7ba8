"""Decoding and reducing an image so large that a second copy of it matters."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from PIL.Image import Image

LARGE_PIXELS = 40_000_000
_BAND_PIXELS = 500_000
# How Pillow keeps each mode in memory: the type, and values a pixel.
_LAYOUTS = {
    "L": ("u1", 1),
    "RGB": ("u1", 4),
    "RGBA": ("u1", 4),
    "I;16": ("<u2", 1),
    "I;16B": (">u2", 1),
}


def is_large(width: int, height: int) -> bool:
    return width * height > LARGE_PIXELS


def bands(height: int, width: int) -> list[slice]:
    """Rows to work on at once, so that temporary arrays stay small."""
    step = max(1, _BAND_PIXELS // width)
    return [slice(top, min(top + step, height)) for top in range(0, height, step)]


def decode_in_place(image: "Image") -> NDArray[Any] | None:
    """The pixels of a file that is open and not yet loaded. The image is of no use afterwards.

    `np.asarray(image)` holds three copies at its peak. None, for a mode that needs converting.
    """
    from PIL import Image

    if image.mode not in _LAYOUTS:
        return None
    (width, height), mode = image.size, image.mode
    dtype, values = _LAYOUTS[mode]
    flat = np.zeros(height * width * values, dtype)
    # What `Image.frombuffer` does, but for RGB too. A decoder fills the image that it finds.
    core = Image.core  # type: ignore[attr-defined]
    image.im = target = core.map_buffer(flat, image.size, "raw", 0, (mode, 0, 1))
    image.load()
    if image.im is not target:  # the decoder made an image of its own
        return None
    del target
    image.close()
    if mode == "RGB":
        for rows in bands(height, width):
            start, end = rows.start * width, rows.stop * width
            padded = flat[4 * start : 4 * end].reshape(-1, 4).T.copy()
            for channel in range(3):
                flat[3 * start + channel : 3 * end : 3] = padded[channel]
        values = 3
    # No view of it is left, so the memory past the last pixel can be given back.
    flat.resize((height, width, values) if values > 1 else (height, width), refcheck=False)
    if not flat.dtype.isnative:
        return flat.byteswap(inplace=True).view(flat.dtype.newbyteorder("="))
    return flat


def shrunk(pixels: NDArray[Any], width: int, height: int) -> NDArray[Any]:
    """Each pixel is the mean of those that it covers. Colour must have 8 bits a channel."""
    from PIL import Image

    result = np.empty((height, width, *pixels.shape[2:]), pixels.dtype)
    full_height, full_width = pixels.shape[:2]
    for rows in bands(height, full_width * full_height // height):
        top, bottom = (row * full_height / height for row in (rows.start, rows.stop))
        band = Image.fromarray(pixels[int(top) : int(bottom) + 1])
        box = (0, top - int(top), full_width, bottom - int(top))
        result[rows] = band.resize((width, rows.stop - rows.start), Image.Resampling.BOX, box)
    return result
