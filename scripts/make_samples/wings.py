"""Synthetic photographs of insect wings on a slide, with exact landmarks where the veins meet."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFilter
from scipy.interpolate import CubicSpline

from gcm_studio.geometry.arrays import Floats
from gcm_studio.geometry.procrustes import Complexes

LANDMARKS = {
    "costal break": "Where the short first vein reaches the front margin.",
    "L2 tip": "Where the second vein reaches the front margin.",
    "L3 tip": "Where the third vein reaches the margin, at the wing's tip.",
    "L4 tip": "Where the fourth vein reaches the margin, just behind the tip.",
    "L5 tip": "Where the fifth vein reaches the rear margin.",
    "radial fork": "Where the second and third veins part.",
    "inner crossvein front": "Where the short crossvein meets the third vein.",
    "inner crossvein rear": "Where the short crossvein meets the fourth vein.",
    "outer crossvein front": "Where the long crossvein meets the fourth vein.",
    "outer crossvein rear": "Where the long crossvein meets the fifth vein.",
    "anal crossvein": "Where the crossvein nearest the hinge meets the fifth vein.",
    "alula notch": "The deepest point between the small lobe and the blade.",
}
"""Each landmark's name and instruction, in the order of `Photograph.points`."""

# Points are x + iy on a wing of length 1, with its hinge at 0 and its front margin above.
_MEAN_SHAPE = np.array([
    0.25 - 0.125j, 0.85 - 0.155j, 1.0 - 0.02j, 0.975 + 0.075j, 0.66 + 0.258j, 0.22 - 0.045j,
    0.385 - 0.04j, 0.39 + 0.012j, 0.6 + 0.052j, 0.575 + 0.158j, 0.2 + 0.055j, 0.165 + 0.105j,
])  # fmt: skip
_SLIDES = ((0.93, 0.93, 0.9), (0.88, 0.92, 0.94), (0.95, 0.92, 0.85), (0.9, 0.93, 0.9))
_ABSORPTION = np.array([0.72, 1.0, 1.5], np.float32)  # of cuticle, in red, green and blue
_LONGEST_DRAWN = 1280  # pixels; a larger photograph is enlarged from this
_FINE = 2  # drawn larger and then reduced, for smooth edges


@dataclass(frozen=True, eq=False)
class Photograph:
    pixels: NDArray[np.uint8]  # (height, width, 3)
    points: Floats  # (12, 2) x and y in pixels, where the first pixel covers 0 to 1


@dataclass(frozen=True, eq=False)
class _Wing:
    landmarks: Complexes
    margin: Complexes
    costa: Complexes  # the thickened front margin
    veins: list[Complexes]


def wing_photograph(
    seed: int | Sequence[int],
    size: tuple[int, int] = (320, 240),
    *,
    mirrored: bool = False,
    turn: float = 25.0,
) -> Photograph:
    """A wing of its own shape, size, place and lighting, turned by up to `turn` degrees.

    `size` is the width and height. The same seed gives the same wing at any size of that aspect.
    """
    rng = np.random.default_rng(seed)
    wing = _varied_wing(rng)
    shrink = min(1.0, _LONGEST_DRAWN / max(size))
    drawn = round(size[0] * shrink), round(size[1] * shrink)
    wing = _placed(wing, drawn, mirrored, turn, rng)
    density = _density(wing, drawn, rng)
    light = _lighting(drawn, rng)
    colours = light * np.exp(-density[..., None] * _ABSORPTION)
    colours += 0.008 * rng.standard_normal((*density.shape, 1), np.float32)
    image = Image.fromarray((255 * colours).clip(0, 255).astype(np.uint8))
    points = np.column_stack([wing.landmarks.real, wing.landmarks.imag]) * size / drawn
    return Photograph(np.array(image.resize(size, Image.Resampling.BICUBIC)), points)


