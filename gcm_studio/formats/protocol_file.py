"""A protocol as one JSON file, with its guide image and seeds inside. Landmarks go by name."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import msgspec
import numpy as np
from msgspec import Meta, Struct
from numpy.typing import NDArray

from gcm_studio.errors import InputError
from gcm_studio.formats import limits
from gcm_studio.formats.parsing.json_text import decode_json
from gcm_studio.formats.parsing.numbers import LARGEST
from gcm_studio.formats.source import Source
from gcm_studio.model.name_matching import IMAGE_SUFFIXES

if TYPE_CHECKING:
    from PIL.Image import Image

SUFFIX = ".gcmprotocol"
VERSION = 1
MOST_EXAMPLES = 8  # that can be added to one class

_Name = Annotated[str, Meta(min_length=1)]
_Coordinate = Annotated[float, Meta(ge=-LARGEST, le=LARGEST)]
_Point = tuple[_Coordinate, _Coordinate]
_Length = Annotated[float, Meta(gt=0, le=LARGEST)]
_JPEG_QUALITY = 95


class SavedLandmark(Struct):
    name: _Name
    instruction: str = ""
    curve: str = ""
    pair: str = ""
    guide: _Point | None = None


class SavedCurve(Struct):
    name: _Name
    closed: bool
    vertices: list[_Point]


class SavedMeasurement(Struct):
    name: _Name
    type: _Name
    of: list[_Name]  # landmarks, a curve or other measurements


class SavedProtocolCurve(Struct):
    name: _Name
    points: Annotated[int, Meta(ge=1)]
    closed: bool = False
    start: str = ""
    end: str = ""
    instruction: str = ""
    guide: Annotated[list[_Point], Meta(max_length=limits.SEMILANDMARKS.most)] = []


class SavedGuide(Struct):
    name: _Name
    curves: list[SavedCurve] = []
    y_up: bool = False
    image_suffix: str = ""
    image: bytes = b""


class SavedSeed(Struct):
    """A marked image, and no model of it, so that any later method can learn from it."""

    name: _Name
    image: bytes  # JPEG
    points: list[_Point | None]  # for each landmark, in that image's pixels, with y down
    pixel_size: _Length = 1.0  # in the coordinates of the specimen that it was
    scale: _Length | None = None  # millimetres a unit of those


class SavedExample(Struct):
    image: Annotated[bytes, Meta(max_length=limits.MEGABYTE)]  # JPEG
    box: tuple[_Coordinate, ...] = ()  # its four edges, in that image's pixels


class SavedClassGuide(Struct):
    name: _Name
    instruction: str = ""
    examples: list[SavedExample] = []


class _ProtocolVersion(Struct):
    gcm_studio_protocol: int


class SavedProtocol(_ProtocolVersion):
    landmarks: list[SavedLandmark] = []
    classes: list[_Name] = []
    guide: SavedGuide | None = None
    seeds: list[SavedSeed] = []
    curves: list[SavedProtocolCurve] = []
    links: list[tuple[_Name, _Name]] = []  # the wireframe
    measurements: list[SavedMeasurement] = []
    class_guides: list[SavedClassGuide] = []
    classes_locked: bool = False


def encode_protocol(protocol: SavedProtocol) -> bytes:
    return msgspec.json.format(msgspec.json.encode(protocol), indent=1) + b"\n"


def read_protocol(path: Path) -> SavedProtocol:
    """Read and check a saved protocol. Raises InputError."""
    source, title = Source(path), "as a GCM Studio protocol"
    if decode_json(source, _ProtocolVersion, title).gcm_studio_protocol > VERSION:
        raise source.error("it was saved by a newer GCM Studio")
    protocol = decode_json(source, SavedProtocol, title)
    _check_limits(protocol, path)
    pairs = {one.name: one.pair for one in protocol.landmarks}
    if len(pairs) < len(protocol.landmarks) or len(set(protocol.classes)) < len(protocol.classes):
        raise source.error("two of its landmarks, or two of its classes, have the same name")
    for name, partner in pairs.items():
        if partner and (partner == name or pairs.get(partner) != name):
            raise source.error(f"“{name}” is paired with “{partner}”, which does not name it back")
    for first, second in protocol.links:
        if first == second or not pairs.keys() >= {first, second}:
            raise source.error("a link of its wireframe does not join two of its landmarks")
    if len({curve.name for curve in protocol.curves}) < len(protocol.curves):
        raise source.error("two of its curves have the same name")
    for curve in protocol.curves:
        if not pairs.keys() >= {curve.start, curve.end} - {""}:
            raise source.error(f"the curve “{curve.name}” ends at a landmark that it lacks")
    if not {one.name for one in protocol.class_guides} <= set(protocol.classes):
        raise source.error("it has instructions for a class that it lacks")
    if any("\0" in one.instruction for one in protocol.class_guides):
        raise source.error("an instruction holds a NUL character, so it may be damaged")
    guide = protocol.guide
    if guide and guide.image and guide.image_suffix not in IMAGE_SUFFIXES:
        raise source.error("its guide image is not in a known format")
    for seed in protocol.seeds:
        if len(seed.points) != len(protocol.landmarks):
            raise source.error(f"the seed “{seed.name}” does not have an entry for each landmark")
    return protocol


def seed_image(pixels: NDArray[Any]) -> bytes:
    from PIL import Image

    content = io.BytesIO()
    Image.fromarray(pixels).save(content, "JPEG", quality=_JPEG_QUALITY, subsampling=0)
    return content.getvalue()


def seed_pixels(seed: SavedSeed, file: Path | str) -> NDArray[Any]:
    """Grey or RGB, in 8 bits. Raises InputError."""
    with _opened(seed, file) as image:
        pixels = np.asarray(image.convert("L" if image.mode == "L" else "RGB"))
    points = np.array([point for point in seed.points if point]).reshape(-1, 2)
    if (np.abs(points) > 2 * max(pixels.shape)).any():
        raise InputError(f"the seed “{seed.name}” has a point far outside its image", file=file)
    return pixels


@contextmanager
def _opened(seed: SavedSeed, file: Path | str) -> Iterator["Image"]:
    from PIL.JpegImagePlugin import JpegImageFile

    try:
        with JpegImageFile(io.BytesIO(seed.image)) as image:
            yield image
    except (OSError, SyntaxError, ValueError) as error:
        raise InputError(f"the image of the seed “{seed.name}” is damaged", file=file) from error


def _check_limits(protocol: SavedProtocol, path: Path) -> None:
    limits.LANDMARKS.check(len(protocol.landmarks), path)
    limits.CLASSES.check(len(protocol.classes), path)
    limits.SEEDS.check(len(protocol.seeds), path)
    names = [name for one in protocol.landmarks for name in (one.name, one.curve, one.pair)]
    names += [seed.name for seed in protocol.seeds]
    limits.CURVES.check(len(protocol.curves), path)
    limits.SEMILANDMARKS.check(max((one.points for one in protocol.curves), default=0), path)
    names += [curve.name for curve in protocol.curves]
    limits.MEASUREMENTS.check(len(protocol.measurements), path)
    names += [name for one in protocol.measurements for name in (one.name, *one.of)]
    if guide := protocol.guide:
        limits.GUIDE_SIZE.check(len(guide.image) / limits.MEGABYTE, path)
        limits.VERTICES.check(max((len(c.vertices) for c in guide.curves), default=0), path)
        names += [guide.name, *(curve.name for curve in guide.curves)]
    limits.check_names([*names, *protocol.classes], path)
    for seed in protocol.seeds:
        with _opened(seed, path) as image:
            limits.SEED_SIDE.check(max(image.size), path, what=f"“{seed.name}”")
