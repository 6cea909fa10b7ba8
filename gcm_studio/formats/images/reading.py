"""Image files, always upright: sizes and pixels are those after EXIF rotation."""

import math
import re
import sys
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any
from weakref import WeakValueDictionary

import numpy as np
from numpy.typing import NDArray

from gcm_studio.errors import InputError
from gcm_studio.formats.images.large import decode_in_place, is_large, shrunk
from gcm_studio.formats.limits import IMAGE_SIDE, MEGAPIXELS
from gcm_studio.geometry.masks import is_class_mask

if TYPE_CHECKING:
    from PIL.Image import Image
    from PIL.ImageFile import ImageFile

_MOST_PIXELS = MEGAPIXELS.most * 10**6
_TOO_LARGE = f"the limit is {MEGAPIXELS}, and {IMAGE_SIDE}"
_DEEP_COLOUR = re.compile(r"(RGB[AX]?;16)([BLN])")
_DECODERS = ("JPEG", "PNG", "TIFF", "BMP", "WEBP", "GIF")
_ORIENTATION_TAG = 0x0112
_SIDEWAYS = (5, 6, 7, 8)

_large_turn = threading.Lock()
# Large images by file, for as long as something else holds them.
_large_in_use: WeakValueDictionary[object, NDArray[Any]] = WeakValueDictionary()


def image_size(path: Path) -> tuple[int, int]:
    """Width and height, from the header alone. Like the others, it raises InputError."""
    with _opened(path) as image:
        width, height = image.size
        return (height, width) if _orientation(image) in _SIDEWAYS else (width, height)


def is_upright(path: Path) -> bool:
    """Whether the file stores its pixels as they are shown, with no EXIF rotation or flip."""
    with _opened(path) as image:
        tagged = image.getexif().get(_ORIENTATION_TAG) if image.format == "TIFF" else None
        return (tagged or _orientation(image)) not in range(2, 9)


def read_image(path: Path) -> NDArray[Any]:
    """Grey (height, width) at the file's depth, or uint8 RGB or RGBA (height, width, 3 or 4)."""
    with _opened(path) as image:
        return _decoded(path, image)


def read_draft(path: Path, side: int) -> NDArray[Any]:
    """As `read_image`, but a large JPEG is decoded smaller, to no less than `side` pixels long."""
    from PIL.Image import Resampling

    with _opened(path) as image:
        share = side / max(image.size)
        least = (math.ceil(image.width * share), math.ceil(image.height * share))
        drafted = image.draft(None, least) if share <= 0.5 else None
        exact: Image = image
        if drafted and drafted[1][2:] != image.size:  # its last pixels reach past the image's edge
            exact = image.resize(least, Resampling.BICUBIC, drafted[1])
        return _upright(_pixels(exact), _orientation(image))


def read_full_depth(path: Path) -> NDArray[Any]:
    """As `read_image`, but colour of 16 bits a channel comes as uint16."""
    with _opened(path) as image:
        # Pillow keeps the high byte. Told the opposite byte order, it keeps the low one.
        swapped = _other_bytes(image)
        if not swapped:
            return _decoded(path, image)
        pixels = np.asarray(image).astype(np.uint16) << 8
    with _opened(path) as image:
        image.tile = swapped
        return _upright(pixels | np.asarray(image), _orientation(image))