def _spline(*points: complex) -> Complexes:
    through = np.array(points)
    along = np.append(0.0, np.abs(np.diff(through)).cumsum())
    curve: Complexes = CubicSpline(along, through)(np.linspace(0, along[-1], 12 * len(through)))
    return curve


def _varied_wing(rng: np.random.Generator) -> _Wing:
    """The crossveins slide along their veins, and then the whole blade is bent and stretched."""
    points = _MEAN_SHAPE + rng.normal(0, 0.002, 12) + 1j * rng.normal(0, 0.002, 12)
    points[1] += rng.normal(0, 0.014) * (1 + 0.4j)
    points[6:8] += rng.normal(0, 0.014)
    points[8:10] += (rng.normal(0, 0.018) + rng.normal(0, 0.006, 2)) * (1 + 0.2j)
    costal, tip2, tip3, tip4, tip5, fork, inner3, inner4, outer4, outer5, anal, notch = points
    costa = _spline(
        -0.035j, 0.1 - 0.075j, costal, 0.46 - 0.18j, 0.68 - 0.193j, tip2, 0.955 - 0.092j, tip3, tip4
    )
    rear = _spline(tip4, 0.87 + 0.175j, tip5, 0.47 + 0.268j, 0.3 + 0.225j, 0.2 + 0.155j, notch)
    alula = _spline(notch, 0.115 + 0.138j, 0.05 + 0.11j, 0.04j)
    veins = [
        _spline(-0.015j, 0.12 - 0.045j, 0.2 - 0.085j, costal),
        _spline(0.1 - 0.035j, fork, 0.46 - 0.105j, 0.7 - 0.133j, tip2),
        _spline(fork, inner3, 0.7 - 0.04j, tip3),
        _spline(0.02j, 0.21 + 0.012j, inner4, outer4, 0.8 + 0.06j, tip4),
        _spline(0.03j, anal, 0.4 + 0.112j, outer5),
        _spline(outer5, (outer5 + tip5) / 2 + 0.006, tip5),
        _spline(inner3, inner4),
        _spline(outer4, (outer4 + outer5) / 2 - 0.003, outer5),
        _spline(0.21 + 0.012j, anal),
        _spline(0.04j, 0.15 + 0.078j, 0.24 + 0.125j),
    ]
    breadth, taper, shear, bend = rng.normal(0, (0.045, 0.08, 0.04, 0.04))

    def deformed(z: Complexes) -> Complexes:
        x, y = z.real - 0.5, z.imag - 0.03
        return np.asarray(x + shear * y + 1j * (y * (1 + breadth + taper * x) + bend * x**2))

    margin = np.concatenate([costa, rear, alula])
    return _Wing(deformed(points), deformed(margin), deformed(costa), [deformed(v) for v in veins])


def _placed(
    wing: _Wing, size: tuple[int, int], mirrored: bool, turn: float, rng: np.random.Generator
) -> _Wing:
    """The wing in pixels, wholly inside the frame."""
    rotation = np.exp(1j * np.radians(rng.uniform(-turn, turn)))

    def turned(z: Complexes) -> Complexes:
        return np.asarray(rotation * (-z.conj() if mirrored else z))

    margin = np.column_stack([turned(wing.margin).real, turned(wing.margin).imag])
    extent = np.ptp(margin, axis=0)
    length = rng.uniform(0.72, 0.88) * (size / extent).min()
    corner = (size - length * extent) * rng.uniform(0.25, 0.75, 2)
    shift = complex(*(corner - length * margin.min(axis=0)))
    landmarks, outline, costa, *veins = (
        length * turned(z) + shift for z in (wing.landmarks, wing.margin, wing.costa, *wing.veins)
    )
    return _Wing(landmarks, outline, costa, veins)


