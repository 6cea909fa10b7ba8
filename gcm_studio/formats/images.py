"""Image files, always upright: sizes and pixels are those after EXIF rotation."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from gcm_studio.errors import InputError

if TYPE_CHECKING:
    from PIL.Image import Image

IMAGE_SUFFIXES = frozenset({".jpg", ".jpeg", ".png", ".tif", ".tiff", ".bmp", ".webp", ".gif"})

_DECODERS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF")
_ORIENTATION_TAG = 0x0112
_SIDEWAYS = (5, 6, 7, 8)


def image_size(path: Path) -> tuple[int, int]:
    """Width and height, from the header alone. Like the others, it raises InputError."""
    with _opened(path) as image:
        width, height = image.size
        return (height, width) if _orientation(image) in _SIDEWAYS else (width, height)


def read_image(path: Path) -> NDArray[Any]:
    """Grey (height, width) at the file's depth, or uint8 RGB or RGBA (height, width, 3 or 4)."""
    with _opened(path) as image:
        return _upright(_pixels(image), _orientation(image))


def read_thumbnail(path: Path, side: int) -> NDArray[np.uint8]:
    """As `read_image`, but at most `side` pixels each way, and deep grey stretched to 8 bits."""
    from PIL import Image

    with _opened(path) as image:
        image.draft(None, (side, side))  # a JPEG then decodes at a fraction of its size
        pixels = _pixels(image)
        if pixels.dtype != np.uint8:
            step = max(1, max(pixels.shape) // (2 * side))
            pixels = _stretched(pixels[::step, ::step])
        small = Image.fromarray(pixels)
        small.thumbnail((side, side))
        return _upright(np.asarray(small), _orientation(image))


@contextmanager
def _opened(path: Path) -> Iterator["Image"]:
    from PIL import Image, UnidentifiedImageError

    try:
        with Path(path).open("rb") as file, Image.open(file, formats=_DECODERS) as image:
            yield image
    except Image.DecompressionBombError as error:
        raise InputError("the image is over the limit of 178 megapixels", file=path) from error
    except UnidentifiedImageError as error:
        raise InputError("it is not an image, or it is damaged", file=path) from error
    except (OSError, ValueError, SyntaxError, EOFError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"the image cannot be read: {cause}", file=path) from error


def _orientation(image: "Image") -> int:
    # Pillow turns a TIFF itself, and would decode a whole PNG to look for a late EXIF block.
    if image.format == "TIFF" or "exif" not in image.info:
        return 1
    orientation = image.getexif().get(_ORIENTATION_TAG)
    return orientation if isinstance(orientation, int) else 1


def _pixels(image: "Image") -> NDArray[Any]:
    if image.mode == "1":
        image = image.convert("L")
    elif image.mode not in ("L", "RGB", "RGBA", "F") and not image.mode.startswith("I"):
        image = image.convert("RGBA" if image.has_transparency_data else "RGB")
    pixels = np.asarray(image)
    return pixels.astype(pixels.dtype.newbyteorder("="), copy=False)


def _upright(pixels: NDArray[Any], orientation: int) -> NDArray[Any]:
    if orientation in _SIDEWAYS:
        pixels = pixels.swapaxes(0, 1)
    if orientation in (2, 3, 6, 7):
        pixels = pixels[:, ::-1]
    if orientation in (3, 4, 7, 8):
        pixels = pixels[::-1]
    return np.ascontiguousarray(pixels)


def _stretched(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    values = np.nan_to_num(pixels.astype(np.float64), posinf=0.0, neginf=0.0)
    shares = (values - values.min()) / (np.ptp(values) or 1.0)
    return np.asarray(np.rint(255 * shares), dtype=np.uint8)
