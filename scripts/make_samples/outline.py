"""From a few knots to a finely sampled outline on which every knot's place is known exactly."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from scipy.interpolate import CubicSpline

from gcm_studio.geometry.arrays import Floats, Ints
from gcm_studio.geometry.curve import Curve

DECIMALS = 2
_SIZE = 800.0  # pixels across the longer side, before each shape's own scale
_SPACING = 5.0  # pixels between vertices
_MARGIN = 40.0


@dataclass(frozen=True)
class Knot:
    """A point that means the same on every shape of a family. Families count y upward."""

    x: float
    y: float
    name: str = ""  # a named knot is a landmark
    corner: bool = False


@dataclass(frozen=True)
class LandmarkNote:
    instruction: str
    vagueness: float = 0.1  # a careful annotator's SD along the outline, in % of its length


@dataclass(frozen=True)
class Family:
    folder: str
    item: str  # what one specimen is called
    title: str
    description: str
    count: int
    closed: bool
    draw: Callable[[np.random.Generator], list[Knot]]
    landmarks: Mapping[str, LandmarkNote]  # in the order in which they are marked
    tilt: float = 5.0  # SD of a shape's rotation, in degrees
    scale: float = 0.06  # SD of its size
    preview_grid: tuple[int, int] = (2, 2)  # columns, rows
    annotators: int = 0  # with none, the exact truth stands in for marks


@dataclass(frozen=True)
class Specimen:
    """An outline in pixels, with y downward."""

    name: str
    curve: Curve
    knots: Ints  # the vertex of each knot, in the family's order
    landmarks: Mapping[str, int]  # the vertex of each landmark


def moved(knots: Sequence[Knot], move: Callable[[float, float], tuple[float, float]]) -> list[Knot]:
    places = (move(knot.x, knot.y) for knot in knots)
    return [replace(knot, x=x, y=y) for knot, (x, y) in zip(knots, places, strict=True)]


def vary(rng: np.random.Generator, mean: float, sd: float) -> float:
    """A normal draw, held within two SDs so that no shape is a monster."""
    return mean + sd * float(np.clip(rng.normal(), -2.0, 2.0))


def make_specimen(family: Family, name: str, rng: np.random.Generator) -> Specimen:
    knots = family.draw(rng)
    points = _posed(np.array([(knot.x, knot.y) for knot in knots]), family, rng)
    pieces = _pieces(points, [knot.corner for knot in knots], closed=family.closed)
    vertices = np.vstack(pieces if family.closed else [*pieces, points[-1:]])
    index = np.cumsum([0, *map(len, pieces)])[: len(knots)]
    if family.closed:
        # A traced outline starts anywhere and runs either way.
        order = np.roll(np.arange(len(vertices)), rng.integers(len(vertices)))
        order = order[::-1] if rng.random() < 0.35 else order
        vertices, index = vertices[order], np.argsort(order)[index]
    vertices = (vertices - vertices.min(axis=0) + _MARGIN).round(DECIMALS)
    named = {knot.name: int(vertex) for knot, vertex in zip(knots, index, strict=True)}
    landmarks = {landmark: named[landmark] for landmark in family.landmarks}
    return Specimen(name, Curve(vertices, closed=family.closed), index, landmarks)


def _posed(points: Floats, family: Family, rng: np.random.Generator) -> Floats:
    angle = np.radians(vary(rng, 0.0, family.tilt))
    turn = np.array([[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]])
    scale = vary(rng, 1.0, family.scale) * _SIZE / np.ptp(points, axis=0).max()
    posed: Floats = points @ turn * scale * np.array([1.0, -1.0])
    return posed


def _pieces(points: Floats, corners: list[bool], *, closed: bool) -> list[Floats]:
    """The vertices from each knot up to the next. Splines break at corners and at the first."""
    path = np.vstack([points, points[:1]]) if closed else points
    breaks = sorted({0, len(path) - 1, *np.flatnonzero(corners).tolist()})
    pieces = []
    for first, last in pairwise(breaks):
        run = path[first : last + 1]
        # Centripetal spacing keeps the spline from looping where knots crowd.
        steps = np.sqrt(np.hypot(*np.diff(run, axis=0).T))
        times = np.concatenate([[0.0], np.cumsum(steps)])
        spline = CubicSpline(times, run, bc_type="natural")
        for start, end in pairwise(times):
            fine = Curve(spline(np.linspace(start, end, 40)), closed=False)
            count = max(1, round(fine.length / _SPACING))
            pieces.append(fine.at(np.arange(count) / count))
    return pieces
