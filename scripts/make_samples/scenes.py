"""Images of fruit on a table, drawn pixel by pixel so that every true box is exact."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from gcm_studio.geometry.arrays import Floats

WIDTH, HEIGHT = 720, 480
_Y, _X = np.mgrid[:HEIGHT, :WIDTH] + 0.5
_LIGHT = np.array([-0.42, -0.5, 0.76])

Colour = tuple[float, float, float]


@dataclass(frozen=True)
class Kind:
    name: str
    colour: Colour
    blush: Colour  # the colour that some specimens shade into
    radius: float
    elongation: float
    gloss: float


KINDS = (
    Kind("apple", (0.80, 0.13, 0.14), (0.90, 0.55, 0.20), 45.0, 1.03, 0.5),
    Kind("orange", (0.98, 0.54, 0.08), (0.98, 0.66, 0.12), 47.0, 1.0, 0.22),
    Kind("lemon", (0.98, 0.85, 0.18), (0.74, 0.80, 0.20), 32.0, 1.3, 0.25),
    Kind("lime", (0.38, 0.66, 0.16), (0.68, 0.78, 0.20), 27.0, 1.15, 0.3),
    Kind("plum", (0.36, 0.15, 0.44), (0.58, 0.14, 0.30), 25.0, 1.12, 0.45),
)
_TABLES = ((0.80, 0.69, 0.56), (0.72, 0.80, 0.84), (0.88, 0.86, 0.82), (0.56, 0.65, 0.69))


@dataclass(frozen=True)
class Fruit:
    """The box is round what can be seen of it."""

    label: str
    corners: Floats
    visible: float  # the share that is neither covered nor outside the image


@dataclass(frozen=True)
class Scene:
    pixels: NDArray[np.uint8]
    fruit: list[Fruit]


def _noise(rng: np.random.Generator, blur: float | tuple[float, float]) -> Floats:
    field: Floats = ndimage.gaussian_filter(rng.normal(size=(HEIGHT, WIDTH)), blur)
    return field / float(field.std())


def _paint(canvas: Floats, colour: Floats | Colour, cover: Floats) -> None:
    where = cover > 0.002
    fill = np.broadcast_to(colour, canvas.shape)[where]
    canvas[where] += (fill - canvas[where]) * cover[where][:, None]


def _shadow(canvas: Floats, cover: Floats, height: float) -> None:
    cast = np.roll(np.pad(cover, 40), (int(height), int(0.8 * height)), axis=(0, 1))
    canvas *= 1.0 - 0.4 * ndimage.gaussian_filter(cast[40:-40, 40:-40], 0.7 * height)[..., None]


def _frame(centre: Floats, angle: float) -> tuple[Floats, Floats]:
    x, y = _X - centre[0], _Y - centre[1]
    return x * np.cos(angle) + y * np.sin(angle), y * np.cos(angle) - x * np.sin(angle)


def _table(rng: np.random.Generator) -> Floats:
    plank = _Y + rng.uniform(0, 110)
    brightness = rng.normal(1.0, 0.025, 8)[(plank // 110).astype(int)]
    grain = 0.018 * _noise(rng, (1.0, 45.0)) - 0.25 * np.exp(-((plank % 110 - 1.5) ** 2) / 2.5)
    canvas: Floats = (brightness + grain)[..., None] * _TABLES[rng.integers(len(_TABLES))]
    centre, radius = rng.uniform((230, 190), (490, 290)), rng.uniform(165, 205)
    distance = np.hypot(*_frame(centre, 0.0))
    plate = np.clip(radius - distance, 0.0, 1.0)
    _shadow(canvas, plate, 8.0)
    well = np.exp(-(((distance - 0.72 * radius) / 9.0) ** 2))
    glaze = 0.95 + well * (0.05 * (_X - centre[0] + _Y - centre[1]) / radius - 0.04)
    _paint(canvas, glaze[..., None] * (1.0, 0.995, 0.98), plate)
    _paint(canvas, (0.30, 0.45, 0.64), np.clip(2.0 - np.abs(distance - radius + 11), 0.0, 1.0))
    return canvas


def _leaf(canvas: Floats, rng: np.random.Generator, centre: Floats) -> Floats:
    """Leaves are no class: they hide fruit, and look like limes to a careless detector."""
    along, across = _frame(centre, rng.uniform(0, np.pi))
    length = rng.uniform(34, 52)
    across = across + 5.0 * (along / length) ** 2
    cover: Floats = np.clip(0.4 * length * (1 - (along / length) ** 2) - np.abs(across), 0.0, 1.0)
    veins = np.exp(-(across**2) / 1.2) + 0.35 * np.cos((along - np.abs(across)) / 3.6) ** 20
    brightness = rng.uniform(0.85, 1.15) + 0.1 * np.tanh(across) + 0.35 * veins
    _shadow(canvas, cover, 4.0)
    _paint(canvas, brightness[..., None] * (0.22, 0.47, 0.19), cover)
    return cover


def _fruit(
    canvas: Floats, rng: np.random.Generator, kind: Kind, centre: Floats, radius: float
) -> Floats:
    angle = rng.uniform(0, 2 * np.pi)
    along, across = _frame(centre, angle)
    bearing = np.arctan2(across, along / kind.elongation)
    rim = 1.0 + 0.012 * np.cos(3 * bearing + angle)
    if kind.name in ("lemon", "lime"):
        rim += (0.14 if kind.name == "lemon" else 0.06) * np.cos(bearing) ** 40
    if kind.name == "apple":
        rim += 0.014 * np.cos(5 * bearing)
    reach = np.hypot(along / kind.elongation, across) / (radius * rim)
    cover: Floats = np.clip((1.0 - reach) * radius + 0.5, 0.0, 1.0)

    x, y = _frame(centre, 0.0)
    outward = np.minimum(reach, 1.0) / np.maximum(np.hypot(x, y), 1e-6)
    facing = (x * _LIGHT[0] + y * _LIGHT[1]) * outward
    facing += np.sqrt(np.clip(1.0 - reach**2, 0.0, 1.0)) * _LIGHT[2]
    facing = np.clip(facing + 0.05 * (0.5 - kind.gloss) * _noise(rng, 0.8), 0.0, 1.0)
    blush = np.clip(rng.uniform(-0.3, 0.55) + 0.4 * across / radius, 0.0, 1.0)[..., None]
    skin = (1.0 - blush) * kind.colour + blush * kind.blush
    if kind.name == "plum":
        skin *= 1.0 - 0.4 * np.exp(-((across - 0.3 * radius * (1 - reach**2)) ** 2) / 2)[..., None]
    if kind.name == "apple":
        skin *= 1.0 - 0.6 * np.exp(-((along - 10) ** 2 + across**2) / 70)[..., None]
    lit = skin * (0.55 + 0.5 * facing)[..., None] + (kind.gloss * facing**36)[..., None]
    _shadow(canvas, cover, 0.22 * radius)
    _paint(canvas, lit, cover)
    if kind.name == "apple":
        stalk = np.hypot(along - np.clip(along, 10, 27), across - 0.015 * (along - 10) ** 2)
        _paint(canvas, (0.30, 0.19, 0.09), np.clip(2.4 - stalk, 0.0, 1.0))
    if kind.name == "orange":
        calyx = 4.0 + np.cos(5 * np.arctan2(across, along - 16)) - np.hypot(along - 16, across)
        _paint(canvas, (0.40, 0.46, 0.14), np.clip(calyx, 0.0, 1.0))
    return cover


def _places(rng: np.random.Generator, radii: list[float]) -> list[Floats]:
    """About half of the fruit leans on another; some is cut by the image's edge."""
    places: list[Floats] = []
    while len(places) < len(radii):
        radius = radii[len(places)]
        place = rng.uniform((15, 15), (WIDTH - 15, HEIGHT - 15))
        if places and rng.random() < 0.55:
            other, angle = int(rng.integers(len(places))), rng.uniform(0, 2 * np.pi)
            gap = rng.uniform(0.5, 1.1) * (radius + radii[other])
            place = places[other] + gap * np.array([np.cos(angle), np.sin(angle)])
        inside = 5 < place[0] < WIDTH - 5 and 5 < place[1] < HEIGHT - 5
        taken = zip(places, radii, strict=False)
        if inside and all(np.hypot(*(place - p)) >= 0.5 * (radius + r) for p, r in taken):
            places.append(place)
    return places


