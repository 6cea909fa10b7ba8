"""The regions that Label Studio draws on an image, and the box around each, in percent."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import msgspec
from msgspec import Struct

from gcm_studio.formats.boxes.box_list import bounds, rotated_bounds
from gcm_studio.geometry.boxes import Corners

BOXED = ("rectangle", "polygon", "ellipse", "brush")
"""The shapes that give a box."""

OTHER_SHAPES = ("keypoint", "vector", "bitmask", "magicwand", "videorectangle", "other")
"""Shapes that give no box, though they show that the image holds an object."""


class RegionValue(Struct):
    x: float | None = None
    y: float | None = None
    width: float | None = None
    height: float | None = None
    rotation: float | None = None
    radius_x: float | None = msgspec.field(default=None, name="radiusX")
    radius_y: float | None = msgspec.field(default=None, name="radiusY")
    points: list[tuple[float, float]] = []
    rle: list[int] = []
    labels: list[str] = []
    rectanglelabels: list[str] = []
    polygonlabels: list[str] = []
    ellipselabels: list[str] = []
    brushlabels: list[str] = []


class LabelStudioRegion(Struct):
    type: str = ""
    id: str | int | None = None
    parent: str | int | None = msgspec.field(default=None, name="parentID")
    value: RegionValue = msgspec.field(default_factory=RegionValue)
    original_width: float | None = None
    original_height: float | None = None
    score: float | None = None

    @property
    def shape(self) -> str:
        """The kind of region, whether or not it carries its own class. Empty for a class alone."""
        return (self.type or "other").removesuffix("labels")

    @property
    def classes(self) -> list[str]:
        value = self.value
        own = value.rectanglelabels or value.polygonlabels or value.ellipselabels
        return own or value.brushlabels or value.labels


@dataclass(frozen=True)
class PercentBox:
    """A box in percent of its image, before it is rotated clockwise about `pivot`."""

    corners: Corners
    degrees: float = 0.0
    pivot: tuple[float, float] = (0.0, 0.0)
    is_ellipse: bool = False


def percent_box(region: LabelStudioRegion, size: tuple[float, float] | None) -> PercentBox | None:
    """The box of a region, or None if it lacks the numbers for one."""
    value = region.value
    if region.shape == "polygon":
        return PercentBox(bounds(value.points)) if value.points else None
    if region.shape == "brush":
        return _brush_box(value.rle, size) if size else None
    if value.x is None or value.y is None:
        return None
    x, y, degrees = value.x, value.y, (value.rotation or 0) % 360
    if region.shape == "ellipse" and value.radius_x is not None and value.radius_y is not None:
        across, down = value.radius_x, value.radius_y
        around = bounds([(x - across, y - down), (x + across, y + down)])
        return PercentBox(around, degrees, (x, y), is_ellipse=True)
    if value.width is None or value.height is None:
        return None
    # A corner that was dragged past its opposite leaves a negative width or height.
    return PercentBox(bounds([(x, y), (x + value.width, y + value.height)]), degrees, (x, y))


def upright(
    corners: Corners, degrees: float, pivot: tuple[float, float], *, is_ellipse: bool
) -> Corners:
    """The upright box around a rotated box in pixels, or around the ellipse inside it.

    >>> upright((0, 10, 40, 30), 90, (20, 20), is_ellipse=True)
    (10.0, 0.0, 30.0, 40.0)
    """
    if not is_ellipse:
        return rotated_bounds(corners, degrees, about=pivot)
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    radius_x, radius_y = (corners[2] - corners[0]) / 2, (corners[3] - corners[1]) / 2
    across = round(math.hypot(radius_x * cos, radius_y * sin), 9)
    down = round(math.hypot(radius_x * sin, radius_y * cos), 9)
    return (pivot[0] - across, pivot[1] - down, pivot[0] + across, pivot[1] + down)


def _brush_box(rle: Sequence[int], size: tuple[float, float]) -> PercentBox | None:
    width, height = int(size[0]), int(size[1])
    try:
        runs = _painted_runs(bytes(rle), width * height)
    except ValueError:
        return None
    corners = []
    for first, last in runs:
        (top, left), (bottom, right) = divmod(first, width), divmod(last, width)
        if bottom > top:
            left, right = 0, width - 1
        corners += [(left, top), (right + 1, bottom + 1)]
    percents = [(100 * x / width, 100 * y / height) for x, y in corners]
    return PercentBox(bounds(percents)) if percents else None


def _painted_runs(rle: bytes, pixels: int) -> list[tuple[int, int]]:
    """The first and last pixel of each painted run of a mask. Raises ValueError if it is damaged.

    The bits give the count of RGBA values, their width, and four widths for lengths. Each run then
    says whether it repeats one value, which width its length has, its length, and its values.
    """
    bits, place = "".join(f"{byte:08b}" for byte in rle), 0

    def take(count: int) -> int:
        nonlocal place
        place += count
        return int(bits[place - count : place], 2)

    total, word = take(32), take(5) + 1
    length_widths = [take(4) + 1 for _ in range(4)]
    if total != 4 * pixels:
        raise ValueError("the mask is not of its image's size")
    runs, done = [], 0
    while done < total:
        repeats = take(1)
        length = take(length_widths[take(2)]) + 1
        for span in [length] if repeats else [1] * length:
            first, last = done // 4, (done + span) // 4 - 1  # the pixels whose alpha it covers
            if take(word) and first <= last:
                runs.append((first, last))
            done += span
    return runs