def read_thumbnail(path: Path, side: int) -> NDArray[np.uint8]:
    """As `read_image`, but at most `side` pixels each way, and deep images stretched to 8 bits."""
    from PIL import Image

    with _opened(path) as image:
        image.draft(None, (side, side))  # a JPEG then decodes at a fraction of its size
        # A 12-bit camera's high bytes alone would be nearly black.
        pixels = read_full_depth(path)[..., :3] if _other_bytes(image) else _decoded(path, image)
        if pixels.dtype != np.uint8:
            step = max(1, max(pixels.shape) // (2 * side))
            pixels = stretched(pixels[::step, ::step])
        pixels = lifted(pixels)
        height, width = pixels.shape[:2]
        if is_large(width, height):
            factor = max(1, max(width, height) // (2 * side))
            pixels = shrunk(pixels, -(-width // factor), -(-height // factor))
        small = Image.fromarray(pixels)
        small.thumbnail((side, side))
        return np.asarray(small)


def lifted(pixels: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Pixels for drawing: a mask of class numbers, such as 0 and 1, is brightened to show.

    >>> lifted(np.array([[0, 1]], np.uint8)).tolist()
    [[0, 255]]
    """
    return pixels * np.uint8(255 // int(pixels.max())) if is_class_mask(pixels) else pixels


@contextmanager
def _opened(path: Path) -> Iterator["ImageFile"]:
    from PIL import Image, UnidentifiedImageError

    # Of damaged tags, which Pillow then skips. `catch_warnings` is not safe among threads.
    warnings.filterwarnings("ignore", category=UserWarning, module=r"PIL\.")
    if Image.MAX_IMAGE_PIXELS:  # or Pillow would warn of sizes that are within the limit
        Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, _MOST_PIXELS)
    try:
        with Path(path).open("rb") as file, Image.open(file, formats=_DECODERS) as image:
            width, height = image.size
            if width * height > _MOST_PIXELS or max(width, height) > IMAGE_SIDE.most:
                size = f"{width:,} × {height:,}"
                raise InputError(f"the image is too large, at {size}: {_TOO_LARGE}", file=path)
            yield image
    except (Image.DecompressionBombError, Image.DecompressionBombWarning) as error:
        raise InputError(f"the image is too large: {_TOO_LARGE}", file=path) from error
    except MemoryError as error:
        raise InputError("there is not enough memory for the image", file=path) from error
    except UnidentifiedImageError as error:
        raise InputError("it is not an image, or it is damaged", file=path) from error
    except InputError:
        raise
    except Exception as error:  # Pillow has no one class for a damaged file
        cause = getattr(error, "strerror", None) or str(error) or "it is damaged"
        raise InputError(f"the image cannot be read: {cause}", file=path) from error


def _other_bytes(image: "ImageFile") -> list[Any]:
    """The tiles of a 16-bit colour image with their byte order reversed; of any other, none."""
    tiles = []
    for tile in image.tile:
        raw, *rest = tile.args if isinstance(tile.args, tuple) else (tile.args,)
        if not (found := _DEEP_COLOUR.fullmatch(str(raw))):
            return []
        order = sys.byteorder[0].upper() if found[2] == "N" else found[2]
        other = found[1] + ("L" if order == "B" else "B")
        tiles.append(tile._replace(args=(other, *rest) if rest else other))
    return tiles


def _orientation(image: "Image") -> int:
    # Pillow rotates a TIFF itself, and would decode a whole PNG to look for a late EXIF block.
    if image.format == "TIFF" or "exif" not in image.info:
        return 1
    orientation = image.getexif().get(_ORIENTATION_TAG)
    return orientation if isinstance(orientation, int) else 1


def _decoded(path: Path, image: "Image") -> NDArray[Any]:
    """Upright. All who ask for a large image share one array, which cannot be written to."""
    if not is_large(*image.size):
        return _upright(_pixels(image), _orientation(image))
    status = Path(path).stat()
    key = (path, status.st_size, status.st_mtime_ns, image.size)
    with _large_turn:
        if (pixels := _large_in_use.get(key)) is None:
            orientation = _orientation(image)
            turned_by_pillow = image.format == "TIFF" and not is_upright(path)
            pixels = None if turned_by_pillow else decode_in_place(image)
            pixels = _upright(_pixels(image) if pixels is None else pixels, orientation)
            pixels.flags.writeable = False
            _large_in_use[key] = pixels
        return pixels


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


def stretched(pixels: NDArray[Any]) -> NDArray[np.uint8]:
    values = np.where(np.isfinite(pixels), pixels, 0).astype(np.float64)
    shares = (values - values.min()) / (np.ptp(values) or 1.0)
    return np.asarray(np.rint(255 * shares), dtype=np.uint8)