def make_scene(rng: np.random.Generator) -> Scene:
    canvas = _table(rng)
    kinds = [KINDS[k] for k in rng.integers(len(KINDS), size=rng.integers(6, 12))]
    radii = [kind.radius * rng.uniform(0.82, 1.18) for kind in kinds]
    for _ in range(rng.integers(1, 4)):
        _leaf(canvas, rng, rng.uniform((0, 0), (WIDTH, HEIGHT)))
    places = _places(rng, radii)
    owner = np.full((HEIGHT, WIDTH), -1)
    for number, (kind, place, radius) in enumerate(zip(kinds, places, radii, strict=True)):
        owner[_fruit(canvas, rng, kind, place, radius) > 0.5] = number
    owner[_leaf(canvas, rng, places[0] + rng.normal(0, 30, 2)) > 0.5] = -1

    fruit = []
    for number, (kind, radius) in enumerate(zip(kinds, radii, strict=True)):
        rows, columns = np.nonzero(owner == number)
        if len(rows):
            corners = np.array([columns.min(), rows.min(), columns.max() + 1, rows.max() + 1.0])
            whole = np.pi * radius**2 * kind.elongation
            fruit.append(Fruit(kind.name, corners, min(1.0, len(rows) / whole)))
    falloff = ((_X - rng.uniform(0, WIDTH)) ** 2 + (_Y - 100) ** 2) / WIDTH**2
    canvas *= (rng.uniform(0.94, 1.05) - 0.16 * falloff)[..., None]
    return Scene((np.clip(canvas, 0.0, 1.0) * 255).round().astype(np.uint8), fruit)