def _density(wing: _Wing, size: tuple[int, int], rng: np.random.Generator) -> NDArray[np.float32]:
    """Optical density: the membrane with its hairs, the veins, the hinge, and dust."""
    hinge, tip = wing.margin[0], wing.landmarks[2]
    length = float(abs(tip - hinge))
    membrane, lines = (Image.new("L", (_FINE * size[0], _FINE * size[1])) for _ in range(2))
    pen = ImageDraw.Draw(lines)

    def flat(z: Complexes) -> list[float]:
        return list((_FINE * np.column_stack([z.real, z.imag])).ravel())

    def stroke(z: Complexes, width: float, shade: int) -> None:
        pen.line(flat(z), shade, max(1, round(_FINE * width * length)), "curve")

    def hairs(roots: Complexes, reach: Complexes, shade: int) -> None:
        for hair in np.column_stack([roots, roots + reach]):
            stroke(hair, 0.001, shade)

    ImageDraw.Draw(membrane).polygon(flat(wing.margin), fill=255)
    cover = np.asarray(membrane.reduce(_FINE), np.float32) / 255
    scattered = rng.random((5000, 2)) * size
    roots = scattered[cover[scattered[:, 1].astype(int), scattered[:, 0].astype(int)] == 1]
    if length > 300:  # or they are too small to see
        hairs(roots @ [1, 1j], np.full(len(roots), 0.006 * (tip - hinge)), 36)
    fringe = _spline(*wing.margin[np.abs(np.diff(wing.margin, append=hinge)) > 1e-9][::7])
    outward = (fringe - wing.margin.mean()) / np.abs(fringe - wing.margin.mean())
    hairs(fringe, 0.008 * (length * outward + tip - hinge), 80)
    stroke(np.append(wing.margin, hinge), 0.003, 105)
    for vein in wing.veins:
        stroke(vein, 0.007, 175)
    stroke(wing.costa, 0.009, 205)
    for _ in range(rng.integers(6, 22)):
        speck = _FINE * rng.random(2) * size
        radius = _FINE * length * rng.lognormal(-5.9, 0.5)
        pen.circle(speck.tolist(), radius, int(rng.integers(50, 210)))
    steps = 0.03 * length * np.exp(1j * (rng.uniform(0, 7) + rng.normal(0, 0.6, 5).cumsum()))
    stroke(_spline(*(complex(*(rng.random(2) * size)) + steps.cumsum())), 0.002, 70)  # a fibre

    sharp = lines.reduce(_FINE)
    focused, halo = (
        np.asarray(sharp.filter(ImageFilter.GaussianBlur(blur * length)), np.float32) / 255
        for blur in (rng.uniform(0.0006, 0.0014), 0.012)
    )
    y, x = np.ogrid[: size[1], : size[0]]
    root = np.exp(-((x - hinge.real) ** 2 + (y - hinge.imag) ** 2) / (0.16 * length) ** 2)
    tint = rng.uniform(0.1, 0.2) * (1 + 0.25 * _smooth_noise(size, 14, rng)) + 0.55 * root
    density = cover * (tint + 0.5 * halo) + rng.uniform(1.3, 1.9) * focused
    return np.asarray(density, np.float32)


def _smooth_noise(size: tuple[int, int], cells: int, rng: np.random.Generator) -> Floats:
    coarse = Image.fromarray(rng.standard_normal((cells, cells), np.float32))
    return np.asarray(coarse.resize(size, Image.Resampling.BICUBIC))


def _lighting(size: tuple[int, int], rng: np.random.Generator) -> NDArray[np.float32]:
    """A lamp of some colour and strength, off centre, under a slide that is not quite clean."""
    x = np.linspace(-1, 1, size[0], dtype=np.float32) - rng.uniform(-0.4, 0.4)
    y = np.linspace(-1, 1, size[1], dtype=np.float32)[:, None] - rng.uniform(-0.4, 0.4)
    brightness = 1 - rng.uniform(0.03, 0.09) * (x**2 + y**2) + 0.007 * _smooth_noise(size, 9, rng)
    lamp = rng.uniform(0.92, 1.06) * np.array(_SLIDES[rng.integers(len(_SLIDES))], np.float32)
    return np.asarray(brightness[..., None] * lamp, np.float32)
