"""Faces in profile, looking left: open curves from above the forehead to the throat."""

import math

import numpy as np

from .outline import Family, Knot, LandmarkNote, moved, vary


def _draw(rng: np.random.Generator) -> list[Knot]:
    """In millimetres, from the root of the nose."""
    slope, brow = vary(rng, 0.0, 3.5), vary(rng, 0.0, 1.1)
    nose, hump, droop = vary(rng, 0.0, 2.6), vary(rng, 0.0, 1.1), vary(rng, 0.0, 1.6)
    lips, chin, jowl = vary(rng, 0.0, 1.4), vary(rng, 0.0, 2.8), vary(rng, 0.0, 2.2)
    crown, throat = vary(rng, 0.0, 6.0), vary(rng, 20.0, 6.0)
    knots = [
        Knot(42.0 + 1.5 * slope + 1.6 * crown, 82.0 + 0.7 * crown),
        Knot(17.0 + slope, 65.0),
        Knot(3.5 + 0.5 * slope, 41.0),
        Knot(-1.5 - 0.4 * brow, 22.0),
        Knot(-3.2 - brow, 11.0, "brow"),
        Knot(0.0, -1.0, "nose root"),
        Knot(-4.5 - 0.3 * nose - 0.6 * hump, -11.0),
        Knot(-12.0 - 0.6 * nose - hump, -23.0),
        Knot(-19.0 - nose, -34.0 - 0.8 * droop),
        Knot(-21.0 - nose, -40.0 - droop, "nose tip"),
        Knot(-17.0 - 0.8 * nose, -45.8 - 0.7 * droop),
        Knot(-9.5 - 0.2 * nose, -48.6 - 0.2 * droop),
        Knot(-5.5, -52.0, "nose base"),
        Knot(-6.3 - 0.5 * lips, -58.5),
        Knot(-9.3 - lips, -65.0, "upper lip"),
        Knot(-7.0 - 0.7 * lips, -68.8),
        Knot(-1.5, -71.5, "mouth", corner=True),
        Knot(-5.3 - 0.7 * lips - 0.2 * chin, -73.8),
        Knot(-6.8 - lips - 0.25 * chin, -77.8, "lower lip"),
        Knot(-3.3 - 0.5 * lips - 0.35 * chin, -82.5),
        Knot(0.6 - 0.5 * chin, -88.5, "chin fold"),
        Knot(-0.5 - 0.85 * chin, -96.0),
        Knot(-1.6 - chin, -103.5, "chin"),
        Knot(3.0 - chin, -113.0),
        Knot(15.0 - 0.7 * chin, -117.0),
        Knot(33.0, -119.0 - 0.6 * jowl),
        Knot(47.0 - jowl, -125.0 - jowl, "throat"),
        Knot(53.0 - 0.6 * jowl + 0.12 * throat, -129.0 - jowl - throat),
    ]
    forehead, midface, jaw = vary(rng, 1.0, 0.09), vary(rng, 1.0, 0.07), vary(rng, 1.0, 0.07)

    def proportioned(x: float, y: float) -> tuple[float, float]:
        below_nose = 1.0 / (1.0 + math.exp((y + 52.0) / 4.0))
        return x, y * forehead if y > 0 else y * midface + (y + 52.0) * (jaw - midface) * below_nose

    return moved(knots, proportioned)


FAMILY = Family(
    folder="profiles",
    item="profile",
    title="Face profiles",
    description="22 synthetic faces in profile: open curves that start and end at varied places.",
    count=22,
    closed=False,
    draw=_draw,
    landmarks={
        "brow": LandmarkNote("The foremost point of the brow (glabella)."),
        "nose root": LandmarkNote("The deepest point between brow and nose (sellion)."),
        "nose tip": LandmarkNote("The foremost point of the nose (pronasale)."),
        "nose base": LandmarkNote("Where the nose meets the upper lip (subnasale)."),
        "upper lip": LandmarkNote("The foremost point of the upper lip."),
        "mouth": LandmarkNote("Where the lips meet (stomion)."),
        "lower lip": LandmarkNote("The foremost point of the lower lip."),
        "chin fold": LandmarkNote("The deepest point between lip and chin (sublabiale)."),
        "chin": LandmarkNote("The foremost point of the chin (pogonion)."),
        "throat": LandmarkNote("Where the underside of the jaw turns into the neck."),
    },
    tilt=3.0,
    preview_grid=(4, 1),
)
